//! Read state from ranges and from marks on single items.

use foldhash::{HashMap, HashSet};

use super::stamp::BACKLOG_STAMP;
use super::{Marks, ReadRange, Stamp, Stamped};
use crate::domain::item::{FeedLabel, FeedNumber, ItemHeader, ItemId, Sequence};

impl Marks {
    /// Returns a range that marks a feed read up to `max_river_time`. Every other mark overrides it.
    pub fn for_backlog(feed_key: &str, max_river_time: i64) -> Self {
        let range = ReadRange::from([(feed_key.to_owned(), max_river_time)]);
        Self { ranges: [(BACKLOG_STAMP.to_owned(), range)].into(), ..Self::default() }
    }

    /// Returns the [story keys](ItemHeader::story_key) of the read `items`. A story is read if any of its
    /// items is.
    pub fn find_read_stories<'a>(
        &self,
        items: &[ItemHeader],
        feeds: impl Iterator<Item = (FeedNumber, &'a FeedLabel)>,
    ) -> HashSet<Sequence> {
        let read_index = ReadIndex::new(self, feeds);
        items
            .iter()
            .filter(|item| read_index.find_read_stamp(item).is_some())
            .map(ItemHeader::story_key)
            .collect()
    }

    /// Returns the ranges that are not cancelled, in stamp order.
    pub(super) fn iter_active_ranges(&self) -> impl DoubleEndedIterator<Item = (&Stamp, &ReadRange)> {
        self.ranges.iter().filter(|(stamp, _)| !self.cancelled.contains(*stamp))
    }
}

/// Returns the stamp that makes an item read, or `None` if it is unread. `mark` is the item's own mark, and
/// `range_stamp` is that of the latest range that covers it.
pub(super) fn resolve_read_stamp<'a>(
    mark: Option<&'a Stamped<bool>>,
    range_stamp: Option<&'a Stamp>,
) -> Option<&'a Stamp> {
    match mark {
        Some(mark) if Some(&mark.stamp) > range_stamp => mark.value.then_some(&mark.stamp),
        _ => range_stamp,
    }
}

/// Resolves the read state of many items.
pub(super) struct ReadIndex<'a> {
    ranges: RangeIndex<'a>,
    /// A B-tree lookup for every item would take longer than loading the items.
    read_marks: HashMap<ItemId, &'a Stamped<bool>>,
}

impl<'a> ReadIndex<'a> {
    pub fn new<'feed>(marks: &'a Marks, feeds: impl Iterator<Item = (FeedNumber, &'feed FeedLabel)>) -> Self {
        Self {
            ranges: RangeIndex::new(marks.iter_active_ranges(), feeds),
            read_marks: marks.read.iter().map(|(id, mark)| (*id, mark)).collect(),
        }
    }

    /// Returns the stamp that makes `item` itself read, or `None` if it is unread.
    pub fn find_read_stamp(&self, item: &ItemHeader) -> Option<&'a Stamp> {
        let mark = self.read_marks.get(&item.id).copied();
        resolve_read_stamp(mark, self.ranges.find_latest_covering_stamp(item))
    }
}

/// The part of a range that applies to one feed.
struct FeedRange<'a> {
    stamp: &'a Stamp,
    max_river_time: i64,
}

/// For each feed, the ranges that no later range covers, latest first.
pub(super) struct RangeIndex<'a> {
    ranges_by_feed: HashMap<FeedNumber, Vec<FeedRange<'a>>>,
}

impl<'a> RangeIndex<'a> {
    /// `ranges` is in stamp order.
    pub fn new<'feed>(
        ranges: impl DoubleEndedIterator<Item = (&'a Stamp, &'a ReadRange)>,
        feeds: impl Iterator<Item = (FeedNumber, &'feed FeedLabel)>,
    ) -> Self {
        let number_by_key: HashMap<&String, FeedNumber> =
            feeds.map(|(number, feed)| (&feed.key, number)).collect();
        let mut ranges_by_feed: HashMap<FeedNumber, Vec<FeedRange<'a>>> = HashMap::default();
        for (stamp, range) in ranges.rev() {
            for (feed_key, &max_river_time) in range {
                let Some(&feed_number) = number_by_key.get(feed_key) else { continue };
                let later_ranges = ranges_by_feed.entry(feed_number).or_default();
                if later_ranges.last().is_none_or(|later_range| max_river_time > later_range.max_river_time) {
                    later_ranges.push(FeedRange { stamp, max_river_time });
                }
            }
        }
        Self { ranges_by_feed }
    }

    pub fn find_latest_covering_stamp(&self, item: &ItemHeader) -> Option<&'a Stamp> {
        let ranges = self.ranges_by_feed.get(&item.feed)?;
        ranges.iter().find(|range| item.time <= range.max_river_time).map(|range| range.stamp)
    }
}
