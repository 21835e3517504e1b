//! Publishes feeds for other readers: mirrors of subscriptions, and the results of `[[mirror]]` queries.
//!
//! They are generated from the store alone, so they stay complete while a publisher is unreachable.

mod files;
mod json_feed;
mod location;
mod view;

use anyhow::Result;
use foldhash::HashSet;
use serde_json::{Value, json};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

pub use files::EXTENSIONS;
pub use location::OutputFeedLocation;

use super::SiteBuilder;
use super::build_cache::{BuildCache, PageSet};
use super::hosting::BLANK_PAGE;
use super::output::Output;
use crate::config::{Access, MirrorConfig};
use crate::domain::feed::Feed;
use crate::domain::item::{FeedNumber, Sequence};
use crate::domain::mirror::MirrorPermission;
use crate::domain::query::{ItemState, Query};
use crate::feeds::Subscription;
use crate::items::ItemIndex;
use crate::store::ChangedItem;
use files::OutputFeed;

/// A blank page, relative to `site/`, that stops a host from listing the output feeds' tokens.
pub const FEEDS_INDEX_FILE: &str = "feeds/index.html";
/// Its key in [`BuildCache::page_sets`].
const FEEDS_INDEX_KEY: &str = "mirrors";
/// Enough for a publisher's largest document, or for a burst of items between two polls by the other reader.
const MAX_ITEMS: usize = 200;

/// Writes the output feeds that are outdated, and adds all of them to `cache.page_sets`.
///
/// `cache.layout_hash` must be up to date. The items of a feed that is current are not read.
pub fn write_output_feeds(
    builder: &SiteBuilder<'_>,
    changed_items: &[ChangedItem],
    previous_cache: &BuildCache,
    cache: &mut BuildCache,
    output: &Output,
) -> Result<()> {
    let can_reuse = previous_cache.layout_hash == cache.layout_hash && previous_cache.next_sequence > 0;
    let reusable_cache = if can_reuse { Some(previous_cache) } else { None };
    let writer = OutputFeedWriter { builder, changed_items, reusable_cache, output };

    let mut page_sets = Vec::new();
    for Subscription { feed, settings } in builder.feeds {
        if settings.is_some_and(|settings| settings.is_mirrored()) {
            page_sets.push((format_cache_key(&feed.id), writer.refresh_subscription_mirror(feed)?));
        }
    }
    let queryable_feeds = list_queryable_feeds(builder)?;
    for mirror in &builder.config.mirrors {
        page_sets
            .push((format_cache_key(&mirror.id), writer.refresh_query_mirror(mirror, &queryable_feeds)?));
    }
    let has_custom_index = std::fs::read(output.get_site_directory().join(FEEDS_INDEX_FILE))
        .is_ok_and(|page| !BLANK_PAGE.as_bytes().starts_with(&page));
    if !page_sets.is_empty() && !has_custom_index {
        let index_file =
            output.write_page(&output.resolve_site_path(FEEDS_INDEX_FILE), BLANK_PAGE.as_bytes())?;
        page_sets.push((FEEDS_INDEX_KEY.to_owned(), PageSet::from_files(vec![index_file])));
    }
    cache.page_sets.extend(page_sets);
    Ok(())
}

fn format_cache_key(output_feed_id: &str) -> String {
    format!("mirror/{output_feed_id}")
}

/// Returns the feeds whose items a `[[mirror]]` query may publish. A dormant feed keeps its last permission.
fn list_queryable_feeds(builder: &SiteBuilder<'_>) -> Result<Vec<FeedNumber>> {
    let permissions = builder.store.list_mirror_permissions()?;
    let mut queryable_feeds = Vec::new();
    for Subscription { feed, .. } in builder.feeds {
        let is_queryable =
            match permissions.get(&feed.number).copied().unwrap_or_else(|| infer_permission(feed)) {
                MirrorPermission::Denied => false,
                MirrorPermission::Implicit => builder.config.site.access == Access::Link,
                MirrorPermission::Explicit => true,
            };
        if is_queryable {
            queryable_feeds.push(feed.number);
        }
    }
    Ok(queryable_feeds)
}

/// Returns the permission of a dormant feed whose settings were not recorded. One that was never fetched holds
/// imported stars and had no settings. Any other may have been private.
fn infer_permission(feed: &Feed) -> MirrorPermission {
    let was_fetched = feed.state.http.last_attempt.is_some() || feed.state.last_success.is_some();
    let may_be_private = was_fetched || feed.url.is_empty() || feed.url.contains("${");
    MirrorPermission::from_settings(None, may_be_private)
}

struct OutputFeedWriter<'a> {
    builder: &'a SiteBuilder<'a>,
    changed_items: &'a [ChangedItem],
    /// The previous build's cache, or `None` if no output feed can be reused.
    reusable_cache: Option<&'a BuildCache>,
    output: &'a Output,
}

