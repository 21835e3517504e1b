//! Stored versions of scraped pages, from which selectors are repaired.

use anyhow::Result;

use super::Store;
use super::query::Row;
use crate::domain::item::{FeedNumber, ItemLink};
use crate::util::gzip;

const MAX_RECENT_SNAPSHOTS: u32 = 3;
const MAX_LATEST_LINKS: u32 = 300;

pub struct PageSnapshot {
    pub time: i64,
    /// The selectors found plausible items in it.
    pub is_good: bool,
    pub url: url::Url,
    pub html: String,
}

fn read_snapshot(row: &Row<'_>) -> Result<PageSnapshot> {
    Ok(PageSnapshot {
        time: row.get_value("time")?,
        is_good: row.get_value("good")?,
        url: row.borrow_text("url")?.parse()?,
        html: String::from_utf8(gzip::decompress_bytes(&row.get_value::<Vec<u8>>("page")?)?)?,
    })
}

impl Store {
    /// Stores a snapshot, and deletes all of the feed's others but the latest few and the last good one.
    pub fn insert_snapshot(&self, feed: FeedNumber, snapshot: &PageSnapshot) -> Result<()> {
        let compressed_html = gzip::compress_bytes(snapshot.html.as_bytes())?;
        self.execute_sql(
            "INSERT INTO snapshots (feed, time, good, url, page) VALUES (?, ?, ?, ?, ?)",
            (feed, snapshot.time, snapshot.is_good, snapshot.url.as_str(), compressed_html),
        )?;
        let sql = "DELETE FROM snapshots WHERE feed = ?1
            AND number NOT IN (SELECT number FROM snapshots WHERE feed = ?1 ORDER BY number DESC LIMIT ?2)
            AND number IS NOT (SELECT max(number) FROM snapshots WHERE feed = ?1 AND good)";
        self.execute_sql(sql, (feed, MAX_RECENT_SNAPSHOTS))
    }

    /// Returns a feed's snapshots, newest first.
    pub fn list_snapshots(&self, feed: FeedNumber) -> Result<Vec<PageSnapshot>> {
        let sql = "SELECT time, good, url, page FROM snapshots WHERE feed = ? ORDER BY number DESC";
        self.query_rows(sql, [feed], |row| Ok(read_snapshot(row)))?.into_iter().collect()
    }

    /// Returns the URL and title of a feed's newest items.
    pub fn list_latest_links(&self, feed: FeedNumber) -> Result<Vec<ItemLink>> {
        let sql = "SELECT url, title FROM items WHERE feed = ? ORDER BY time DESC LIMIT ?";
        self.query_rows(sql, (feed, MAX_LATEST_LINKS), |row| {
            Ok(ItemLink { url: row.get_value("url")?, title: row.get_value("title")? })
        })
    }
}
