//! `init`. It has two steps, so that the caller can add a host's files between them.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::CommandResult;
use crate::config::edit::{ConfigEditor, NewFeed};
use crate::config::env::Env;
use crate::config::{self, Config, ConfigError, FEEDS_FILE, RULES_FILE, STARTER_FEEDS, StarterFeed};
use crate::project;
use crate::project::secret::Secret;

const IGNORED_PATHS: [&str; 3] = [".env", "data/", "site/"];

pub fn is_river_directory(directory: &Path) -> bool {
    directory.join(FEEDS_FILE).exists()
}

pub fn existing_river_error(directory: &Path) -> ConfigError {
    ConfigError::new(
        format!("{} is a river already", directory.display()),
        "add to it with `riverlet add URL`, or start another with -C DIR",
    )
}

/// Returns the river's configuration, which is empty for a new river. Creates the directory of a new one.
pub fn load_or_create_config(directory: &Path) -> CommandResult<Config> {
    if is_river_directory(directory) {
        return Ok(Config::load(directory)?);
    }
    fs::create_dir_all(directory)?;
    Ok(Config::parse(directory, "", "", Env::load(directory)?)?)
}

/// Returns the unsaved configuration files. A new river gets commented templates.
pub fn prepare_files(config: &Config) -> CommandResult<ConfigEditor<'_>> {
    let mut editor = ConfigEditor::load_files(config)?;
    if !is_river_directory(&config.directory) {
        editor.feeds_toml = include_str!("starter/feeds.toml").to_owned();
        if !config.directory.join(RULES_FILE).exists() {
            editor.rules_toml = include_str!("starter/rules.toml").to_owned();
        }
    }
    Ok(editor)
}

pub fn add_starter_feeds(editor: &mut ConfigEditor<'_>) {
    for StarterFeed { id, url, title, folder } in STARTER_FEEDS {
        editor.add_feed(&NewFeed { id, was: None, url, title: Some(title), folders: &[folder.to_owned()] });
    }
}

/// Writes `.gitignore` and the configuration files, and a secret if the river needs one.
pub fn save_files(config: &Config, editor: ConfigEditor<'_>) -> CommandResult<()> {
    add_gitignore_entries(&config.directory)?;
    editor.save_files()?;
    let is_new_database = !project::get_database_path(config).exists();
    if Secret::load_current(&config.env).is_none() && is_new_database && !Env::is_ci() {
        Secret::generate_into(&config.directory)?;
    }
    Ok(())
}

fn add_gitignore_entries(directory: &Path) -> Result<()> {
    let mut text = config::read_optional_file(directory, ".gitignore")?.unwrap_or_default();
    for path in IGNORED_PATHS {
        if text.lines().any(|line| line.trim().trim_matches('/') == path.trim_matches('/')) {
            continue;
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text += &format!("/{path}\n");
    }
    Ok(fs::write(directory.join(".gitignore"), text)?)
}
