//! Feeds and their fetch logs.

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::named_params;

use super::Store;
use super::query::Json;
use crate::domain::feed::{Feed, FetchRecord};
use crate::domain::item::FeedNumber;
use crate::domain::mirror::MirrorPermission;

const MAX_FETCH_RECORDS_PER_FEED: i64 = 200;

impl Store {
    /// Returns every feed, in the order of their numbers.
    pub fn list_feeds(&self) -> Result<Vec<Feed>> {
        let sql = "SELECT *, (SELECT count(*) FROM held WHERE feed = number) AS held_count FROM feeds ORDER BY number";
        self.query_rows(sql, [], |row| {
            Ok(Feed {
                number: row.get_value("number")?,
                key: row.get_value("key")?,
                id: row.get_value("id")?,
                url: row.get_value("address")?,
                title: row.get_value("title")?,
                folders: row.get_json("folders")?,
                dormant: row.get_value("dormant")?,
                held_count: row.get_value("held_count")?,
                state: row.get_json("state")?,
            })
        })
    }

    /// Updates the feed that has `feed.key`, except for its state, or inserts it. Sets `feed.number`.
    pub fn upsert_feed(&self, feed: &mut Feed) -> Result<()> {
        // `INSERT … ON CONFLICT` would consume a feed number on every update.
        let update_sql = "UPDATE feeds SET id = ?2, address = ?3, title = ?4, folders = ?5, dormant = ?6
            WHERE key = ?1 RETURNING number";
        let values = (&feed.key, &feed.id, &feed.url, &feed.title, Json(&feed.folders), feed.dormant);
        feed.number = match self.query_column(update_sql, values)?.pop() {
            Some(number) => number,
            None => self.insert_feed(feed).with_context(|| format!("cannot store the feed `{}`", feed.id))?,
        };
        Ok(())
    }

    fn insert_feed(&self, feed: &Feed) -> Result<FeedNumber> {
        self.query_value(
            "INSERT INTO feeds (key, id, address, title, folders, dormant, state)
             VALUES (:key, :id, :url, :title, :folders, :dormant, :state) RETURNING number",
            named_params! {
                ":key": feed.key,
                ":id": feed.id,
                ":url": feed.url,
                ":title": feed.title,
                ":folders": Json(&feed.folders),
                ":dormant": feed.dormant,
                ":state": Json(&feed.state),
            },
        )
    }

    pub fn save_feed_state(&self, feed: &Feed) -> Result<()> {
        self.execute_sql("UPDATE feeds SET state = ? WHERE number = ?", (Json(&feed.state), feed.number))
    }

    /// Deletes a feed with its seen entries, held posts, log, alarms and snapshots. Fails if it has items.
    pub fn delete_feed(&self, feed: FeedNumber) -> Result<()> {
        self.execute_sql("DELETE FROM feeds WHERE number = ?", [feed])
    }

    /// Deletes a feed's log, alarms and snapshots.
    pub fn delete_feed_records(&self, feed: FeedNumber) -> Result<()> {
        for table in ["fetches", "alarms", "snapshots"] {
            self.execute_sql(&format!("DELETE FROM {table} WHERE feed = ?"), [feed])?;
        }
        Ok(())
    }

    /// Omits the feeds for which none was recorded.
    pub fn list_mirror_permissions(&self) -> Result<HashMap<FeedNumber, MirrorPermission>> {
        let sql = "SELECT number, mirror_permission FROM feeds WHERE mirror_permission IS NOT NULL";
        let rows = self
            .query_rows(sql, [], |row| Ok((row.get_value("number")?, row.get_json("mirror_permission")?)))?;
        Ok(rows.into_iter().collect())
    }

    pub fn set_mirror_permission(&self, feed: FeedNumber, permission: MirrorPermission) -> Result<()> {
        self.execute_sql("UPDATE feeds SET mirror_permission = ? WHERE number = ?", (Json(permission), feed))
    }

    /// Appends to the feed's log, and deletes the records beyond the limit.
    pub fn insert_fetch_record(&self, feed: FeedNumber, record: &FetchRecord) -> Result<()> {
        let sql = "INSERT INTO fetches (feed, sequence, record)
            VALUES (?1, (SELECT coalesce(max(sequence), 0) + 1 FROM fetches WHERE feed = ?1), ?2)
            RETURNING sequence";
        let sequence: i64 = self.query_value(sql, (feed, Json(record)))?;
        let last_expired = sequence - MAX_FETCH_RECORDS_PER_FEED;
        self.execute_sql("DELETE FROM fetches WHERE feed = ? AND sequence <= ?", (feed, last_expired))
    }

    /// Returns the feed's log, newest first.
    pub fn list_fetch_records(&self, feed: FeedNumber) -> Result<Vec<FetchRecord>> {
        let sql = "SELECT record FROM fetches WHERE feed = ? ORDER BY sequence DESC";
        self.query_rows(sql, [feed], |row| row.get_json("record"))
    }
}
