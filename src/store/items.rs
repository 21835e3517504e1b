//! Items and their bodies, and the record of which items changed since the last build.

use std::ops::Range;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rusqlite::named_params;

use super::Store;
use super::query::{Json, Row, to_json_or_null};
use crate::domain::entry::Entry;
use crate::domain::item::{FeedNumber, Item, ItemHeader, ItemId, Post, RuleEffects, Sequence, Summary};
use crate::domain::revisions::get_searchable_content;

const FEEDS_PER_CONNECTION: usize = 50;

const INSERT_ITEM: &str = "
    INSERT INTO items (
        n, id, feed, time, muted, story, alerted, tags, rule, summary, title, untitled, url, author, published,
        updated, image, warning, enclosures, categories, declared_id, excerpt, words, revised, images, edited
    ) VALUES (
        :n, :id, :feed, :time, :muted, :story, :alerted, :tags, :rule, :summary, :title, :untitled, :url, :author,
        :published, :updated, :image, :warning, :enclosures, :categories, :declared_id, :excerpt, :words, :revised,
        :images, :edited
    )";

/// `REPLACE` would delete the row first, and with it the item's alerts and jobs.
const UPDATE_ITEM: &str = "
    UPDATE items SET
        id = :id, feed = :feed, time = :time, muted = :muted, story = :story, alerted = :alerted, tags = :tags,
        rule = :rule, summary = :summary, title = :title, untitled = :untitled, url = :url, author = :author,
        published = :published, updated = :updated, image = :image, warning = :warning, enclosures = :enclosures,
        categories = :categories, declared_id = :declared_id, excerpt = :excerpt, words = :words,
        revised = :revised, images = :images, edited = :edited
    WHERE n = :n";

const INSERT_BODY: &str = "INSERT INTO bodies (n, content, feed_content, revisions) VALUES (?1, ?2, ?3, ?4)";
const UPDATE_BODY: &str = "UPDATE bodies SET content = ?2, feed_content = ?3, revisions = ?4 WHERE n = ?1";

/// How much of an item to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemDetail {
    /// Everything but the body: `content` and `revisions` are empty, and `feed_content` is `None`.
    Card,
    Full,
}

/// Whether a change to an item alters the text that the search index covers.
#[derive(Clone, Copy, PartialEq)]
pub enum SearchIndexEffect {
    Unaffected,
    Outdated,
}

/// An item that was added, changed or deleted since the last build.
pub struct ChangedItem {
    pub sequence: Sequence,
    pub feed: FeedNumber,
    pub time: i64,
    /// Its indexed text changed.
    pub needs_indexing: bool,
}

fn read_header(row: &Row<'_>) -> rusqlite::Result<ItemHeader> {
    Ok(ItemHeader {
        sequence: row.get_value("n")?,
        id: row.get_value("id")?,
        feed: row.get_value("feed")?,
        time: row.get_value("time")?,
        muted: row.get_value("muted")?,
        story: row.get_value("story")?,
    })
}

fn read_item(row: &Row<'_>) -> rusqlite::Result<Item> {
    let ItemHeader { sequence, id, feed, time, muted, story } = read_header(row)?;
    let entry = Entry {
        title: row.get_value("title")?,
        url: row.get_value("url")?,
        author: row.get_value("author")?,
        published: row.get_value("published")?,
        updated: row.get_value("updated")?,
        image: row.get_value("image")?,
        warning: row.get_value("warning")?,
        enclosures: row.get_json("enclosures")?,
        categories: row.get_json("categories")?,
        declared_id: row.get_value("declared_id")?,
        content: row.borrow_text("content")?.to_owned(),
    };
    let post = Post {
        entry,
        untitled: row.get_value("untitled")?,
        excerpt: row.get_value("excerpt")?,
        word_count: row.get_value("words")?,
    };
    Ok(Item {
        sequence,
        id,
        feed,
        time,
        post,
        rule_effects: RuleEffects { tags: row.get_json("tags")?, muted, rule: row.get_value("rule")? },
        alerted: row.get_value("alerted")?,
        story,
        summary: row.get_json("summary")?,
        revised_at: row.get_value("revised")?,
        edited_at: row.get_added_value("edited")?,
        revisions: row.get_added_value("revisions")?.map_or_else(Vec::new, |Json(revisions)| revisions),
        images: row.get_json("images")?,
        feed_content: row.get_value("feed_content")?,
    })
}

