//! The headers of all items in memory, with their feeds and marks.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::StarredStories;
use crate::domain::item::{FeedLabel, FeedNumber, Item, ItemHeader, Post, Sequence};
use crate::domain::marks::Marks;
use crate::domain::query::QuerySubject;
use crate::feeds::{self, Subscription};
use crate::store::Store;

pub struct ItemIndex {
    /// Unordered.
    pub items: Vec<ItemHeader>,
    pub feeds: HashMap<FeedNumber, FeedLabel>,
    pub marks: Arc<Marks>,
    read_stories: HashSet<Sequence>,
    starred_stories: StarredStories,
}

#[derive(Clone, Copy, Default)]
pub struct FeedItemCounts {
    /// Muted items are not counted as unread.
    pub unread: u32,
    pub total: u32,
}

impl ItemIndex {
    pub fn load(store: &Store, subscriptions: &[Subscription<'_>]) -> Result<Self> {
        let items = store.list_all_headers()?;
        let marks = store.load_marks()?;
        let feeds = feeds::collect_labels(subscriptions);
        let read_stories =
            marks.find_read_stories(&items, feeds.iter().map(|(number, label)| (*number, label)));
        Ok(Self { items, feeds, marks, read_stories, starred_stories: StarredStories::load(store)? })
    }

    /// Returns true if any item of this item's story is marked read.
    pub fn is_read(&self, item: &ItemHeader) -> bool {
        self.read_stories.contains(&item.story_key())
    }

    /// Returns true if any item of this item's story has a star.
    pub fn is_starred(&self, item: &ItemHeader) -> bool {
        self.starred_stories.contains_item(item)
    }

    /// Returns an empty label for a feed that another process added after the subscriptions were loaded.
    pub fn get_feed_label(&self, number: FeedNumber) -> &FeedLabel {
        static EMPTY_LABEL: LazyLock<FeedLabel> = LazyLock::new(FeedLabel::default);
        self.feeds.get(&number).unwrap_or(&EMPTY_LABEL)
    }

    pub fn count_items_by_feed(&self) -> HashMap<FeedNumber, FeedItemCounts> {
        let mut counts_by_feed: HashMap<FeedNumber, FeedItemCounts> = HashMap::default();
        for item in &self.items {
            let counts = counts_by_feed.entry(item.feed).or_default();
            counts.total += 1;
            if !item.muted && !self.is_read(item) {
                counts.unread += 1;
            }
        }
        counts_by_feed
    }

    /// Returns the item as queries see it, without its tags and its deciding rule.
    pub(super) fn create_header_subject<'a>(
        &'a self,
        header: &ItemHeader,
        post: &'a Post,
    ) -> QuerySubject<'a> {
        QuerySubject {
            read: self.is_read(header),
            starred: self.is_starred(header),
            muted: header.muted,
            ..QuerySubject::without_marks(post, None, self.get_feed_label(header.feed), header.time)
        }
    }

    /// Returns the item as queries see it.
    pub(super) fn create_subject<'a>(&'a self, item: &'a Item) -> QuerySubject<'a> {
        QuerySubject {
            tags: item.rule_effects.tags.clone(),
            rule: item.rule_effects.rule.as_deref(),
            ..self.create_header_subject(&item.to_header(), &item.post)
        }
    }
}
