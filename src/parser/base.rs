//! The base URL for relative links.

use std::rc::Rc;

use url::Url;

use crate::domain::link::{is_http_url, remove_tracking_parameters};

/// Longer URLs are dropped, so that a long base cannot multiply the size of a document.
const MAX_URL_BYTES: usize = 4096;

/// Returns `url` without its user name and password, or `None` if it is not an HTTP or HTTPS URL.
pub fn remove_credentials(url: &Url) -> Option<Url> {
    if !is_http_url(url) {
        return None;
    }
    let mut url = url.clone();
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    Some(url)
}

/// An optional HTTP or HTTPS base URL with no credentials or query. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Base {
    url: Option<Rc<Url>>,
}

impl Base {
    pub fn new(url: Option<&Url>) -> Self {
        Self { url: url.and_then(Self::to_public_url).map(Rc::new) }
    }

    /// Returns `url` without its credentials and its query, which may hold a token, or `None` if it is not
    /// an HTTP or HTTPS URL.
    pub fn to_public_url(url: &Url) -> Option<Url> {
        let mut url = remove_credentials(url)?;
        url.set_query(None);
        Some(url)
    }

    pub fn is_known(&self) -> bool {
        self.url.is_some()
    }

    /// Returns `reference` as an absolute HTTP or HTTPS URL without tracking parameters. Returns `None` if
    /// it is empty, only a fragment, invalid, or longer than [`MAX_URL_BYTES`] once resolved.
    pub fn resolve_url(&self, reference: &str) -> Option<Url> {
        let reference = reference.trim();
        if reference.is_empty() || reference.starts_with('#') {
            return None;
        }
        let url = match &self.url {
            Some(base) => base.join(reference),
            None if reference.starts_with("//") => Url::parse(&format!("https:{reference}")),
            None => Url::parse(reference),
        };
        url.ok()
            .filter(|url| is_http_url(url) && url.as_str().len() <= MAX_URL_BYTES)
            .map(remove_tracking_parameters)
    }
}
