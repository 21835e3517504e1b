//! The `[site]`, `[fetch]` and `[[host]]` tables.

use std::time::Duration;

use jiff::tz::TimeZone;
use serde::Serialize;
use url::{Position, Url};

use super::error::{ConfigError, ValidationError};
use super::table::Table;
use super::value::{self, Field};
use crate::parser::discover::parse_user_url;
use crate::util::time::{DAY, HOUR, format_exact_duration};

const SITE_KEYS: &[&str] = &["title", "url", "access", "timezone", "theme", "max_files", "max_bytes"];
const FETCH_KEYS: &[&str] =
    &["every", "max_every", "quiet_after", "host_gap", "timeout", "budget", "contact"];

/// Who can read the site.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Link,
    Encrypted,
    Public,
}

pub struct SiteConfig {
    pub access: Access,
    pub title: String,
    /// The site's base URL. Its path ends with a slash.
    pub url: Option<Url>,
    pub timezone: TimeZone,
    pub theme: String,
    pub max_files: u64,
    pub max_bytes: u64,
}

impl SiteConfig {
    pub(super) fn parse(root: &Table<'_>) -> Result<Self, ConfigError> {
        let table = root.get_table("site", SITE_KEYS)?;
        Ok(Self {
            access: table.get_optional("access", parse_access)?.unwrap_or(Access::Link),
            title: table.get_optional("title", value::parse_line)?.unwrap_or_else(|| "Riverlet".to_owned()),
            url: table.get_optional("url", parse_base_url)?,
            timezone: table.get_optional("timezone", parse_timezone)?.unwrap_or(TimeZone::UTC),
            theme: table.get_optional("theme", value::parse_line)?.unwrap_or_else(|| "river".to_owned()),
            max_files: table.get_optional("max_files", value::parse_count)?.unwrap_or(19_000).into(),
            max_bytes: table.get_optional("max_bytes", value::parse_size)?.unwrap_or(900_000_000),
        })
    }

    /// Returns the IANA name of the time zone.
    pub fn get_timezone_name(&self) -> &str {
        self.timezone.iana_name().unwrap_or("UTC")
    }
}

fn parse_access(field: Field<'_>) -> Result<Access, ValidationError> {
    let choices = [("link", Access::Link), ("encrypted", Access::Encrypted), ("public", Access::Public)];
    value::parse_choice(field, &choices)
}

fn parse_base_url(field: Field<'_>) -> Result<Url, ValidationError> {
    let mut url = value::parse_url_setting(field.key, &value::parse_string(field)?)?;
    if !url.path().ends_with('/') {
        url.set_path(&format!("{}/", url.path()));
    }
    Ok(url)
}

fn parse_timezone(field: Field<'_>) -> Result<TimeZone, ValidationError> {
    let name = value::parse_string(field)?;
    TimeZone::get(&name).map_err(|_| {
        field.create_value_error(&name, "a time zone", "use a name like \"Europe/Berlin\" or \"UTC\"")
    })
}

pub struct FetchConfig {
    /// The minimum number of seconds between two fetches of a feed.
    pub every: i64,
    /// The maximum number of seconds between two fetches of a working feed.
    pub max_every: i64,
    /// The number of seconds without a new item after which a feed is reported as quiet.
    pub quiet_after: i64,
    /// The minimum time between two requests to a host that is not in `hosts`.
    pub host_gap: Duration,
    /// The time limit of one request, including its redirects and body.
    pub timeout: Duration,
    /// The time after which a run starts no further request.
    pub budget: Duration,
    /// The contact information in the `User-Agent` header.
    pub contact: Option<String>,
    pub hosts: Vec<HostGap>,
}

/// The minimum time between two requests to a host and its subdomains.
pub struct HostGap {
    /// `host` or `host:port`.
    pub name: String,
    pub gap: Duration,
}

impl FetchConfig {
    pub(super) fn parse(root: &Table<'_>) -> Result<Self, ConfigError> {
        let table = root.get_table("fetch", FETCH_KEYS)?;
        let every = table.get_optional("every", value::parse_fetch_interval)?.unwrap_or(HOUR);
        let max_every =
            table.get_optional("max_every", value::parse_fetch_interval)?.unwrap_or(every.max(12 * HOUR));
        if max_every < every {
            let message = format!(
                "`max_every` is {}; the minimum is `every`, which is {}",
                format_exact_duration(max_every),
                format_exact_duration(every)
            );
            return Err(table.create_error("max_every", message, "raise it, or lower `every`"));
        }
        let host_tables = root.get_table_array("host", &["name", "gap"])?;
        let get_duration = |key| table.get_optional(key, value::parse_duration);
        Ok(Self {
            every,
            max_every,
            quiet_after: table.get_optional("quiet_after", value::parse_seconds)?.unwrap_or(120 * DAY),
            host_gap: get_duration("host_gap")?.unwrap_or(Duration::from_secs(1)),
            timeout: get_duration("timeout")?.unwrap_or(Duration::from_secs(30)),
            budget: get_duration("budget")?.unwrap_or(Duration::from_mins(5)),
            contact: table.get_optional("contact", value::parse_line)?,
            hosts: host_tables.iter().map(HostGap::parse).collect::<Result<_, _>>()?,
        })
    }
}

impl HostGap {
    fn parse(table: &Table<'_>) -> Result<Self, ConfigError> {
        Ok(Self {
            name: table.get_required("name", parse_host_name)?,
            gap: table.get_required("gap", value::parse_duration)?,
        })
    }
}

/// Returns `host` or `host:port`. The value may be a whole URL with a secret, so the error does not quote it.
fn parse_host_name(field: Field<'_>) -> Result<String, ValidationError> {
    let Ok(url) = parse_user_url(&value::parse_line(field)?) else {
        let message = format!("`{}` is not a host name", field.key);
        return Err(ValidationError::new(message, "write it like \"example.org\""));
    };
    Ok(url[Position::BeforeHost..Position::AfterPort].to_owned())
}
