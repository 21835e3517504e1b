//! Carries marks from a database to the backup that replaces it.
//!
//! An item that the backup lacks gets another river time when it is fetched again, so ranges no longer describe it.
//! Its read state is therefore recorded by id.

use foldhash::{HashMap, HashSet};

use super::ranges::ReadIndex;
use super::stamp::{BACKLOG_STAMP, create_database_stamp, parse_stamp_millis};
use super::{Marks, Stamp, Stamped};
use crate::domain::item::{FeedLabel, FeedNumber, ItemHeader, ItemId, Sequence};

/// What a backup has stored.
pub struct BackupContents {
    pub item_ids: HashSet<ItemId>,
    /// The latest river time by feed key. An item that is fetched after the restore gets a later one.
    pub latest_times: HashMap<String, i64>,
}

impl Marks {
    /// Returns the marks to merge into `backup`, so that `items` keep their read state. `self`, `items` and `feeds`
    /// are those of the database that is replaced.
    #[must_use]
    pub fn prepare_for_restore(
        self,
        items: &[ItemHeader],
        feeds: &HashMap<FeedNumber, FeedLabel>,
        backup: &BackupContents,
    ) -> Self {
        let read = self.record_lost_stories(items, feeds, backup).into_iter().collect();
        self.remove_backlog_range().merge_with(Self { read, ..Self::default() })
    }

    /// Returns the marks without the backlog range, which describes the first fetch into one database. A backup has
    /// its own.
    #[must_use]
    pub fn remove_backlog_range(mut self) -> Self {
        self.ranges.remove(BACKLOG_STAMP);
        self
    }

    /// Returns a mark with the current read state for the items of each story that `backup` lacks an item of.
    fn record_lost_stories(
        &self,
        items: &[ItemHeader],
        feeds: &HashMap<FeedNumber, FeedLabel>,
        backup: &BackupContents,
    ) -> Vec<(ItemId, Stamped<bool>)> {
        let is_lost = |item: &ItemHeader| !backup.item_ids.contains(&item.id);
        let lost_stories: HashSet<Sequence> =
            items.iter().filter(|item| is_lost(item)).map(ItemHeader::story_key).collect();
        let affected_items: Vec<&ItemHeader> =
            items.iter().filter(|item| lost_stories.contains(&item.story_key())).collect();

        let read_index = ReadIndex::new(self, feeds.iter().map(|(number, label)| (*number, label)));
        let mut read_stamps: HashMap<Sequence, &Stamp> = HashMap::default();
        for item in &affected_items {
            if let Some(stamp) = read_index.find_read_stamp(item) {
                let latest_stamp = read_stamps.entry(item.story_key()).or_insert(stamp);
                *latest_stamp = stamp.max(*latest_stamp);
            }
        }

        let range_stamps = self.find_ranges_beyond_backup(backup);
        let mut marks = Vec::new();
        for item in affected_items {
            if let Some(stamp) = read_stamps.get(&item.story_key()) {
                marks.push((item.id, self.create_earliest_read_mark(item.id, stamp)));
            } else if is_lost(item)
                && let Some(range_stamp) = feeds.get(&item.feed).and_then(|feed| range_stamps.get(&feed.key))
            {
                let stamp = create_database_stamp(parse_stamp_millis(range_stamp) + 1);
                marks.push((item.id, Stamped { value: false, stamp }));
            }
        }
        marks
    }

    /// Returns, by feed key, the stamp of the latest range that can cover an item fetched after the restore.
    fn find_ranges_beyond_backup(&self, backup: &BackupContents) -> HashMap<&String, &Stamp> {
        let mut stamps = HashMap::default();
        for (stamp, range) in self.iter_active_ranges() {
            for (feed_key, max_river_time) in range {
                if backup.latest_times.get(feed_key).is_none_or(|latest_time| max_river_time > latest_time) {
                    stamps.insert(feed_key, stamp);
                }
            }
        }
        stamps
    }
}
