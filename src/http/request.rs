//! A GET request to a publisher, and the credentials that it may carry.

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::headers::encode_latin1;
use crate::domain::feed_state::{NetworkPolicy, Validators};
use crate::parser::MAX_DOCUMENT_BYTES;

const ACCEPT_PAGE: &str = "text/html, */*;q=0.8";
const ACCEPT_FEED: &str =
    "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8";

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    pub network_policy: NetworkPolicy,
    /// The URL that the user gave. Its userinfo and `headers` are sent only to its origin.
    pub configured_url: Url,
    pub headers: Vec<(String, String)>,
    pub validators: Validators,
    /// Whether robots.txt applies. It does to everything except feeds.
    pub obeys_robots: bool,
    /// The size limit of the decoded body.
    pub max_bytes: usize,
}

impl Request {
    /// Returns an unconditional request. The user chose `url`, so it may resolve to a private address.
    pub fn for_user_url(url: Url) -> Self {
        Self {
            configured_url: url.clone(),
            url,
            network_policy: NetworkPolicy::AnyAddress,
            headers: Vec::new(),
            validators: Validators::default(),
            obeys_robots: false,
            max_bytes: MAX_DOCUMENT_BYTES,
        }
    }

    /// Returns `url`, with the userinfo of `configured_url` if it may be sent there.
    pub fn get_url_with_credentials(&self) -> Url {
        let mut url = self.url.clone();
        if self.may_send_credentials() {
            // These fail only for a URL without a host.
            let _ = url.set_username(self.configured_url.username());
            let _ = url.set_password(self.configured_url.password());
        }
        url
    }

    /// Returns true if `url` has the origin of `configured_url`, or is its HTTPS upgrade on the default port.
    fn may_send_credentials(&self) -> bool {
        let is_https_upgrade = self.url.scheme() == "https"
            && self.url.host() == self.configured_url.host()
            && self.url.port().is_none()
            && self.configured_url.port().is_none();
        is_https_upgrade || self.url.origin() == self.configured_url.origin()
    }

    /// Returns an error if a validator is not a valid header value.
    pub(super) fn to_reqwest(&self, client: &reqwest::Client) -> reqwest::Result<reqwest::Request> {
        let mut builder = client.get(self.get_url_with_credentials()).headers(self.build_headers());
        if let Some(etag) = &self.validators.etag {
            builder = builder.header(header::IF_NONE_MATCH, encode_latin1(etag));
        }
        if let Some(last_modified) = &self.validators.last_modified {
            builder = builder.header(header::IF_MODIFIED_SINCE, encode_latin1(last_modified));
        }
        builder.build()
    }

    fn build_headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let accept = if self.obeys_robots { ACCEPT_PAGE } else { ACCEPT_FEED };
        headers.insert(header::ACCEPT, HeaderValue::from_static(accept));
        if self.may_send_credentials() {
            for (name, value) in &self.headers {
                if let Ok(name) = name.parse::<HeaderName>()
                    && let Ok(value) = value.parse()
                {
                    headers.insert(name, value);
                }
            }
        }
        headers
    }
}
