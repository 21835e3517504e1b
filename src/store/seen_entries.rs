//! The record of every entry that a feed has listed (the table `known`).

use anyhow::Result;
use rusqlite::named_params;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};

use super::Store;
use crate::domain::identity::{EntryStatus, IdentityKeys, SeenEntry};
use crate::domain::item::{FeedNumber, ItemId};

impl ToSql for EntryStatus {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        target.assign_int(match self {
            Self::Published => 0,
            Self::Held => 1,
            Self::Pruned => 2,
            Self::Discarded => 3,
        })
    }
}

impl FromSql for EntryStatus {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value.as_i64()? {
            0 => Ok(Self::Published),
            1 => Ok(Self::Held),
            2 => Ok(Self::Pruned),
            3 => Ok(Self::Discarded),
            other => Err(FromSqlError::OutOfRange(other)),
        }
    }
}

impl Store {
    pub fn list_seen_entries(&self, feed: FeedNumber) -> Result<Vec<SeenEntry>> {
        self.query_rows("SELECT * FROM known WHERE feed = ?", [feed], |row| {
            Ok(SeenEntry {
                id: row.get_value("id")?,
                status: row.get_value("standing")?,
                fingerprint: row.get_hash("fingerprint")?,
                content_hash: row.get_hash("edition")?,
                max_word_count: row.get_value("words")?,
                is_listed: row.get_added_value("listed")?.unwrap_or(true),
                keys: IdentityKeys {
                    declared_id: row.get_hash("declared")?,
                    link: row.get_hash("link")?,
                    path: row.get_hash("path")?,
                    title: row.get_hash("title")?,
                    date: row.get_hash("date")?,
                    text: row.get_hash("text")?,
                    media: row.get_hash("media")?,
                    title_sketch: row.get_hash("title_sketch")?,
                    text_sketch: row.get_hash("text_sketch")?,
                    links_to_home_page: row.get_value("links_home")?,
                    has_mutable_date: row.get_value("date_moves")?,
                },
            })
        })
    }

    pub fn upsert_seen_entry(&self, feed: FeedNumber, entry: &SeenEntry) -> Result<()> {
        let sql = "
            REPLACE INTO known (
                feed, id, standing, fingerprint, edition, words, declared, link, path, title, date, text, media,
                title_sketch, text_sketch, links_home, date_moves, listed
            ) VALUES (
                :feed, :id, :status, :fingerprint, :content_hash, :words, :declared_id, :link, :path, :title, :date,
                :text, :media, :title_sketch, :text_sketch, :links_to_home_page, :has_mutable_date, :is_listed
            )";
        let keys = &entry.keys;
        let values = named_params! {
            ":feed": feed,
            ":id": entry.id,
            ":status": entry.status,
            ":fingerprint": entry.fingerprint.cast_signed(),
            ":content_hash": entry.content_hash.cast_signed(),
            ":words": entry.max_word_count,
            ":declared_id": keys.declared_id.cast_signed(),
            ":link": keys.link.cast_signed(),
            ":path": keys.path.cast_signed(),
            ":title": keys.title.cast_signed(),
            ":date": keys.date.cast_signed(),
            ":text": keys.text.cast_signed(),
            ":media": keys.media.cast_signed(),
            ":title_sketch": keys.title_sketch.cast_signed(),
            ":text_sketch": keys.text_sketch.cast_signed(),
            ":links_to_home_page": keys.links_to_home_page,
            ":has_mutable_date": keys.has_mutable_date,
            ":is_listed": entry.is_listed,
        };
        self.execute_sql(sql, values)
    }

    /// Turns the entry into a tombstone, which keeps its item from being added again.
    pub fn mark_entry_pruned(&self, feed: FeedNumber, id: ItemId) -> Result<()> {
        self.execute_sql(
            "UPDATE known SET standing = ? WHERE feed = ? AND id = ?",
            (EntryStatus::Pruned, feed, id),
        )
    }

    /// Returns the first id from `preferred_id` on that no item has and that the feed has never used.
    pub fn find_unused_id(&self, feed: FeedNumber, preferred_id: ItemId) -> Result<ItemId> {
        let sql = "SELECT EXISTS (SELECT 1 FROM items WHERE id = ?2)
            OR EXISTS (SELECT 1 FROM known WHERE feed = ?1 AND id = ?2)";
        let mut id = preferred_id;
        while self.query_value(sql, (feed, id))? {
            id = id.next_candidate();
        }
        Ok(id)
    }
}
