//! Pairs the incoming entries of a document with a feed's seen entries, highest score first.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::evidence::{EntryField, Evidence, KeyComparison};
use super::key_index::{KeyIndex, KeyKind, list_present_keys};
use super::keys::{IdentityKeys, combine_keys};
use super::recurrence::{RecurrenceEvidence, is_regenerated_document};
use super::strategy::{IdentityStrategy, KeyChange};
use super::{IncomingEntry, SeenEntry};

/// Fewer weak matches than this are treated as coincidences.
const MIN_MIGRATED_ENTRIES: usize = 3;

/// The seen entry that a new entry resembles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recurrence {
    pub seen_index: usize,
    pub evidence: RecurrenceEvidence,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MatchOutcome {
    Seen {
        seen_index: usize,
        equal_fields: Vec<EntryField>,
    },
    New {
        /// The key that the item id is derived from.
        item_key: u64,
        recurrence: Option<Recurrence>,
    },
    /// Another entry of the document is the same post.
    Duplicate,
}

pub struct MatchResult {
    /// One outcome for each incoming entry, in order.
    pub outcomes: Vec<MatchOutcome>,
    pub strategy: IdentityStrategy,
}

/// Decides which of `seen_entries`, if any, each of `incoming_entries` is. `unchanged_indexes` are the seen
/// entries that the document lists unchanged. The position of an entry in the document is never evidence.
pub fn match_entries(
    seen_entries: &[SeenEntry],
    unchanged_indexes: &[usize],
    incoming_entries: &[IncomingEntry],
    strategy: &IdentityStrategy,
) -> MatchResult {
    let mut matcher = EntryMatcher::new(seen_entries, unchanged_indexes, incoming_entries);
    let mut strategy = strategy.clone();
    strategy.ids_reused |= matcher.has_reused_ids();
    matcher.trusts_ids = !strategy.ids_reused;
    matcher.has_unstable_ids = strategy.has_unstable_ids;

    let pairs = matcher.find_best_pairs(|evidence| evidence.is_same_post());
    matcher.accept_pairs_unless_recurring(&pairs);
    matcher.match_migrated_entries();
    matcher.match_retitled_entries();

    let mut outcomes = Vec::with_capacity(incoming_entries.len());
    let mut key_changes = Vec::new();
    for (index, entry) in incoming_entries.iter().enumerate() {
        let outcome = matcher.outcomes[index].take().unwrap_or_else(|| MatchOutcome::New {
            item_key: matcher.choose_item_key(&entry.keys),
            recurrence: matcher.recurrences.get(&index).copied(),
        });
        if let MatchOutcome::Seen { seen_index, .. } = outcome {
            key_changes.push(KeyChange { previous: &seen_entries[seen_index].keys, current: &entry.keys });
        }
        outcomes.push(outcome);
    }
    strategy.update_from_document(&matcher.listed_keys, &key_changes);
    MatchResult { outcomes, strategy }
}

struct EntryPair<'a> {
    incoming_index: usize,
    seen_index: usize,
    evidence: Evidence<'a>,
}

struct EntryMatcher<'a> {
    seen_entries: &'a [SeenEntry],
    incoming_entries: &'a [IncomingEntry],
    /// The keys of the document's entries without duplicates: first the unchanged, then the incoming.
    listed_keys: Vec<&'a IdentityKeys>,
    key_index: KeyIndex,
    /// One element for each incoming entry; `None` while it is unmatched.
    outcomes: Vec<Option<MatchOutcome>>,
    /// One element for each seen entry.
    is_matched: Vec<bool>,
    /// By the index of the incoming entry.
    recurrences: HashMap<usize, Recurrence>,
    trusts_ids: bool,
    has_unstable_ids: bool,
    unchanged_count: usize,
    /// The number of matched entries whose link has changed.
    moved_count: usize,
    /// See [`is_regenerated_document`].
    is_regenerated: bool,
}

impl<'a> EntryMatcher<'a> {
    /// Returns a matcher in which the unchanged entries are matched and the duplicates are decided.
    fn new(
        seen_entries: &'a [SeenEntry],
        unchanged_indexes: &[usize],
        incoming_entries: &'a [IncomingEntry],
    ) -> Self {
        let mut is_matched = vec![false; seen_entries.len()];
        let mut listed_keys = Vec::with_capacity(unchanged_indexes.len() + incoming_entries.len());
        for &seen_index in unchanged_indexes {
            is_matched[seen_index] = true;
            listed_keys.push(&seen_entries[seen_index].keys);
        }

        let mut used_duplicate_keys: HashSet<u64> =
            listed_keys.iter().flat_map(|keys| keys.compute_duplicate_keys()).collect();
        let mut outcomes = vec![None; incoming_entries.len()];
        for (entry, outcome) in incoming_entries.iter().zip(&mut outcomes) {
            let duplicate_keys = entry.keys.compute_duplicate_keys();
            if duplicate_keys.clone().any(|key| used_duplicate_keys.contains(&key)) {
                *outcome = Some(MatchOutcome::Duplicate);
            } else {
                used_duplicate_keys.extend(duplicate_keys);
                listed_keys.push(&entry.keys);
            }
        }

        Self {
            seen_entries,
            incoming_entries,
            key_index: KeyIndex::new(&listed_keys[unchanged_indexes.len()..], seen_entries, &is_matched),
            listed_keys,
            outcomes,
            is_matched,
            trusts_ids: true,
            recurrences: HashMap::default(),
            has_unstable_ids: false,
            moved_count: 0,
            is_regenerated: false,
            unchanged_count: unchanged_indexes.len(),
        }
    }

