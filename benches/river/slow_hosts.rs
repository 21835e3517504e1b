//! Measures runs in which every host responds slowly and a few hosts time out.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::options::Options;
use crate::programs::{Program, Riverlet};
use crate::report;
use crate::scenario::Scenario;

const LATENCY: Duration = Duration::from_millis(300);
/// Equal to the default `fetch.timeout`.
const TIMEOUT: Duration = Duration::from_secs(30);
const UNRESPONSIVE_HOST_COUNT: usize = 3;

pub struct SlowHostRun {
    pub label: &'static str,
    pub wall_seconds: f64,
    pub slowest_host_seconds: f64,
}

/// Measures one cold and two hourly runs, prints their table and returns them.
pub fn run_benchmark(options: &Options, work_directory: &Path) -> Result<Vec<SlowHostRun>> {
    let mut publishers = Scenario::SlowHosts.start_publishers(options)?;
    let riverlet = Riverlet::set_up(&options.binary, &work_directory.join("riverlet"))?;
    riverlet.write_feeds(&publishers, &format!("[fetch]\ntimeout = \"{}s\"\n", TIMEOUT.as_secs()))?;
    riverlet.write_rules(&publishers, 0..options.rules)?;
    println!(
        "Every host has a latency of {LATENCY:?}. \
         Up to {UNRESPONSIVE_HOST_COUNT} hosts time out after {TIMEOUT:?}.\n"
    );

    let mut runs = Vec::new();
    for (label, unresponsive_count) in [
        ("Cold, some hosts time out", UNRESPONSIVE_HOST_COUNT),
        ("Hourly, no host times out", 0),
        ("Hourly, some hosts time out", UNRESPONSIVE_HOST_COUNT),
    ] {
        // The last feeds in feeds.toml are requested last, so making those unresponsive is the worst case.
        let (responsive_feeds, unresponsive_feeds) =
            publishers.feeds.split_at(publishers.feeds.len() - unresponsive_count);
        for feed in responsive_feeds {
            feed.set_response_delay(LATENCY);
        }
        for feed in unresponsive_feeds {
            feed.set_response_delay(100 * TIMEOUT);
        }

        let outcome = riverlet.force_run(&publishers)?;
        let failed_count = outcome.failed_feed_count;
        ensure!(
            failed_count == unresponsive_count,
            "{label}: {failed_count} feeds failed; expected {unresponsive_count}"
        );
        let stored_count = riverlet.count_stored_items()?;
        let expected_count: usize = responsive_feeds.iter().map(|feed| feed.item_count).sum();
        ensure!(
            stored_count >= expected_count,
            "{label}: {stored_count} items are stored; expected at least {expected_count}"
        );

        let slowest_host = if unresponsive_count == 0 { LATENCY } else { TIMEOUT };
        runs.push(SlowHostRun {
            label,
            wall_seconds: outcome.measurement.usage.wall_seconds,
            slowest_host_seconds: slowest_host.as_secs_f64(),
        });
        publishers.publish_hourly_items();
    }
    report::print_slow_host_runs(&runs);
    Ok(runs)
}
