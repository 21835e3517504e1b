//! The `-vv` log of requests.
//!
//! An event names only the host and port. A path, query, userinfo, header value or error text may hold a secret.

use std::time::Instant;

use reqwest::StatusCode;
use reqwest::header::{IF_MODIFIED_SINCE, IF_NONE_MATCH};
use tracing::debug;
use url::Url;

/// Returns `host:port`, the only part of `url` that may be logged.
pub fn format_host(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

/// Logs one request when it is dropped, so that a failed or cancelled request is logged too.
pub struct RequestLog {
    host: String,
    is_conditional: bool,
    start: Instant,
    /// `None` until the response headers have arrived.
    pub status: Option<StatusCode>,
    /// The size of the decoded body. `None` unless it has been read.
    pub body_bytes: Option<usize>,
}

impl RequestLog {
    pub fn new(request: &reqwest::Request) -> Self {
        let headers = request.headers();
        Self {
            host: format_host(request.url()),
            is_conditional: headers.contains_key(IF_NONE_MATCH) || headers.contains_key(IF_MODIFIED_SINCE),
            start: Instant::now(),
            status: None,
            body_bytes: None,
        }
    }
}

impl Drop for RequestLog {
    fn drop(&mut self) {
        debug!(
            host = self.host.as_str(),
            status = self.status.map(|status| status.as_u16()),
            conditional = self.is_conditional,
            bytes = self.body_bytes,
            duration_ms = self.start.elapsed().as_millis(),
            "{}",
            if self.status.is_some() { "request got a response" } else { "request got no response" }
        );
    }
}
