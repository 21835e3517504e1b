//! Benchmarks Riverlet against other feed readers, on generated feeds served on loopback.

mod commands;
mod comparison;
mod corpus;
mod filesystem;
mod measurement;
mod month;
mod options;
mod programs;
mod publishers;
mod report;
mod runs;
mod scenario;
mod scraping;
mod slow_hosts;
mod targets;

use std::fs;

use anyhow::{Context, Result};
use clap::Parser;

use options::Options;
use scenario::Scenario;
use targets::BenchmarkResults;

fn main() -> Result<()> {
    let options = Options::parse();
    measurement::require_gnu_time()?;
    options.validate()?;
    if let Some(keep_directory) = &options.keep {
        fs::create_dir_all(keep_directory)?;
    }

    let mut results = BenchmarkResults::default();
    for &scenario in &options.scenarios {
        run_scenario(scenario, &options, &mut results)
            .with_context(|| format!("scenario {scenario:?} failed"))?;
    }
    targets::print_targets(&results);
    Ok(())
}

/// Runs `scenario` in a temporary directory, prints its tables and adds its measurements to `results`.
fn run_scenario(scenario: Scenario, options: &Options, results: &mut BenchmarkResults) -> Result<()> {
    let temporary_directory = tempfile::Builder::new().prefix("riverlet-bench-").tempdir()?;
    let work_directory = temporary_directory.path();
    println!("## {scenario:?}\n");
    match scenario {
        Scenario::SlowHosts => results.slow_host_runs = slow_hosts::run_benchmark(options, work_directory)?,
        Scenario::Scraping => scraping::run_benchmark(options, work_directory)?,
        _ => results.comparisons.push(comparison::run_benchmark(scenario, options, work_directory)?),
    }
    Ok(())
}
