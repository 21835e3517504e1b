//! An item as commands return it.

use jiff::Timestamp;
use serde::Serialize;

use crate::domain::entry::Enclosure;
use crate::domain::feed::Feed;
use crate::domain::item::{Item, ItemId};
use crate::store::HeldPost;
use crate::util::time::to_timestamp;

#[derive(Serialize)]
pub struct ItemView {
    pub id: Option<ItemId>,
    /// The feed's id.
    pub feed: Option<String>,
    pub title: String,
    pub untitled: bool,
    pub url: Option<String>,
    pub author: Option<String>,
    pub published: Option<Timestamp>,
    /// River time.
    pub time: Option<Timestamp>,
    /// When the publisher last changed the title or text.
    pub revised: Option<Timestamp>,
    pub content: String,
    pub image: Option<String>,
    pub warning: Option<String>,
    pub enclosures: Vec<Enclosure>,
    pub categories: Vec<String>,
    pub tags: Vec<String>,
    pub muted: bool,
    pub read: bool,
    pub starred: bool,
    /// The primary item of its story, if that is another item.
    pub same_as: Option<ItemId>,
    pub rule: Option<String>,
    pub summary: Option<String>,
    pub why: Option<String>,
}

impl ItemView {
    pub fn from_held_post(held: HeldPost, feed: &Feed) -> Self {
        Self {
            id: Some(held.id),
            feed: Some(feed.id.clone()),
            ..Self::from(Item { post: held.post, ..Item::default() })
        }
    }
}

impl From<Item> for ItemView {
    /// Leaves out the id, feed, river time, marks and story, which an entry has only once it is stored.
    fn from(Item { post, rule_effects, summary, edited_at, .. }: Item) -> Self {
        let entry = post.entry;
        Self {
            id: None,
            feed: None,
            published: entry.display_date().map(to_timestamp),
            title: entry.title,
            untitled: post.untitled,
            url: entry.url,
            author: entry.author,
            time: None,
            revised: edited_at.map(to_timestamp),
            content: entry.content,
            image: entry.image,
            warning: entry.warning,
            enclosures: entry.enclosures,
            categories: entry.categories,
            tags: rule_effects.tags,
            muted: rule_effects.muted,
            read: false,
            starred: false,
            same_as: None,
            rule: rule_effects.rule,
            summary: summary.get_text().map(str::to_owned),
            why: summary.get_why().map(str::to_owned),
        }
    }
}
