//! Detects a flood: many unmatched entries that are probably old posts under new keys.

use foldhash::HashSet;

use super::{DiffContext, PendingItem};
use crate::domain::decision::Decision;
use crate::domain::identity::{RecurrenceEvidence, SeenEntry};
use crate::domain::link::{canonicalize_url, get_host};
use crate::util::time::{DAY, HOUR};

pub const FLOOD_HOLD_REASON: &str =
    "many of its entries look new but may be old posts, so they are held back";

/// In a feed with high turnover, such as a ranked list, a younger entry is news whatever the other dates are.
pub const MAX_RECENT_AGE_SECONDS: i64 = 7 * DAY;

const MIN_FLOOD_ENTRIES: usize = 5;
/// This many entries dated before every published entry are a flood, whatever else the document lists.
const MIN_ARCHIVE_ENTRIES: usize = 6;

/// A chart is not replaced entirely this soon after its last new entry.
const MIN_REPLACEMENT_SECONDS: i64 = 12 * HOUR;
/// An undated feed that grows by more than this factor has started to list its archive.
const MAX_GROWTH_FACTOR: usize = 3;
/// Bounds the comparisons of texts to the square of this.
const MAX_COMPARED_ENTRIES: usize = 1000;

/// The listed entries that are published or are tombstones, edited or not.
#[derive(Clone, Copy, Default)]
pub struct KnownEntries {
    pub count: usize,
    /// The lowest index in the document.
    first_position: Option<usize>,
    /// One of them had left the feed.
    has_relisted_entry: bool,
}

impl KnownEntries {
    pub fn add_entry(&mut self, seen_entry: &SeenEntry, position: usize) {
        self.has_relisted_entry |= !seen_entry.is_listed;
        self.count += 1;
        self.first_position = Some(self.first_position.map_or(position, |first| first.min(position)));
    }
}

/// Returns true if `item` counts as dated after every published entry of the feed.
pub fn is_newer_than_history(context: &DiffContext<'_>, item: &PendingItem) -> bool {
    let history = context.history;
    let Some(date) = item.get_date() else { return history.has_high_turnover };
    let Some(newest_date) = history.date_range.map(|range| range.newest).or(context.last_success) else {
        return true;
    };
    let age = context.now - date;
    // A date on the hour probably has no time of day, so a later post of the same day has the same date.
    let is_same_day = date == newest_date && date % HOUR == 0 && age < 2 * DAY;
    date > newest_date || is_same_day || (history.has_high_turnover && age < MAX_RECENT_AGE_SECONDS)
}

/// Returns true if the first entries of a feed that was empty are mostly older than its last fetch.
pub fn is_late_backlog(context: &DiffContext<'_>, new_items: &[PendingItem]) -> bool {
    is_flood_share(
        new_items.iter().filter(|item| !is_newer_than_history(context, item)).count(),
        new_items.len(),
    )
}

/// Removes the entries that are a flood from `new_items`, which are in document order, and returns them.
pub fn extract_flood(
    context: &DiffContext<'_>,
    new_items: &mut Vec<PendingItem>,
    known: KnownEntries,
) -> Vec<PendingItem> {
    if new_items.len() < MIN_FLOOD_ENTRIES {
        return Vec::new();
    }
    let is_mostly_new = new_items.len() >= known.count * 4;
    let distrusts_dates = !is_bookmark_list(new_items, known);
    let distrusts_undated = is_implausible_turnover(context, new_items.len(), known.count);
    let is_stale = |item: &PendingItem| {
        let is_distrusted = if item.get_date().is_some() { distrusts_dates } else { distrusts_undated };
        is_distrusted && !is_newer_than_history(context, item)
    };
    let stale_count = new_items.iter().filter(|item| is_stale(item)).count();
    let has_archive = distrusts_dates && count_archive_entries(context, new_items) >= MIN_ARCHIVE_ENTRIES;
    if (is_mostly_new && is_flood_share(stale_count, new_items.len())) || has_archive {
        return new_items.extract_if(.., |item| is_stale(item)).collect();
    }
    if is_mostly_new && !context.history.has_high_turnover {
        let positions = find_probable_repeats(context, new_items);
        if is_flood_share(positions.len(), new_items.len().min(MAX_COMPARED_ENTRIES)) {
            return new_items.extract_if(.., |item| positions.contains(&item.position)).collect();
        }
    }
    Vec::new()
}

