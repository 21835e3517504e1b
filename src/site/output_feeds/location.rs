//! The directory and URLs of an output feed.

use url::Url;

use crate::config::Config;
use crate::project::secret::Secret;
use crate::site::paths::encode_path_segment;

pub struct OutputFeedLocation {
    /// Grants access to this output feed and to nothing else.
    pub(super) token: String,
    /// `feeds/TOKEN/`, relative to `site/`.
    pub(super) directory: String,
    /// The URL of `directory`. It is absolute only if `site.url` is set.
    pub(super) directory_url: String,
    /// The stem of the feed's file names.
    pub(super) id: String,
}

impl OutputFeedLocation {
    /// The token is derived from `key`, which, unlike `id`, does not change when a feed is renamed.
    pub(super) fn new(config: &Config, secret: &Secret, key: &str, id: &str) -> Self {
        let token = secret.derive_output_feed_token(key);
        let directory = format!("feeds/{token}/");
        let site_url = config.site.url.as_ref().map_or("", Url::as_str);
        Self { token, directory_url: format!("{site_url}{directory}"), directory, id: id.to_owned() }
    }

    /// Returns the location of the mirrored feed or `[[mirror]]` with this `id`, or `None` if there is neither.
    pub fn find_by_id(config: &Config, secret: &Secret, id: &str) -> Option<Self> {
        if let Some(feed) = config.feeds.iter().find(|feed| feed.id == id && feed.is_mirrored()) {
            return Some(Self::new(config, secret, &feed.key, id));
        }
        let mirror = config.mirrors.iter().find(|mirror| mirror.id == id)?;
        Some(Self::new(config, secret, &mirror.id, id))
    }

    /// Returns the URL of the file with this `extension`: `rss`, `atom` or `json`.
    pub fn format_url(&self, extension: &str) -> String {
        format!("{}{}.{extension}", self.directory_url, encode_path_segment(&self.id))
    }
}
