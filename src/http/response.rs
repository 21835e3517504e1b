//! A publisher's complete response.

use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use tokio::sync::OwnedSemaphorePermit;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use crate::domain::feed_state::{NetworkPolicy, Redirect};

pub const HTML_UTF8_CONTENT_TYPE: &str = "text/html; charset=utf-8";

/// A 2xx response, or a 304 response to a conditional request.
pub struct Response {
    pub status: StatusCode,
    /// The URL after all redirects.
    pub url: Url,
    /// The policy for requesting the URLs that this response contains.
    pub onward_policy: NetworkPolicy,
    /// The target of the last permanent redirect that no temporary redirect preceded.
    pub permanent_redirect: Option<Redirect>,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Whether `body` is the DOM that a browser rendered.
    pub is_rendered: bool,
    /// Held until the response is dropped, which bounds the memory of unprocessed bodies.
    pub(super) permits: Vec<OwnedSemaphorePermit>,
}

impl Response {
    pub fn get_content_type(&self) -> Option<&str> {
        if self.is_rendered {
            return Some(HTML_UTF8_CONTENT_TYPE);
        }
        self.headers.get(CONTENT_TYPE)?.to_str().ok()
    }

    pub fn compute_body_hash(&self) -> u64 {
        xxh3_64(&self.body)
    }

    /// Excludes this response from the client's concurrency limits, so that keeping it blocks no other request.
    pub fn release_permits(mut self) -> Self {
        self.permits.clear();
        self
    }
}
