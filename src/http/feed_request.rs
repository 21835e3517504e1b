//! Builds the requests for a feed and for the URLs in its items.

use url::{ParseError, Url};

use super::request::Request;
use crate::config::FeedConfig;
use crate::domain::feed_state::{FeedState, NetworkPolicy};
use crate::util::time::DAY;

/// Some servers answer 304 even after a change, so a request is unconditional about once a week.
const MAX_VALIDATOR_AGE_SECONDS: i64 = 6 * DAY;

impl FeedState {
    /// Returns the request for the feed's document, at the target of its permanent redirect if one is stored.
    pub fn build_feed_request(&self, config: &FeedConfig, now: i64) -> Result<Request, ParseError> {
        let mut request = build_configured_request(config)?;
        if let Some(redirect) = &self.http.redirect {
            request.url = Url::parse(&redirect.url)?;
            request.network_policy = redirect.network_policy;
        }
        request.obeys_robots = config.scrape.is_some();
        // The scripts of a rendered page can load new items while its HTML is unchanged.
        if !self.http.is_rendered
            && !self.http.is_truncated
            && (now - self.http.last_full_fetch).abs() < MAX_VALIDATOR_AGE_SECONDS
        {
            request.validators = self.http.validators.clone();
        }
        Ok(request)
    }

    /// Returns the request for a page or image that one of the feed's items links to.
    pub fn build_onward_request(&self, config: &FeedConfig, url: &str) -> Result<Request, ParseError> {
        let mut request = build_configured_request(config)?;
        request.url = Url::parse(url)?;
        if request.url.origin() == request.configured_url.origin() {
            request.url = restore_secrets(request.url, config)?;
        }
        if !self.http.is_on_private_network {
            request.network_policy = NetworkPolicy::PublicOnly;
        }
        request.obeys_robots = true;
        Ok(request)
    }
}

/// Returns an unconditional request with the URL and headers in `config`.
fn build_configured_request(config: &FeedConfig) -> Result<Request, ParseError> {
    let mut request = Request::for_user_url(Url::parse(&config.url.value)?);
    request.headers =
        config.headers.iter().map(|(name, setting)| (name.clone(), setting.value.clone())).collect();
    Ok(request)
}

/// Reverses the redaction of the secrets that the feed's server echoed in `url`, except those that are whole URLs.
fn restore_secrets(url: Url, config: &FeedConfig) -> Result<Url, ParseError> {
    let mut text = String::from(url);
    let settings = config.headers.iter().map(|(_, setting)| setting).chain([&config.url]);
    for (name, value) in settings.flat_map(|setting| &setting.variables) {
        if !value.contains("://") {
            text = text.replace(&format!("${{{name}}}"), value).replace(&format!("$%7B{name}%7D"), value);
        }
    }
    Url::parse(&text)
}
