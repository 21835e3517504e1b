//! The `[[feed]]` and `[defaults]` tables.

use foldhash::HashMap;
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::channel::{Channel, parse_channel_names};
use super::env::ExpandedValue;
use super::error::{ConfigError, ValidationError};
use super::scrape::ScrapeConfig;
use super::secrets::{FeedSecrets, create_candidate_redactor, has_credentials};
use super::settings::Access;
use super::slug::slugify_text;
use super::table::Table;
use super::value::{self, Field};
use crate::domain::feed_state::Retention;
use crate::domain::html::to_single_line;
use crate::domain::link::canonicalize_url;
use crate::domain::redactor::Redactor;

pub const FEED_KEYS: &[&str] = &[
    "id",
    "was",
    "url",
    "title",
    "folder",
    "note",
    "every",
    "paused",
    "notify",
    "channel",
    "backlog",
    "keep",
    "private",
    "headers",
    "summarize",
    "full_text",
    "images",
    "mirror",
    "scrape",
];

/// The keys of `[defaults]`: all but `id`, `was`, `url` and `title`, which identify one feed.
const DEFAULTS_KEYS: &[&str] = FEED_KEYS.split_at(4).1;

#[derive(Clone)]
pub struct FeedConfig {
    pub id: String,
    /// The feed's original id: `was` if the feed has been renamed, otherwise `id`.
    pub key: String,
    pub url: ExpandedValue,
    pub title: Option<String>,
    pub folders: Vec<String>,
    pub note: String,
    /// The fetch interval in seconds, if the feed sets its own.
    pub every: Option<i64>,
    pub paused: bool,
    pub notify: bool,
    /// The names of the channels to notify; empty for all channels.
    pub channels: Vec<String>,
    pub backlog: Backlog,
    /// `None` keeps items forever.
    pub retention: Option<Retention>,
    pub private: bool,
    /// Whether the feed's text may be sent to the summary model.
    pub summarize: bool,
    pub full_text: bool,
    pub local_images: bool,
    /// `None` leaves the decision to [`Self::is_mirrored`].
    pub mirror: Option<bool>,
    pub scrape: Option<ScrapeConfig>,
    pub headers: Vec<(String, ExpandedValue)>,
    /// For error messages. It also redacts ordinary values, so content needs `secrets` instead.
    pub redactor: Redactor,
    pub secrets: FeedSecrets,
    /// The line number of the feed's table in `feeds.toml`.
    pub line: usize,
}

/// Which items of a feed's first fetch start as unread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backlog {
    Unread,
    Read,
    /// Items older than this number of seconds start as read.
    Recent(i64),
}

impl FeedConfig {
    /// Returns true if the site has output feeds for this feed.
    pub fn is_mirrored(&self) -> bool {
        self.mirror.unwrap_or(self.scrape.is_some() && !self.private)
    }

    /// Output feeds are never encrypted, so they need an explicit `mirror = true` on a site whose files others
    /// can list. A public site never mirrors a private feed.
    pub(super) fn restrict_mirroring(&mut self, access: Access) {
        let is_requested = self.mirror == Some(true);
        match access {
            Access::Link => {}
            Access::Encrypted => self.mirror = Some(is_requested),
            Access::Public => self.mirror = Some(is_requested && !self.private),
        }
    }

    pub(super) fn parse_all(root: &Table<'_>, channels: &[Channel]) -> Result<Vec<Self>, ConfigError> {
        let defaults = root.get_table("defaults", DEFAULTS_KEYS)?;
        // Reports an invalid default even if no feed uses it.
        Self::parse(&defaults, ExpandedValue::default(), channels)?;

        let mut feeds = Vec::new();
        let mut duplicates = DuplicateDetector::default();
        for table in root.get_table_array("feed", FEED_KEYS)? {
            let table = table.with_defaults(&defaults);
            let feed = Self::parse(&table, table.get_expanded_url("url")?, channels)?;
            duplicates.register_feed(&feed, &table)?;
            feeds.push(feed);
        }
        Ok(feeds)
    }

    fn parse(table: &Table<'_>, url: ExpandedValue, channels: &[Channel]) -> Result<Self, ConfigError> {
        let get_flag = |key| table.get_optional(key, value::parse_bool);
        let id =
            table.get_optional("id", value::parse_feed_id)?.unwrap_or_else(|| derive_feed_id(&url.template));
        let headers = parse_headers(table)?;
        let has_secrets =
            url.template.contains("${") || has_credentials(&url.template) || !headers.is_empty();
        let private = has_secrets || get_flag("private")?.unwrap_or(false);
        let scrape = ScrapeConfig::parse(table)?;
        Ok(Self {
            full_text: get_flag("full_text")?.unwrap_or(false),
            local_images: table.get_optional("images", parse_local_images)?.unwrap_or(scrape.is_some()),
            mirror: get_flag("mirror")?,
            scrape,
            key: table.get_optional("was", value::parse_feed_id)?.unwrap_or_else(|| id.clone()),
            id,
            title: table.get_optional("title", parse_title)?.flatten(),
            folders: table.get_optional("folder", parse_folders)?.unwrap_or_default(),
            note: table.get_optional("note", value::parse_string)?.unwrap_or_default(),
            every: table.get_optional("every", value::parse_fetch_interval)?,
            paused: get_flag("paused")?.unwrap_or(false),
            notify: get_flag("notify")?.unwrap_or(false),
            channels: parse_channel_names(table, channels)?,
            backlog: table.get_optional("backlog", parse_backlog)?.unwrap_or(Backlog::Unread),
            retention: table.get_optional("keep", parse_retention)?.flatten(),
            private,
            summarize: get_flag("summarize")?.unwrap_or(!private),
            redactor: create_candidate_redactor(&url, headers.iter().map(|(_, value)| value)),
            secrets: FeedSecrets::new(&url, &headers),
            headers,
            url,
            line: table.get_line_number(),
        })
    }
}

