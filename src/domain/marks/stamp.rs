//! Stamps, which order changes across devices.

use serde::Deserialize;

use super::Marks;
use crate::util::serde_tuple::serialize_as_tuple;

const TIME_DIGIT_COUNT: usize = 15;
const DATABASE_SUFFIX: &str = "-db";

/// The stamp of the range that a feed's `backlog` setting writes. Every other stamp is later.
pub(super) const BACKLOG_STAMP: &str = "000000000000000-db";

/// 15 digits of Unix milliseconds, a hyphen and a device id. Stamps compare as text.
pub type Stamp = String;

/// A value with the stamp of the change that set it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Stamped<T> {
    pub value: T,
    pub stamp: Stamp,
}
serialize_as_tuple!(Stamped<T>, value, stamp);

impl Marks {
    /// Returns a stamp for the database that is later than every stamp in `self`.
    pub fn next_stamp(&self, now_millis: i64) -> Stamp {
        create_database_stamp(now_millis.max(self.find_latest_millis().saturating_add(1)))
    }

    /// Returns true if every stamp is well formed. Browsers keep every mark that the site publishes, so a
    /// malformed stamp could never be removed.
    pub fn has_valid_stamps(&self) -> bool {
        self.list_stamps().all(|stamp| is_valid_stamp(stamp))
    }

    /// Returns the time of the latest stamp, or 0 if there is none.
    pub(super) fn find_latest_millis(&self) -> i64 {
        self.list_stamps().max().map_or(0, |stamp| parse_stamp_millis(stamp))
    }

    fn list_stamps(&self) -> impl Iterator<Item = &Stamp> {
        self.read
            .values()
            .chain(self.stars.values())
            .chain(self.searches.values())
            .chain(self.silenced.values())
            .map(|mark| &mark.stamp)
            .chain(self.positions.values().map(|mark| &mark.stamp))
            .chain(self.ranges.keys())
            .chain(&self.cancelled)
    }
}

pub(super) fn create_database_stamp(millis: i64) -> Stamp {
    format!("{}{DATABASE_SUFFIX}", format_stamp_time(millis))
}

pub(super) fn is_database_stamp(stamp: &str) -> bool {
    stamp.ends_with(DATABASE_SUFFIX)
}

/// Returns the time of `stamp` in Unix milliseconds, or 0 if it is malformed.
pub fn parse_stamp_millis(stamp: &str) -> i64 {
    stamp.split('-').next().and_then(|time| time.parse().ok()).unwrap_or(0)
}

/// Returns the time part of a stamp, which sorts before every stamp of that time.
pub(super) fn format_stamp_time(millis: i64) -> String {
    format!("{millis:0TIME_DIGIT_COUNT$}")
}

fn is_valid_stamp(stamp: &str) -> bool {
    let Some((time, device_id)) = stamp.split_once('-') else { return false };
    // A leading 9 is rejected so that a later time always fits in the same number of digits.
    time.len() == TIME_DIGIT_COUNT
        && time.bytes().all(|byte| byte.is_ascii_digit())
        && !time.starts_with('9')
        && !device_id.is_empty()
}
