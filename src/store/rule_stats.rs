//! How often each rule has matched (the table `rule_tallies`), and what became of its alerts.

use anyhow::Result;
use foldhash::HashMap;

use super::Store;
use crate::domain::item::{ItemId, Sequence};
use crate::domain::rules::{AlertOutcome, Rule, RuleStats};

/// The counts of a rule restart when this text changes.
fn format_definition(rule: &Rule) -> String {
    format!("{} {}", rule.action.as_str(), rule.when)
}

impl Store {
    /// Returns the counts since the rule was last changed or applied to the archive.
    pub fn get_rule_stats(&self, rule: &Rule) -> Result<RuleStats> {
        let has_sent_counts = self.has_table("alert_outcomes")?;
        let sql = "SELECT * FROM rule_tallies WHERE name = ? AND definition = ?";
        let mut rows = self.query_rows(sql, (&rule.name, format_definition(rule)), |row| {
            Ok(RuleStats {
                matched: row.get_value("matched")?,
                applied: row.get_value("acted")?,
                sent: if has_sent_counts { row.get_value("sent")? } else { 0 },
                overruled_by: row.get_value("overruled_by")?,
                over_cap: row.get_value("over_cap")?,
            })
        })?;
        Ok(rows.pop().unwrap_or_default())
    }

    pub fn set_rule_stats(&self, rule: &Rule, stats: &RuleStats) -> Result<()> {
        self.execute_sql(
            "REPLACE INTO rule_tallies (name, definition, matched, acted, sent, overruled_by, over_cap)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                &rule.name,
                format_definition(rule),
                stats.matched,
                stats.applied,
                stats.sent,
                &stats.overruled_by,
                stats.over_cap,
            ),
        )
    }

    /// Adds `increment` to the rule's stored counts.
    pub fn add_rule_stats(&self, rule: &Rule, increment: RuleStats) -> Result<()> {
        if increment == RuleStats::default() {
            return Ok(());
        }
        self.set_rule_stats(rule, &self.get_rule_stats(rule)?.combine_with(increment))
    }

    /// Adds `outcome` to the rule's counts, unless the item has had that outcome in another channel or is deleted.
    pub fn record_alert_outcome(&self, rule: &Rule, item: ItemId, outcome: AlertOutcome) -> Result<()> {
        let (outcome_name, increment) = match outcome {
            AlertOutcome::Sent => ("sent", RuleStats { sent: 1, ..RuleStats::default() }),
            AlertOutcome::OverCap => ("over cap", RuleStats { over_cap: 1, ..RuleStats::default() }),
        };
        self.execute_sql(
            "INSERT OR IGNORE INTO alert_outcomes (n, outcome, rule) SELECT n, ?, ? FROM items WHERE id = ?",
            (outcome_name, &rule.name, item),
        )?;
        if self.connection.changes() == 0 {
            return Ok(());
        }
        self.add_rule_stats(rule, increment)
    }

    /// Returns the name of the rule for each stored item whose alert was sent.
    pub fn list_sent_alerts(&self) -> Result<HashMap<Sequence, String>> {
        if !self.has_table("alert_outcomes")? {
            return Ok(HashMap::default());
        }
        let sql = "SELECT n, rule FROM alert_outcomes WHERE outcome = 'sent'";
        let rows = self.query_rows(sql, [], |row| Ok((row.get_value("n")?, row.get_value("rule")?)))?;
        Ok(rows.into_iter().collect())
    }
}
