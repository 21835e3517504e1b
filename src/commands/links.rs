//! `link` and `rotate`, and the secret that `serve` needs.

use serde::Serialize;

use super::run::Runner;
use super::{CommandContext, CommandResult};
use crate::config::env::Env;
use crate::config::{Config, ConfigError};
use crate::feeds::{find_subscription, load_subscriptions};
use crate::project;
use crate::project::secret::{OLD_SECRET_VARIABLE, SECRET_VARIABLE, Secret};
use crate::site::theme::Theme;
use crate::site::{self, BuildMode, OutputFeedLocation};

#[derive(Serialize)]
pub struct OutputFeedLinks {
    /// The same as `atom`.
    pub url: String,
    pub rss: String,
    pub atom: String,
    pub json: String,
}

#[derive(Serialize)]
pub struct RotationReport {
    /// False if the directory has no database, because the river runs elsewhere.
    pub rebuilt: bool,
}

/// Returns the current secret, after checking it against the database.
pub fn load_verified_secret(config: &Config) -> CommandResult<Secret> {
    Ok(project::load_secret(config, &project::open_store_read_only(config)?)?)
}

/// Returns the URLs of the output feeds of a `[[mirror]]`, or of the feed that `name` matches.
pub fn get_output_feed_links(config: &Config, name: &str) -> CommandResult<OutputFeedLinks> {
    let store = project::open_store_read_only(config)?;
    let secret = project::load_secret(config, &store)?;
    let location = match OutputFeedLocation::find_by_id(config, &secret, name) {
        Some(location) => location,
        None => {
            let subscriptions = load_subscriptions(config, &store)?;
            let id = &find_subscription(&subscriptions, name)?.feed.id;
            OutputFeedLocation::find_by_id(config, &secret, id).ok_or_else(|| {
                ConfigError::new(
                    format!("`{id}` has no output feed"),
                    format!("run `riverlet set {id} mirror true`"),
                )
            })?
        }
    };
    let atom = location.format_url("atom");
    Ok(OutputFeedLinks {
        url: atom.clone(),
        rss: location.format_url("rss"),
        atom,
        json: location.format_url("json"),
    })
}

/// Builds the site unless it exists for the current access mode and secret. Returns the configuration with the
/// secret, which a first build creates.
pub fn ensure_site_is_built(context: CommandContext<'_>) -> CommandResult<Config> {
    let config = context.load_config()?;
    if load_verified_secret(&config).is_ok_and(|secret| site::is_built(&config, &secret)) {
        return Ok(config);
    }
    Runner::lock_river(context, &config)?.build_site(&Theme::load(&config)?, BuildMode::Incremental)?;
    Ok(Config::load(context.directory)?)
}

/// Replaces the secret in `.env`, and rebuilds the site if the river runs in this directory.
pub fn rotate_secret(context: CommandContext<'_>) -> CommandResult<RotationReport> {
    let mut config = context.load_config()?;
    if Env::is_set_in_process(SECRET_VARIABLE) || Env::is_set_in_process(OLD_SECRET_VARIABLE) {
        let help = format!(
            "where it is kept, move its value to {OLD_SECRET_VARIABLE} and set a new one (`openssl rand -hex 32`); \
             the next run uses the new one"
        );
        return Err(ConfigError::new("the secret comes from the environment, not from .env", help).into());
    }
    load_verified_secret(&config)?;
    if !project::get_database_path(&config).exists() {
        Secret::rotate_in_file(context.directory, &mut config.env)?;
        return Ok(RotationReport { rebuilt: false });
    }

    let theme = Theme::load(&config)?;
    let mut runner = Runner::lock_river(context, &config)?;
    runner.try_pull_marks()?;
    runner.project.rotate_secret(context.directory)?;
    runner.build_site(&theme, BuildMode::Incremental)?;
    Ok(RotationReport { rebuilt: true })
}