fn is_flood_share(suspect_count: usize, new_count: usize) -> bool {
    suspect_count >= MIN_FLOOD_ENTRIES && suspect_count * 2 > new_count
}

/// Returns true if the dates of `new_items` are those of other sites' pages, and not the times of their listing.
/// Such entries link to many hosts, or are listed above the known entries in spite of their dates.
fn is_bookmark_list(new_items: &[PendingItem], known: KnownEntries) -> bool {
    let urls: Vec<String> =
        new_items.iter().filter_map(|item| item.post.entry.url.as_deref()).map(canonicalize_url).collect();
    let hosts: HashSet<&str> = urls.iter().map(|url| get_host(url)).collect();
    let is_above_known =
        known.first_position.is_some_and(|first| new_items.iter().all(|item| item.position < first));
    let is_oldest_first = new_items.is_sorted_by_key(PendingItem::get_date);
    hosts.len() * 2 > new_items.len() || (is_above_known && !is_oldest_first)
}

/// Returns true if `new_count` undated entries are unlikely to have been posted since the last fetch.
fn is_implausible_turnover(context: &DiffContext<'_>, new_count: usize, known_count: usize) -> bool {
    let is_within = |time: Option<i64>, seconds| time.is_some_and(|time| context.now - time < seconds);
    let history = context.history;
    let previous_count = context.seen_entries.iter().filter(|seen_entry| seen_entry.is_listed).count();
    let has_grown = previous_count > 0
        && new_count + known_count > previous_count * MAX_GROWTH_FACTOR
        && is_within(context.last_success, MAX_RECENT_AGE_SECONDS);
    let has_lost_dates = history.date_range.is_some();
    let is_sudden = is_within(history.latest_river_time, MIN_REPLACEMENT_SECONDS);
    has_grown || (known_count == 0 && (has_lost_dates || is_sudden))
}

/// Returns the positions of the items that resemble one particular seen entry. A text that resembles several
/// comes from a template.
fn find_probable_repeats(context: &DiffContext<'_>, new_items: &[PendingItem]) -> HashSet<usize> {
    let mut seen_entries: Vec<_> =
        context.seen_entries.iter().filter(|seen_entry| seen_entry.was_published()).collect();
    seen_entries.sort_by_key(|seen_entry| !seen_entry.is_listed);
    seen_entries.truncate(MAX_COMPARED_ENTRIES);
    let is_probable_repeat = |item: &&PendingItem| match item.decision {
        Decision::Recurring { earlier, evidence } => {
            let keys = &item.seen_entry.keys;
            let has_new_content = seen_entries.iter().any(|seen| {
                seen.id == earlier && seen.keys.link == keys.link && seen.keys.text_sketch != keys.text_sketch
            });
            evidence == RecurrenceEvidence::NewIdAndDate && !has_new_content
        }
        _ => seen_entries.iter().filter(|seen| seen.keys.resembles(&item.seen_entry.keys)).count() == 1,
    };
    new_items.iter().take(MAX_COMPARED_ENTRIES).filter(is_probable_repeat).map(|item| item.position).collect()
}

/// Returns true if the `held_count` held entries that a document lists stay held. If there are few, and entries from
/// before the flood are back, the source has recovered and they are real posts.
pub fn is_flood_ongoing(held_count: usize, known: KnownEntries) -> bool {
    held_count >= MIN_FLOOD_ENTRIES || (held_count > 0 && !known.has_relisted_entry)
}

/// Counts the items that are dated before every published entry.
fn count_archive_entries(context: &DiffContext<'_>, items: &[PendingItem]) -> usize {
    let Some(date_range) = context.history.date_range else { return 0 };
    items.iter().filter_map(PendingItem::get_date).filter(|&date| date < date_range.oldest).count()
}
