//! `items`, `read`, `open`, `star` and `digest`. None takes the lock, so all work during a run.

use anyhow::Result;
use foldhash::HashSet;
use jiff::tz::TimeZone;

use super::item_view::ItemView;
use super::{CommandContext, CommandResult};
use crate::config::{Config, ConfigError};
use crate::domain::item::{ItemId, Sequence};
use crate::domain::query::{ItemState, Query};
use crate::feeds::load_subscriptions;
use crate::items::{ItemIndex, MarkAction, StarredStories, rank_digest};
use crate::project;
use crate::store::{ItemDetail, Store};
use crate::util::clock::Clock;
use crate::util::time::to_timestamp;

/// The stored items. Results are sequence numbers, so that a caller can load the items one at a time.
pub struct ItemCollection {
    config: Config,
    store: Store,
    index: ItemIndex,
    clock: Clock,
}

impl ItemCollection {
    pub fn open_read_only(context: CommandContext<'_>) -> CommandResult<Self> {
        Self::open_with(context, project::open_store_read_only)
    }

    /// Also allows the methods that write marks.
    pub fn open_for_marking(context: CommandContext<'_>) -> CommandResult<Self> {
        Self::open_with(context, project::open_store_without_lock)
    }

    fn open_with(
        context: CommandContext<'_>,
        open_store: fn(&Config) -> Result<Store>,
    ) -> CommandResult<Self> {
        let config = context.load_config()?;
        let store = open_store(&config)?;
        let index = ItemIndex::load(&store, &load_subscriptions(&config, &store)?)?;
        Ok(Self { config, store, index, clock: context.clock })
    }

    pub fn get_timezone(&self) -> &TimeZone {
        &self.config.site.timezone
    }

    pub(super) fn get_store(&self) -> &Store {
        &self.store
    }

    fn parse_query(&self, text: &str) -> Result<Query, ConfigError> {
        Query::parse(text, self.get_timezone()).map_err(|error| ConfigError::new(error.message, error.help))
    }

    /// Returns the newest `limit` items that match `query_text`, muted ones included.
    pub fn find_items(&self, query_text: &str, limit: usize) -> CommandResult<Vec<Sequence>> {
        Ok(self.index.search_items(&self.store, self.parse_query(query_text)?, limit)?)
    }

    /// Returns one item of each story among the newest `limit` unread items that match `query_text`.
    pub fn find_unread_stories(&self, query_text: &str, limit: usize) -> CommandResult<Vec<Sequence>> {
        self.search_unread_stories(vec![self.parse_query(query_text)?], limit)
    }

    /// Like [`Self::find_unread_stories`], for the items that have a URL.
    pub fn find_unread_stories_with_url(
        &self,
        query_text: &str,
        limit: usize,
    ) -> CommandResult<Vec<Sequence>> {
        self.search_unread_stories(vec![self.parse_query(query_text)?, Query::Url("://".to_owned())], limit)
    }

    fn search_unread_stories(
        &self,
        mut conditions: Vec<Query>,
        limit: usize,
    ) -> CommandResult<Vec<Sequence>> {
        conditions.insert(0, Query::Is(ItemState::Unread));
        let mut seen_stories = HashSet::default();
        let mut results = Vec::new();
        for sequence in self.index.search_items(&self.store, Query::All(conditions), limit)? {
            if seen_stories.insert(self.store.get_item(sequence, ItemDetail::Card)?.story_key()) {
                results.push(sequence);
            }
        }
        Ok(results)
    }

    /// Returns the top stories of the last 24 hours, best first.
    pub fn rank_digest(&self) -> CommandResult<Vec<Sequence>> {
        Ok(rank_digest(&self.config, &self.store, self.clock.now_seconds())?)
    }

    /// Its `read` is the state at the time that the collection was opened.
    pub fn load_view(&self, sequence: Sequence, detail: ItemDetail) -> CommandResult<ItemView> {
        let item = self.store.get_item(sequence, detail)?;
        let header = item.to_header();
        let same_as = match header.story {
            Some(primary) => Some(self.store.get_item(primary, ItemDetail::Card)?.id),
            None => None,
        };
        Ok(ItemView {
            id: Some(header.id),
            feed: Some(self.index.get_feed_label(header.feed).id.clone()),
            time: Some(to_timestamp(header.time)),
            read: self.index.is_read(&header),
            starred: self.index.is_starred(&header),
            same_as,
            ..ItemView::from(item)
        })
    }

    pub fn mark_read(&self, sequences: &[Sequence]) -> CommandResult<()> {
        let items = sequences.iter().map(|&sequence| self.store.get_item(sequence, ItemDetail::Card));
        let items = items.collect::<Result<Vec<_>>>()?;
        Ok(self.store.in_transaction(|| {
            MarkAction::Read.apply_to_items(&self.store, &items, self.clock.now_millis())
        })?)
    }

    pub fn add_star(&self, id: ItemId) -> CommandResult<ItemView> {
        self.change_star(id, &MarkAction::Star(&self.index.feeds))
    }

    pub fn remove_star(&self, id: ItemId) -> CommandResult<ItemView> {
        self.change_star(id, &MarkAction::Unstar)
    }

    fn change_star(&self, id: ItemId, action: &MarkAction<'_>) -> CommandResult<ItemView> {
        let item = self.store.find_item_by_id(id)?.ok_or_else(|| create_unknown_id_error(id))?;
        let header = item.to_header();
        self.store.in_transaction(|| action.apply_to_items(&self.store, &[item], self.clock.now_millis()))?;
        Ok(ItemView {
            starred: StarredStories::load(&self.store)?.contains_item(&header),
            ..self.load_view(header.sequence, ItemDetail::Full)?
        })
    }
}

pub(super) fn create_unknown_id_error(id: ItemId) -> ConfigError {
    ConfigError::new(format!("no item has the id {id}"), "`riverlet items` shows the ids")
}
