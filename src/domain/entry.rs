//! The parsed form of a document, which is the same for every feed format.

use serde::{Deserialize, Serialize};

/// One post as its publisher lists it, after sanitising.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// The publisher's own id, if it gave one.
    pub declared_id: Option<String>,
    /// Plain text on one line; empty for an untitled post.
    pub title: String,
    /// Absolute `http` or `https`, without tracking parameters.
    pub url: Option<String>,
    pub author: Option<String>,
    /// Unix seconds. An edit is not expected to change it.
    pub published: Option<i64>,
    /// Unix seconds. Replaces a missing `published`, but can change for the same post.
    pub updated: Option<i64>,
    /// Sanitised HTML.
    pub content: String,
    /// The URL of the artwork or thumbnail, or else of the first image in the content.
    pub image: Option<String>,
    pub enclosures: Vec<Enclosure>,
    pub categories: Vec<String>,
    /// A content warning, as plain text.
    pub warning: Option<String>,
}

impl Entry {
    /// Returns `published`, or else `updated`.
    pub fn display_date(&self) -> Option<i64> {
        self.published.or(self.updated)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Enclosure {
    pub url: String,
    /// A media type such as `audio/mpeg`.
    #[serde(rename = "type")]
    pub media_type: Option<String>,
    /// The playing time in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<u64>,
}

impl Enclosure {
    /// Returns true if the enclosure has a media type that starts with `prefix`.
    pub fn has_type_prefix(&self, prefix: &str) -> bool {
        self.media_type.as_ref().is_some_and(|media_type| media_type.starts_with(prefix))
    }
}

/// An entry of a feed document, parsed or not.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedEntry {
    /// A hash of the entry's source text.
    pub fingerprint: u64,
    /// `None` if the entry was not parsed because its fingerprint is already stored.
    pub entry: Option<Entry>,
}

/// A parsed feed or scraped page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeedDocument {
    /// Plain text on one line.
    pub title: Option<String>,
    /// The publisher's home page: absolute `http` or `https`.
    pub site_url: Option<String>,
    /// How long the publisher asks readers to wait between fetches, in seconds.
    pub ttl: Option<u64>,
    /// Bit `h` is set if the publisher asks not to be fetched in hour `h`, GMT.
    pub skip_hours: u32,
    /// The document ends prematurely, so entries may be missing.
    pub is_truncated: bool,
    /// In document order.
    pub entries: Vec<ListedEntry>,
}
