//! Read, star and other marks, in the format of `docs/marks.md`.

mod compaction;
mod inheritance;
mod merge;
mod ranges;
mod restore;
mod stamp;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub use restore::BackupContents;
pub use stamp::{Stamp, Stamped, parse_stamp_millis};

use super::item::ItemId;

pub const FORMAT: &str = "riverlet-marks";
pub const VERSION: u32 = 1;

/// A mark-all: for each feed key, the river time up to which items are read.
pub type ReadRange = BTreeMap<String, i64>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    pub ranges: BTreeMap<Stamp, ReadRange>,
    /// The stamps of the ranges that were undone.
    pub cancelled: BTreeSet<Stamp>,
    pub read: BTreeMap<ItemId, Stamped<bool>>,
    pub stars: BTreeMap<ItemId, Stamped<bool>>,
    /// Copies of starred items.
    pub copies: BTreeMap<ItemId, serde_json::Value>,
    /// Playback positions in seconds.
    pub positions: BTreeMap<ItemId, Stamped<f64>>,
    /// Saved searches, by query.
    pub searches: BTreeMap<String, Stamped<bool>>,
    /// Keyed by the display form of an [`AlertSource`].
    pub silenced: BTreeMap<String, Stamped<bool>>,
}

impl Marks {
    /// Returns the number of marks. A range counts once for each of its feeds, and copies do not count.
    pub fn count_marks(&self) -> usize {
        self.ranges.values().map(BTreeMap::len).sum::<usize>()
            + self.cancelled.len()
            + self.read.len()
            + self.stars.len()
            + self.positions.len()
            + self.searches.len()
            + self.silenced.len()
    }

    /// Returns the ids of the items that have a star of their own.
    pub fn iter_starred_ids(&self) -> impl Iterator<Item = ItemId> {
        self.stars.iter().filter(|(_, mark)| mark.value).map(|(id, _)| *id)
    }

    /// Returns true if the item has a star of its own. Its story can also be starred through another item.
    pub fn is_starred(&self, id: ItemId) -> bool {
        self.stars.get(&id).is_some_and(|mark| mark.value)
    }

    pub fn is_silenced(&self, source: AlertSource<'_>) -> bool {
        self.silenced.get(&source.to_string()).is_some_and(|mark| mark.value)
    }
}

/// A source of alerts that a device can silence. It displays as its key in [`Marks::silenced`].
#[derive(Clone, Copy)]
pub enum AlertSource<'a> {
    /// A rule name.
    Rule(&'a str),
    /// A feed key.
    Feed(&'a str),
}

impl fmt::Display for AlertSource<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(name) => write!(formatter, "rule:{name}"),
            Self::Feed(key) => write!(formatter, "feed:{key}"),
        }
    }
}

/// The marks file that the site publishes and that a browser exports.
#[derive(Debug, Serialize, Deserialize)]
pub struct MarksFile {
    pub format: String,
    pub version: u32,
    #[serde(default)]
    pub river: String,
    #[serde(flatten)]
    pub marks: Marks,
}
