//! The summary of a feed's earlier documents that the next diff needs.

use serde::{Deserialize, Serialize};

use crate::domain::identity::IdentityStrategy;
use crate::util::serde_tuple::serialize_as_tuple;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FeedHistory {
    pub strategy: IdentityStrategy,
    /// The latest river time assigned to an item of the feed.
    #[serde(rename = "latest_time")]
    pub latest_river_time: Option<i64>,
    /// The range of the dates of published entries, without dates that were in the future.
    #[serde(rename = "dates")]
    pub date_range: Option<DateRange>,
    /// The user released undated or recent held entries as unread, so such entries are not held again.
    #[serde(rename = "turns_over")]
    pub has_high_turnover: bool,
    /// Why the feed is held; `None` if it is not.
    #[serde(rename = "hold")]
    pub hold_reason: Option<String>,
    /// The entry count of the last accepted version of a scraped page. If `None`, the next version is
    /// accepted.
    #[serde(rename = "page_items")]
    pub page_item_count: Option<usize>,
}

impl FeedHistory {
    /// Extends `date_range` to include `date`.
    pub(super) fn record_date(&mut self, date: i64) {
        let range = self.date_range.get_or_insert(DateRange { oldest: date, newest: date });
        range.oldest = range.oldest.min(date);
        range.newest = range.newest.max(date);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct DateRange {
    pub oldest: i64,
    pub newest: i64,
}
serialize_as_tuple!(DateRange, oldest, newest);
