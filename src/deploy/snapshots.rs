//! The workflow's backups: one in the Actions cache after each run, and one in a release each day.
//! A backup's cache key, release tag and file share one name, which contains its time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::util::process::capture_output;
use crate::util::time::to_timestamp;

/// The workflow caches this directory together with `site/`.
const STATE_DIRECTORY: &str = "state";
const NAME_PREFIX: &str = "riverlet-state-";
const TIME_FORMAT: &str = "%Y%m%dT%H%M%SZ";

const MAX_CACHES: usize = 2;
const MAX_DAILY_RELEASES: usize = 7;
const MAX_MONTHLY_RELEASES: usize = 12;

/// Identifies a backup.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshot {
    /// In UTC.
    created: DateTime,
}

impl Snapshot {
    /// Returns a snapshot for `now`. It is later than `previous` even if the clock is wrong, because the next
    /// run restores the latest name.
    pub fn create_after(previous: Option<Self>, now: i64) -> Result<Self> {
        let mut created = to_timestamp(now).to_zoned_datetime(TimeZone::UTC).datetime();
        if let Some(previous) = previous {
            created = created.max(previous.created.checked_add(SignedDuration::from_secs(1))?);
        }
        Ok(Self { created })
    }

    /// Returns `None` for a name without the prefix. A name with the prefix and an invalid time is an error:
    /// ignoring it could restore an older backup.
    fn parse(name: &str) -> Result<Option<Self>> {
        let Some(time) = name.strip_prefix(NAME_PREFIX) else { return Ok(None) };
        match DateTime::strptime(TIME_FORMAT, time).map(|created| Self { created }) {
            Ok(snapshot) if snapshot.to_name() == name => Ok(Some(snapshot)),
            _ => bail!("{name} should be named like {NAME_PREFIX}20270131T235900Z"),
        }
    }

    pub fn to_name(self) -> String {
        format!("{NAME_PREFIX}{}", self.created.strftime(TIME_FORMAT))
    }

    /// Returns the file's path relative to the river's directory.
    pub fn to_path(self) -> String {
        format!("{STATE_DIRECTORY}/{}.age", self.to_name())
    }
}

/// Where the file of the latest snapshot came from.
pub enum FetchedSnapshot {
    Cached(Snapshot),
    Downloaded(Snapshot),
}

/// The snapshots that GitHub had when they were listed.
pub struct SnapshotStorage {
    river_directory: PathBuf,
    released: BTreeSet<Snapshot>,
    cached: BTreeSet<Snapshot>,
}

impl SnapshotStorage {
    /// Lists the releases, and the caches of `git_ref`. A failure is an error, never an empty list, which would
    /// start a new river.
    pub fn load(river_directory: &Path, git_ref: &str) -> Result<Self> {
        let released = list_snapshots(river_directory, &["release", "list", "--exclude-drafts"], "tagName")
            .context("cannot list the releases")?;
        let cached = list_snapshots(
            river_directory,
            &["cache", "list", "--key", NAME_PREFIX, "--ref", git_ref],
            "key",
        )
        .context("cannot list the caches")?;
        Ok(Self { river_directory: river_directory.to_owned(), released, cached })
    }

    /// Returns the latest snapshot in `STATE_DIRECTORY`, which it creates if necessary.
    pub fn find_latest_on_disk(&self) -> Result<Option<Snapshot>> {
        let state_directory = self.river_directory.join(STATE_DIRECTORY);
        fs::create_dir_all(&state_directory)?;
        let mut latest = None;
        for entry in fs::read_dir(state_directory)? {
            if let Some(name) = entry?.file_name().to_str().and_then(|name| name.strip_suffix(".age")) {
                latest = latest.max(Snapshot::parse(name)?);
            }
        }
        Ok(latest)
    }