    /// Returns true if ids have moved between posts, as they do when they number the positions in a list.
    fn has_reused_ids(&self) -> bool {
        let conflict_count =
            self.incoming_entries.iter().filter(|entry| self.has_id_conflict(&entry.keys)).count();
        conflict_count >= 2 || (conflict_count == 1 && self.seen_entries.len() == 2)
    }

    /// Returns true if the id identifies one seen entry, while the link, title and text identify only others.
    fn has_id_conflict(&self, keys: &IdentityKeys) -> bool {
        let Some(id_candidate) = self.key_index.find_unique_candidate(KeyKind::Id, keys.declared_id) else {
            return false;
        };
        let other_candidates =
            [(KeyKind::Link, keys.link), (KeyKind::Title, keys.title), (KeyKind::Text, keys.text)]
                .map(|(kind, key)| self.key_index.find_unique_candidate(kind, key));
        other_candidates.iter().any(Option::is_some) && !other_candidates.contains(&Some(id_candidate))
    }

    /// Returns the number of unmatched entries if at least four fifths of the document are unmatched or have moved,
    /// as they are after a site migration.
    fn count_migration_candidates(&self) -> Option<usize> {
        let unmatched_count = self.outcomes.iter().filter(|outcome| outcome.is_none()).count();
        let is_mostly_unmatched = (unmatched_count + self.moved_count) * 5 >= self.listed_keys.len() * 4;
        (is_mostly_unmatched && !self.seen_entries.is_empty()).then_some(unmatched_count)
    }

