//! Who may read the site. When the audience changes, the files built for the previous one are removed first.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;
use serde_json::json;

use super::cleanup::remove_all_builds;
use super::paths::MANIFEST_FILE;
use crate::config::{Access, Config};
use crate::domain::item::FeedNumber;
use crate::domain::link::canonicalize_url;
use crate::feeds::Subscription;
use crate::project;
use crate::project::secret::Secret;
use crate::util::cipher::Cipher;

/// The file in `site/` that holds [`Audience::marker`]. It is not in the database, which may be lost or replaced.
const MARKER_FILE: &str = ".riverlet";

pub struct Audience {
    pub access: Access,
    /// The absolute path of the directory of the front page.
    pub home_directory: PathBuf,
    /// `Some` for an encrypted site.
    pub cipher: Option<Arc<Cipher>>,
    /// The private and dormant feeds that a public site omits, in ascending order. Empty in the other modes.
    pub withheld_feeds: Vec<FeedNumber>,
    /// A hash of `access` followed by a hash of `withheld_feeds`, both keyed with the secret.
    pub marker: String,
}

impl Audience {
    pub fn new(config: &Config, secret: &Secret, subscriptions: &[Subscription<'_>]) -> Result<Self> {
        let access = config.site.access;
        let withheld_feeds =
            if access == Access::Public { list_non_public_feeds(subscriptions) } else { Vec::new() };
        let cipher = if access == Access::Encrypted {
            Some(Arc::new(Cipher::for_site(secret.derive_site_key())?))
        } else {
            None
        };
        Ok(Self {
            access,
            home_directory: path::absolute(get_home_directory(config, secret))?,
            cipher,
            marker: hash_marker_input(secret, &access) + &hash_marker_input(secret, &withheld_feeds),
            withheld_feeds,
        })
    }

    /// Unless `site_directory` has this audience's marker, removes every earlier build from it and writes the marker.
    ///
    /// `expected_pages` identifies the pages of a build that has no inventory.
    pub fn claim_site_directory(
        &self,
        site_directory: &Path,
        expected_pages: &HashSet<String>,
    ) -> Result<()> {
        if read_audience_marker(site_directory).as_ref() == Some(&self.marker) {
            return Ok(());
        }
        remove_all_builds(site_directory, expected_pages)?;
        fs::create_dir_all(site_directory)?;
        Ok(fs::write(site_directory.join(MARKER_FILE), &self.marker)?)
    }

    /// Returns the subscriptions that the site lists. On a public site, none of them reveals its feed's URL.
    pub fn select_visible_feeds<'a>(&self, subscriptions: &[Subscription<'a>]) -> Vec<Subscription<'a>> {
        let mut visible_feeds = subscriptions.to_vec();
        if self.access == Access::Public {
            visible_feeds.retain(|subscription| !self.withheld_feeds.contains(&subscription.feed.number));
            for subscription in &mut visible_feeds {
                hide_feed_url(subscription);
                subscription.feed.redact_metadata();
            }
        }
        visible_feeds
    }
}

/// Returns the directory of the front page: `site/TOKEN` in `link` mode, and `site` otherwise.
pub fn get_home_directory(config: &Config, secret: &Secret) -> PathBuf {
    let site_directory = project::get_site_path(config);
    match config.site.access {
        Access::Link => site_directory.join(secret.derive_path_token(Access::Link)),
        Access::Encrypted | Access::Public => site_directory,
    }
}

/// Returns the marker of the last build, or `None` if there is none. It changes with the site's URL or key.
pub fn read_audience_marker(site_directory: &Path) -> Option<String> {
    fs::read_to_string(site_directory.join(MARKER_FILE)).ok()
}

/// Returns true if a site has been built for the configured access mode and for `secret`.
pub fn is_built(config: &Config, secret: &Secret) -> bool {
    let Some(marker) = read_audience_marker(&project::get_site_path(config)) else { return false };
    marker.starts_with(&hash_marker_input(secret, &config.site.access))
        && get_home_directory(config, secret).join(MANIFEST_FILE).exists()
}

fn hash_marker_input(secret: &Secret, input: &impl Serialize) -> String {
    secret.derive_token(&format!("audience {}", json!(input)), 8)
}

/// Returns the numbers of the private and dormant feeds, in ascending order.
fn list_non_public_feeds(subscriptions: &[Subscription<'_>]) -> Vec<FeedNumber> {
    let mut feed_numbers: Vec<FeedNumber> = subscriptions
        .iter()
        .filter(|subscription| subscription.settings.is_none_or(|settings| settings.private))
        .map(|subscription| subscription.feed.number)
        .collect();
    feed_numbers.sort_unstable();
    feed_numbers
}

/// Clears the URL of the publisher's home page if it is the URL of the feed itself.
fn hide_feed_url(subscription: &mut Subscription<'_>) {
    if let Some(settings) = subscription.settings
        && let Some(site_url) = &subscription.feed.state.site_url
        && canonicalize_url(site_url) == canonicalize_url(&settings.url.value)
    {
        subscription.feed.state.site_url = None;
    }
}
