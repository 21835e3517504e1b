//! Each channel's queued alerts, queued alarms and undelivered messages.

use anyhow::Result;

use super::Store;
use super::query::Json;
use crate::domain::item::{FeedNumber, Sequence};
use crate::domain::message::Message;

pub struct QueuedAlert {
    pub sequence: Sequence,
    pub feed: FeedNumber,
    /// `None` where the feed's `notify` setting queued it.
    pub rule: Option<String>,
}

pub struct OutboxMessage {
    pub number: i64,
    pub message: Message,
}

impl Store {
    /// Does nothing if the item is queued for `channel` already.
    pub fn enqueue_alert(&self, channel: &str, sequence: Sequence, rule: Option<&str>) -> Result<()> {
        self.execute_sql(
            "INSERT OR IGNORE INTO alerts (channel, n, rule) VALUES (?, ?, ?)",
            (channel, sequence, rule),
        )
    }

    /// Replaces the feed's earlier alarm if that is still queued.
    pub fn enqueue_alarm(&self, channel: &str, feed: FeedNumber, text: &str) -> Result<()> {
        self.execute_sql("REPLACE INTO alarms (channel, feed, text) VALUES (?, ?, ?)", (channel, feed, text))
    }

    pub fn delete_queued_alarms(&self, feed: FeedNumber) -> Result<()> {
        self.execute_sql("DELETE FROM alarms WHERE feed = ?", [feed])
    }

    /// Returns a channel's alerts, newest first, without items that were muted after they were queued.
    pub fn list_queued_alerts(&self, channel: &str) -> Result<Vec<QueuedAlert>> {
        let sql = "SELECT n, feed, alerts.rule AS rule FROM alerts JOIN items USING (n)
            WHERE channel = ? AND NOT muted ORDER BY time DESC, n DESC";
        self.query_rows(sql, [channel], |row| {
            Ok(QueuedAlert {
                sequence: row.get_value("n")?,
                feed: row.get_value("feed")?,
                rule: row.get_value("rule")?,
            })
        })
    }

    /// Returns the items that have a queued alert in any channel.
    pub fn list_alerting_items(&self) -> Result<Vec<Sequence>> {
        self.query_column("SELECT DISTINCT n FROM alerts", [])
    }

    pub fn list_queued_alarms(&self, channel: &str) -> Result<Vec<String>> {
        self.query_column("SELECT text FROM alarms WHERE channel = ? ORDER BY feed", [channel])
    }

    /// Deletes a channel's queued alerts and alarms.
    pub fn clear_queue(&self, channel: &str) -> Result<()> {
        self.execute_sql("DELETE FROM alerts WHERE channel = ?", [channel])?;
        self.execute_sql("DELETE FROM alarms WHERE channel = ?", [channel])
    }

    pub fn insert_outbox_message(&self, channel: &str, message: &Message) -> Result<()> {
        self.execute_sql("INSERT INTO outbox (channel, message) VALUES (?, ?)", (channel, Json(message)))
    }

    /// Returns a channel's undelivered messages, oldest first.
    pub fn list_outbox_messages(&self, channel: &str) -> Result<Vec<OutboxMessage>> {
        self.query_rows(
            "SELECT number, message FROM outbox WHERE channel = ? ORDER BY number",
            [channel],
            |row| Ok(OutboxMessage { number: row.get_value("number")?, message: row.get_json("message")? }),
        )
    }

    pub fn delete_outbox_message(&self, number: i64) -> Result<()> {
        self.execute_sql("DELETE FROM outbox WHERE number = ?", [number])
    }
}
