//! Decides from a comparison of their keys whether an incoming entry and a seen entry are the same post.

use serde::{Deserialize, Serialize};

use super::keys::IdentityKeys;
use super::sketch::{are_similar, remove_number_hash};
use super::{IncomingEntry, SeenEntry};

/// A site migration often shifts every date by a time zone offset.
const MAX_TIME_ZONE_SHIFT_SECONDS: u64 = 14 * 3600;

/// The result of comparing one key of two entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyComparison {
    /// Equal, and no other entry of the feed has this value.
    UniqueMatch,
    /// Equal, but other entries have this value too, so it identifies no entry.
    SharedMatch,
    Mismatch,
    /// At least one of the entries lacks the key.
    Missing,
}

use KeyComparison::{Mismatch, Missing, SharedMatch, UniqueMatch};

impl KeyComparison {
    /// `is_unique` is called only if the keys are equal.
    pub fn new(incoming_key: u64, seen_key: u64, is_unique: impl FnOnce() -> bool) -> Self {
        if incoming_key == 0 || seen_key == 0 {
            Missing
        } else if incoming_key != seen_key {
            Mismatch
        } else if is_unique() {
            UniqueMatch
        } else {
            SharedMatch
        }
    }

    pub(super) fn is_match(self) -> bool {
        matches!(self, UniqueMatch | SharedMatch)
    }

    fn to_score(self, unique_match_score: u32) -> u32 {
        match self {
            UniqueMatch => unique_match_score,
            SharedMatch => 1,
            Mismatch | Missing => 0,
        }
    }
}

/// A field by which entries are compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryField {
    Id,
    Link,
    Path,
    Title,
    Date,
    Text,
}

/// The comparison of every key of one incoming entry with one seen entry.
pub struct Evidence<'a> {
    pub entry: &'a IncomingEntry,
    pub seen_entry: &'a SeenEntry,
    /// The keys of `entry`.
    pub incoming: &'a IdentityKeys,
    /// The keys of `seen_entry`.
    pub seen: &'a IdentityKeys,
    pub id: KeyComparison,
    pub link: KeyComparison,
    pub path: KeyComparison,
    pub title: KeyComparison,
    pub date: KeyComparison,
    pub text: KeyComparison,
    pub media: KeyComparison,
    /// Compares the first terms of the texts.
    pub text_sketch: KeyComparison,
    /// The feed has one seen entry, so it is unknown which keys vary between its posts.
    pub has_single_entry: bool,
    /// The document lists no seen entry unchanged.
    pub all_entries_changed: bool,
}

