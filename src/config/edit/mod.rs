//! Edits the configuration files. Comments and order are preserved, and an invalid result is never saved.

mod comments;
mod document;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::de::DeTable;
use toml_edit::Value;

use super::env::{Env, is_variable_name, write_env_variables};
use super::secrets::extract_credentials;
pub use super::slug::slugify_text;
use super::{Config, ConfigError, FEEDS_FILE, RULES_FILE, read_optional_file};
use crate::domain::selectors::Selectors;
use crate::util::atomic_file::replace_file;
use crate::util::suggest::suggest_choices;

/// The edited text of the files. Nothing is written until [`Self::save_files`].
///
/// Feeds and rules are looked up in this text, since the files may have changed after the [`Config`] was loaded.
pub struct ConfigEditor<'a> {
    directory: &'a Path,
    pub feeds_toml: String,
    pub rules_toml: String,
    loaded_feeds_toml: String,
    loaded_rules_toml: String,
    env: Env,
    /// The names and values to add to `.env`.
    new_variables: Vec<(String, String)>,
}

pub struct NewFeed<'a> {
    pub id: &'a str,
    /// The original id of a renamed feed.
    pub was: Option<&'a str>,
    pub url: &'a str,
    pub title: Option<&'a str>,
    pub folders: &'a [String],
}

impl<'a> ConfigEditor<'a> {
    pub fn load_files(config: &'a Config) -> Result<Self, ConfigError> {
        let directory = &config.directory;
        let feeds_toml = read_optional_file(directory, FEEDS_FILE)?.unwrap_or_default();
        let rules_toml = read_optional_file(directory, RULES_FILE)?.unwrap_or_default();
        Ok(Self {
            directory,
            loaded_feeds_toml: feeds_toml.clone(),
            loaded_rules_toml: rules_toml.clone(),
            feeds_toml,
            rules_toml,
            env: config.env.clone(),
            new_variables: Vec::new(),
        })
    }

    /// Returns `url` with a `${VAR}` in place of each credential, and adds those variables to `.env`.
    pub fn move_secrets_to_env(&mut self, url: &str, feed_id: &str) -> String {
        let (template, variables) = extract_credentials(url, feed_id, &mut self.env);
        self.new_variables.extend(variables);
        template
    }

    /// Adds a variable to `.env`. Does nothing if `name` is invalid or already set.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        if is_variable_name(name) && self.env.get(name).is_none() {
            self.env.set(name, value);
            self.new_variables.push((name.to_owned(), value.to_owned()));
        }
    }

    /// Appends a `[[feed]]` table. The credentials in its URL go to `.env`.
    pub fn add_feed(&mut self, feed: &NewFeed<'_>) {
        let mut table = toml_edit::Table::new();
        table["id"] = feed.id.into();
        if let Some(original_id) = feed.was {
            table["was"] = original_id.into();
        }
        table["url"] = self.move_secrets_to_env(feed.url, feed.id).into();
        if let Some(title) = feed.title {
            table["title"] = title.into();
        }
        match feed.folders {
            [] => {}
            [folder] => table["folder"] = folder.into(),
            folders => table["folder"] = Value::from_iter(folders).into(),
        }
        document::append_feed_table(&mut self.feeds_toml, &table);
    }

    /// Sets `key` of a feed, or removes it if `value` is `None`.
    pub fn set_feed_key(&mut self, feed_id: &str, key: &str, value: Option<Value>) -> Result<()> {
        let index = self.find_feed_index(feed_id)?;
        document::set_key(&mut self.feeds_toml, "feed", index, key, value)
    }

    /// Sets `key` of a rule, or removes it if `value` is `None`.
    pub fn set_rule_key(&mut self, rule_name: &str, key: &str, value: Option<Value>) -> Result<()> {
        let rules = self.parse_edited()?.rules.definitions;
        let names: Vec<&str> = rules.iter().map(|rule| rule.name.as_str()).collect();
        let index = names.iter().position(|name| *name == rule_name).ok_or_else(|| {
            ConfigError::new(format!("no rule is named `{rule_name}`"), suggest_choices(rule_name, &names))
        })?;
        document::set_key(&mut self.rules_toml, "rule", index, key, value)
    }

    /// Replaces the selectors in a feed's `scrape` table, which is created if it is absent.
    pub fn set_selectors(&mut self, feed_id: &str, selectors: &Selectors) -> Result<()> {
        let index = self.find_feed_index(feed_id)?;
        document::set_selectors(&mut self.feeds_toml, index, selectors)
    }

    pub fn remove_feed(&mut self, feed_id: &str) -> Result<()> {
        let index = self.find_feed_index(feed_id)?;
        document::remove_feed_table(&mut self.feeds_toml, index)
    }

    /// Returns the index of the feed among the `[[feed]]` tables.
    fn find_feed_index(&self, feed_id: &str) -> Result<usize, ConfigError> {
        self.parse_edited()?.feeds.iter().position(|feed| feed.id == feed_id).ok_or_else(|| {
            ConfigError::new(
                format!("`{feed_id}` is not in feeds.toml"),
                "put it back there, or `riverlet add` its URL",
            )
        })
    }

    /// Returns the configuration that saving would produce.
    pub fn parse_edited(&self) -> Result<Config, ConfigError> {
        Config::parse(self.directory, &self.feeds_toml, &self.rules_toml, self.env.clone())
    }

    /// Copies each existing file that has any setting to `NAME.before-import`, then saves.
    pub fn save_with_backup(self) -> Result<Config> {
        for file_name in [FEEDS_FILE, RULES_FILE] {
            let old_text = read_optional_file(self.directory, file_name)?.unwrap_or_default();
            if !DeTable::parse(&old_text)?.get_ref().is_empty() {
                std::fs::write(self.directory.join(format!("{file_name}.before-import")), &old_text)?;
            }
        }
        self.save_files()
    }

    /// Validates the edits, writes the edited files, and returns the new configuration. Fails without writing if
    /// another program has changed one of those files since it was loaded.
    pub fn save_files(self) -> Result<Config> {
        let config = self.parse_edited()?;
        let mut edited_files = vec![
            (FEEDS_FILE, &self.loaded_feeds_toml, &self.feeds_toml),
            (RULES_FILE, &self.loaded_rules_toml, &self.rules_toml),
        ];
        edited_files.retain(|(_, loaded_text, text)| loaded_text != text);
        for &(file_name, loaded_text, _) in &edited_files {
            ensure!(
                read_optional_file(self.directory, file_name)?.unwrap_or_default() == *loaded_text,
                "another program changed {file_name} during this command, so it was not saved; try again"
            );
        }
        write_env_variables(self.directory, &self.new_variables)?;
        for (file_name, loaded_text, text) in edited_files {
            write_edited_file(self.directory, file_name, loaded_text, text)?;
        }
        Ok(config)
    }
}

/// Writes `text` with the line endings of `old_text`.
fn write_edited_file(directory: &Path, file_name: &str, old_text: &str, text: &str) -> Result<()> {
    let text =
        if old_text.contains("\r\n") { &text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
    write_preserving_permissions(&directory.join(file_name), text)
        .with_context(|| format!("cannot write {file_name}"))
}

fn write_preserving_permissions(path: &Path, text: &str) -> std::io::Result<()> {
    let Ok(metadata) = path.metadata() else { return std::fs::write(path, text) };
    replace_file(path, |file| {
        file.write_all(text.as_bytes())?;
        file.set_permissions(metadata.permissions())
    })
}
