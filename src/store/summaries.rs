//! Items that await a summary, and the model's result for each text.

use anyhow::Result;

use super::Store;
use super::query::Json;
use crate::domain::item::{Sequence, Summary};

pub struct CachedSummary {
    /// How often the model was asked about this text.
    pub attempt_count: u32,
    pub summary: Summary,
}

impl Store {
    /// Returns the items whose summary is pending, newest first.
    pub fn list_pending_summaries(&self) -> Result<Vec<Sequence>> {
        self.query_column("SELECT n FROM items WHERE summary = '\"pending\"' ORDER BY n DESC", [])
    }

    /// Returns a pending summary with no attempts for a text that is not in the cache.
    pub fn get_cached_summary(&self, content_hash: u64) -> Result<CachedSummary> {
        let sql = "SELECT attempts, summary FROM summaries WHERE content = ?";
        let mut rows = self.query_rows(sql, [content_hash.cast_signed()], |row| {
            Ok(CachedSummary { attempt_count: row.get_value("attempts")?, summary: row.get_json("summary")? })
        })?;
        Ok(rows.pop().unwrap_or(CachedSummary { attempt_count: 0, summary: Summary::Pending }))
    }

    /// The entry is deleted with the item `sequence`.
    pub fn cache_summary(
        &self,
        content_hash: u64,
        sequence: Sequence,
        attempt_count: u32,
        summary: &Summary,
    ) -> Result<()> {
        self.execute_sql(
            "REPLACE INTO summaries (content, n, attempts, summary) VALUES (?, ?, ?, ?)",
            (content_hash.cast_signed(), sequence, attempt_count, Json(summary)),
        )
    }
}
