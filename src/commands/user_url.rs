//! A URL that the user gave to `add` or `peek`, and the requests that are made for it.

use anyhow::{Result, anyhow};
use url::Url;

use super::{CommandContext, Stage};
use crate::config::env::ExpandedValue;
use crate::config::secrets::{FeedSecrets, create_candidate_redactor};
use crate::config::{Config, ConfigError};
use crate::http::{HttpClient, is_public_address};
use crate::parser::discover::parse_user_url;
use crate::store::Store;
use crate::util::runtime::build_runtime;

pub(super) struct UserUrl {
    pub url: Url,
    pub secrets: FeedSecrets,
    expanded: ExpandedValue,
}

impl UserUrl {
    /// Expands the variables in `text`, and adds a missing scheme.
    pub fn parse(text: &str, config: &Config) -> Result<Self, ConfigError> {
        let mut expanded = config
            .env
            .expand_variables(text.trim().to_owned())
            .map_err(|error| ConfigError::new(error.message, error.help))?;
        if let Some(name) = &expanded.unset_variable {
            return Err(ConfigError::new(format!("${{{name}}} is not set"), "add it to .env"));
        }
        let url = parse_user_url(&expanded.value).map_err(|error| {
            ConfigError::new(error.to_string(), "give a URL like https://example.org/feed")
        })?;
        expanded.value = url.to_string();
        Ok(Self { url, secrets: FeedSecrets::new(&expanded, &[]), expanded })
    }

    /// Returns `discovered_url` with the user's variables in place of their values.
    pub fn restore_variables(&self, discovered_url: &Url) -> String {
        let ExpandedValue { template, variables, .. } = &self.expanded;
        if !variables.is_empty() && *discovered_url == self.url && template.contains("://") {
            return template.clone();
        }
        let mut text = discovered_url.to_string();
        for (name, value) in variables {
            text = text.replace(value, &format!("${{{name}}}"));
        }
        text
    }

    /// Runs `operation` with a client that continues the stored rate limits, and saves them afterwards.
    /// Its error is redacted.
    pub fn with_client<T>(
        &self,
        context: CommandContext<'_>,
        config: &Config,
        store: &Store,
        operation: impl AsyncFnOnce(&HttpClient<'_>) -> Result<T>,
    ) -> Result<T> {
        let client = HttpClient::new(&config.fetch, store, context.clock, is_public_address)?;
        let runtime = build_runtime()?;
        let result = context.run_stage(Stage::Discover, || runtime.block_on(operation(&client)));
        store.in_transaction(|| client.save_host_states(store))?;
        result.map_err(|error| {
            anyhow!(create_candidate_redactor(&self.expanded, []).redact_text(error.to_string()))
        })
    }
}
