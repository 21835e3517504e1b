//! The id of an item.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const ID_MASK: u64 = 0xFFFF_FFFF_FFFF;
const HEX_DIGIT_COUNT: usize = 12;

/// 48 bits derived from the feed key and an identity key, so an item has the same id in every database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ItemId(u64);

impl ItemId {
    pub fn from_keys(feed_key: &str, item_key: u64) -> Self {
        Self::from_bits(xxh3_64_with_seed(feed_key.as_bytes(), item_key))
    }

    /// Keeps the low 48 of `bits`.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits & ID_MASK)
    }

    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Returns the id to try after a collision with this one.
    pub fn next_candidate(self) -> Self {
        Self::from_bits(self.0 + 1)
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:0HEX_DIGIT_COUNT$x}", self.0)
    }
}

impl FromStr for ItemId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match u64::from_str_radix(text, 16) {
            Ok(bits) if text.len() == HEX_DIGIT_COUNT => Ok(Self(bits)),
            _ => Err("an item id is 12 hexadecimal digits, as `riverlet items` prints it"),
        }
    }
}

impl From<ItemId> for String {
    fn from(id: ItemId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ItemId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
