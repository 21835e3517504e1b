//! Runs Riverlet and its peers on the same feeds, then measures Riverlet's other commands on the result.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::commands::{self, CommandMeasurement};
use crate::filesystem::{DiskUsage, copy_directory, measure_directory};
use crate::measurement::ResourceUsage;
use crate::options::Options;
use crate::programs::{Peer, Riverlet, RunMeasurement, pagefind};
use crate::publishers::Publishers;
use crate::runs::{self, ProgramBenchmark, ProgramResults, RunKind};
use crate::scenario::Scenario;
use crate::{month, report};

/// The measurements of one scenario.
pub struct Comparison {
    pub scenario: Scenario,
    pub riverlet: ProgramResults,
    /// The peers that fetch feeds, which excludes Pagefind.
    pub peers: Vec<ProgramResults>,
    pub pagefind: Option<ResourceUsage>,
    /// The size of `site/` after the last hourly run, before any simulated month.
    pub site_size: DiskUsage,
    /// Empty unless `--month` names this scenario.
    pub month_runs: Vec<RunMeasurement>,
    pub commands: Vec<CommandMeasurement>,
}

/// Runs `scenario`, prints its tables and returns its measurements.
pub fn run_benchmark(scenario: Scenario, options: &Options, work_directory: &Path) -> Result<Comparison> {
    let mut publishers = scenario.start_publishers(options)?;
    report::print_scenario_summary(&publishers, options);
    let riverlet = Riverlet::set_up(&options.binary, &work_directory.join("riverlet"))?;
    // On a slow machine, the default budget would defer some feeds of `tenfold` to the next run.
    riverlet.write_feeds(&publishers, "[fetch]\nbudget = \"1h\"\n")?;
    riverlet.write_rules(&publishers, 0..options.rules)?;

    let selected_peers = options.peers.as_deref().unwrap_or(scenario.get_default_peers());
    let mut peer_programs = Vec::new();
    for peer in selected_peers {
        peer_programs.extend(peer.set_up(work_directory, &publishers)?);
    }
    let mut benchmarks = vec![ProgramBenchmark::new(&riverlet)];
    benchmarks.extend(peer_programs.iter().map(|program| ProgramBenchmark::new(program.as_ref())));

    runs::measure_cold_runs(&mut benchmarks, &publishers, options.runs)?;
    let pagefind = if selected_peers.contains(&Peer::Pagefind) {
        pagefind::measure_indexing(&riverlet, work_directory, &publishers)?
    } else {
        None
    };
    runs::warm_up_programs(&benchmarks, &publishers)?;
    for _ in 0..options.runs {
        runs::measure_each_program(RunKind::Idle, &mut benchmarks, &publishers)?;
    }

    let keep_directory = options.get_keep_directory(scenario);
    for run_number in 1..=options.runs {
        if run_number == options.runs
            && let Some(directory) = &keep_directory
        {
            save_browser_benchmark_inputs(&riverlet, &publishers, directory)?;
        }
        publishers.publish_hourly_items();
        runs::measure_each_program(RunKind::Hourly, &mut benchmarks, &publishers)?;
    }
    if let Some(directory) = &keep_directory {
        copy_directory(&riverlet.get_river_directory().join("."), directory)?;
    }

    let mut results: Vec<ProgramResults> =
        benchmarks.into_iter().map(|benchmark| benchmark.results).collect();
    let riverlet_results = results.remove(0);
    let mut comparison = Comparison {
        scenario,
        riverlet: riverlet_results,
        peers: results,
        pagefind,
        site_size: measure_directory(&riverlet.get_site_directory())?,
        month_runs: Vec::new(),
        commands: Vec::new(),
    };
    report::print_comparison(&comparison);
    riverlet.verify_search(&publishers)?;
    if !options.no_commands && scenario != Scenario::Tenfold {
        comparison.commands = commands::measure_commands(&riverlet, &publishers, options, work_directory)?;
        report::print_commands(&comparison.commands);
    }
    if options.month == Some(scenario) {
        comparison.month_runs = month::simulate_month(&riverlet, &mut publishers)?;
    }
    Ok(comparison)
}

/// Creates `directory` with the site as it is before the last hourly run, and the words to search for.
fn save_browser_benchmark_inputs(
    riverlet: &Riverlet,
    publishers: &Publishers,
    directory: &Path,
) -> Result<()> {
    fs::create_dir(directory)?;
    copy_directory(&riverlet.get_site_directory(), &directory.join("site-before"))?;
    fs::write(directory.join("words.json"), publishers.vocabulary.select_search_words().to_string())?;
    Ok(())
}
