//! The state of a feed that is stored between fetches.

use serde::{Deserialize, Serialize};

use super::changes::FeedHistory;
use super::redactor::Redactor;
use super::selectors::Selectors;
use crate::util::serde_tuple::serialize_as_tuple;
use crate::util::time::{DAY, MAX_CLOCK_STEP_SECONDS};

const MAX_FAILING_DAYS: i64 = 30;
/// After this many consecutive failures, a stored redirect is discarded and the configured URL is used again.
const MAX_REDIRECT_FAILURES: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FeedStatus {
    Gone,
    Held,
    Broken,
    Failing,
    Unreachable,
    Limited,
    Quiet,
    Dormant,
    Paused,
    New,
    Ok,
}

impl std::fmt::Display for FeedStatus {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FetchFailure {
    pub status: FeedStatus,
    #[serde(rename = "http")]
    pub http_status: Option<u16>,
    pub message: String,
    /// The earliest time of the next request, if the host gave one.
    pub retry_at: Option<i64>,
}

/// The values for a conditional request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Validators {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FeedState {
    /// The publisher's title.
    pub title: Option<String>,
    pub site_url: Option<String>,
    pub history: FeedHistory,
    /// The latest river times, newest first, from which the posting frequency is estimated.
    pub recent_times: Vec<i64>,
    pub last_success: Option<i64>,
    /// The `keep` setting that was last applied.
    #[serde(rename = "keep")]
    pub retention: Option<Retention>,
    /// The `full_text` and local `images` settings that were last applied to the stored items.
    #[serde(rename = "enriched")]
    pub enrichment: EnrichmentSettings,
    /// The status for which an alarm has been sent.
    #[serde(rename = "alarmed")]
    pub alarmed_status: Option<FeedStatus>,
    /// Selectors that match the known items in a redesigned page.
    #[serde(rename = "proposal")]
    pub proposed_selectors: Option<Selectors>,
    /// The credentials that the feed's stored content has. They are redacted from what leaves the private river.
    #[serde(skip_serializing_if = "Redactor::is_empty")]
    pub stored_secrets: Redactor,
    /// The selectors that found the entries which were last held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_selectors: Option<Selectors>,
    #[serde(flatten)]
    pub http: HttpState,
}

/// The state that belongs to one source. It is reset when `source_hash` changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HttpState {
    /// A hash of the expanded URL, the headers and the selectors.
    #[serde(rename = "source")]
    pub source_hash: u64,
    #[serde(rename = "moved_to")]
    pub redirect: Option<Redirect>,
    /// The response came from a private address, so the feed's pages and images may have private addresses
    /// too.
    #[serde(rename = "is_private")]
    pub is_on_private_network: bool,
    /// The page has no items until a browser has run its scripts.
    pub is_rendered: bool,
    pub validators: Validators,
    /// The last document was truncated, and the complete one may have the same validators.
    #[serde(rename = "is_cut_off")]
    pub is_truncated: bool,
    pub body_hash: u64,
    #[serde(rename = "last_whole_fetch")]
    pub last_full_fetch: i64,
    pub last_attempt: Option<i64>,
    #[serde(rename = "trouble")]
    pub failure: Option<FetchFailure>,
    #[serde(rename = "failures")]
    pub failure_count: u32,
    pub failing_since: Option<i64>,
    /// The feed's `ttl`, in seconds.
    pub ttl: i64,
    /// The `max-age` of `Cache-Control`, in seconds.
    pub max_age: i64,
    pub skip_hours: u32,
    /// A hash of the credentials that the feed had when its stored items were last mended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mended_secrets_hash: Option<u64>,
}

impl FeedState {
    /// Returns the time from which to derive river times. A river time never changes, so a wrong clock would
    /// misplace items permanently. If `local_time` is far from both the last successful fetch and
    /// `server_time`, and `server_time` is consistent with that fetch, the result is `server_time`.
    pub fn choose_trusted_time(&self, local_time: i64, server_time: Option<i64>) -> i64 {
        let (Some(last_success), Some(server_time)) = (self.last_success, server_time) else {
            return local_time;
        };
        let local_step = (local_time - last_success).abs();
        let is_local_time_suspect =
            local_step > MAX_CLOCK_STEP_SECONDS && (local_time - server_time).abs() > MAX_CLOCK_STEP_SECONDS;
        let is_server_time_plausible = (-DAY..local_step / 2).contains(&(server_time - last_success));
        if is_local_time_suspect && is_server_time_plausible { server_time } else { local_time }
    }

    /// Records a successful fetch. The schedule uses `now`, even if it differs from `trusted_time`.
    pub fn record_success(&mut self, now: i64, trusted_time: i64) {
        self.last_success = Some(trusted_time);
        self.http.last_attempt = Some(now);
        self.http.reset_failures();
    }

    /// Records a failed fetch. After 30 days of failures the status becomes [`FeedStatus::Gone`].
    pub fn record_failure(&mut self, mut failure: FetchFailure, now: i64) {
        let http = &mut self.http;
        let elapsed = now - http.last_attempt.unwrap_or(now);
        http.last_attempt = Some(now);
        http.failure_count += 1;
        if let Some(failing_since) = &mut http.failing_since {
            // A long pause between runs, or a clock jump, does not count as time spent failing.
            *failing_since += elapsed - elapsed.clamp(0, MAX_CLOCK_STEP_SECONDS);
        }
        if failure.status == FeedStatus::Limited {
            // A rate limit shows that the feed still exists.
            http.failing_since = None;
        } else if now - *http.failing_since.get_or_insert(now) >= MAX_FAILING_DAYS * DAY {
            failure.message =
                format!("it has failed for {MAX_FAILING_DAYS} days, last with: {}", failure.message);
            failure.status = FeedStatus::Gone;
        } else if http.failure_count >= MAX_REDIRECT_FAILURES && http.redirect.is_some() {
            http.redirect = None;
            http.validators = Validators::default();
        }
        http.failure = Some(failure);
    }

    pub fn is_gone(&self) -> bool {
        self.http.failure.as_ref().is_some_and(|failure| failure.status == FeedStatus::Gone)
    }

    /// Makes a failing or gone feed due immediately, at its configured URL.
    pub fn resume_fetching(&mut self) {
        if self.http.failure.is_some() {
            self.http.reset_failures();
            self.http.last_attempt = None;
            self.http.redirect = None;
            self.alarmed_status = None;
        }
    }
}

impl HttpState {
    /// Makes the next fetch download and parse the document even if it is unchanged.
    pub fn invalidate_cache(&mut self) {
        self.validators = Validators::default();
        self.body_hash = 0;
    }

    fn reset_failures(&mut self) {
        self.failure = None;
        self.failure_count = 0;
        self.failing_since = None;
    }
}

/// The IP addresses that a request may connect to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetworkPolicy {
    /// For a URL that the user configured, or that was reached only through private addresses.
    #[serde(rename = "anywhere")]
    AnyAddress,
    #[serde(rename = "public")]
    PublicOnly,
}

/// The `keep` setting: a maximum age or a maximum item count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Retention {
    Seconds(i64),
    Items(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct EnrichmentSettings {
    pub full_text: bool,
    pub local_images: bool,
}
serialize_as_tuple!(EnrichmentSettings, full_text, local_images);

/// The target of a permanent redirect.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Redirect {
    pub url: String,
    pub network_policy: NetworkPolicy,
}
serialize_as_tuple!(Redirect, url, network_policy);