impl OutputFeedWriter<'_> {
    /// Returns the page set of the mirror of `feed`, which is written if it is outdated.
    fn refresh_subscription_mirror(&self, feed: &Feed) -> Result<PageSet> {
        let SiteBuilder { config, store, secret, .. } = *self.builder;
        let input_hash = self.hash_inputs(&Value::Null);
        if let Some(page_set) = self.find_reusable_set(&feed.id, input_hash)
            && self.changed_items.iter().all(|item| item.feed != feed.number)
        {
            return Ok(page_set.clone());
        }
        let output_feed = OutputFeed {
            location: OutputFeedLocation::new(config, secret, &feed.key, &feed.id),
            title: feed.display_title(),
            home_page_url: feed.state.site_url.as_deref(),
        };
        let items = store.list_newest_unmuted(feed.number, MAX_ITEMS as u32)?;
        let files = output_feed.write_files(self.builder, &items, self.output)?;
        Ok(PageSet { files, items, input_hash, ..PageSet::default() })
    }

    /// Returns the page set of `mirror`, which is written if it may be outdated.
    fn refresh_query_mirror(&self, mirror: &MirrorConfig, queryable_feeds: &[FeedNumber]) -> Result<PageSet> {
        let SiteBuilder { config, secret, .. } = *self.builder;
        let mark_hashes = self.list_mark_hashes(mirror)?;
        let input_hash = self.hash_inputs(&json!([mirror.when, mirror.title, queryable_feeds, mark_hashes]));
        let previous_set = self.find_reusable_set(&mirror.id, input_hash);
        if let Some(page_set) = previous_set
            && self.changed_items.is_empty()
        {
            return Ok(page_set.clone());
        }
        let output_feed = OutputFeed {
            location: OutputFeedLocation::new(config, secret, &mirror.id, &mirror.id),
            title: &mirror.title,
            home_page_url: None,
        };
        let previous_matches = previous_set.map(|page_set| page_set.items.as_slice());
        let items = self.find_matching_items(&mirror.query, queryable_feeds, previous_matches)?;
        let files = output_feed.write_files(self.builder, &items, self.output)?;
        Ok(PageSet { files, items, input_hash, ..PageSet::default() })
    }

    /// Returns the hashes of the marks shards if the query of `mirror` may depend on marks, and none otherwise.
    fn list_mark_hashes(&self, mirror: &MirrorConfig) -> Result<Vec<i64>> {
        if !mirror.when.to_lowercase().contains("is:") {
            return Ok(Vec::new());
        }
        Ok(self.builder.store.list_mark_shards()?.iter().map(|shard| shard.hash).collect())
    }

    /// Returns a hash of an output feed's `settings` and of `site.url`.
    fn hash_inputs(&self, settings: &Value) -> u64 {
        let site_url = self.builder.config.site.url.as_ref().map(Url::as_str);
        xxh3_64(json!([settings, site_url]).to_string().as_bytes())
    }

    /// Returns the previous build's page set of an output feed, if it has `input_hash` and its files are present.
    fn find_reusable_set(&self, output_feed_id: &str, input_hash: u64) -> Option<&PageSet> {
        let page_set = self.reusable_cache?.page_sets.get(&format_cache_key(output_feed_id));
        page_set.filter(|page_set| page_set.input_hash == input_hash && self.output.has_page_set(page_set))
    }

    /// Returns the newest unmuted items of `queryable_feeds` that match `query`, at most `MAX_ITEMS` of them.
    ///
    /// Given `previous_matches`, it searches only those and the changed items, where that has the same result.
    fn find_matching_items(
        &self,
        query: &Query,
        queryable_feeds: &[FeedNumber],
        previous_matches: Option<&[Sequence]>,
    ) -> Result<Vec<Sequence>> {
        let store = self.builder.store;
        let mut index = ItemIndex::load(store, self.builder.feeds)?;
        let queryable_feeds: HashSet<FeedNumber> = queryable_feeds.iter().copied().collect();
        index.items.retain(|item| queryable_feeds.contains(&item.feed));

        if let Some(previous_matches) = previous_matches {
            let mut candidates: HashSet<Sequence> =
                self.changed_items.iter().map(|item| item.sequence).collect();
            // If a changed item leaves a full feed, an older item that is not a candidate must replace it.
            let may_need_older_items = previous_matches.len() >= MAX_ITEMS
                && previous_matches.iter().any(|sequence| candidates.contains(sequence));
            if !may_need_older_items {
                candidates.extend(previous_matches);
                index.items.retain(|item| candidates.contains(&item.sequence));
            }
        }

        let is_unmuted = Query::Not(Box::new(Query::Is(ItemState::Muted)));
        index.search_items(store, Query::All(vec![is_unmuted, query.clone()]), MAX_ITEMS)
    }
}
