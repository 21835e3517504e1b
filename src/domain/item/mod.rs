//! An item: a stored entry with its position in the river.

mod id;
mod post;
mod summary;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

pub use id::ItemId;
pub use post::{Post, create_excerpt};
pub use summary::Summary;

use super::revisions::Revision;
use crate::util::serde_tuple::serialize_as_tuple;

/// Numbers items in the order in which they were stored, from 0.
pub type Sequence = u32;

/// Numbers feeds in the order in which they were stored. Valid only within one database.
pub type FeedNumber = u16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub sequence: Sequence,
    pub id: ItemId,
    pub feed: FeedNumber,
    /// The river time, which orders the river and never changes.
    pub time: i64,
    pub post: Post,
    pub rule_effects: RuleEffects,
    pub alerted: bool,
    /// The primary item of this item's story; `None` if this item is the primary.
    pub story: Option<Sequence>,
    pub summary: Summary,
    /// The time at which the last edit or the full text was stored. Quiet edits do not count.
    pub revised_at: Option<i64>,
    /// The time at which the publisher last changed the title or text.
    pub edited_at: Option<i64>,
    /// The versions that edits have replaced, oldest first.
    pub revisions: Vec<Revision>,
    /// The content from the feed, if `post` has the full text from the item's page instead.
    pub feed_content: Option<String>,
    /// The images that were downloaded; `None` unless the feed has `images = "local"`.
    pub images: Option<Vec<LocalImage>>,
}

impl Item {
    pub fn to_header(&self) -> ItemHeader {
        let Self { sequence, id, feed, time, story, .. } = *self;
        ItemHeader { sequence, id, feed, time, muted: self.rule_effects.muted, story }
    }

    /// See [`ItemHeader::story_key`].
    pub fn story_key(&self) -> Sequence {
        self.to_header().story_key()
    }
}

/// The fields of an item that ordering and counting need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItemHeader {
    pub sequence: Sequence,
    pub id: ItemId,
    pub feed: FeedNumber,
    pub time: i64,
    pub muted: bool,
    pub story: Option<Sequence>,
}

impl ItemHeader {
    /// Returns the sequence of the story's primary item, which is equal for all items of one story.
    pub fn story_key(&self) -> Sequence {
        self.story.unwrap_or(self.sequence)
    }

    /// Returns a sort key that orders items newest first.
    pub fn river_order(&self) -> Reverse<(i64, Sequence)> {
        Reverse((self.time, self.sequence))
    }
}

/// The stored result of evaluating the rules for an item.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RuleEffects {
    pub tags: Vec<String>,
    pub muted: bool,
    /// The name of the first mute, alert or allow rule that matched.
    pub rule: Option<String>,
}

/// The fields of a feed that queries and pages need.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeedLabel {
    pub id: String,
    /// The feed's first id. Item ids and marks depend on it, so it survives a rename.
    pub key: String,
    pub title: String,
    pub folders: Vec<String>,
}

/// The stored copy of an image.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LocalImage {
    /// The URL that it was downloaded from.
    pub url: String,
    /// The file name in the `images` directory.
    pub name: String,
}
serialize_as_tuple!(LocalImage, url, name);

/// The URL and title of a stored item, by which it is recognised on a redesigned page.
pub struct ItemLink {
    pub url: Option<String>,
    pub title: String,
}
