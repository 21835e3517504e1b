//! Updates a host's rate limit state from its responses. All times and durations are in milliseconds.

use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use super::headers::{is_quota_exhausted, parse_quota_reset, parse_retry_after};
use crate::domain::host_state::HostState;
use crate::util::time::{DAY, MINUTE};

pub const SECOND_MILLIS: i64 = 1000;
/// A request is not deferred for a wait of at most this length, unless the run's budget ends first.
pub const SHORT_WAIT_MILLIS: i64 = 10 * SECOND_MILLIS;
/// The wait after a 429 response that states none. The most common strict limit is one request a minute.
const DEFAULT_WAIT_MILLIS: i64 = MINUTE * SECOND_MILLIS;
const MAX_WAIT_MILLIS: i64 = 30 * DAY * SECOND_MILLIS;
/// A longer wait indicates a ban or an outage, and not the host's usual rate.
const MAX_LEARNED_GAP_MILLIS: i64 = 15 * MINUTE * SECOND_MILLIS;
const LEARNED_GAP_LIFETIME_MILLIS: i64 = 30 * DAY * SECOND_MILLIS;

impl HostState {
    /// If the clock was set back, shifts all times so that the last request is at `now`.
    pub(super) fn correct_clock_skew(&mut self, now: i64) {
        let skew = (self.last_request - now).max(0);
        self.last_request -= skew;
        self.last_accepted -= skew;
        self.blocked_until -= skew;
        self.quota_reset_at -= skew;
        self.learned_at -= skew;
    }

    /// Returns the gap learned from 429 responses, or 0 if it has expired.
    pub(super) fn get_learned_gap(&self, now: i64) -> i64 {
        if now - self.learned_at < LEARNED_GAP_LIFETIME_MILLIS { self.learned_interval } else { 0 }
    }

    pub(super) fn record_response(&mut self, status: StatusCode, headers: &HeaderMap, now: i64) {
        let retry_after = parse_retry_after(headers, now / SECOND_MILLIS).map(to_wait_millis);
        let quota_reset = parse_quota_reset(headers, now / SECOND_MILLIS).map(to_wait_millis);
        if status == StatusCode::TOO_MANY_REQUESTS {
            self.record_rate_limit(retry_after.or(quota_reset), now);
        } else if let Some(wait) = retry_after
            && !status.is_success()
            && !status.is_redirection()
        {
            self.blocked_until = now + wait;
        } else {
            self.last_accepted = now;
            if let Some(wait) = quota_reset
                && is_quota_exhausted(headers)
            {
                self.quota_reset_at = now + wait + SECOND_MILLIS;
            }
        }
    }

    /// Blocks the host after a 429 response, and learns the gap that would have avoided it.
    fn record_rate_limit(&mut self, stated_wait: Option<i64>, now: i64) {
        let previous_gap = self.get_learned_gap(now);
        let wait = stated_wait.unwrap_or(DEFAULT_WAIT_MILLIS.max(2 * previous_gap));
        self.blocked_until = now + wait;

        // The host rounds the wait to a second, and its interval starts at the last request that it accepted.
        let mut gap = wait + SECOND_MILLIS;
        let since_accepted = now - self.last_accepted;
        if (0..=wait.max(previous_gap) + SHORT_WAIT_MILLIS).contains(&since_accepted) {
            gap += since_accepted;
        }
        if gap > MAX_LEARNED_GAP_MILLIS {
            gap = DEFAULT_WAIT_MILLIS;
        }
        self.learned_interval = gap.max(previous_gap).min(MAX_LEARNED_GAP_MILLIS);
        self.learned_at = now;
    }
}

fn to_wait_millis(seconds: f64) -> i64 {
    ((seconds * SECOND_MILLIS as f64) as i64).min(MAX_WAIT_MILLIS)
}
