//! Detects that the structure of a scraped page has changed, so that its selectors match the wrong elements.

use foldhash::{HashMap, HashSet};

use super::DiffContext;
use crate::domain::identity::{EntryStatus, IdentityKeys, IncomingEntry};
use crate::util::time::DAY;

/// An entry count is implausible if it changes by more than this factor, and by [`MIN_COUNT_DIFFERENCE`] or
/// more.
const MAX_COUNT_FACTOR: usize = 3;
const MIN_COUNT_DIFFERENCE: usize = 5;
/// A page may gain this many recent entries whatever its earlier count was.
const MAX_RECENT_GROWTH: usize = 10;
/// Fewer changed entries than this are ordinary turnover in a short list.
const MIN_CHANGED_ENTRIES: usize = 3;
const MAX_RECENT_AGE_SECONDS: i64 = 2 * DAY;

/// Returns the reason to hold a page that lists `unchanged_count` known entries and `incoming_entries`, or
/// `None` if the page is plausible.
pub fn detect_redesign(
    context: &DiffContext<'_>,
    unchanged_count: usize,
    incoming_entries: &[IncomingEntry],
) -> Option<String> {
    let previous_count = context.history.page_item_count?;
    let listed_count = unchanged_count + incoming_entries.len();
    if listed_count == 0 {
        return Some(format!("the page had {previous_count} items and now seems to have none"));
    }
    let counts = EntryCounts::new(context, incoming_entries);
    let is_majority = |count: usize| count >= MIN_CHANGED_ENTRIES && count * 2 > listed_count;
    if is_majority(counts.retitled) {
        return Some("most titles on the page have changed".to_owned());
    }

    let known_count = unchanged_count + counts.known_link;
    let is_mostly_recent = is_majority(counts.recent);
    let is_count_implausible = previous_count.max(listed_count)
        > MAX_COUNT_FACTOR * previous_count.min(listed_count)
        && previous_count.abs_diff(listed_count) >= MIN_COUNT_DIFFERENCE;
    let has_only_grown = known_count >= previous_count
        && is_mostly_recent
        && listed_count <= previous_count + MAX_RECENT_GROWTH;
    if is_count_implausible && !has_only_grown {
        return Some(format!("the page had {previous_count} items and now seems to have {listed_count}"));
    }

    // A page that gains entries in addition to the held ones was not redesigned: it had replaced all its
    // entries.
    let extends_held_entries = (1..listed_count).contains(&counts.held_link);
    let is_ordinary_turnover = (is_mostly_recent || extends_held_entries) && !is_majority(counts.known_title);
    if known_count == 0 && listed_count >= MIN_CHANGED_ENTRIES && !is_ordinary_turnover {
        return Some("every link on the page is new".to_owned());
    }
    None
}

/// The number of incoming entries with each property. A known entry is one that is published or pruned.
#[derive(Default)]
struct EntryCounts {
    /// Has the link of a known entry, or its title and path, since a query can change with each request.
    known_link: usize,
    known_title: usize,
    /// Has the link of a known entry, and another title.
    retitled: usize,
    held_link: usize,
    recent: usize,
}

impl EntryCounts {
    fn new(context: &DiffContext<'_>, incoming_entries: &[IncomingEntry]) -> Self {
        let mut known_by_link: HashMap<u64, &IdentityKeys> = HashMap::default();
        let mut known_by_title: HashMap<u64, &IdentityKeys> = HashMap::default();
        let mut held_links = HashSet::default();
        for seen_entry in context.seen_entries {
            let keys = &seen_entry.keys;
            if seen_entry.status == EntryStatus::Held {
                held_links.insert(keys.link);
            } else {
                known_by_link.insert(keys.link, keys);
                known_by_title.insert(keys.title, keys);
            }
        }

        let mut counts = Self::default();
        for IncomingEntry { keys, .. } in incoming_entries {
            let link_match = known_by_link.get(&keys.link);
            let title_match = known_by_title.get(&keys.title);
            let has_known_title_and_path = title_match.is_some_and(|known| known.path == keys.path);
            counts.known_link += usize::from(link_match.is_some() || has_known_title_and_path);
            counts.known_title += usize::from(title_match.is_some());
            counts.retitled += usize::from(link_match.is_some_and(|known| known.title != keys.title));
            counts.held_link += usize::from(held_links.contains(&keys.link));
            counts.recent += usize::from(context.now - keys.date.cast_signed() < MAX_RECENT_AGE_SECONDS);
        }
        counts
    }
}
