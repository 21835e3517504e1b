//! The posts that are held.

use anyhow::Result;

use super::Store;
use super::query::Json;
use crate::domain::decision::TimedDecision;
use crate::domain::identity::EntryStatus;
use crate::domain::item::{FeedNumber, ItemId, Post};

pub struct HeldPost {
    pub id: ItemId,
    pub post: Post,
    /// When and why it was held; `None` if that was not recorded.
    pub decision: Option<TimedDecision>,
}

impl Store {
    /// A post that is held already keeps its decision.
    pub fn upsert_held_post(&self, feed: FeedNumber, held: &HeldPost) -> Result<()> {
        let sql = "INSERT INTO held (feed, id, post, decision) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (feed, id) DO UPDATE SET post = ?3";
        self.execute_sql(sql, (feed, held.id, Json(&held.post), held.decision.as_ref().map(Json)))
    }

    /// Returns the decision that held the post, if the post was held and has one.
    pub fn delete_held_post(&self, feed: FeedNumber, id: ItemId) -> Result<Option<TimedDecision>> {
        let sql = "DELETE FROM held WHERE feed = ? AND id = ? RETURNING decision";
        Ok(self.query_rows(sql, (feed, id), |row| row.get_json("decision"))?.pop().flatten())
    }

    /// Deletes a feed's held posts, and turns their entries into tombstones.
    pub fn discard_held_posts(&self, feed: FeedNumber) -> Result<()> {
        self.execute_sql("DELETE FROM held WHERE feed = ?", [feed])?;
        let values = (EntryStatus::Discarded, feed, EntryStatus::Held);
        self.execute_sql("UPDATE known SET standing = ? WHERE feed = ? AND standing = ?", values)
    }

    /// Deletes a feed's held posts and discarded entries without leaving tombstones.
    pub fn delete_unpublished_entries(&self, feed: FeedNumber) -> Result<()> {
        self.execute_sql("DELETE FROM held WHERE feed = ?", [feed])?;
        let values = (feed, EntryStatus::Held, EntryStatus::Discarded);
        self.execute_sql("DELETE FROM known WHERE feed = ? AND standing IN (?, ?)", values)
    }

    /// Returns a feed's held posts, in the order in which the feed listed them.
    pub fn list_held_posts(&self, feed: FeedNumber) -> Result<Vec<HeldPost>> {
        self.query_rows("SELECT * FROM held WHERE feed = ? ORDER BY rowid", [feed], |row| {
            let decision = row.get_added_value("decision")?.map(|Json(decision)| decision);
            Ok(HeldPost { id: row.get_value("id")?, post: row.get_json("post")?, decision })
        })
    }

    pub fn count_held_posts(&self, feed: FeedNumber) -> Result<u32> {
        self.query_value("SELECT count(*) FROM held WHERE feed = ?", [feed])
    }
}
