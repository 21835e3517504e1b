//! What is stored about hosts: rate limit state and robots.txt files.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::Store;
use super::query::Json;
use crate::domain::host_state::HostState;

impl Store {
    /// Returns pairs of host name and state.
    pub fn list_host_states(&self) -> Result<Vec<(String, HostState)>> {
        self.query_rows("SELECT * FROM hosts", [], |row| Ok((row.get_value("name")?, row.get_json("state")?)))
    }

    pub fn save_host_state(&self, name: &str, state: &HostState) -> Result<()> {
        self.execute_sql("REPLACE INTO hosts (name, state) VALUES (?, ?)", (name, Json(state)))
    }

    /// Returns pairs of origin and file content, for the files that were fetched within `fetch_times`.
    pub fn list_robots_files(&self, fetch_times: RangeInclusive<i64>) -> Result<Vec<(String, Vec<u8>)>> {
        let sql = "SELECT origin, rules FROM robots WHERE fetched BETWEEN ? AND ?";
        self.query_rows(sql, fetch_times.into_inner(), |row| {
            Ok((row.get_value("origin")?, row.get_value("rules")?))
        })
    }

    /// Stores the file of `origin`, and deletes every file that was fetched before `expiry_time`.
    pub fn save_robots_file(&self, origin: &str, content: &[u8], now: i64, expiry_time: i64) -> Result<()> {
        self.execute_sql("DELETE FROM robots WHERE fetched < ?", [expiry_time])?;
        self.execute_sql(
            "REPLACE INTO robots (origin, fetched, rules) VALUES (?, ?, ?)",
            (origin, now, content),
        )
    }
}
