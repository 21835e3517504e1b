//! Recognises URLs that are subscribed already, and allocates an id for each new one.

use foldhash::{HashMap, HashSet};

use super::Subscription;
use crate::config::edit::slugify_text;
use crate::config::env::Env;
use crate::config::{Config, ConfigError, secrets};
use crate::domain::link::canonicalize_url;

/// What [`slugify_text`] returns for a text with no usable word.
const FALLBACK_ID: &str = "feed";

struct DormantFeed {
    canonical_url: String,
    id: String,
    key: String,
}

pub struct FeedIdAllocator {
    ids_by_canonical_url: HashMap<String, String>,
    dormant_feeds: Vec<DormantFeed>,
    /// Every id and key, in lower case.
    used_ids: HashSet<String>,
    env: Env,
}

pub struct AllocatedId {
    pub id: String,
    /// The feed's key, where a dormant feed returns under another id.
    pub was: Option<String>,
}

pub fn duplicate_id_error(id: &str) -> ConfigError {
    ConfigError::new(format!("`{id}` belongs to another feed"), "choose another id")
}

impl FeedIdAllocator {
    pub fn new(config: &Config, subscriptions: &[Subscription<'_>]) -> Self {
        let mut ids_by_canonical_url = HashMap::default();
        let mut dormant_feeds = Vec::new();
        let mut used_ids = HashSet::default();
        for Subscription { feed, settings } in subscriptions {
            used_ids.extend([feed.id.to_lowercase(), feed.key.to_lowercase()]);
            let Some(settings) = settings else {
                let canonical_url = canonicalize_url(&feed.url);
                dormant_feeds.push(DormantFeed { canonical_url, id: feed.id.clone(), key: feed.key.clone() });
                continue;
            };
            if let Some(redirect) = &feed.state.http.redirect {
                ids_by_canonical_url.insert(canonicalize_url(&redirect.url), feed.id.clone());
            }
            ids_by_canonical_url.insert(canonicalize_url(&settings.url.value), feed.id.clone());
        }
        Self { ids_by_canonical_url, dormant_feeds, used_ids, env: config.env.clone() }
    }

    /// Returns the id of the active feed that has this URL, or that redirects to it.
    pub fn find_subscribed_id(&self, url: &str) -> Option<&str> {
        self.ids_by_canonical_url.get(&canonicalize_url(url)).map(String::as_str)
    }

    /// Returns the id for a new subscription, and counts it as subscribed. A dormant feed with the same URL
    /// gets its key back, and with it its items.
    pub fn allocate_id(
        &mut self,
        url: &str,
        title: Option<&str>,
        requested_id: Option<String>,
    ) -> Result<AllocatedId, ConfigError> {
        let dormant_index =
            self.dormant_feeds.iter().rposition(|feed| self.is_url_of_dormant_feed(url, feed));
        let dormant_feed = dormant_index.map(|index| self.dormant_feeds.remove(index));
        let id = match (requested_id, &dormant_feed) {
            (Some(id), Some(feed)) if id == feed.id || id == feed.key => id,
            (Some(id), _) if self.used_ids.contains(&id.to_lowercase()) => {
                return Err(duplicate_id_error(&id));
            }
            (Some(id), _) => id,
            (None, Some(feed)) => feed.id.clone(),
            (None, None) => self.generate_unused_id(url, title),
        };
        self.used_ids.insert(id.to_lowercase());
        self.ids_by_canonical_url.insert(canonicalize_url(url), id.clone());
        Ok(AllocatedId { was: dormant_feed.map(|feed| feed.key).filter(|key| *key != id), id })
    }

    fn is_url_of_dormant_feed(&self, url: &str, feed: &DormantFeed) -> bool {
        if canonicalize_url(url) == feed.canonical_url {
            return true;
        }
        // The stored URL has a variable, named after the feed, in place of each credential.
        let matches_with_variables = |feed_id: &str| {
            let (template, _) = secrets::extract_credentials(url, feed_id, &mut self.env.clone());
            canonicalize_url(&template) == feed.canonical_url
        };
        secrets::has_credentials(url)
            && (matches_with_variables(&feed.id) || matches_with_variables(&feed.key))
    }

    fn generate_unused_id(&self, url: &str, title: Option<&str>) -> String {
        let base_id = derive_base_id(url, title);
        let mut id = base_id.clone();
        let mut suffix = 1;
        while self.used_ids.contains(&id) {
            suffix += 1;
            id = format!("{base_id}-{suffix}");
        }
        id
    }
}

/// Returns a slug of the title, or of the host where the title gives none.
fn derive_base_id(url: &str, title: Option<&str>) -> String {
    // A title is often a name followed by a slogan.
    let name = title.and_then(|title| title.split(['|', '–', '—', '·']).next()?.split(" - ").next());
    let title_slug = slugify_text(name.filter(|name| !name.contains("://")).unwrap_or_default());
    if title_slug != FALLBACK_ID {
        return title_slug;
    }
    let parsed_url = url::Url::parse(url).ok();
    let host = parsed_url.as_ref().and_then(url::Url::host_str).unwrap_or_default();
    slugify_text(host.trim_start_matches("www."))
}
