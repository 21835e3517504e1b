//! Simulates a month of hourly runs, which includes search segment merges and the removal of stale files.

use anyhow::Result;

use crate::filesystem::measure_directory;
use crate::programs::{Program, Riverlet, RunMeasurement};
use crate::publishers::Publishers;
use crate::report;
use crate::runs::{self, RunKind};

const HOURS_PER_DAY: usize = 24;
const RUN_COUNT: usize = 30 * HOURS_PER_DAY;

/// Performs the hourly runs, prints their summary and returns the measurement of each.
pub fn simulate_month(riverlet: &Riverlet, publishers: &mut Publishers) -> Result<Vec<RunMeasurement>> {
    let mut measurements = Vec::new();
    for hour in 1..=RUN_COUNT {
        publishers.advance_clock_one_hour();
        publishers.publish_hourly_items();
        let measurement = riverlet.update_feeds(publishers)?;
        runs::verify_run(RunKind::Hourly, riverlet, publishers)?;
        if hour.is_multiple_of(HOURS_PER_DAY) {
            eprintln!("Day {}: {:.3} s", hour / HOURS_PER_DAY, measurement.usage.wall_seconds);
        }
        measurements.push(measurement);
    }
    riverlet.verify_search(publishers)?;
    let site_size = measure_directory(&riverlet.get_site_directory())?;
    report::print_month(&measurements, publishers.count_items(), site_size);
    Ok(measurements)
}