impl Store {
    /// Returns the sequence number that the next item will get.
    pub fn get_next_sequence(&self) -> Result<Sequence> {
        let after_last: Sequence = self.query_value("SELECT coalesce(max(n) + 1, 0) FROM items", [])?;
        Ok(after_last.max(self.get_min_next_sequence()?))
    }

    pub fn insert_item(&self, item: &Item) -> Result<()> {
        self.write_item(item, INSERT_ITEM, INSERT_BODY)
    }

    /// Overwrites the stored item and its body, so `item` must have been read with [`ItemDetail::Full`].
    pub fn update_item(&self, item: &Item, index_effect: SearchIndexEffect) -> Result<()> {
        self.write_item(item, UPDATE_ITEM, UPDATE_BODY)?;
        self.record_item_change(item.sequence, index_effect)
    }

    fn write_item(&self, item: &Item, item_sql: &str, body_sql: &str) -> Result<()> {
        let entry = &item.post.entry;
        let values = named_params! {
            ":n": item.sequence,
            ":id": item.id,
            ":feed": item.feed,
            ":time": item.time,
            ":muted": item.rule_effects.muted,
            ":story": item.story,
            ":alerted": item.alerted,
            ":tags": to_json_or_null(&item.rule_effects.tags),
            ":rule": item.rule_effects.rule,
            ":summary": to_json_or_null(&item.summary),
            ":title": entry.title,
            ":untitled": item.post.untitled,
            ":url": entry.url,
            ":author": entry.author,
            ":published": entry.published,
            ":updated": entry.updated,
            ":image": entry.image,
            ":warning": entry.warning,
            ":enclosures": to_json_or_null(&entry.enclosures),
            ":categories": to_json_or_null(&entry.categories),
            ":declared_id": entry.declared_id,
            ":excerpt": item.post.excerpt,
            ":words": item.post.word_count,
            ":revised": item.revised_at,
            ":edited": item.edited_at,
            ":images": to_json_or_null(&item.images),
        };
        self.execute_sql(item_sql, values)?;
        self.execute_sql(
            body_sql,
            (item.sequence, &entry.content, &item.feed_content, to_json_or_null(&item.revisions)),
        )
    }

    pub fn set_rule_effects(&self, sequence: Sequence, effects: &RuleEffects) -> Result<()> {
        let values = (effects.muted, to_json_or_null(&effects.tags), &effects.rule, sequence);
        self.execute_sql("UPDATE items SET muted = ?, tags = ?, rule = ? WHERE n = ?", values)?;
        self.record_item_change(sequence, SearchIndexEffect::Unaffected)
    }

    pub fn set_summary(&self, sequence: Sequence, summary: &Summary) -> Result<()> {
        self.execute_sql("UPDATE items SET summary = ? WHERE n = ?", (to_json_or_null(summary), sequence))?;
        self.record_item_change(sequence, SearchIndexEffect::Unaffected)
    }

    /// Deletes items with their bodies, alerts, jobs and unshared images. Fails if an item is still the primary
    /// item of a story.
    pub fn delete_items(&self, items: &[ItemHeader]) -> Result<()> {
        self.set_min_next_sequence(self.get_next_sequence()?)?;
        for item in items {
            self.record_item_change(item.sequence, SearchIndexEffect::Unaffected)?;
            self.execute_sql("DELETE FROM items WHERE n = ?", [item.sequence])?;
        }
        self.delete_unused_images()
    }

    /// Makes the next build write the item again.
    pub fn record_item_change(&self, sequence: Sequence, index_effect: SearchIndexEffect) -> Result<()> {
        let sql =
            "INSERT INTO changed (n, feed, time, edited) SELECT n, feed, time, ?2 FROM items WHERE n = ?1
            ON CONFLICT DO UPDATE SET edited = edited OR ?2";
        self.execute_sql(sql, (sequence, index_effect == SearchIndexEffect::Outdated))
    }

    /// Returns the changed and deleted items, and every item from the sequence number `first_new` on.
    pub fn list_changed_items(&self, first_new: Sequence) -> Result<Vec<ChangedItem>> {
        let sql = "SELECT n, feed, time, edited FROM changed
            UNION ALL SELECT n, feed, time, 0 FROM items WHERE n >= ?";
        self.query_rows(sql, [first_new], |row| {
            Ok(ChangedItem {
                sequence: row.get_value("n")?,
                feed: row.get_value("feed")?,
                time: row.get_value("time")?,
                needs_indexing: row.get_value("edited")?,
            })
        })
    }

    pub fn clear_changed_items(&self) -> Result<()> {
        self.execute_sql("DELETE FROM changed", [])
    }

