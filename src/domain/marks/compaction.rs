//! Removes the marks that no longer affect any item. The client has the same rules, and both are tested against
//! `tests/vectors/marks.json`.

use foldhash::{HashMap, HashSet};

use super::ranges::RangeIndex;
use super::stamp::format_stamp_time;
use super::{Marks, Stamp};
use crate::domain::item::{FeedLabel, FeedNumber, ItemHeader, ItemId};
use crate::util::time::DAY;

/// The age after which a range is assumed final. The reader offers to undo a mark-all for much less time.
const UNDO_WINDOW_MILLIS: i64 = 7 * DAY * 1000;

/// An item that is not stored can be fetched again after a restore. Its read mark is kept until it is older than
/// this and is not among the newest `MIN_ORPHANED_MARK_COUNT` such marks.
const ORPHANED_MARK_LIFETIME_MILLIS: i64 = 90 * DAY * 1000;
const MIN_ORPHANED_MARK_COUNT: usize = 10_000;

impl Marks {
    /// Removes cancelled ranges, the ranges and read marks that a final range overrides, and the expired read marks
    /// of items that are not in `items`. The read state of `items` does not change.
    pub fn remove_obsolete_marks<'a>(
        &mut self,
        items: &[ItemHeader],
        feeds: impl Iterator<Item = (FeedNumber, &'a FeedLabel)>,
    ) {
        let latest_millis = self.find_latest_millis();
        let final_stamps = ..format_stamp_time((latest_millis - UNDO_WINDOW_MILLIS).max(0));
        self.ranges.retain(|stamp, _| !self.cancelled.contains(stamp));

        let mut covered_time_by_feed: HashMap<String, i64> = HashMap::default();
        for (_, range) in self.ranges.range_mut(final_stamps.clone()).rev() {
            range.retain(|feed_key, max_river_time| {
                covered_time_by_feed.get(feed_key).is_none_or(|covered_time| *max_river_time > *covered_time)
            });
            covered_time_by_feed.extend(range.clone());
        }
        self.ranges.retain(|_, range| !range.is_empty());

        let range_index = RangeIndex::new(self.ranges.range(final_stamps), feeds);
        for item in items {
            if let Some(mark) = self.read.get(&item.id)
                && range_index.find_latest_covering_stamp(item) >= Some(&mark.stamp)
            {
                self.read.remove(&item.id);
            }
        }

        let expiry_stamp = format_stamp_time((latest_millis - ORPHANED_MARK_LIFETIME_MILLIS).max(0));
        self.remove_orphaned_marks(items, &expiry_stamp);
    }

    /// Removes the read marks before `expiry_stamp` of unstarred items that are not in `items`, except the newest.
    fn remove_orphaned_marks(&mut self, items: &[ItemHeader], expiry_stamp: &Stamp) {
        let stored_ids: HashSet<ItemId> = items.iter().map(|item| item.id).collect();
        let mut orphaned_ids: Vec<ItemId> = self
            .read
            .keys()
            .copied()
            .filter(|id| !stored_ids.contains(id) && !self.is_starred(*id))
            .collect();
        orphaned_ids.sort_by_key(|id| &self.read[id].stamp);
        orphaned_ids.truncate(orphaned_ids.len().saturating_sub(MIN_ORPHANED_MARK_COUNT));
        for id in orphaned_ids {
            if self.read[&id].stamp < *expiry_stamp {
                self.read.remove(&id);
            }
        }
    }
}
