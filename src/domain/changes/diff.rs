//! Compares a fetched document with a feed's seen entries.

use foldhash::{HashMap, HashSet};

use super::flood::{self, FLOOD_HOLD_REASON, KnownEntries, is_newer_than_history};
use super::new_items::add_new_items;
use super::redesign::detect_redesign;
use super::{Changes, DiffContext, ItemEdit, PendingItem};
use crate::domain::decision::Decision;
use crate::domain::entry::ListedEntry;
use crate::domain::identity::{
    EntryField, EntryStatus, IncomingEntry, MatchOutcome, Recurrence, SeenEntry, match_entries,
};
use crate::domain::item::ItemId;

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    /// Checked for floods.
    Feed,
    /// Checked for redesigns, after which its selectors can match the wrong elements.
    ScrapedPage,
}

/// The entries of a document, grouped by what they matched.
#[derive(Default)]
struct ClassifiedEntries {
    new_items: Vec<PendingItem>,
    previously_held: Vec<PendingItem>,
    edits: Vec<ItemEdit>,
    known: KnownEntries,
}

/// Maps the fingerprint of each entry that need not be parsed again to its index in `seen_entries`. Held
/// entries are omitted, since publishing one needs its content.
pub fn index_by_fingerprint(seen_entries: &[SeenEntry]) -> HashMap<u64, usize> {
    seen_entries
        .iter()
        .enumerate()
        .filter(|(_, seen_entry)| seen_entry.status != EntryStatus::Held)
        .map(|(index, seen_entry)| (seen_entry.fingerprint, index))
        .collect()
}

/// Returns what a document with `listed_entries`, in document order, changes in the feed of `context`.
pub fn compute_changes(
    context: &DiffContext<'_>,
    listed_entries: Vec<ListedEntry>,
    source_kind: SourceKind,
) -> Changes {
    let PartitionedEntries { unchanged_indexes, unchanged, pending_items } =
        partition_unchanged_entries(context.seen_entries, listed_entries);
    let incoming_entries: Vec<IncomingEntry> =
        pending_items.iter().map(|item| create_incoming_entry(context, item)).collect();
    let match_result =
        match_entries(context.seen_entries, &unchanged_indexes, &incoming_entries, &context.history.strategy);

    let mut changes = Changes::from_context(context);
    changes.history.strategy = match_result.strategy;
    let listed_count = unchanged.count + pending_items.len();
    if listed_count > 0 {
        changes.seen_entries =
            update_seen_entries(context, &unchanged_indexes, &incoming_entries, &match_result.outcomes);
    }
    let entries = classify_entries(context, unchanged, pending_items, match_result.outcomes);
    match source_kind {
        SourceKind::Feed => add_feed_entries(context, entries, &mut changes),
        SourceKind::ScrapedPage => {
            changes.history.hold_reason = detect_redesign(context, unchanged.count, &incoming_entries);
            add_page_entries(context, entries, listed_count, &mut changes);
        }
    }
    for item in &mut changes.held {
        item.seen_entry.status = EntryStatus::Held;
    }
    changes
}

#[derive(Default)]
struct PartitionedEntries {
    /// The indexes of the seen entries that are listed unchanged.
    unchanged_indexes: Vec<usize>,
    unchanged: KnownEntries,
    pending_items: Vec<PendingItem>,
}

/// Separates the entries that are listed unchanged from the others. A repeated fingerprint is skipped.
fn partition_unchanged_entries(
    seen_entries: &[SeenEntry],
    listed_entries: Vec<ListedEntry>,
) -> PartitionedEntries {
    let seen_index_by_fingerprint = index_by_fingerprint(seen_entries);
    let mut listed_fingerprints = HashSet::default();
    let mut entries = PartitionedEntries::default();
    for (position, ListedEntry { fingerprint, entry }) in listed_entries.into_iter().enumerate() {
        if !listed_fingerprints.insert(fingerprint) {
            continue;
        }
        if let Some(&seen_index) = seen_index_by_fingerprint.get(&fingerprint) {
            entries.unchanged_indexes.push(seen_index);
            entries.unchanged.add_entry(&seen_entries[seen_index], position);
        } else if let Some(entry) = entry {
            entries.pending_items.push(PendingItem { position, ..PendingItem::new(fingerprint, entry) });
        }
    }
    entries
}

fn create_incoming_entry(context: &DiffContext<'_>, item: &PendingItem) -> IncomingEntry {
    if context.seen_entries.is_empty() {
        return IncomingEntry { keys: item.seen_entry.keys, ..IncomingEntry::default() };
    }
    IncomingEntry {
        is_newer: is_newer_than_history(context, item),
        ..IncomingEntry::from_fetched_entry(
            &item.post.entry,
            item.seen_entry.keys,
            item.post.word_count,
            context.now,
        )
    }
}

