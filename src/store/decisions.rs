//! The decisions that were made about each item.

use anyhow::Result;

use super::Store;
use super::query::Json;
use crate::domain::decision::TimedDecision;
use crate::domain::item::Sequence;

/// An item keeps this many of its first decisions, which include why it is new, and this many of its latest.
const KEPT_DECISION_COUNT: u32 = 8;

impl Store {
    /// Appends to the item's decisions, and deletes those beyond the limit.
    pub fn insert_decision(&self, sequence: Sequence, decision: &TimedDecision) -> Result<()> {
        let number: u32 =
            self.query_value("SELECT coalesce(max(number) + 1, 0) FROM decisions WHERE n = ?", [sequence])?;
        self.execute_sql(
            "INSERT INTO decisions (n, number, decision) VALUES (?, ?, ?)",
            (sequence, number, Json(decision)),
        )?;
        if number >= 2 * KEPT_DECISION_COUNT {
            self.execute_sql(
                "DELETE FROM decisions WHERE n = ? AND number = ?",
                (sequence, number - KEPT_DECISION_COUNT),
            )?;
        }
        Ok(())
    }

    /// Returns the item's decisions, oldest first. A schema without the table has none.
    pub fn list_decisions(&self, sequence: Sequence) -> Result<Vec<TimedDecision>> {
        if !self.has_table("decisions")? {
            return Ok(Vec::new());
        }
        let decisions =
            self.query_column("SELECT decision FROM decisions WHERE n = ? ORDER BY number", [sequence])?;
        Ok(decisions.into_iter().map(|Json(decision)| decision).collect())
    }
}