    /// Returns true if `pairs` cover at least half of `unmatched_count` entries.
    fn is_migration(&self, pairs: &[EntryPair<'_>], unmatched_count: usize) -> bool {
        pairs.len() + self.moved_count >= MIN_MIGRATED_ENTRIES
            && pairs.len() * 2 >= unmatched_count.min(self.seen_entries.len())
    }

    /// Accepts weak matches if they explain a document in which most entries look new.
    fn match_migrated_entries(&mut self) {
        let Some(unmatched_count) = self.count_migration_candidates() else { return };
        let pairs = self.find_best_pairs(|evidence| evidence.could_be_same_post());
        if self.is_migration(&pairs, unmatched_count) {
            self.accept_pairs_unless_recurring(&pairs);
        }
    }

    /// Matches by title if most entries look new because the site's name was added to every title.
    fn match_retitled_entries(&mut self) {
        let Some(unmatched_count) = self.count_migration_candidates() else { return };
        let mut seen_indexes_by_title: HashMap<u64, Vec<usize>> = HashMap::default();
        for (seen_index, seen_entry) in self.seen_entries.iter().enumerate() {
            if seen_entry.keys.title != 0 && !self.is_matched[seen_index] {
                seen_indexes_by_title.entry(seen_entry.keys.title).or_default().push(seen_index);
            }
        }
        let mut pairs = Vec::new();
        for (incoming_index, entry) in self.incoming_entries.iter().enumerate() {
            if self.outcomes[incoming_index].is_none()
                && let Some(seen_indexes) =
                    entry.bare_titles.iter().find_map(|title| seen_indexes_by_title.remove(title))
                && let [seen_index] = seen_indexes[..]
            {
                pairs.push(self.create_pair(incoming_index, seen_index));
            }
        }
        if self.is_migration(&pairs, unmatched_count) {
            for pair in &pairs {
                self.accept_pair(pair);
            }
        }
    }

    /// Returns pairs of unmatched entries that satisfy `is_match`. Each entry is in at most one pair.
    fn find_best_pairs(&self, is_match: impl Fn(&Evidence<'_>) -> bool) -> Vec<EntryPair<'a>> {
        let mut pairs = Vec::new();
        for (incoming_index, entry) in self.incoming_entries.iter().enumerate() {
            if self.outcomes[incoming_index].is_some() {
                continue;
            }
            for seen_index in self.find_candidates(&entry.keys) {
                let pair = self.create_pair(incoming_index, seen_index);
                if is_match(&pair.evidence) {
                    pairs.push(pair);
                }
            }
        }
        // Of equally good candidates, such as the posts of a recurring series, the latest is chosen.
        pairs.sort_by_key(|EntryPair { evidence, .. }| {
            Reverse((evidence.compute_score(), evidence.seen.date))
        });

        let mut paired_incoming_indexes = HashSet::default();
        let mut paired_seen_indexes = HashSet::default();
        let mut best_pairs = Vec::new();
        for pair in pairs {
            if !paired_incoming_indexes.contains(&pair.incoming_index)
                && paired_seen_indexes.insert(pair.seen_index)
            {
                paired_incoming_indexes.insert(pair.incoming_index);
                best_pairs.push(pair);
            }
        }
        best_pairs
    }

    /// Returns the indexes of the unmatched seen entries that share one of `keys`, in ascending order.
    fn find_candidates(&self, keys: &IdentityKeys) -> Vec<usize> {
        let mut candidates = Vec::new();
        for (kind, key) in list_present_keys(keys) {
            if kind != KeyKind::Id || self.trusts_ids {
                candidates.extend_from_slice(self.key_index.get_candidates(kind, key));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&seen_index| !self.is_matched[seen_index]);
        candidates
    }

    fn create_pair(&self, incoming_index: usize, seen_index: usize) -> EntryPair<'a> {
        let evidence =
            self.compare_entries(&self.incoming_entries[incoming_index], &self.seen_entries[seen_index]);
        EntryPair { incoming_index, seen_index, evidence }
    }

    fn compare_entries(&self, entry: &'a IncomingEntry, seen_entry: &'a SeenEntry) -> Evidence<'a> {
        use KeyComparison::{Mismatch, Missing};

        let incoming = &entry.keys;
        let seen = &seen_entry.keys;
        let compare_keys = |kind, incoming_key, seen_key| {
            KeyComparison::new(incoming_key, seen_key, || self.key_index.is_unique(kind, incoming_key))
        };
        let id = if self.trusts_ids {
            compare_keys(KeyKind::Id, incoming.declared_id, seen.declared_id)
        } else {
            Missing
        };
        let media = KeyComparison::new(incoming.media, seen.media, || false);
        let link = KeyComparison::new(incoming.link, seen.link, || {
            !incoming.links_to_home_page && self.key_index.is_unique(KeyKind::Link, incoming.link)
        });

        // A change of a mutable date indicates another post only together with another id or other media.
        let mut date = compare_keys(KeyKind::Date, incoming.date, seen.date);
        let is_date_mutable = incoming.has_mutable_date || seen.has_mutable_date;
        let has_other_id_or_media = id == Mismatch || (id == Missing && media == Mismatch);
        if date == Mismatch && is_date_mutable && !has_other_id_or_media {
            date = Missing;
        }

        Evidence {
            entry,
            seen_entry,
            incoming,
            seen,
            id,
            link,
            path: compare_keys(KeyKind::Path, incoming.path, seen.path),
            title: compare_keys(KeyKind::Title, incoming.title, seen.title),
            date,
            text: compare_keys(KeyKind::Text, incoming.text, seen.text),
            media,
            text_sketch: compare_keys(KeyKind::TextSketch, incoming.text_sketch, seen.text_sketch),
            has_single_entry: self.seen_entries.len() == 1,
            all_entries_changed: self.unchanged_count == 0,
        }
    }

    fn accept_pairs_unless_recurring(&mut self, pairs: &[EntryPair<'_>]) {
        let evidence: Vec<_> = pairs.iter().map(|pair| &pair.evidence).collect();
        self.is_regenerated |=
            is_regenerated_document(&evidence, self.unchanged_count, self.has_unstable_ids);
        for pair in pairs {
            match pair.evidence.find_recurrence() {
                Some(evidence) if !self.is_regenerated => {
                    self.recurrences
                        .insert(pair.incoming_index, Recurrence { seen_index: pair.seen_index, evidence });
                }
                _ => self.accept_pair(pair),
            }
        }
    }

    fn accept_pair(&mut self, pair: &EntryPair<'_>) {
        let EntryPair { incoming_index, seen_index, ref evidence } = *pair;
        self.outcomes[incoming_index] =
            Some(MatchOutcome::Seen { seen_index, equal_fields: evidence.list_equal_fields() });
        self.is_matched[seen_index] = true;
        self.moved_count += usize::from(evidence.link == KeyComparison::Mismatch);
    }

    /// Returns the most reliable key that no other entry of the feed has.
    fn choose_item_key(&self, keys: &IdentityKeys) -> u64 {
        let is_usable = |kind, key| self.key_index.is_new_and_unique(kind, key);
        if self.trusts_ids && is_usable(KeyKind::Id, keys.declared_id) {
            keys.declared_id
        } else if !keys.links_to_home_page && is_usable(KeyKind::Link, keys.link) {
            keys.link
        } else if is_usable(KeyKind::Title, keys.title)
            || (keys.title != 0 && is_usable(KeyKind::Date, keys.get_stable_date()))
        {
            combine_keys(&[keys.title, keys.get_stable_date()])
        } else {
            combine_keys(&[keys.declared_id, keys.link, keys.title, keys.date, keys.text])
        }
    }
}
