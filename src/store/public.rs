//! What a `public` site may show. Temporary views shadow the tables, so no build step can read anything else.

use anyhow::Result;
use rusqlite::functions::FunctionFlags;

use super::Store;
use crate::domain::html::extract_text;
use crate::domain::item::{FeedNumber, Sequence, create_excerpt};

/// `$withheld` is replaced by a list of feed numbers. A story's primary item is the first one that may be shown,
/// and the excerpt of an item with full text comes from the feed's own text. A feed that was private may have
/// items with its former credentials, which `redact` removes.
const VIEW_DEFINITIONS: &str = "
    CREATE TEMP VIEW feeds AS SELECT * FROM main.feeds WHERE number NOT IN $withheld;

    CREATE TEMP VIEW items AS SELECT
        n, id, feed, time, muted,
        iif(story IS NULL, NULL, nullif(
            (SELECT min(n) FROM main.items WHERE (n = item.story OR story = item.story) AND feed NOT IN $withheld), n
        )) AS story,
        0 AS alerted, NULL AS tags, NULL AS rule, NULL AS summary, redact(title) AS title, untitled,
        redact(url) AS url, redact(author) AS author, published, updated, NULL AS image,
        redact(warning) AS warning, redact(enclosures) AS enclosures, NULL AS categories, NULL AS declared_id,
        iif(
            warning IS NULL,
            redact(coalesce((SELECT create_excerpt(feed_content) FROM main.bodies WHERE n = item.n), excerpt)),
            ''
        ) AS excerpt,
        words, revised, NULL AS images, edited
    FROM main.items AS item WHERE NOT muted AND feed NOT IN $withheld;

    CREATE TEMP VIEW bodies AS SELECT n, to_paragraph(excerpt) AS content, NULL AS feed_content, NULL AS revisions
    FROM temp.items;
    CREATE TEMP VIEW images AS SELECT 0 AS rowid, * FROM main.images WHERE 0;
    CREATE TEMP VIEW marks AS SELECT * FROM main.marks WHERE 0;
    CREATE TEMP VIEW former_members AS SELECT * FROM main.former_members WHERE feed_key IN (SELECT key FROM temp.feeds);
";

impl Store {
    /// Opens a read-only store that hides `withheld_feeds`, muted items, full text, images, marks and rule effects.
    pub fn open_public_view(&self, withheld_feeds: &[FeedNumber]) -> Result<Self> {
        let numbers: Vec<String> = withheld_feeds.iter().map(ToString::to_string).collect();
        let view_definitions = VIEW_DEFINITIONS.replace("$withheld", &format!("({})", numbers.join(",")));
        Self::open_reader(&self.path, Some(view_definitions))
    }

    pub(super) fn create_views(&self, view_definitions: &str) -> Result<()> {
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
        self.connection.create_scalar_function("create_excerpt", 1, flags, |call| {
            let html: Option<String> = call.get(0)?;
            Ok(html.map(|html| create_excerpt(&extract_text(&html))))
        })?;
        self.connection.create_scalar_function("to_paragraph", 1, flags, |call| {
            let text: String = call.get(0)?;
            Ok(if text.is_empty() { text } else { format!("<p>{}</p>", html_escape::encode_text(&text)) })
        })?;
        self.connection.pragma_update(None, "temp_store", "MEMORY")?;
        self.connection.execute_batch(view_definitions)?;
        // The views are resolved when they are queried, so they can be created before this function.
        let secrets = self.load_stored_secrets()?;
        Ok(self.connection.create_scalar_function("redact", 1, flags, move |call| {
            let text: Option<String> = call.get(0)?;
            Ok(text.map(|text| secrets.redact_truncated_line(text)))
        })?)
    }

    /// Returns the muted items among those that changed since the last build.
    pub fn list_changed_muted_items(&self) -> Result<Vec<Sequence>> {
        self.query_column("SELECT n FROM changed CROSS JOIN main.items USING (n) WHERE muted", [])
    }
}
