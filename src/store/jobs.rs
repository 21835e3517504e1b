//! The queue of items whose full text or images are still to be fetched (the table `chores`).

use anyhow::Result;

use super::Store;
use crate::domain::item::{FeedNumber, Sequence};

/// The downloads that one item needs. Images are always included where the item has local images.
#[derive(Clone, Copy)]
pub struct EnrichmentJob {
    pub sequence: Sequence,
    pub needs_full_text: bool,
    /// A rule that matches the full text may queue an alert.
    pub may_alert: bool,
}

impl EnrichmentJob {
    pub fn for_images(sequence: Sequence) -> Self {
        Self { sequence, needs_full_text: false, may_alert: false }
    }
}

#[derive(Clone, Copy)]
pub struct QueuedJob {
    pub job: EnrichmentJob,
    pub feed: FeedNumber,
    /// The number of runs in which a download failed.
    pub failure_count: u32,
}

impl Store {
    /// Does nothing if the item has a job already.
    pub fn enqueue_job(&self, job: &EnrichmentJob) -> Result<()> {
        self.execute_sql(
            "INSERT OR IGNORE INTO chores (n, full_text, may_alert, failures) VALUES (?, ?, ?, 0)",
            (job.sequence, job.needs_full_text, job.may_alert),
        )
    }

    /// Queues a backfill job for those of a feed's newest `item_count` items that have no full text.
    pub fn enqueue_full_text_jobs(&self, feed: FeedNumber, item_count: u32) -> Result<()> {
        let sql = "INSERT INTO chores (n, full_text, may_alert, failures, backfill)
            SELECT n, 1, 0, 0, 1 FROM bodies
            WHERE feed_content IS NULL
                AND n IN (SELECT n FROM items WHERE feed = ? ORDER BY time DESC, n DESC LIMIT ?)
            ON CONFLICT DO UPDATE SET full_text = 1, backfill = 1 WHERE NOT full_text";
        self.execute_sql(sql, (feed, item_count))
    }

    /// Queues a backfill job for one item.
    pub fn enqueue_backfill_job(&self, sequence: Sequence) -> Result<()> {
        let sql = "INSERT INTO chores (n, full_text, may_alert, failures, backfill) VALUES (?, 1, 0, 0, 1)
            ON CONFLICT DO UPDATE SET full_text = 1, backfill = 1 WHERE NOT full_text";
        self.execute_sql(sql, [sequence])
    }

    /// Returns true if the item's job is a backfill job: one that was not queued by the item's arrival.
    pub fn has_backfill_job(&self, sequence: Sequence) -> Result<bool> {
        self.query_value("SELECT EXISTS (SELECT 1 FROM chores WHERE n = ? AND backfill)", [sequence])
    }

    /// Returns all jobs, newest item first.
    pub fn list_jobs(&self) -> Result<Vec<QueuedJob>> {
        let sql = "SELECT feed, n, full_text, may_alert, failures FROM chores CROSS JOIN items USING (n) ORDER BY n DESC";
        self.query_rows(sql, [], |row| {
            let job = EnrichmentJob {
                sequence: row.get_value("n")?,
                needs_full_text: row.get_value("full_text")?,
                may_alert: row.get_value("may_alert")?,
            };
            Ok(QueuedJob { job, feed: row.get_value("feed")?, failure_count: row.get_value("failures")? })
        })
    }

    /// Saves what remains of a job for the next run.
    pub fn defer_job(&self, queued: &QueuedJob) -> Result<()> {
        self.execute_sql(
            "UPDATE chores SET full_text = ?, failures = ? WHERE n = ?",
            (queued.job.needs_full_text, queued.failure_count, queued.job.sequence),
        )
    }

    pub fn delete_job(&self, sequence: Sequence) -> Result<()> {
        self.execute_sql("DELETE FROM chores WHERE n = ?", [sequence])
    }
}
