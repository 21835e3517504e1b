//! When a feed is fetched next. It is computed from the settings on each run, so a change takes effect at once.

use tracing::debug;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Subscription;
use crate::config::{Config, FeedConfig, FetchConfig};
use crate::domain::feed_state::{FeedState, FeedStatus};
use crate::util::time::{DAY, HOUR, is_due, to_timestamp};

/// The number of latest posts from which a feed's posting rate is estimated.
pub const LONG_SAMPLE_SIZE: usize = 10;

/// A second estimate from fewer posts notices sooner that a quiet feed has become active.
const SHORT_SAMPLE_SIZE: usize = 3;

const FETCHES_PER_POST: i64 = 4;
const MAX_BACKOFF_DOUBLINGS: u32 = 16;
const MAX_JITTER_PER_MILLE: i64 = 100;

pub struct FetchPlan {
    pub next_fetch: i64,
    pub is_due: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FetchScope {
    DueFeeds,
    /// Ignores the schedule, but not a host's rate limit.
    AllFeeds,
}

/// Returns the feeds to fetch: those that were never fetched, then the most overdue.
pub fn list_due_feeds<'a>(
    subscriptions: &[Subscription<'a>],
    config: &Config,
    scope: FetchScope,
    now: i64,
) -> Vec<Subscription<'a>> {
    let mut due_feeds = Vec::new();
    for subscription in subscriptions {
        let feed = &subscription.feed;
        match subscription.plan_fetch(config, now) {
            Some(plan) if plan.is_due || scope == FetchScope::AllFeeds => {
                let due_time = feed.state.http.last_attempt.and(Some(plan.next_fetch));
                due_feeds.push((due_time, subscription.clone()));
            }
            Some(plan) => {
                debug!(feed = feed.id, next_fetch = %to_timestamp(plan.next_fetch), "skipped: not due")
            }
            None => debug!(feed = feed.id, "skipped: paused, gone or dormant"),
        }
    }
    due_feeds.sort_by_key(|(due_time, _)| *due_time);
    due_feeds.into_iter().map(|(_, subscription)| subscription).collect()
}

/// Returns `None` for a feed that is paused or gone.
pub fn plan_fetch(
    state: &FeedState,
    settings: &FeedConfig,
    defaults: &FetchConfig,
    now: i64,
) -> Option<FetchPlan> {
    if settings.paused || state.is_gone() {
        return None;
    }
    let http = &state.http;
    let Some(last_attempt) = http.last_attempt else {
        return Some(FetchPlan { next_fetch: now, is_due: true });
    };

    let retry_at = http.failure.as_ref().and_then(|failure| failure.retry_at);
    let is_first_rate_limit = http.failure_count == 1
        && http.failure.as_ref().is_some_and(|failure| failure.status == FeedStatus::Limited);
    let interval = match retry_at {
        Some(retry_at) if is_first_rate_limit => retry_at - last_attempt,
        _ => compute_interval(state, settings, defaults, last_attempt),
    };

    // `skipHours` applies for one day after a fetch, or a feed that lists all 24 hours would never be fetched.
    let is_in_skipped_hour = |time: i64| {
        let hour = time.rem_euclid(DAY) / HOUR;
        http.skip_hours & (1 << hour) != 0 && (0..DAY).contains(&(time - last_attempt))
    };
    let mut next_fetch = (last_attempt + interval).max(retry_at.unwrap_or(0));
    while is_in_skipped_hour(next_fetch) {
        next_fetch += HOUR - next_fetch.rem_euclid(HOUR);
    }

    let was_clock_set_back = now < last_attempt;
    let has_retry_time_passed = was_clock_set_back || retry_at.is_none_or(|retry_at| now >= retry_at);
    let is_due = has_retry_time_passed && !is_in_skipped_hour(now) && is_due(last_attempt, interval, now);
    Some(FetchPlan { next_fetch, is_due })
}

/// Returns the seconds from `last_attempt` to the next fetch.
fn compute_interval(
    state: &FeedState,
    settings: &FeedConfig,
    defaults: &FetchConfig,
    last_attempt: i64,
) -> i64 {
    let http = &state.http;
    let min_interval = settings.every.unwrap_or(defaults.every);
    let max_interval = defaults.max_every.max(min_interval);
    if http.failure_count == 0 && settings.every.is_some() {
        return min_interval;
    }

    let unbounded_interval = if http.failure_count > 0 {
        min_interval << (http.failure_count - 1).min(MAX_BACKOFF_DOUBLINGS)
    } else {
        estimate_post_gap(&state.recent_times, last_attempt)
            .map_or(min_interval, |gap| gap / FETCHES_PER_POST)
    };
    let mut interval = unbounded_interval.min(max_interval);
    if interval > min_interval {
        interval += interval * compute_jitter_per_mille(&settings.key, last_attempt) / 1000;
    }
    interval.max(http.ttl).max(http.max_age).clamp(min_interval, max_interval)
}

/// Returns a deterministic offset, so that feeds that were added together drift apart.
fn compute_jitter_per_mille(feed_key: &str, last_attempt: i64) -> i64 {
    let hash = xxh3_64_with_seed(feed_key.as_bytes(), last_attempt.cast_unsigned());
    (hash % (2 * MAX_JITTER_PER_MILLE + 1).cast_unsigned()).cast_signed() - MAX_JITTER_PER_MILLE
}

/// Returns the mean seconds between posts, counting the time from the last post to `now`.
fn estimate_post_gap(times_newest_first: &[i64], now: i64) -> Option<i64> {
    let compute_mean_gap = |sample_size: usize| {
        let times = &times_newest_first[..sample_size.min(times_newest_first.len())];
        Some((now - times.last()?) / times.len() as i64)
    };
    compute_mean_gap(SHORT_SAMPLE_SIZE).min(compute_mean_gap(LONG_SAMPLE_SIZE))
}