    /// Returns an error if there is no such item.
    pub fn get_item(&self, sequence: Sequence, detail: ItemDetail) -> Result<Item> {
        let mut items = self.list_items(sequence..sequence + 1, detail)?;
        items.pop().with_context(|| format!("item {sequence} is missing from the database"))
    }

    /// Returns the item with its body.
    pub fn find_item_by_id(&self, id: ItemId) -> Result<Option<Item>> {
        Ok(self.query_rows("SELECT * FROM items JOIN bodies USING (n) WHERE id = ?", [id], read_item)?.pop())
    }

    /// Returns the items that exist among `ids`, with their bodies, in the same order.
    pub fn find_items_by_id(&self, ids: &[ItemId]) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for &id in ids {
            items.extend(self.find_item_by_id(id)?);
        }
        Ok(items)
    }

    /// Returns the items that exist in a range of sequence numbers, in that order.
    pub fn list_items(&self, sequences: Range<Sequence>, detail: ItemDetail) -> Result<Vec<Item>> {
        let sql = match detail {
            ItemDetail::Card => {
                "SELECT *, '' AS content, NULL AS feed_content FROM items WHERE n >= ? AND n < ? ORDER BY n"
            }
            ItemDetail::Full => "SELECT * FROM items JOIN bodies USING (n) WHERE n >= ? AND n < ? ORDER BY n",
        };
        self.query_rows(sql, (sequences.start, sequences.end), read_item)
    }

    /// Calls `visit` with the title, author and searchable content of each item in a range, without copying them.
    pub fn visit_texts(
        &self,
        sequences: Range<Sequence>,
        mut visit: impl FnMut(Sequence, [&str; 3]),
    ) -> Result<()> {
        let sql = "SELECT n, title, coalesce(author, '') AS author, content, revisions
            FROM items JOIN bodies USING (n) WHERE n >= ? AND n < ? ORDER BY n";
        self.query_rows(sql, (sequences.start, sequences.end), |row| {
            let content = row.borrow_text("content")?;
            let extended_content = get_searchable_content(content, &row.get_json::<Vec<_>>("revisions")?);
            let texts = [
                row.borrow_text("title")?,
                row.borrow_text("author")?,
                extended_content.as_deref().unwrap_or(content),
            ];
            visit(row.get_value("n")?, texts);
            Ok(())
        })?;
        Ok(())
    }

    /// Returns the headers of the items whose river time is in `times`, unordered.
    pub fn list_headers_by_time(&self, times: Range<i64>) -> Result<Vec<ItemHeader>> {
        // The condition on `feed` lets SQLite use the index on (feed, time).
        let sql = "SELECT n, id, feed, time, muted, story FROM items
            WHERE feed IN (SELECT number FROM feeds) AND time >= ? AND time < ?";
        self.query_rows(sql, (times.start, times.end), read_header)
    }

    /// Returns the header of every item, unordered. Reads in parallel where it can.
    pub fn list_all_headers(&self) -> Result<Vec<ItemHeader>> {
        let feeds: Vec<FeedNumber> = self.query_column("SELECT number FROM feeds", [])?;
        // Other connections would see neither this one's transaction nor an in-memory database.
        if self.is_in_transaction() || self.path.as_os_str().is_empty() {
            return self.list_headers_of_feeds(&feeds);
        }
        let open_reader = self.create_reader_factory();
        let batches =
            feeds.par_chunks(FEEDS_PER_CONNECTION).map(|feeds| open_reader()?.list_headers_of_feeds(feeds));
        Ok(batches.collect::<Result<Vec<_>>>()?.concat())
    }

    fn list_headers_of_feeds(&self, feeds: &[FeedNumber]) -> Result<Vec<ItemHeader>> {
        let mut headers = Vec::new();
        for &feed in feeds {
            headers.append(&mut self.list_feed_headers(feed)?);
        }
        Ok(headers)
    }

    /// Returns the headers of a feed's items, unordered.
    pub fn list_feed_headers(&self, feed: FeedNumber) -> Result<Vec<ItemHeader>> {
        self.query_rows(
            "SELECT n, id, feed, time, muted, story FROM items WHERE feed = ?",
            [feed],
            read_header,
        )
    }

    /// Returns at most `limit` unmuted items of a feed, newest first.
    pub fn list_newest_unmuted(&self, feed: FeedNumber, limit: u32) -> Result<Vec<Sequence>> {
        let sql = "SELECT n FROM items WHERE feed = ? AND NOT muted ORDER BY time DESC, n DESC LIMIT ?";
        self.query_column(sql, (feed, limit))
    }
}
