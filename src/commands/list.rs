//! `list`.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{CommandContext, CommandResult};
use crate::config::Config;
use crate::config::env::Env;
use crate::domain::feed_state::FeedStatus;
use crate::feeds::health::FeedHealth;
use crate::feeds::{Subscription, load_subscriptions};
use crate::items::{FeedItemCounts, ItemIndex};
use crate::project;
use crate::site::OutputFeedLocation;
use crate::store::Store;
use crate::util::time::to_timestamp;

#[derive(Serialize)]
pub struct FeedRow {
    pub id: String,
    pub url: String,
    pub title: String,
    /// The first of `folders`.
    pub folder: Option<String>,
    pub folders: Vec<String>,
    pub status: FeedStatus,
    pub unread: u32,
    pub total: u32,
    pub next_fetch: Option<Timestamp>,
    pub identity: Option<String>,
    pub identity_reason: Option<String>,
    /// The URL of its Atom output feed.
    pub mirror: Option<String>,
}

/// The Atom output feed of a `[[mirror]]`.
pub struct MirrorRow {
    pub id: String,
    pub url: String,
}

pub struct FeedList {
    pub feeds: Vec<FeedRow>,
    pub mirrors: Vec<MirrorRow>,
}

pub fn list_feeds(context: CommandContext<'_>) -> CommandResult<FeedList> {
    let config = context.load_config()?;
    let store = project::open_store_read_only(&config)?;
    Ok(create_feed_list(&config, &store, context.clock.now_seconds())?)
}

pub(super) fn create_feed_list(config: &Config, store: &Store, now: i64) -> Result<FeedList> {
    let mut list = FeedList { feeds: create_feed_rows(config, store, now)?, mirrors: Vec::new() };
    // CI logs may be public, so only `link` prints tokens there.
    if !Env::is_ci()
        && let Ok(secret) = project::load_secret(config, store)
    {
        let find_atom_url =
            |id: &str| Some(OutputFeedLocation::find_by_id(config, &secret, id)?.format_url("atom"));
        for row in &mut list.feeds {
            row.mirror = find_atom_url(&row.id);
        }
        for mirror in &config.mirrors {
            list.mirrors
                .extend(find_atom_url(&mirror.id).map(|url| MirrorRow { id: mirror.id.clone(), url }));
        }
    }
    Ok(list)
}

/// Returns a row for each subscription, in the same order, without output feed URLs.
pub(super) fn create_feed_rows(config: &Config, store: &Store, now: i64) -> Result<Vec<FeedRow>> {
    let subscriptions = load_subscriptions(config, store)?;
    let counts_by_feed = ItemIndex::load(store, &subscriptions)?.count_items_by_feed();
    let rows = subscriptions.iter().map(|subscription| {
        let counts = counts_by_feed.get(&subscription.feed.number).copied().unwrap_or_default();
        create_feed_row(config, subscription, counts, now)
    });
    Ok(rows.collect())
}

fn create_feed_row(
    config: &Config,
    subscription: &Subscription<'_>,
    counts: FeedItemCounts,
    now: i64,
) -> FeedRow {
    let feed = &subscription.feed;
    let strategy = &feed.state.history.strategy;
    let copy_unless_empty = |text: &str| if text.is_empty() { None } else { Some(text.to_owned()) };
    FeedRow {
        id: feed.id.clone(),
        url: subscription.get_redirected_url().unwrap_or(&feed.url).to_owned(),
        title: feed.display_title().to_owned(),
        folder: feed.folders.first().cloned(),
        folders: feed.folders.clone(),
        status: FeedHealth::assess_feed(feed, subscription.settings, config, now).status,
        unread: counts.unread,
        total: counts.total,
        next_fetch: subscription.plan_fetch(config, now).map(|plan| to_timestamp(plan.next_fetch)),
        identity: copy_unless_empty(&strategy.key),
        identity_reason: copy_unless_empty(&strategy.reason),
        mirror: None,
    }
}