/// Returns the unmatched or unchanged seen entries that have left or rejoined the feed, or whose id a later post
/// has taken over.
fn update_seen_entries(
    context: &DiffContext<'_>,
    unchanged_indexes: &[usize],
    incoming_entries: &[IncomingEntry],
    outcomes: &[MatchOutcome],
) -> Vec<SeenEntry> {
    let unchanged_indexes: HashSet<usize> = unchanged_indexes.iter().copied().collect();
    let mut matched_indexes = HashSet::default();
    let mut superseded_indexes = HashSet::default();
    for (entry, outcome) in incoming_entries.iter().zip(outcomes) {
        match *outcome {
            MatchOutcome::Seen { seen_index, .. } => {
                matched_indexes.insert(seen_index);
            }
            MatchOutcome::New { recurrence: Some(Recurrence { seen_index, .. }), .. }
                if context.seen_entries[seen_index].keys.declared_id == entry.keys.declared_id =>
            {
                superseded_indexes.insert(seen_index);
            }
            MatchOutcome::New { .. } | MatchOutcome::Duplicate => {}
        }
    }

    let mut updated_entries = Vec::new();
    for (seen_index, seen_entry) in context.seen_entries.iter().enumerate() {
        let is_listed = unchanged_indexes.contains(&seen_index);
        let is_superseded = superseded_indexes.contains(&seen_index);
        if (is_listed != seen_entry.is_listed || is_superseded) && !matched_indexes.contains(&seen_index) {
            let mut updated_entry = SeenEntry { is_listed, ..seen_entry.clone() };
            if is_superseded {
                updated_entry.keys.declared_id = 0;
            }
            updated_entries.push(updated_entry);
        }
    }
    updated_entries
}

/// Assigns an id to each of `pending_items` by its outcome, and drops duplicates.
fn classify_entries(
    context: &DiffContext<'_>,
    unchanged: KnownEntries,
    pending_items: Vec<PendingItem>,
    outcomes: Vec<MatchOutcome>,
) -> ClassifiedEntries {
    let mut entries = ClassifiedEntries { known: unchanged, ..ClassifiedEntries::default() };
    for (mut item, outcome) in pending_items.into_iter().zip(outcomes) {
        match outcome {
            MatchOutcome::Duplicate => {}
            MatchOutcome::New { item_key, recurrence } => {
                item.seen_entry.id = ItemId::from_keys(&context.feed.key, item_key);
                if let Some(Recurrence { seen_index, evidence }) = recurrence {
                    item.decision =
                        Decision::Recurring { earlier: context.seen_entries[seen_index].id, evidence };
                }
                entries.new_items.push(item);
            }
            MatchOutcome::Seen { seen_index, equal_fields } => {
                let seen_entry = &context.seen_entries[seen_index];
                if seen_entry.status == EntryStatus::Held {
                    item.seen_entry.id = seen_entry.id;
                    item.has_stored_id = true;
                    item.decision = Decision::Recovered;
                    entries.previously_held.push(item);
                } else {
                    entries.known.add_entry(seen_entry, item.position);
                    entries.edits.push(create_edit(seen_entry, item, equal_fields));
                }
            }
        }
    }
    entries
}

/// Adds the entries of a feed to `changes`, and holds those of a flood.
fn add_feed_entries(context: &DiffContext<'_>, entries: ClassifiedEntries, changes: &mut Changes) {
    let ClassifiedEntries { mut new_items, previously_held, edits, known } = entries;
    changes.edits = edits;
    if context.last_success.is_none() {
        changes.is_backlog = true;
    } else if context.seen_entries.is_empty() {
        // A feed that was empty at its first fetch delivers its backlog later.
        changes.is_backlog = flood::is_late_backlog(context, &new_items);
    } else {
        changes.held = flood::extract_flood(context, &mut new_items, known);
    }
    if !changes.held.is_empty() || flood::is_flood_ongoing(previously_held.len(), known) {
        changes.history.hold_reason = Some(FLOOD_HOLD_REASON.to_owned());
        changes.held.extend(previously_held);
    } else {
        changes.history.hold_reason = None;
        new_items.extend(previously_held);
    }
    add_new_items(context, new_items, changes);
}

/// Adds the entries of a scraped page to `changes`. If `changes` has a hold reason, nothing is published or
/// edited.
fn add_page_entries(
    context: &DiffContext<'_>,
    entries: ClassifiedEntries,
    listed_count: usize,
    changes: &mut Changes,
) {
    changes.is_backlog = context.last_success.is_none() || context.seen_entries.is_empty();
    let mut unpublished_items = entries.new_items;
    unpublished_items.extend(entries.previously_held);
    if changes.history.hold_reason.is_some() {
        changes.held = unpublished_items;
        return;
    }
    if listed_count > 0 {
        changes.history.page_item_count = Some(listed_count);
    }
    changes.edits = entries.edits;
    add_new_items(context, unpublished_items, changes);
}

fn create_edit(previous: &SeenEntry, item: PendingItem, equal_fields: Vec<EntryField>) -> ItemEdit {
    let is_visible =
        previous.content_hash != item.seen_entry.content_hash && previous.status == EntryStatus::Published;
    ItemEdit {
        seen_entry: SeenEntry {
            id: previous.id,
            status: previous.status,
            max_word_count: previous.max_word_count.max(item.post.word_count),
            ..item.seen_entry
        },
        post: if is_visible { Some(item.post) } else { None },
        equal_fields,
    }
}
