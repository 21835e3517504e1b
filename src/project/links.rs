//! The links that open a river.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::secret::Secret;
use crate::config::{Access, Config};

const ESCAPED_IN_FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Returns `#name=value&…` for the parameters that have a value, or an empty string if none has. Browsers send
/// a fragment to no server.
fn format_fragment(parameters: &[(&str, &str)]) -> String {
    let mut fragment = String::new();
    for (name, value) in parameters.iter().filter(|(_, value)| !value.is_empty()) {
        let separator = if fragment.is_empty() { '#' } else { '&' };
        fragment += &format!("{separator}{name}={}", utf8_percent_encode(value, ESCAPED_IN_FRAGMENT));
    }
    fragment
}

impl Secret {
    /// Returns an absolute URL if `site.url` is set, and otherwise a path relative to `site/`.
    fn build_front_page_url(&self, config: &Config) -> String {
        let site_url = config.site.url.as_ref().map_or("", url::Url::as_str);
        match config.site.access {
            Access::Link => format!("{site_url}{}/", self.derive_path_token(Access::Link)),
            Access::Encrypted | Access::Public => site_url.to_owned(),
        }
    }

    /// Returns a link that opens the reader, at `route` unless that is empty. It has no sync credential.
    pub fn build_link(&self, config: &Config, route: &str) -> String {
        let url = self.build_front_page_url(config);
        if config.site.access == Access::Encrypted {
            url + &format_fragment(&[("key", &self.derive_site_key().to_base64()), ("to", route)])
        } else if route.is_empty() {
            url
        } else {
            format!("{url}#{route}")
        }
    }

    /// Returns the link that opens the reader on a new device and lets that device sync.
    pub fn build_pairing_link(&self, config: &Config) -> String {
        self.build_front_page_url(config) + &self.build_pairing_fragment(config)
    }

    /// Returns the part of the pairing link that holds the site key and the sync settings that the site omits.
    pub fn build_pairing_fragment(&self, config: &Config) -> String {
        let site_key = self.derive_site_key().to_base64();
        let mut parameters = Vec::new();
        if config.site.access == Access::Encrypted {
            parameters.push(("key", site_key.as_str()));
        }
        if let Some(sync) = &config.sync
            && (sync.authorization.is_some() || !sync.may_be_published)
        {
            parameters.push(("sync", &sync.url));
            parameters.push(("auth", sync.authorization.as_deref().unwrap_or_default()));
        }
        format_fragment(&parameters)
    }
}
