//! A river's subscriptions: `feeds.toml` joined with the stored state of each feed. Nothing here writes.

pub mod health;
pub mod id_allocator;
mod lookup;
pub mod run_history;
pub mod schedule;
mod source_hash;

use anyhow::Result;
use foldhash::HashMap;

pub use lookup::{NameMatch, find_subscription, match_name};

use crate::config::value::ValidationError;
use crate::config::{Config, ConfigError, FEEDS_FILE, FeedConfig, secrets};
use crate::domain::feed::Feed;
use crate::domain::item::{FeedLabel, FeedNumber};
use crate::domain::link::canonicalize_url;
use crate::domain::redactor::Redactor;
use crate::store::Store;
use schedule::FetchPlan;

#[derive(Clone)]
pub struct Subscription<'a> {
    /// A feed that the database does not have yet has the number 0, which no stored row has.
    pub feed: Feed,
    /// `None` for a dormant feed.
    pub settings: Option<&'a FeedConfig>,
}

impl Subscription<'_> {
    /// Returns the target of the feed's permanent redirect, unless that may contain a secret.
    pub fn get_redirected_url(&self) -> Option<&str> {
        let url = &self.feed.state.http.redirect.as_ref()?.url;
        if self.settings?.private || secrets::has_credentials(url) { None } else { Some(url) }
    }

    /// Returns `None` for a feed that is dormant, paused or gone.
    pub fn plan_fetch(&self, config: &Config, now: i64) -> Option<FetchPlan> {
        schedule::plan_fetch(&self.feed.state, self.settings?, &config.fetch, now)
    }
}

/// Returns the feeds of `feeds.toml` in file order, then the dormant ones. It only reads the database.
pub fn load_subscriptions<'a>(config: &'a Config, store: &Store) -> Result<Vec<Subscription<'a>>> {
    let mut stored_feeds: HashMap<String, Feed> =
        store.list_feeds()?.into_iter().map(|feed| (feed.key.clone(), feed)).collect();
    let matched_feeds: Vec<Option<Feed>> =
        config.feeds.iter().map(|settings| stored_feeds.remove(&settings.key)).collect();

    let mut dormant_feeds = Vec::new();
    for feed in stored_feeds.into_values() {
        if has_history(store, &feed)? {
            dormant_feeds.push(Feed { dormant: true, ..feed });
        }
    }
    dormant_feeds.sort_by_key(|feed| feed.number);

    let mut subscriptions = Vec::new();
    for (settings, stored_feed) in config.feeds.iter().zip(matched_feeds) {
        if stored_feed.is_none() {
            ensure_id_is_unchanged(settings, &dormant_feeds)?;
        }
        let mut feed = Feed {
            key: settings.key.clone(),
            id: settings.id.clone(),
            url: settings.url.template.clone(),
            title: settings.title.clone(),
            folders: settings.folders.clone(),
            dormant: false,
            ..stored_feed.unwrap_or_default()
        };
        source_hash::reset_if_source_changed(&mut feed.state.http, settings);
        subscriptions.push(Subscription { feed, settings: Some(settings) });
    }
    subscriptions.extend(dormant_feeds.into_iter().map(|feed| Subscription { feed, settings: None }));
    Ok(subscriptions)
}

/// Returns false for a feed that was never fetched and has no items.
fn has_history(store: &Store, feed: &Feed) -> Result<bool> {
    Ok(feed.has_items()
        || feed.state.http.last_attempt.is_some()
        || !store.list_feed_headers(feed.number)?.is_empty())
}

/// Fails if a new feed has the URL of a dormant one: under a new id, all of its items would return unread.
fn ensure_id_is_unchanged(settings: &FeedConfig, dormant_feeds: &[Feed]) -> Result<(), ConfigError> {
    let url = canonicalize_url(&settings.url.template);
    let Some(old_feed) =
        dormant_feeds.iter().find(|feed| feed.has_items() && canonicalize_url(&feed.url) == url)
    else {
        return Ok(());
    };
    let message = format!("this URL is known as `{}`, and its items belong to that id", old_feed.id);
    let help = format!("run `riverlet rename {} {}`, or put the old id back", old_feed.id, settings.id);
    Err(ConfigError::at_line(FEEDS_FILE, settings.line, ValidationError::new(message, help)))
}

/// Returns the `stored_secrets` of all of `subscriptions`.
pub fn collect_stored_secrets(subscriptions: &[Subscription<'_>]) -> Redactor {
    let mut secrets = Redactor::new();
    for subscription in subscriptions {
        secrets.add_secrets_of(&subscription.feed.state.stored_secrets);
    }
    secrets
}

pub fn collect_labels(subscriptions: &[Subscription<'_>]) -> HashMap<FeedNumber, FeedLabel> {
    subscriptions.iter().map(|Subscription { feed, .. }| (feed.number, feed.to_label())).collect()
}
