//! Everything that the management screen shows, in one result.

use anyhow::Result;
use serde::Serialize;

use super::list::{FeedRow, create_feed_list};
use super::{CommandContext, CommandResult};
use crate::config::STARTER_FEEDS;
use crate::domain::item::ItemId;
use crate::feeds::health::FeedHealth;
use crate::feeds::load_subscriptions;
use crate::project;
use crate::store::{ItemDetail, Store};
use crate::util::time::format_exact_duration;

const MAX_PENDING_SUMMARIES: usize = 50;

#[derive(Serialize)]
pub struct RiverOverview {
    title: String,
    pub feeds: Vec<FeedOverview>,
    rules: Vec<RuleOverview>,
    /// `None` if summaries are off.
    pending_summaries: Option<Vec<PendingSummary>>,
    starters: Vec<StarterOverview>,
}

#[derive(Serialize)]
pub struct FeedOverview {
    #[serde(flatten)]
    pub row: FeedRow,
    message: Option<String>,
    advice: Option<String>,
    every: Option<String>,
    notify: bool,
    scraped: bool,
    held: u32,
}

#[derive(Serialize)]
struct RuleOverview {
    name: String,
    when: String,
    action: &'static str,
    enabled: bool,
}

#[derive(Serialize)]
struct PendingSummary {
    id: ItemId,
    title: String,
}

#[derive(Serialize)]
struct StarterOverview {
    title: &'static str,
    url: &'static str,
}

pub fn get_overview(context: CommandContext<'_>) -> CommandResult<RiverOverview> {
    let config = context.load_config()?;
    let store = project::open_store_read_only(&config)?;
    let now = context.clock.now_seconds();

    // One snapshot, so that the rows and the subscriptions correspond.
    let feeds = store.in_read_transaction(|| {
        let rows = create_feed_list(&config, &store, now)?.feeds;
        let mut feeds = Vec::new();
        for (row, subscription) in rows.into_iter().zip(load_subscriptions(&config, &store)?) {
            let settings = subscription.settings;
            let problem = FeedHealth::assess_feed(&subscription.feed, settings, &config, now).problem;
            let (message, advice) = problem.map(|problem| (problem.message, problem.advice)).unzip();
            feeds.push(FeedOverview {
                row,
                message,
                advice,
                every: settings.and_then(|settings| settings.every).map(format_exact_duration),
                notify: settings.is_some_and(|settings| settings.notify),
                scraped: settings.is_some_and(|settings| settings.scrape.is_some()),
                held: subscription.feed.held_count,
            });
        }
        Ok(feeds)
    })?;

    let rules = config.rules.definitions.iter().map(|rule| RuleOverview {
        name: rule.name.clone(),
        when: rule.when.clone(),
        action: rule.action.as_str(),
        enabled: rule.enabled,
    });
    Ok(RiverOverview {
        title: config.site.title.clone(),
        feeds,
        rules: rules.collect(),
        pending_summaries: if config.summaries.is_some() {
            Some(list_pending_summaries(&store)?)
        } else {
            None
        },
        starters: STARTER_FEEDS
            .iter()
            .map(|feed| StarterOverview { title: feed.title, url: feed.url })
            .collect(),
    })
}

fn list_pending_summaries(store: &Store) -> Result<Vec<PendingSummary>> {
    let mut summaries = Vec::new();
    for sequence in store.list_pending_summaries()?.into_iter().take(MAX_PENDING_SUMMARIES) {
        let item = store.get_item(sequence, ItemDetail::Card)?;
        summaries.push(PendingSummary { id: item.id, title: item.post.entry.title });
    }
    Ok(summaries)
}
