//! The items that the site had when the database was lost or restored.

use anyhow::Result;

use super::Store;
use crate::domain::changes::LostItem;
use crate::domain::feed::Feed;

impl Store {
    /// Does nothing if the item exists, or if its feed does not.
    pub fn insert_lost_item(&self, item: &LostItem) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO lost_items (feed, id, time, url, title)
            SELECT number, ?2, ?3, ?4, ?5 FROM feeds
            WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM items WHERE id = ?2)";
        self.execute_sql(sql, (&item.feed_key, item.id, item.time, &item.url, &item.title))
    }

    /// Deletes the lost items of `feed`, and returns them.
    pub fn take_lost_items(&self, feed: &Feed) -> Result<Vec<LostItem>> {
        self.query_rows("DELETE FROM lost_items WHERE feed = ? RETURNING *", [feed.number], |row| {
            Ok(LostItem {
                id: row.get_value("id")?,
                feed_key: feed.key.clone(),
                time: row.get_value("time")?,
                url: row.get_value("url")?,
                title: row.get_value("title")?,
            })
        })
    }
}
