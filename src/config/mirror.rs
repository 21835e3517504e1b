//! The `[[mirror]]` tables: output feeds of a folder, a tag or any query.

use jiff::tz::TimeZone;

use super::error::ConfigError;
use super::feed::FeedConfig;
use super::rules::Condition;
use super::table::Table;
use super::value;
use crate::domain::query::Query;

pub struct MirrorConfig {
    pub id: String,
    pub title: String,
    /// The source text of `query`.
    pub when: String,
    pub query: Query,
}

impl MirrorConfig {
    pub(super) fn parse_all(
        root: &Table<'_>,
        timezone: &TimeZone,
        feeds: &[FeedConfig],
    ) -> Result<Vec<Self>, ConfigError> {
        let mut mirrors: Vec<Self> = Vec::new();
        for table in root.get_table_array("mirror", &["id", "title", "when"])? {
            let id = table.get_required("id", value::parse_feed_id)?;
            let feed_ids = feeds.iter().flat_map(|feed| [&feed.id, &feed.key]);
            let mirror_ids = mirrors.iter().map(|mirror| &mirror.id);
            if feed_ids.chain(mirror_ids).any(|existing_id| existing_id.eq_ignore_ascii_case(&id)) {
                let message = format!("a feed or mirror has the id `{id}` already");
                return Err(table.create_error("id", message, "choose another id"));
            }
            let condition = Condition::parse(&table, timezone)?;
            let title = table.get_optional("title", value::parse_line)?.unwrap_or_else(|| id.clone());
            mirrors.push(Self { id, title, when: condition.text, query: condition.query });
        }
        Ok(mirrors)
    }
}
