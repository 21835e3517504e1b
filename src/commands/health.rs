//! `health` and `log`.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{CommandContext, CommandResult};
use crate::domain::feed::FetchRecord;
use crate::domain::feed_state::FeedStatus;
use crate::feeds::health::{FeedHealth, FeedProblem, OverdueFeed, find_most_overdue_feed};
use crate::feeds::{Subscription, find_subscription, load_subscriptions};
use crate::project;
use crate::util::time::to_timestamp;

#[derive(Serialize)]
pub struct ProblemRow {
    pub id: String,
    pub status: FeedStatus,
    pub message: String,
    pub advice: String,
    pub last_success: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct HealthReport {
    /// No feed is failing, the timer seems to run, and no message is undelivered.
    pub ok: bool,
    /// The feeds with a problem, the most serious first.
    #[serde(rename = "feeds")]
    pub problems: Vec<ProblemRow>,
    pub most_overdue: Option<OverdueFeed>,
    /// The channels that have an undelivered message.
    pub undelivered: Vec<String>,
    #[serde(skip)]
    pub feed_count: usize,
    #[serde(skip)]
    pub failing_count: usize,
}

pub fn check_health(context: CommandContext<'_>) -> CommandResult<HealthReport> {
    let config = context.load_config()?;
    let store = project::open_store_read_only(&config)?;
    let subscriptions = load_subscriptions(&config, &store)?;
    let now = context.clock.now_seconds();

    let mut problems = Vec::new();
    let mut failing_count = 0;
    for Subscription { feed, settings } in &subscriptions {
        let health = FeedHealth::assess_feed(feed, *settings, &config, now);
        if health.is_failing() {
            failing_count += 1;
        }
        if let Some(FeedProblem { message, advice }) = health.problem {
            let last_success = feed.state.last_success.map(to_timestamp);
            problems.push(ProblemRow {
                id: feed.id.clone(),
                status: health.status,
                message,
                advice,
                last_success,
            });
        }
    }
    problems.sort_by_key(|problem| problem.status);

    let mut undelivered = Vec::new();
    for channel in &config.channels {
        if !store.list_outbox_messages(&channel.name)?.is_empty() {
            undelivered.push(channel.name.clone());
        }
    }
    let most_overdue = find_most_overdue_feed(&config, &store, &subscriptions, now)?;
    let has_timer_stopped = most_overdue.as_ref().is_some_and(|feed| feed.suggests_stopped_timer);
    let ok = failing_count == 0 && !has_timer_stopped && undelivered.is_empty();
    Ok(HealthReport {
        ok,
        problems,
        most_overdue,
        undelivered,
        feed_count: subscriptions.len(),
        failing_count,
    })
}

pub struct FetchLog {
    /// Newest first.
    pub records: Vec<FetchRecord>,
    pub timezone: TimeZone,
}

pub fn get_fetch_log(context: CommandContext<'_>, feed_name: &str) -> CommandResult<FetchLog> {
    let config = context.load_config()?;
    let store = project::open_store_read_only(&config)?;
    let feed_number = find_subscription(&load_subscriptions(&config, &store)?, feed_name)?.feed.number;
    Ok(FetchLog { records: store.list_fetch_records(feed_number)?, timezone: config.site.timezone })
}
