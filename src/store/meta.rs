//! Single values, stored as JSON in the `meta` table. The names are part of the database format.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use super::query::Json;
use crate::domain::item::Sequence;
use crate::domain::retention::RetentionClock;

const RIVER_ID: &str = "river";
const SECRET_FINGERPRINT: &str = "secret fingerprint";
const MIN_NEXT_SEQUENCE: &str = "retired arrivals";
const RUN_TIMES: &str = "runs";
const RETENTION_CLOCK: &str = "ageing";
const DIGEST_DATES: &str = "digest dates";
const LAST_DIGEST_TIME: &str = "last digest made";
const BUILD_CACHE: &str = "site";
const LAST_ALERT_TIME_PREFIX: &str = "last alerts to";
const CHANNEL_RETRY_TIME_PREFIX: &str = "pause for";
const SYNC_FILE_HASH_PREFIX: &str = "last blob from";

impl Store {
    fn get_meta_text(&self, name: &str) -> Result<Option<String>> {
        self.query_optional_value("SELECT value FROM meta WHERE name = ?", [name])
    }

    fn get_meta<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        Ok(self.get_meta_text(name)?.as_deref().map(serde_json::from_str).transpose()?)
    }

    fn set_meta(&self, name: &str, value: impl Serialize) -> Result<()> {
        self.execute_sql("REPLACE INTO meta (name, value) VALUES (?, ?)", (name, Json(value)))
    }

    /// Returns the id that identifies the river in browsers and messages, or an empty string before the first
    /// run. It does not change with the secret.
    pub fn get_river_id(&self) -> Result<String> {
        Ok(self.get_meta(RIVER_ID)?.unwrap_or_default())
    }

    pub fn set_river_id(&self, river_id: &str) -> Result<()> {
        self.set_meta(RIVER_ID, river_id)
    }

    pub fn get_secret_fingerprint(&self) -> Result<Option<String>> {
        self.get_meta(SECRET_FINGERPRINT)
    }

    pub fn set_secret_fingerprint(&self, fingerprint: &str) -> Result<()> {
        self.set_meta(SECRET_FINGERPRINT, fingerprint)
    }

    /// Returns the lower bound that keeps the sequence numbers of deleted items from being reused.
    pub(super) fn get_min_next_sequence(&self) -> Result<Sequence> {
        Ok(self.get_meta(MIN_NEXT_SEQUENCE)?.unwrap_or(0))
    }

    pub(super) fn set_min_next_sequence(&self, sequence: Sequence) -> Result<()> {
        self.set_meta(MIN_NEXT_SEQUENCE, sequence)
    }

    /// Returns the times of the latest runs, oldest first.
    pub fn get_run_times(&self) -> Result<Vec<i64>> {
        Ok(self.get_meta(RUN_TIMES)?.unwrap_or_default())
    }

    pub fn set_run_times(&self, times: &[i64]) -> Result<()> {
        self.set_meta(RUN_TIMES, times)
    }

    pub fn get_retention_clock(&self) -> Result<Option<RetentionClock>> {
        self.get_meta(RETENTION_CLOCK)
    }

    pub fn set_retention_clock(&self, clock: &RetentionClock) -> Result<()> {
        self.set_meta(RETENTION_CLOCK, clock)
    }

    /// Returns the latest local dates whose digest was queued or skipped, most recently handled first.
    pub fn get_digest_dates(&self) -> Result<Vec<Date>> {
        Ok(self.get_meta(DIGEST_DATES)?.unwrap_or_default())
    }

    pub fn set_digest_dates(&self, dates: &[Date]) -> Result<()> {
        self.set_meta(DIGEST_DATES, dates)
    }

    /// Returns when a digest was last queued.
    pub fn get_last_digest_time(&self) -> Result<Option<i64>> {
        self.get_meta(LAST_DIGEST_TIME)
    }

    pub fn set_last_digest_time(&self, time: i64) -> Result<()> {
        self.set_meta(LAST_DIGEST_TIME, time)
    }

    /// Returns when a batch of alerts was last delivered to `channel`.
    pub fn get_last_alert_time(&self, channel: &str) -> Result<Option<i64>> {
        self.get_meta(&format!("{LAST_ALERT_TIME_PREFIX} {channel}"))
    }

    pub fn set_last_alert_time(&self, channel: &str, time: i64) -> Result<()> {
        self.set_meta(&format!("{LAST_ALERT_TIME_PREFIX} {channel}"), time)
    }

    /// Returns the time that the latest `Retry-After` from `channel` named.
    pub fn get_channel_retry_time(&self, channel: &str) -> Result<Option<i64>> {
        self.get_meta(&format!("{CHANNEL_RETRY_TIME_PREFIX} {channel}"))
    }

    pub fn set_channel_retry_time(&self, channel: &str, time: i64) -> Result<()> {
        self.set_meta(&format!("{CHANNEL_RETRY_TIME_PREFIX} {channel}"), time)
    }

    /// Returns the hash of the sync file that was last imported from `source`.
    pub fn get_sync_file_hash(&self, source: &str) -> Result<Option<u64>> {
        self.get_meta(&format!("{SYNC_FILE_HASH_PREFIX} {source}"))
    }

    pub fn set_sync_file_hash(&self, source: &str, hash: u64) -> Result<()> {
        self.set_meta(&format!("{SYNC_FILE_HASH_PREFIX} {source}"), hash)
    }

    /// Returns the site's record of its last build. It is derived data, whose layout belongs to `site`.
    pub fn get_build_cache_json(&self) -> Result<Option<String>> {
        self.get_meta_text(BUILD_CACHE)
    }

    pub fn set_build_cache_json(&self, json: &str) -> Result<()> {
        self.execute_sql("REPLACE INTO meta (name, value) VALUES (?, ?)", (BUILD_CACHE, json))
    }
}
