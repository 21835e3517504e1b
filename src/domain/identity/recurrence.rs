//! Tells a post that recurs, such as a monthly release or a storm warning, from an edit of the earlier one. Both
//! resemble a seen entry. Taking a recurrence for an edit would lose a post.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::evidence::KeyComparison::{Mismatch, Missing, SharedMatch, UniqueMatch};
use super::sketch::{are_similar, have_different_numbers, have_replaced_term, is_mostly_contained};
use crate::util::time::{DAY, HOUR};

/// An entry that gets a new id, date and wording sooner than this is being corrected.
const MIN_EDITED_INTERVAL_SECONDS: i64 = 12 * HOUR;
/// Longer than any time zone shift, and shorter than the interval of a daily post.
const MIN_IDENTICAL_INTERVAL_SECONDS: i64 = 20 * HOUR;
/// Applies where there is no id, or where the publisher changes the id or the date of a post routinely.
const MIN_VOLATILE_INTERVAL_SECONDS: i64 = 3 * DAY;
/// Applies where the id is the same.
const MIN_REUSE_INTERVAL_SECONDS: i64 = 7 * DAY;

/// This many entries that change their dates together, and nothing else, are not news.
const MIN_REGENERATED_ENTRIES: usize = 5;
/// The same for entries that are dated at the time of the request.
const MIN_REGENERATED_ENTRIES_DATED_NOW: usize = 3;

/// Why an entry that resembles a seen entry is another post.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecurrenceEvidence {
    NewIdAndDate,
    /// The titles have different numbers, such as versions.
    NewTitleNumber,
    /// The entry has no id, and is dated days later.
    NewDate,
    /// The entry has a later date, and another title or another start of its text.
    NewDateAndWording,
    /// The entry has another id and text, and its link has another query.
    NewIdAndQuery,
    /// The feed's only entry has no id or date, and a new text.
    NewText,
    /// The earlier entry had left the feed.
    Relisted,
}

