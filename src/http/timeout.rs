//! The timeout that the redirects and the body of one request share.

use std::time::{Duration, Instant};

use reqwest::StatusCode;

use super::error::FetchError;
use crate::domain::feed_state::FeedStatus;
use crate::util::time::format_rounded_duration;

/// Counts only the time spent waiting for a server, and not that spent waiting for rate limits or permits.
pub struct RequestTimeout {
    limit: Duration,
    remaining: Duration,
}

impl RequestTimeout {
    pub fn new(limit: Duration) -> Self {
        Self { limit, remaining: limit }
    }

    /// Awaits `operation` for at most the remaining time. `http_status` is set once the headers have arrived.
    pub async fn run_operation<T>(
        &mut self,
        http_status: Option<StatusCode>,
        operation: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, FetchError> {
        let start = Instant::now();
        let result = tokio::time::timeout(self.remaining, operation).await;
        self.remaining = self.remaining.saturating_sub(start.elapsed());
        let Ok(result) = result else {
            let problem = if http_status.is_some() { "the response was not complete" } else { "no response" };
            let limit = format_rounded_duration(self.limit.as_secs().cast_signed());
            let message = format!("timed out: {problem} within {limit}");
            return Err(FetchError::new(FeedStatus::Unreachable, http_status, message));
        };
        result.map_err(|error| FetchError::from_transport_error(error, http_status))
    }
}
