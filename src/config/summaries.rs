//! The `[summaries]` table.

use std::time::Duration;

use super::env::ExpandedValue;
use super::error::ConfigError;
use super::table::Table;
use super::value;

pub struct SummariesConfig {
    /// The API's base URL, without `/chat/completions`.
    pub endpoint: ExpandedValue,
    pub model: String,
    /// The API key.
    pub key: Option<ExpandedValue>,
    /// The maximum number of stories summarized in one run.
    pub max_stories: usize,
    /// The time limit for all summaries of one run.
    pub budget: Duration,
}

impl SummariesConfig {
    /// Returns `None` if the table is absent.
    pub(super) fn parse(root: &Table<'_>) -> Result<Option<Self>, ConfigError> {
        let table = root.get_table("summaries", &["endpoint", "model", "key", "max", "budget"])?;
        if !table.is_present() {
            return Ok(None);
        }
        Ok(Some(Self {
            endpoint: table.get_expanded_url("endpoint")?,
            model: table.get_required("model", value::parse_line)?,
            key: match table.get_optional("key", value::parse_string)? {
                Some(template) => Some(table.expand_template("key", template, |_| Ok(()))?),
                None => None,
            },
            max_stories: table.get_optional("max", value::parse_count)?.unwrap_or(20) as usize,
            budget: table.get_optional("budget", value::parse_duration)?.unwrap_or(Duration::from_mins(2)),
        }))
    }
}
