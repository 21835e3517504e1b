//! Turns pending items into new items: assigns river times, evaluates rules and computes story keys.

use foldhash::HashMap;

use super::{Changes, DiffContext, NewItem, PendingItem};
use crate::domain::decision::Decision;
use crate::domain::query::QuerySubject;
use crate::domain::stories::StoryKeys;

/// Only the newest items of one document get title and text keys. Older ones join stories by link alone.
const MAX_ITEMS_WITH_CONTENT_KEYS: usize = 100;

/// Appends `items` to `changes.new_items`, oldest first, and updates `changes.history`. `items` is in
/// document order: of two items with equal times, the one listed first counts as newer.
pub fn add_new_items(context: &DiffContext<'_>, mut items: Vec<PendingItem>, changes: &mut Changes) {
    if items.is_empty() {
        return;
    }
    let is_backlog = changes.is_backlog;
    let compute_river_time = |item: &PendingItem| {
        if is_backlog {
            compute_backlog_time(context, item.get_date())
        } else {
            compute_river_time(context, item.get_date())
        }
    };
    items.reverse();
    items.sort_by_key(|item| (compute_river_time(item), item.get_date()));

    let key_counts = count_links_and_titles(context, &items);
    let first_content_key_index = items.len().saturating_sub(MAX_ITEMS_WITH_CONTENT_KEYS);
    for (index, item) in items.into_iter().enumerate() {
        let time = compute_river_time(&item);
        changes.history.latest_river_time = changes.history.latest_river_time.max(Some(time));
        if let Some(date) = item.get_date()
            && date <= context.now
        {
            changes.history.record_date(date);
        }

        let PendingItem { seen_entry, post, text, has_stored_id, mut decision, .. } = item;
        if is_backlog && decision == Decision::New {
            decision = Decision::Backlog;
        }
        // A link or title that repeats within the feed identifies no story.
        let has_unique_link = key_counts[&seen_entry.keys.link] == 1;
        let has_unique_title = key_counts[&seen_entry.keys.title] == 1;
        let mut story_keys = if has_unique_link { StoryKeys::from_link(&post) } else { StoryKeys::default() };
        if index >= first_content_key_index {
            story_keys.add_text(&post, &text);
            if has_unique_title {
                story_keys.add_title(&post);
            }
        }
        let subject = QuerySubject::without_marks(&post, Some(&text), context.feed, time);
        let evaluation = context.rules.evaluate_rules(subject);
        changes.new_items.push(NewItem {
            seen_entry,
            has_stored_id,
            post,
            time,
            evaluation,
            story_keys,
            decision,
        });
    }
}

/// Returns `date`, limited to the range from 1970 to now.
fn compute_backlog_time(context: &DiffContext<'_>, date: Option<i64>) -> i64 {
    date.unwrap_or(context.now).min(context.now).max(0)
}

/// Returns `date` if it lies between the last successful fetch and now, and now otherwise. The result is
/// after every earlier river time of the feed, so that no existing read range covers the item.
fn compute_river_time(context: &DiffContext<'_>, date: Option<i64>) -> i64 {
    let fetch_interval = context.last_success.unwrap_or(context.now)..=context.now;
    let min_time = context.history.latest_river_time.map_or(0, |latest_time| latest_time + 1);
    date.filter(|date| fetch_interval.contains(date)).unwrap_or(context.now).max(min_time)
}

/// Counts the occurrences of each link key and title key in the seen entries and `items`.
fn count_links_and_titles(context: &DiffContext<'_>, items: &[PendingItem]) -> HashMap<u64, u32> {
    let mut key_counts: HashMap<u64, u32> = HashMap::default();
    for seen_entry in context.seen_entries.iter().chain(items.iter().map(|item| &item.seen_entry)) {
        *key_counts.entry(seen_entry.keys.link).or_default() += 1;
        *key_counts.entry(seen_entry.keys.title).or_default() += 1;
    }
    key_counts
}