impl Evidence<'_> {
    /// Returns the rank of an accepted pair. Pairs with higher scores are matched first.
    pub fn compute_score(&self) -> u32 {
        self.id.to_score(6)
            + self.link.to_score(5)
            + self.text.to_score(4)
            + self.title.to_score(4)
            + self.date.to_score(3)
    }

    /// Returns the fields that are equal in both entries. The path is listed only if the links differ.
    pub fn list_equal_fields(&self) -> Vec<EntryField> {
        let path = if self.link.is_match() { Missing } else { self.path };
        let comparisons = [
            (EntryField::Id, self.id),
            (EntryField::Link, self.link),
            (EntryField::Path, path),
            (EntryField::Title, self.title),
            (EntryField::Date, self.date),
            (EntryField::Text, self.text),
        ];
        comparisons
            .into_iter()
            .filter(|(_, comparison)| comparison.is_match())
            .map(|(field, _)| field)
            .collect()
    }

    /// Returns true if the entries are one post, unless [`find_recurrence`](Self::find_recurrence) objects.
    pub fn is_same_post(&self) -> bool {
        if self.matches_by_id() || self.matches_by_shared_keys() {
            return true;
        }
        if self.is_next_in_series() {
            return !self.has_single_entry && self.matches_by_link();
        }
        self.matches_by_link()
            || self.matches_by_path()
            || self.matches_by_date()
            || self.matches_by_content()
            || self.matches_without_id_or_link()
    }

    /// A weaker test than [`is_same_post`](Self::is_same_post), for a document in which most entries look
    /// new.
    pub fn could_be_same_post(&self) -> bool {
        let has_same_title = self.title == UniqueMatch;
        let matches_by_text = self.text == UniqueMatch && (has_same_title || self.are_texts_long());
        let matches_by_title = has_same_title && (!self.entry.is_newer || self.is_text_similar());
        let matches_by_path = self.path == UniqueMatch
            && self.link == Mismatch
            && (self.is_title_similar() || self.title != Mismatch);
        matches_by_text || matches_by_title || matches_by_path
    }

    /// A unique id matches unless the other keys show that it was reused for another post.
    fn matches_by_id(&self) -> bool {
        if self.id != UniqueMatch {
            return false;
        }
        // The posts of a recurring series share all of these with each other.
        let has_same_shared_keys = self.title.is_match()
            && (self.media.is_match() || (self.link.is_match() && self.text_sketch.is_match()));
        let is_confirmed = self.link == UniqueMatch
            || self.date == UniqueMatch
            || self.is_title_similar()
            || has_same_shared_keys;
        let is_contradicted = self.date == Mismatch || self.link == Mismatch;
        let replaces_single_entry =
            self.has_single_entry && self.link == Mismatch && self.date == Mismatch && self.title == Mismatch;
        is_confirmed || !is_contradicted || (self.is_text_similar() && !replaces_single_entry)
    }

    /// Matches an episode that shares its id with one entry and its title with another, and has no usable date.
    fn matches_by_shared_keys(&self) -> bool {
        self.entry.is_dated_now
            && [self.id, self.title, self.media].into_iter().all(KeyComparison::is_match)
            && self.text != Mismatch
    }

    fn matches_by_link(&self) -> bool {
        self.link == UniqueMatch && !self.is_link_reused()
    }

    /// Returns true if the link is a page such as `/latest` that shows another post than before.
    fn is_link_reused(&self) -> bool {
        let has_related_title = self.title == SharedMatch || self.is_title_similar();
        let has_similar_text = self.is_text_similar();
        let single_entry_has_new_id = self.has_single_entry && self.id == Mismatch;
        match self.date {
            UniqueMatch | SharedMatch => false,
            Missing => single_entry_has_new_id && self.is_edited() && !has_related_title && !has_similar_text,
            Mismatch if single_entry_has_new_id => {
                self.is_edited() && !(has_related_title && has_similar_text)
            }
            Mismatch if has_similar_text => false,
            Mismatch if self.has_single_entry => self.is_edited(),
            Mismatch => {
                // One entry with a new id and text is an edit. If every entry changed, the feed reuses its
                // links for each issue, as daily horoscopes do.
                let is_new_issue = self.all_entries_changed
                    && self.id == Mismatch
                    && self.text == Mismatch
                    && self.are_texts_long();
                (self.is_edited() && !has_related_title) || is_new_issue
            }
        }
    }

    /// Matches a link whose query or host changed, as with `?t=1000`. Other keys must confirm the match,
    /// since `?id=2` is not `?id=1`.
    fn matches_by_path(&self) -> bool {
        if self.link != Mismatch || self.path == Mismatch {
            return false;
        }
        let has_unique_path = self.path == UniqueMatch && !self.has_single_entry;
        let has_same_content = !self.is_edited() && self.has_unique_title_or_text();
        if self.date == Mismatch {
            has_unique_path && has_same_content
        } else if has_unique_path {
            let has_only_recurring_title = self.title == SharedMatch && self.text == Missing;
            self.is_title_similar() || self.is_text_similar() || has_only_recurring_title
        } else {
            has_same_content && (self.id != Mismatch || self.text == UniqueMatch)
        }
    }

    /// An equal date matches if the title or the text confirms it.
    fn matches_by_date(&self) -> bool {
        if !self.date.is_match() {
            return false;
        }
        let has_unique_date = self.date == UniqueMatch;
        let has_new_link_and_text = self.link == Mismatch && self.text == Mismatch && !self.is_text_similar();
        let has_compatible_title = self.title != Mismatch || self.is_title_similar();
        if self.has_single_entry {
            let is_confirmed =
                self.title == UniqueMatch || (self.text == UniqueMatch && has_compatible_title);
            return has_unique_date && is_confirmed && !has_new_link_and_text;
        }
        let is_weakly_confirmed = (self.title == SharedMatch && !has_new_link_and_text)
            || (has_compatible_title && self.is_text_similar())
            || (self.text == Missing && self.is_title_similar());
        self.has_unique_title_or_text() || (has_unique_date && is_weakly_confirmed)
    }

    /// Equal content matches unless the date changed, which indicates a recurring post such as a weekly
    /// thread.
    fn matches_by_content(&self) -> bool {
        let is_time_zone_shift = !self.has_single_entry
            && self.title == UniqueMatch
            && self.text == UniqueMatch
            && self.incoming.date.abs_diff(self.seen.date) <= MAX_TIME_ZONE_SHIFT_SECONDS;
        if self.date == Mismatch && !is_time_zone_shift {
            return false;
        }
        if self.has_single_entry && !self.are_texts_long() {
            return false;
        }
        let has_compatible_title = matches!(self.title, Missing | SharedMatch)
            || (self.is_title_similar() && !self.has_single_entry);
        let matches_by_title = self.title == UniqueMatch && self.is_text_similar();
        let matches_by_text = self.text == UniqueMatch && self.are_texts_long() && has_compatible_title;
        let matches_by_text_prefix = self.title == SharedMatch && self.has_unique_text_prefix();
        matches_by_title || matches_by_text || matches_by_text_prefix
    }

    /// Matches entries that have no usable id or link, unless another key contradicts the match.
    fn matches_without_id_or_link(&self) -> bool {
        if self.link == Mismatch || (self.id == Mismatch && self.date == Mismatch) {
            return false;
        }
        if self.id == Mismatch || self.date == Mismatch {
            // The id is random, or the date is the time of the request.
            return !self.has_single_entry && !self.is_edited() && self.has_unique_title_or_text();
        }
        if !self.is_edited() {
            return true;
        }
        if self.has_single_entry {
            self.text == UniqueMatch || (self.title == UniqueMatch && self.is_text_similar())
        } else {
            self.has_unique_title_or_text() || (self.title == Missing && self.has_unique_text_prefix())
        }
    }

    /// Returns true if the entry has another enclosure or image, and another date or, if undated, another id.
    fn is_next_in_series(&self) -> bool {
        self.media == Mismatch && (self.date == Mismatch || (self.date == Missing && self.id == Mismatch))
    }

    pub(super) fn is_edited(&self) -> bool {
        self.title == Mismatch || self.text == Mismatch
    }

    fn has_unique_title_or_text(&self) -> bool {
        self.title == UniqueMatch || self.text == UniqueMatch
    }

    fn has_unique_text_prefix(&self) -> bool {
        self.text_sketch == UniqueMatch && self.are_texts_long()
    }

    pub(super) fn are_texts_long(&self) -> bool {
        self.incoming.has_long_text() && self.seen.has_long_text()
    }

    /// Returns false for a title that several entries share.
    fn is_title_similar(&self) -> bool {
        match self.title {
            UniqueMatch => true,
            Mismatch if self.entry.has_title_counter => {
                are_similar(remove_number_hash(self.incoming.title_sketch), self.seen.title_sketch)
            }
            Mismatch => are_similar(self.incoming.title_sketch, self.seen.title_sketch),
            SharedMatch | Missing => false,
        }
    }

    /// Returns false for a text, or a text prefix, that several entries share.
    fn is_text_similar(&self) -> bool {
        match self.text {
            UniqueMatch => true,
            Mismatch => {
                self.are_texts_long()
                    && self.text_sketch != SharedMatch
                    && are_similar(self.incoming.text_sketch, self.seen.text_sketch)
            }
            SharedMatch | Missing => false,
        }
    }
}
