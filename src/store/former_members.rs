//! The items that have left a story.

use std::ops::Range;

use anyhow::Result;

use super::Store;
use super::query::Row;
use crate::domain::item::{ItemId, Sequence};
use crate::domain::story_members::FormerMember;

fn read_former_member(row: &Row<'_>) -> rusqlite::Result<FormerMember> {
    Ok(FormerMember {
        successor: row.get_value("successor")?,
        id: row.get_value("id")?,
        feed_key: row.get_value("feed_key")?,
        time: row.get_value("time")?,
        removed_at_millis: row.get_value("removed_at")?,
        is_deleted: row.get_value("deleted")?,
    })
}

impl Store {
    /// Moves the former members whose successor is `previous` to `successor`.
    pub fn replace_successor(&self, previous: Sequence, successor: Sequence) -> Result<()> {
        let sql = "UPDATE OR REPLACE former_members SET successor = ? WHERE successor = ?";
        self.execute_sql(sql, (successor, previous))
    }

    /// Stores `former` as not yet published.
    pub fn insert_former_member(&self, former: &FormerMember) -> Result<()> {
        let sql = "REPLACE INTO former_members (id, successor, feed_key, time) VALUES (?, ?, ?, ?)";
        self.execute_sql(sql, (former.id, former.successor, &former.feed_key, former.time))
    }

    /// Completes the former members that no build has published yet. Call it before a build.
    pub fn record_removal_times(&self, now_millis: i64) -> Result<()> {
        let sql = "UPDATE former_members
            SET removed_at = ?, deleted = NOT EXISTS (SELECT 1 FROM items WHERE items.id = former_members.id)
            WHERE removed_at IS NULL";
        self.execute_sql(sql, [now_millis])
    }

    /// Returns the former members whose successor is in `successors`, ordered by successor and id.
    pub fn list_former_members(&self, successors: Range<Sequence>) -> Result<Vec<FormerMember>> {
        let sql =
            "SELECT * FROM former_members WHERE successor >= ? AND successor < ? ORDER BY successor, id";
        self.query_rows(sql, (successors.start, successors.end), read_former_member)
    }

    /// Returns one former member for each story that the item `id` has left.
    pub fn find_former_members_by_id(&self, id: ItemId) -> Result<Vec<FormerMember>> {
        self.query_rows("SELECT * FROM former_members WHERE id = ?", [id], read_former_member)
    }

    /// Returns the former members that the site still showed in their story at `millis`.
    pub fn list_members_removed_since(&self, millis: i64) -> Result<Vec<FormerMember>> {
        let sql = "SELECT * FROM former_members WHERE removed_at >= ? OR removed_at IS NULL";
        self.query_rows(sql, [millis], read_former_member)
    }

    /// Returns the [story key](crate::domain::item::ItemHeader::story_key) of the item `id`. For a deleted item it
    /// is that of the story that the item was deleted from, if that story still exists.
    pub fn find_story_key(&self, id: ItemId) -> Result<Option<Sequence>> {
        let story_key =
            self.query_optional_value("SELECT coalesce(story, n) FROM items WHERE id = ?", [id])?;
        if story_key.is_some() || !self.has_table("former_members")? {
            return Ok(story_key);
        }
        let sql = "SELECT coalesce(story, n) FROM former_members JOIN items ON n = successor
            WHERE former_members.id = ? AND (deleted OR removed_at IS NULL)";
        self.query_optional_value(sql, [id])
    }
}
