//! Story membership, and the keys by which an item finds its story.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::{SearchIndexEffect, Store};
use crate::domain::item::{FeedNumber, Sequence};
use crate::domain::stories::StoryKeys;
use crate::domain::story_members::StoryMember;

/// Keeps the cost of storing an item constant when thousands of items share a key.
const MAX_CANDIDATES_PER_KEY: u32 = 6;

impl Store {
    /// Returns the newest unmuted items that have `key` and a river time in `times`, except those of `own_feed`.
    pub fn find_items_by_story_key(
        &self,
        key: u64,
        times: RangeInclusive<i64>,
        own_feed: FeedNumber,
    ) -> Result<Vec<Sequence>> {
        let sql = "SELECT n FROM (
                SELECT n FROM story_keys WHERE key = ? AND time BETWEEN ? AND ? ORDER BY time DESC LIMIT ?
            ) JOIN items USING (n) WHERE feed != ? AND NOT muted";
        self.query_column(
            sql,
            (key.cast_signed(), times.start(), times.end(), MAX_CANDIDATES_PER_KEY, own_feed),
        )
    }

    pub fn insert_story_keys(&self, keys: &StoryKeys, sequence: Sequence, time: i64) -> Result<()> {
        for key in keys.link.iter().chain(&keys.windowed) {
            let sql = "INSERT OR IGNORE INTO story_keys (key, time, n) VALUES (?, ?, ?)";
            self.execute_sql(sql, (key.cast_signed(), time, sequence))?;
        }
        Ok(())
    }

    /// Returns the items of the story that `member` belongs to, in sequence order. The first is the primary item.
    pub fn list_story_members(&self, member: Sequence) -> Result<Vec<StoryMember>> {
        // Only the table has an index on `story`, and a public view may have another primary item.
        let primary: Sequence =
            self.query_value("SELECT coalesce(story, n) FROM main.items WHERE n = ?", [member])?;
        let sql = "SELECT n, feed, alerted FROM items
            WHERE n IN (SELECT ?1 UNION ALL SELECT n FROM main.items WHERE story = ?1) ORDER BY n";
        self.query_rows(sql, [primary], |row| {
            Ok(StoryMember {
                sequence: row.get_value("n")?,
                feed: row.get_value("feed")?,
                alerted: row.get_value("alerted")?,
            })
        })
    }

    /// Sets the primary item of the item's story. `None` makes it a primary item itself.
    pub fn set_story(&self, sequence: Sequence, primary: Option<Sequence>) -> Result<()> {
        self.execute_sql("UPDATE items SET story = ? WHERE n = ?", (primary, sequence))?;
        self.record_item_change(sequence, SearchIndexEffect::Unaffected)
    }
}
