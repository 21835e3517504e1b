//! Follows the redirects of one request.

use reqwest::StatusCode;
use reqwest::header::LOCATION;
use tracing::debug;
use url::Url;

use super::error::FetchError;
use super::log::format_host;
use super::request::Request;
use crate::domain::feed_state::{FeedStatus, NetworkPolicy, Redirect, Validators};
use crate::domain::link::is_http_url;

pub struct RedirectHop {
    status: StatusCode,
    target: Url,
    /// The policy for requesting `target`.
    network_policy: NetworkPolicy,
}

impl RedirectHop {
    /// Returns `None` if `response` is not a redirect, and an error if its target is not an HTTP URL.
    pub fn from_response(
        response: &reqwest::Response,
        base_url: &Url,
        network_policy: NetworkPolicy,
    ) -> Result<Option<Self>, FetchError> {
        let status = response.status();
        if !matches!(status.as_u16(), 301..=303 | 307 | 308) {
            return Ok(None);
        }
        let Some(location) = response.headers().get(LOCATION) else { return Ok(None) };
        match base_url.join(&String::from_utf8_lossy(location.as_bytes())) {
            Ok(target) if is_http_url(&target) => Ok(Some(Self { status, target, network_policy })),
            _ => Err(FetchError::new(
                FeedStatus::Failing,
                Some(status),
                "the redirect target is not an HTTP URL",
            )),
        }
    }
}

#[derive(Default)]
pub struct RedirectChain {
    has_temporary_hop: bool,
    /// The target of the last permanent redirect that no temporary redirect preceded.
    pub permanent_redirect: Option<Redirect>,
}

impl RedirectChain {
    /// Points `request` at the target of `hop`.
    pub fn follow_hop(&mut self, hop: RedirectHop, request: &mut Request) {
        if !matches!(hop.status, StatusCode::MOVED_PERMANENTLY | StatusCode::PERMANENT_REDIRECT) {
            self.has_temporary_hop = true;
        }
        debug!(
            host = format_host(&request.url).as_str(),
            status = hop.status.as_u16(),
            target_host = format_host(&hop.target).as_str(),
            permanent = !self.has_temporary_hop,
            "following a redirect"
        );
        request.url = hop.target;
        request.network_policy = hop.network_policy;
        if !self.has_temporary_hop {
            self.permanent_redirect =
                Some(Redirect { url: request.url.to_string(), network_policy: request.network_policy });
            // The new URL is stored only if it serves a feed, which a 304 response would not show.
            request.validators = Validators::default();
        }
    }
}