/// Maps each URL and each lower-case id to the line number of the feed that has it.
#[derive(Default)]
struct DuplicateDetector {
    url_lines: HashMap<String, usize>,
    id_lines: HashMap<String, usize>,
}

impl DuplicateDetector {
    /// Returns an error if an earlier feed has the URL, the id or the original id of `feed`.
    fn register_feed(&mut self, feed: &FeedConfig, table: &Table<'_>) -> Result<(), ConfigError> {
        if let Some(line) = self.url_lines.insert(feed.url.template.clone(), feed.line)
            && line != feed.line
        {
            let message = format!("the feed on line {line} has this url already");
            return Err(table.create_error("url", message, "keep one of them; `folder` accepts a list"));
        }
        for id in [&feed.id, &feed.key] {
            if let Some(line) = self.id_lines.insert(id.to_lowercase(), feed.line)
                && line != feed.line
            {
                let message = format!("the feed on line {line} has the id `{id}` already");
                return Err(table.create_error("id", message, "choose another id"));
            }
        }
        Ok(())
    }
}

/// Returns the id of a feed that sets none: its host and a hash of `url`, whose path or query may hold a token.
/// The result identifies the feed in the database, so it must not change.
fn derive_feed_id(url: &str) -> String {
    let parsed_url = Url::parse(url).ok();
    let host = parsed_url.as_ref().and_then(Url::host_str).unwrap_or_default();
    let hash = xxh3_64(canonicalize_url(url).as_bytes());
    format!("{}-{:06x}", slugify_text(host.trim_start_matches("www.")), hash >> 40)
}

fn parse_headers(table: &Table<'_>) -> Result<Vec<(String, ExpandedValue)>, ConfigError> {
    let templates = table.get_optional("headers", |field| value::parse_map(field, value::parse_string))?;
    let mut headers = Vec::new();
    for (name, template) in templates.unwrap_or_default() {
        let value = table.expand_template("headers", template, |value| validate_header(&name, value))?;
        headers.push((name, value));
    }
    Ok(headers)
}

/// An invalid `name` is not quoted in the error, because it may be a whole header line with its secret.
fn validate_header(name: &str, value: &str) -> Result<(), ValidationError> {
    if name.parse::<HeaderName>().is_err() {
        let message = "`headers` has a key that is not a valid header name";
        return Err(ValidationError::new(message, "use a name without spaces or colons"));
    }
    if value.parse::<HeaderValue>().is_err() {
        let message = format!("`headers.{name}` contains a control character");
        return Err(ValidationError::new(message, "put the value on one line"));
    }
    Ok(())
}

fn parse_local_images(field: Field<'_>) -> Result<bool, ValidationError> {
    value::parse_choice(field, &[("remote", false), ("local", true)])
}

/// Returns `None` for an empty title.
fn parse_title(field: Field<'_>) -> Result<Option<String>, ValidationError> {
    let title = to_single_line(&value::parse_string(field)?);
    Ok(if title.is_empty() { None } else { Some(title) })
}

/// Returns the folder paths with each segment trimmed. Empty segments and paths are omitted.
fn parse_folders(field: Field<'_>) -> Result<Vec<String>, ValidationError> {
    let mut folders = Vec::new();
    for path in value::parse_string_list(field)? {
        let segments: Vec<String> =
            path.split('/').map(to_single_line).filter(|segment| !segment.is_empty()).collect();
        if !segments.is_empty() {
            folders.push(segments.join("/"));
        }
    }
    Ok(folders)
}

fn parse_backlog(field: Field<'_>) -> Result<Backlog, ValidationError> {
    if let Ok(seconds) = value::parse_seconds(field) {
        return Ok(Backlog::Recent(seconds));
    }
    value::parse_choice(field, &[("unread", Backlog::Unread), ("read", Backlog::Read)])
        .map_err(|error| error.with_help("use \"unread\", \"read\", or an age such as \"7d\""))
}

/// Returns `None` for "forever".
fn parse_retention(field: Field<'_>) -> Result<Option<Retention>, ValidationError> {
    // A count in quotes gets the error of `parse_count`, which names the cause.
    if field.value.is_integer() || value::parse_string(field).is_ok_and(|text| text.parse::<u32>().is_ok()) {
        return Ok(Some(Retention::Items(value::parse_count(field)?)));
    }
    if value::parse_string(field).is_ok_and(|text| text.eq_ignore_ascii_case("forever")) {
        return Ok(None);
    }
    let seconds = value::parse_seconds(field).map_err(|error| {
        error.with_help("use an age such as \"90d\", a count such as 500, or \"forever\"")
    })?;
    Ok(Some(Retention::Seconds(seconds)))
}

#[cfg(test)]
mod tests {
    use super::derive_feed_id;

    #[test]
    fn derived_ids_are_stable() {
        assert_eq!(derive_feed_id("https://www.blog.example/feed"), "blog-example-54cbb7");
        assert_eq!(derive_feed_id("https://bücher.example/${T}"), "xn-bcher-kva-example-97239b");
    }
}
