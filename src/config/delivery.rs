//! The `[alerts]` and `[digest]` tables.

use jiff::civil::Time;

use super::error::{ConfigError, ValidationError};
use super::table::Table;
use super::value::{self, Field};
use crate::domain::digest::Boosts;
use crate::util::time::HOUR;

const DEFAULT_DIGEST_TIME: Time = Time::constant(7, 0, 0, 0);

pub struct AlertsConfig {
    /// The minimum number of seconds between two alert messages.
    pub every: i64,
    /// The maximum number of items in one message.
    pub max_items: usize,
}

impl AlertsConfig {
    pub(super) fn parse(root: &Table<'_>) -> Result<Self, ConfigError> {
        let table = root.get_table("alerts", &["every", "max"])?;
        Ok(Self {
            every: table.get_optional("every", value::parse_seconds)?.unwrap_or(HOUR),
            max_items: table.get_optional("max", value::parse_count)?.unwrap_or(20) as usize,
        })
    }
}

pub struct DigestConfig {
    /// The local time at which the digest is mailed, or `None` if it is not mailed.
    pub send_time: Option<Time>,
    pub boosts: Boosts,
}

impl DigestConfig {
    pub(super) fn parse(root: &Table<'_>) -> Result<Self, ConfigError> {
        let table = root.get_table("digest", &["at", "boost_tags", "boost_sources"])?;
        let time = table.get_optional("at", parse_time_of_day)?.unwrap_or(DEFAULT_DIGEST_TIME);
        let tag_boosts =
            table.get_optional("boost_tags", |field| value::parse_map(field, value::parse_number))?;
        let boosts = Boosts {
            tags: tag_boosts.unwrap_or_default().into_iter().collect(),
            per_source: table.get_optional("boost_sources", value::parse_number)?.unwrap_or(0.0),
        };
        Ok(Self { send_time: if table.is_present() { Some(time) } else { None }, boosts })
    }
}

/// Accepts a string or a TOML time.
fn parse_time_of_day(field: Field<'_>) -> Result<Time, ValidationError> {
    let text = match field.value.as_datetime() {
        Some(datetime) => datetime.to_string(),
        None => value::parse_string(field)?,
    };
    // `strptime` also accepts a one-digit hour.
    text.parse()
        .or_else(|_| Time::strptime("%H:%M", &text))
        .map_err(|_| field.create_value_error(&text, "a time of day", "write it like \"07:00\" or \"18:30\""))
}
