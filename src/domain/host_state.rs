//! The rate limit state of a host.

use serde::{Deserialize, Serialize};

/// Times are Unix milliseconds, and intervals are milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostState {
    pub last_request: i64,
    pub last_accepted: i64,
    /// Set by a 429 or 503 response.
    #[serde(rename = "refused_until")]
    pub blocked_until: i64,
    /// Set by a response that exhausted the request quota.
    #[serde(rename = "spent_until")]
    pub quota_reset_at: i64,
    /// The minimum interval between requests, inferred from rate limit responses.
    #[serde(rename = "learned_gap")]
    pub learned_interval: i64,
    pub learned_at: i64,
}