    /// Ensures that the latest snapshot is on disk, or fails: an older one is never used instead. Returns `None`
    /// if no snapshot exists.
    pub fn fetch_latest(&self) -> Result<Option<FetchedSnapshot>> {
        let latest_on_disk = self.find_latest_on_disk()?;
        let latest_released = self.released.last().copied();
        if let Some(&cached) = self.cached.last()
            && Some(cached) > latest_on_disk.max(latest_released)
        {
            let name = cached.to_name();
            bail!(
                "the cache {name} exists but was not restored; if this persists, run `gh cache delete {name}`"
            );
        }
        if let Some(released) = latest_released
            && latest_released > latest_on_disk
        {
            let name = released.to_name();
            self.run_gh(&[
                "release",
                "download",
                &name,
                "--pattern",
                "*.age",
                "--output",
                &released.to_path(),
            ])
            .with_context(|| format!("cannot download {name}"))?;
            return Ok(Some(FetchedSnapshot::Downloaded(released)));
        }
        Ok(latest_on_disk.map(FetchedSnapshot::Cached))
    }

    /// Deletes the snapshots on disk, so that the next cache contains only the new one.
    pub fn clear_state_directory(&self) -> Result<()> {
        let state_directory = self.river_directory.join(STATE_DIRECTORY);
        fs::remove_dir_all(&state_directory)?;
        Ok(fs::create_dir(&state_directory)?)
    }

    /// Releases `snapshot` if it is the first of its day or is not cached, then deletes expired releases and
    /// caches. Returns true if it created a release.
    pub fn archive_snapshot(&self, snapshot: Snapshot) -> Result<bool> {
        let is_first_of_day =
            self.released.last().is_none_or(|last| last.created.date() < snapshot.created.date());
        let needs_release =
            (is_first_of_day || !self.cached.contains(&snapshot)) && !self.released.contains(&snapshot);
        let mut released = self.released.clone();
        if needs_release {
            self.create_release(snapshot).context("cannot release the backup")?;
            released.insert(snapshot);
        }
        for expired in released.difference(&select_retained_releases(&released)) {
            self.run_gh(&["release", "delete", &expired.to_name(), "--cleanup-tag", "--yes"])?;
        }
        for expired in self.cached.iter().rev().skip(MAX_CACHES) {
            self.run_gh(&["cache", "delete", &expired.to_name()])?;
        }
        Ok(needs_release)
    }

    fn create_release(&self, snapshot: Snapshot) -> Result<()> {
        let notes = "An encrypted backup of the river, for `riverlet restore`.";
        self.run_gh(&[
            "release",
            "create",
            &snapshot.to_name(),
            &snapshot.to_path(),
            "--prerelease",
            "--notes",
            notes,
        ])
    }

    fn run_gh(&self, arguments: &[&str]) -> Result<()> {
        capture_output(&self.river_directory, "gh", arguments)?;
        Ok(())
    }
}

/// Runs `gh` with `list_arguments`, and returns the snapshots that the rows name in `name_field`.
fn list_snapshots(directory: &Path, list_arguments: &[&str], name_field: &str) -> Result<BTreeSet<Snapshot>> {
    let arguments = [list_arguments, &["--limit", "1000", "--json", name_field]].concat();
    let rows: Vec<Value> = serde_json::from_str(&capture_output(directory, "gh", &arguments)?)?;
    let mut snapshots = BTreeSet::new();
    for name in rows.iter().filter_map(|row| row[name_field].as_str()) {
        snapshots.extend(Snapshot::parse(name)?);
    }
    Ok(snapshots)
}

/// Returns the last snapshot of each of the latest days and months. Only days and months that have a snapshot
/// are counted, so nothing expires while the workflow is paused.
fn select_retained_releases(snapshots: &BTreeSet<Snapshot>) -> BTreeSet<Snapshot> {
    let select_last_of_periods = |get_period_start: fn(Date) -> Date, period_count: usize| {
        let mut latest_first: Vec<Snapshot> = snapshots.iter().rev().copied().collect();
        latest_first.dedup_by_key(|snapshot| get_period_start(snapshot.created.date()));
        latest_first.into_iter().take(period_count)
    };
    let daily = select_last_of_periods(|date| date, MAX_DAILY_RELEASES);
    let monthly = select_last_of_periods(|date| date.first_of_month(), MAX_MONTHLY_RELEASES);
    daily.chain(monthly).collect()
}
