//! Deletes items: those that a feed's `keep` expires, and those of a purged feed. Starred items are never deleted.

use anyhow::Result;
use foldhash::HashSet;
use tracing::debug;

use super::StarredStories;
use super::stories::remove_from_story;
use crate::domain::feed::Feed;
use crate::domain::feed_state::Retention;
use crate::domain::item::{ItemHeader, Sequence};
use crate::domain::retention::{RetentionClock, select_expired_items};
use crate::feeds::Subscription;
use crate::store::Store;

/// A changed `keep` that would delete more items than this needs confirmation.
const MAX_UNCONFIRMED_DELETIONS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum PruneMode {
    /// Keeps the items that expire only through a large change of `keep`, or through a jump of the clock.
    Unconfirmed,
    Confirmed,
}

pub struct UnconfirmedDeletion {
    pub feed_id: String,
    pub item_count: usize,
}

#[derive(Default)]
pub struct PruneReport {
    pub pruned_count: usize,
    pub unconfirmed: Vec<UnconfirmedDeletion>,
}

impl PruneReport {
    fn add_unconfirmed(&mut self, feed: &Feed, item_count: usize) {
        self.unconfirmed.push(UnconfirmedDeletion { feed_id: feed.id.clone(), item_count });
    }
}

/// Deletes the expired items of `subscriptions`, except those that are starred or have a queued alert.
pub fn prune_items(
    store: &Store,
    subscriptions: &[Subscription<'_>],
    mode: PruneMode,
    now: i64,
) -> Result<PruneReport> {
    let mut report = PruneReport::default();
    let mut feeds_to_check = Vec::new();
    for Subscription { feed, settings } in subscriptions {
        if let Some(settings) = settings
            && (settings.retention.is_some() || feed.state.retention.is_some())
        {
            feeds_to_check.push((feed, settings.retention));
        }
    }
    if feeds_to_check.is_empty() {
        return Ok(report);
    }

    store.in_transaction(|| {
        let starred_stories = StarredStories::load(store)?;
        let alerting_items: HashSet<Sequence> = store.list_alerting_items()?.into_iter().collect();
        let trusted_now = advance_retention_clock(store, mode, now)?;
        for (feed, retention) in feeds_to_check {
            let mut expired_items =
                select_expired_items(store.list_feed_headers(feed.number)?, retention, now);
            expired_items.retain(|item| {
                !starred_stories.contains_item(item) && !alerting_items.contains(&item.sequence)
            });
            let expired_count = expired_items.len();

            if retention != feed.state.retention {
                if expired_count > MAX_UNCONFIRMED_DELETIONS && mode == PruneMode::Unconfirmed {
                    report.add_unconfirmed(feed, expired_count);
                    continue;
                }
                let mut feed = feed.clone();
                feed.state.retention = retention;
                store.save_feed_state(&feed)?;
            }
            if matches!(retention, Some(Retention::Seconds(_))) {
                expired_items = select_expired_items(expired_items, retention, trusted_now);
                if expired_items.len() < expired_count {
                    report.add_unconfirmed(feed, expired_count - expired_items.len());
                }
            }
            if !expired_items.is_empty() {
                debug!(feed = feed.id, count = expired_items.len(), "pruned items");
                delete_items(store, &expired_items)?;
                report.pruned_count += expired_items.len();
            }
        }
        Ok(report)
    })
}

/// Returns the time that ages are measured from. A confirmation accepts the system clock as it is.
fn advance_retention_clock(store: &Store, mode: PruneMode, now: i64) -> Result<i64> {
    let mut clock = match store.get_retention_clock()? {
        Some(stored_clock) if mode == PruneMode::Unconfirmed => stored_clock,
        _ => RetentionClock::new(now),
    };
    let trusted_now = clock.advance_to(now);
    store.set_retention_clock(&clock)?;
    Ok(trusted_now)
}

/// Deletes a feed's unstarred items and returns their count. The feed is deleted too unless it has starred
/// items, in which case only those and its tombstones stay. Call it inside a transaction.
pub fn purge_feed(store: &Store, feed: &Feed) -> Result<usize> {
    let starred_stories = StarredStories::load(store)?;
    let (starred_items, unstarred_items): (Vec<_>, Vec<_>) = store
        .list_feed_headers(feed.number)?
        .into_iter()
        .partition(|item| starred_stories.contains_item(item));
    delete_items(store, &unstarred_items)?;
    if starred_items.is_empty() {
        store.delete_feed(feed.number)?;
    } else {
        store.discard_held_posts(feed.number)?;
        store.delete_feed_records(feed.number)?;
    }
    Ok(unstarred_items.len())
}

/// Leaves a tombstone for each item, so that it does not return while its feed still lists it.
fn delete_items(store: &Store, items: &[ItemHeader]) -> Result<()> {
    for item in items {
        remove_from_story(store, item.sequence)?;
        store.mark_entry_pruned(item.feed, item.id)?;
    }
    store.delete_items(items)
}
