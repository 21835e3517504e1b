//! A stored feed, and the record of one fetch.

use serde::{Deserialize, Serialize};

use super::feed_state::FeedState;
use super::item::{FeedLabel, FeedNumber};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Feed {
    #[serde(skip)]
    pub number: FeedNumber,
    /// The feed's first id. Item ids and marks depend on it, so it survives a rename.
    pub key: String,
    pub id: String,
    /// The URL as written in `feeds.toml`, with its variables unexpanded.
    #[serde(rename = "address")]
    pub url: String,
    /// The title from `feeds.toml`, which overrides the publisher's.
    pub title: Option<String>,
    pub folders: Vec<String>,
    /// The feed is stored but is not in `feeds.toml`.
    pub dormant: bool,
    /// The number of its entries that are held.
    #[serde(skip)]
    pub held_count: u32,
    pub state: FeedState,
}

impl Feed {
    /// Returns the configured title, or else the publisher's title, or else the id.
    pub fn display_title(&self) -> &str {
        self.title.as_ref().or(self.state.title.as_ref()).unwrap_or(&self.id)
    }

    /// Returns true if this feed has ever stored an item, pruned items included.
    pub fn has_items(&self) -> bool {
        self.state.history.latest_river_time.is_some()
    }

    /// Prepares the publisher's title and home page for leaving the private river.
    pub fn redact_metadata(&mut self) {
        let FeedState { title, site_url, stored_secrets, .. } = &mut self.state;
        for text in [title, site_url].into_iter().flatten() {
            stored_secrets.redact_in_place(text);
        }
    }

    pub fn to_label(&self) -> FeedLabel {
        FeedLabel {
            id: self.id.clone(),
            key: self.key.clone(),
            title: self.display_title().to_owned(),
            folders: self.folders.clone(),
        }
    }
}

/// One row of a feed's fetch log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FetchRecord {
    pub time: i64,
    /// The HTTP status; `None` if there was no response.
    pub status: Option<u16>,
    /// The size of the body after decompression.
    #[serde(rename = "bytes")]
    pub byte_count: usize,
    #[serde(rename = "new")]
    pub new_count: u32,
    #[serde(rename = "updated")]
    pub updated_count: u32,
    pub message: Option<String>,
}
