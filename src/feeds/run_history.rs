//! When the river last ran, and when its timer can be assumed to have stopped.

use anyhow::Result;

use crate::config::Config;
use crate::store::Store;
use crate::util::time::{DAY, HOUR, MINUTE};

const MAX_STORED_RUNS: usize = 24;

/// Closer runs count as one, so that manual runs do not displace the timer's.
const MIN_RUN_GAP_SECONDS: i64 = 10 * MINUTE;

pub struct LastRun {
    pub time: i64,
    /// With no run by this time, the timer has probably stopped.
    pub overdue_at: i64,
}

/// Returns the stored `run_times`, oldest first, with a run at `now` appended.
pub fn append_run_time(mut run_times: Vec<i64>, now: i64) -> Vec<i64> {
    run_times.retain(|&time| time < now - MIN_RUN_GAP_SECONDS);
    run_times.push(now);
    run_times.split_off(run_times.len().saturating_sub(MAX_STORED_RUNS))
}

/// Returns `None` before the first run.
pub fn get_last_run(store: &Store, config: &Config) -> Result<Option<LastRun>> {
    let run_times = store.get_run_times()?;
    let mut gaps: Vec<i64> = run_times.array_windows().map(|[earlier, later]| later - earlier).collect();
    gaps.sort_unstable();
    let median_gap = gaps.get(gaps.len() / 2).copied().unwrap_or(0);
    let expected_gap = median_gap.min(DAY).max(config.fetch.every);
    Ok(run_times.last().map(|&time| LastRun { time, overdue_at: time + 2 * expected_gap + HOUR }))
}
