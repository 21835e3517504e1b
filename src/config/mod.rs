//! Parses `feeds.toml`, `rules.toml` and `.env` into validated types, and edits them.

mod channel;
mod delivery;
pub mod edit;
pub mod env;
mod error;
mod feed;
mod file;
mod mirror;
mod rules;
mod scrape;
pub mod secrets;
mod settings;
mod slug;
mod starter;
mod summaries;
mod sync;
mod table;
pub mod value;

use std::path::{Path, PathBuf};

pub use channel::{Channel, Destination, MailConfig, WebhookKind};
pub use delivery::{AlertsConfig, DigestConfig};
pub use error::ConfigError;
pub use feed::{Backlog, FEED_KEYS, FeedConfig};
pub use file::read_optional_file;
pub use mirror::MirrorConfig;
pub use scrape::{RenderMode, SELECTOR_KEYS, ScrapeConfig};
pub use settings::{Access, FetchConfig, HostGap, SiteConfig};
pub use starter::{STARTER_FEEDS, StarterFeed};
pub use summaries::SummariesConfig;
pub use sync::{SYNC_FILE_NAME, SyncConfig, SyncKind};

use crate::domain::rules::Rules;
use env::Env;
use file::TomlFile;
use table::Table;

pub const FEEDS_FILE: &str = "feeds.toml";
pub const RULES_FILE: &str = "rules.toml";

/// The top-level keys of `feeds.toml`.
const ROOT_KEYS: &[&str] = &[
    "site",
    "fetch",
    "host",
    "alerts",
    "digest",
    "mail",
    "webhook",
    "summaries",
    "sync",
    "defaults",
    "feed",
    "mirror",
];

pub struct Config {
    pub directory: PathBuf,
    pub env: Env,
    pub site: SiteConfig,
    pub fetch: FetchConfig,
    pub alerts: AlertsConfig,
    pub digest: DigestConfig,
    pub summaries: Option<SummariesConfig>,
    pub sync: Option<SyncConfig>,
    pub channels: Vec<Channel>,
    pub feeds: Vec<FeedConfig>,
    pub mirrors: Vec<MirrorConfig>,
    pub rules: Rules,
    pub warnings: Vec<String>,
    unset_variable_error: Option<ConfigError>,
}

impl Config {
    /// Reads the configuration in `directory`. Only `feeds.toml` must exist.
    pub fn load(directory: &Path) -> Result<Self, ConfigError> {
        let Some(feeds_toml) = read_optional_file(directory, FEEDS_FILE)? else {
            return Err(ConfigError::new(
                format!("there is no {FEEDS_FILE} in {}", directory.display()),
                "run `riverlet init` to start a river here, or select another directory with -C DIR",
            ));
        };
        let rules_toml = read_optional_file(directory, RULES_FILE)?.unwrap_or_default();
        Self::parse(directory, &feeds_toml, &rules_toml, Env::load(directory)?)
    }

    /// Returns the first error in either file. An unset variable is not an error here: see
    /// [`Self::require_variables`].
    pub fn parse(
        directory: &Path,
        feeds_toml: &str,
        rules_toml: &str,
        env: Env,
    ) -> Result<Self, ConfigError> {
        let feeds_file = TomlFile::parse(FEEDS_FILE, feeds_toml, &env)?;
        let root = Table::from_file(&feeds_file, ROOT_KEYS)?;
        let site = SiteConfig::parse(&root)?;
        let channels = Channel::parse_all(&root)?;
        let mut feeds = FeedConfig::parse_all(&root, &channels)?;
        for feed in &mut feeds {
            feed.restrict_mirroring(site.access);
        }

        let mut warnings = Vec::new();
        let mut sync = SyncConfig::parse(&root)?;
        if sync.is_some() && site.access == Access::Public {
            warnings.push(format!("{FEEDS_FILE}: a public site has no marks, so [sync] has no effect"));
            sync = None;
        }

        if channels.is_empty()
            && let Some(feed) = feeds.iter().find(|feed| feed.notify)
        {
            warnings.push(format!(
                "{FEEDS_FILE}:{}: `{}` has notify = true, but no channel is configured; add [mail] or a [[webhook]]",
                feed.line, feed.id
            ));
        }

        let rules_file = TomlFile::parse(RULES_FILE, rules_toml, &env)?;
        Ok(Self {
            directory: directory.to_owned(),
            fetch: FetchConfig::parse(&root)?,
            alerts: AlertsConfig::parse(&root)?,
            digest: DigestConfig::parse(&root)?,
            summaries: SummariesConfig::parse(&root)?,
            mirrors: MirrorConfig::parse_all(&root, &site.timezone, &feeds)?,
            feeds,
            rules: rules::parse_rules(&rules_file, &site.timezone, &channels)?,
            site,
            sync,
            channels,
            warnings,
            unset_variable_error: feeds_file.unset_variable_error.get().cloned(),
            env: env.clone(),
        })
    }

    /// Returns the channels named in `names`, or all channels if `names` is empty.
    pub fn select_channels<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a Channel> {
        self.channels.iter().filter(|channel| names.is_empty() || names.contains(&channel.name))
    }

    /// Returns an error if `feeds.toml` uses a variable that is not set. Commands that only read the database or
    /// edit the files skip this check, so that they work without the secrets.
    pub fn require_variables(&self) -> Result<(), ConfigError> {
        match &self.unset_variable_error {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }
}
