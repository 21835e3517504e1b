//! The credentials that stored items contain, and the placeholders that stand for them.

use anyhow::Result;

use super::Store;
use super::query::Json;
use crate::domain::item::FeedNumber;
use crate::domain::redactor::Redactor;

impl Store {
    /// Writes the `stored_secrets` of a feed's state, and leaves the rest of it unchanged.
    pub fn set_stored_secrets(&self, feed: FeedNumber, secrets: &Redactor) -> Result<()> {
        let sql = "UPDATE feeds SET state = json_set(state, '$.stored_secrets', json(?)) WHERE number = ?";
        self.execute_sql(sql, (Json(secrets), feed))
    }

    /// Returns the `stored_secrets` of all feeds that this connection can see.
    pub(super) fn load_stored_secrets(&self) -> Result<Redactor> {
        let sql = "SELECT state -> 'stored_secrets' AS secrets FROM feeds WHERE secrets IS NOT NULL";
        let mut secrets = Redactor::new();
        for feed_secrets in self.query_rows(sql, [], |row| row.get_json("secrets"))? {
            secrets.add_secrets_of(&feed_secrets);
        }
        Ok(secrets)
    }

    /// Returns true if an item of `feed` has text that looks like a placeholder. It reads the feed's bodies.
    pub fn has_placeholders(&self, feed: FeedNumber) -> Result<bool> {
        let sql = "SELECT EXISTS (
            SELECT 1 FROM items JOIN bodies USING (n)
            WHERE feed = ?
                AND concat(title, url, author, image, enclosures, declared_id, content) GLOB '*$[{%][A-Z7]*'
        )";
        self.query_value(sql, [feed])
    }
}
