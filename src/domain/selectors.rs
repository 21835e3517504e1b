//! The CSS selectors of a scraped page.

use serde::{Deserialize, Serialize};

/// The selectors of each field are tried in order. All except `item` match the item element or its
/// descendants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selectors {
    pub item: Vec<String>,
    pub title: Vec<String>,
    pub link: Vec<String>,
    pub date: Vec<String>,
    pub author: Vec<String>,
    pub summary: Vec<String>,
    pub image: Vec<String>,
}

impl Selectors {
    /// Returns true if both select the same items, with the same titles and links.
    pub fn selects_same_entries(&self, other: &Self) -> bool {
        self.item == other.item && self.title == other.title && self.link == other.link
    }
}