impl Evidence<'_> {
    /// Returns the evidence that the incoming entry is a later post than the seen one, if there is any.
    pub fn find_recurrence(&self) -> Option<RecurrenceEvidence> {
        if self.entry.is_imported {
            return None;
        }
        if self.is_other_page_of_path() {
            return Some(RecurrenceEvidence::NewIdAndQuery);
        }
        let Some(interval) = self.compute_interval() else { return self.find_undated_recurrence() };
        match self.id {
            Mismatch => self.find_recurrence_with_new_id(interval),
            UniqueMatch => self.find_recurrence_with_same_id(interval),
            SharedMatch | Missing => self.find_recurrence_without_id(interval),
        }
    }

    /// Returns true for `view?id=2` after `view?id=1`, unless every entry changed, as after a move to another host.
    fn is_other_page_of_path(&self) -> bool {
        self.id == Mismatch
            && self.link == Mismatch
            && self.path.is_match()
            && self.text == Mismatch
            && (self.has_single_entry || !self.all_entries_changed)
    }

    fn find_undated_recurrence(&self) -> Option<RecurrenceEvidence> {
        let has_new_id = self.id == Mismatch && !self.entry.has_revision_id;
        let has_left_feed = !self.seen_entry.is_listed;
        if self.has_new_title_number() && (has_new_id || has_left_feed) {
            return Some(RecurrenceEvidence::NewTitleNumber);
        }
        // A feed with one entry and no id, such as a quote of the day, replaces its text for each post.
        let is_comparable =
            self.are_texts_long() && self.entry.word_count >= self.seen_entry.max_word_count / 2;
        if self.has_single_entry && self.id == Missing && is_comparable && self.has_new_text() {
            return Some(RecurrenceEvidence::NewText);
        }
        // If no other entry is unchanged, the ids may be random.
        let has_only_new_id = has_new_id && self.link != Mismatch && !self.all_entries_changed;
        let is_new_post = has_only_new_id || (self.has_new_title() && self.has_new_text());
        (is_new_post && has_left_feed).then_some(RecurrenceEvidence::Relisted)
    }

    fn find_recurrence_with_new_id(&self, interval: i64) -> Option<RecurrenceEvidence> {
        if self.has_new_title_number() && interval > 0 && !self.entry.has_revision_id {
            Some(RecurrenceEvidence::NewTitleNumber)
        } else if interval >= self.choose_min_interval() {
            Some(RecurrenceEvidence::NewIdAndDate)
        } else if interval > 0
            && !self.entry.has_revision_id
            && (self.has_replaced_title_term() || self.has_new_opening())
        {
            Some(RecurrenceEvidence::NewDateAndWording)
        } else {
            None
        }
    }

    fn find_recurrence_with_same_id(&self, interval: i64) -> Option<RecurrenceEvidence> {
        let is_later_day = self.date == Mismatch && interval >= MIN_EDITED_INTERVAL_SECONDS;
        // The date of the last update changes with every edit, so the whole title must be new.
        let has_other_title = (is_later_day && self.has_replaced_title_term())
            || (interval >= MIN_EDITED_INTERVAL_SECONDS && self.has_new_title());
        if is_later_day && self.entry.has_title_version && self.has_new_title_number() {
            Some(RecurrenceEvidence::NewTitleNumber)
        } else if has_other_title && self.has_new_text() && self.are_texts_long() {
            Some(RecurrenceEvidence::NewDateAndWording)
        } else if interval < MIN_REUSE_INTERVAL_SECONDS {
            None
        } else if self.date == Mismatch && self.has_new_title_number() {
            Some(RecurrenceEvidence::NewTitleNumber)
        } else if !self.seen_entry.is_listed && self.has_new_text() {
            Some(RecurrenceEvidence::Relisted)
        } else {
            None
        }
    }

    fn find_recurrence_without_id(&self, interval: i64) -> Option<RecurrenceEvidence> {
        if interval < self.choose_min_interval() {
            None
        } else if self.has_new_title_number() && (self.date == Mismatch || !self.entry.is_dated_now) {
            Some(RecurrenceEvidence::NewTitleNumber)
        } else if self.date != Mismatch {
            None
        } else if self.has_replaced_title_term() {
            Some(RecurrenceEvidence::NewDateAndWording)
        } else if !self.seen_entry.is_listed {
            Some(RecurrenceEvidence::Relisted)
        } else if interval >= MIN_VOLATILE_INTERVAL_SECONDS {
            Some(RecurrenceEvidence::NewDate)
        } else {
            None
        }
    }

    /// Returns the seconds by which the incoming entry is dated after the seen one, if both have a date.
    fn compute_interval(&self) -> Option<i64> {
        let has_dates = self.incoming.date != 0 && self.seen.date != 0;
        has_dates.then(|| self.incoming.date.cast_signed().saturating_sub(self.seen.date.cast_signed()))
    }

    fn choose_min_interval(&self) -> i64 {
        if self.entry.has_revision_id || (self.entry.is_dated_now && !self.is_edited()) {
            MIN_VOLATILE_INTERVAL_SECONDS
        } else if self.is_edited() {
            MIN_EDITED_INTERVAL_SECONDS
        } else {
            MIN_IDENTICAL_INTERVAL_SECONDS
        }
    }

    fn has_new_title(&self) -> bool {
        self.title == Mismatch && !are_similar(self.incoming.title_sketch, self.seen.title_sketch)
    }

    /// For entries without text, compares the titles.
    fn has_new_text(&self) -> bool {
        match self.text {
            Mismatch => !are_similar(self.incoming.text_sketch, self.seen.text_sketch),
            Missing => self.has_new_title(),
            UniqueMatch | SharedMatch => false,
        }
    }

    /// Returns true if the title has lost a term and gained another. Adding "[Updated]" replaces none.
    fn has_replaced_title_term(&self) -> bool {
        !self.entry.has_title_counter
            && have_replaced_term(self.incoming.title_sketch, self.seen.title_sketch)
    }

    /// Numbers are ignored, since they may be counters.
    fn has_new_opening(&self) -> bool {
        have_replaced_term(self.incoming.text_sketch, self.seen.text_sketch)
            && !have_different_numbers(self.incoming.text_sketch, self.seen.text_sketch)
    }

    fn has_new_title_number(&self) -> bool {
        !self.entry.has_title_counter
            && have_different_numbers(self.incoming.title_sketch, self.seen.title_sketch)
    }

    /// Returns true if only the id and the date are new. Many such entries at once may be notices or a regenerated
    /// feed, so the flood check decides.
    fn is_reissued(&self) -> bool {
        self.id == Mismatch && self.link != Mismatch && !self.is_edited()
    }

    /// Returns true if the text is the same as before, or is a teaser of it.
    fn repeats_text(&self) -> bool {
        let is_teaser = self.entry.word_count < self.seen_entry.max_word_count / 2
            && is_mostly_contained(self.incoming.text_sketch, self.seen.text_sketch);
        let is_same_image = self.entry.word_count == 0 && self.media.is_match();
        !self.has_new_title_number() && (self.text != Mismatch || is_teaser || is_same_image)
    }
}

/// Returns true if the publisher has given new dates to its old posts, so that no date indicates a recurrence.
/// `pairs` are the changed entries that resemble a seen entry, and `unchanged_count` counts the unchanged ones.
pub(super) fn is_regenerated_document(
    pairs: &[&Evidence<'_>],
    unchanged_count: usize,
    has_unstable_ids: bool,
) -> bool {
    let redated_pairs: Vec<_> =
        pairs.iter().filter(|pair| pair.compute_interval().is_some_and(|seconds| seconds > 0)).collect();
    if redated_pairs.len() * 2 <= pairs.len() + unchanged_count {
        return false;
    }
    let count_pairs = |is_counted: &dyn Fn(&Evidence<'_>) -> bool| {
        redated_pairs.iter().filter(|pair| is_counted(pair)).count()
    };
    let same_text_count =
        count_pairs(&|pair| pair.repeats_text() && (has_unstable_ids || !pair.is_reissued()));
    let dated_now_count = count_pairs(&|pair| pair.repeats_text() && pair.entry.is_dated_now);
    let unmistakable_count = count_pairs(&|pair| pair.repeats_text() && pair.find_recurrence().is_none());
    same_text_count >= MIN_REGENERATED_ENTRIES
        || dated_now_count >= MIN_REGENERATED_ENTRIES_DATED_NOW
        || unmistakable_count >= 2
        || (has_unstable_ids && count_pairs(&|pair| pair.entry.is_dated_now) >= MIN_REGENERATED_ENTRIES)
}
