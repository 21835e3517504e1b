//! A feed's status, and what the user can do about a problem.

use anyhow::Result;
use serde::Serialize;

use super::Subscription;
use super::run_history::get_last_run;
use crate::config::{Config, FeedConfig};
use crate::domain::feed::Feed;
use crate::domain::feed_state::{FeedStatus, FetchFailure};
use crate::store::Store;
use crate::util::time::{DAY, format_rounded_duration};

const MAX_EXPECTED_DELAY_SECONDS: i64 = 2 * DAY;

pub struct FeedProblem {
    pub message: String,
    pub advice: String,
}

pub struct FeedHealth {
    pub status: FeedStatus,
    pub problem: Option<FeedProblem>,
}

impl FeedHealth {
    fn without_problem(status: FeedStatus) -> Self {
        Self { status, problem: None }
    }

    fn with_problem(status: FeedStatus, message: &str, advice: String) -> Self {
        Self { status, problem: Some(FeedProblem { message: message.to_owned(), advice }) }
    }

    /// `settings` is `None` for a dormant feed.
    pub fn assess_feed(feed: &Feed, settings: Option<&FeedConfig>, config: &Config, now: i64) -> Self {
        let Feed { id, state, .. } = feed;
        let Some(settings) = settings else {
            let advice =
                format!("Put it back to resume, or delete its items with `riverlet remove {id} --purge`.");
            return Self::with_problem(FeedStatus::Dormant, "it is no longer in feeds.toml", advice);
        };
        if settings.paused {
            return Self::without_problem(FeedStatus::Paused);
        }
        if let Some(failure) = &state.http.failure {
            return Self::with_problem(failure.status, &failure.message, format_failure_advice(failure, id));
        }
        if let Some(reason) = &state.history.hold_reason {
            return Self::with_problem(FeedStatus::Held, reason, format_hold_advice(feed, settings));
        }
        if feed.held_count > 0 {
            let message = format!("it has recovered, but {} still held", format_held_count(feed.held_count));
            return Self::with_problem(FeedStatus::Held, &message, format_release_advice(id));
        }
        if state.last_success.is_none() {
            return Self::without_problem(FeedStatus::New);
        }
        if let Some(latest_post) = state.history.latest_river_time
            && now - latest_post > config.fetch.quiet_after
        {
            let message = format!("no new post for {}", format_rounded_duration(now - latest_post));
            let advice = format!("See whether the site has a new feed, or `riverlet remove {id}`.");
            return Self::with_problem(FeedStatus::Quiet, &message, advice);
        }
        Self::without_problem(FeedStatus::Ok)
    }

    /// Returns true if `health --check` should fail. A quiet, paused or dormant feed is not failing.
    pub fn is_failing(&self) -> bool {
        use FeedStatus::{Broken, Failing, Gone, Held, Limited, Unreachable};
        matches!(self.status, Gone | Held | Broken | Failing | Unreachable | Limited)
    }
}

fn format_failure_advice(failure: &FetchFailure, id: &str) -> String {
    let set_url_command = format!("`riverlet set {id} url NEW`");
    match failure.status {
        FeedStatus::Gone => {
            format!("It is no longer fetched. Try again with `riverlet resume {id}`, or {set_url_command}.")
        }
        FeedStatus::Limited => {
            "No action is needed: requests to its host are slowed down. A [[host]] gap sets the rate by hand."
                .to_owned()
        }
        FeedStatus::Broken => {
            format!(
                "Its last good items stay. Open the URL in a browser; if the feed moved, {set_url_command}."
            )
        }
        _ if matches!(failure.http_status, Some(401 | 403)) => {
            "Check its credentials. Some hosts also refuse the IP addresses of CI runners.".to_owned()
        }
        _ => format!("It is retried at growing intervals. If the feed moved, {set_url_command}."),
    }
}

fn format_held_count(held_count: u32) -> String {
    if held_count == 1 { "1 entry is".to_owned() } else { format!("{held_count} entries are") }
}

fn format_release_advice(id: &str) -> String {
    format!(
        "`riverlet release {id}` publishes them; add --list to see them first, --as-seen if you have read them, or --discard to drop them."
    )
}

fn format_hold_advice(feed: &Feed, settings: &FeedConfig) -> String {
    let id = &feed.id;
    if settings.scrape.is_none() {
        format_release_advice(id)
    } else if feed.state.proposed_selectors.is_some() {
        format!("Its items were found under new selectors: accept them with `riverlet repair {id} --accept`.")
    } else {
        format!(
            "Fix its selectors with `riverlet repair {id}`, or `riverlet release {id}` if the page is right."
        )
    }
}

#[derive(Serialize)]
pub struct OverdueFeed {
    pub id: String,
    pub seconds: i64,
    /// The delay is longer than a working timer would explain.
    #[serde(skip)]
    pub suggests_stopped_timer: bool,
}

/// Returns the feed that is furthest past its next fetch, if any is.
pub fn find_most_overdue_feed(
    config: &Config,
    store: &Store,
    subscriptions: &[Subscription<'_>],
    now: i64,
) -> Result<Option<OverdueFeed>> {
    let delays = subscriptions.iter().filter_map(|subscription| {
        let plan = subscription.plan_fetch(config, now)?;
        Some((now - plan.next_fetch, &subscription.feed.id))
    });
    let Some((seconds @ 1.., id)) = delays.max() else { return Ok(None) };
    let is_run_overdue = get_last_run(store, config)?.is_some_and(|last_run| now > last_run.overdue_at);
    let suggests_stopped_timer = is_run_overdue || seconds > MAX_EXPECTED_DELAY_SECONDS;
    Ok(Some(OverdueFeed { id: id.clone(), seconds, suggests_stopped_timer }))
}
