//! Compares the results of one benchmark invocation with the performance targets.

use crate::commands::CommandKind;
use crate::comparison::Comparison;
use crate::measurement::find_median;
use crate::programs::Sfeed;
use crate::report::{self, format_integer};
use crate::runs::RunKind::{self, Cold, Hourly, Idle};
use crate::scenario::Scenario::{self, Large, Small, Tenfold, Usual};
use crate::slow_hosts::SlowHostRun;
use Bound::{AtLeast, AtMost};

/// The factor by which a result may exceed an approximate target.
const TOLERANCE: f64 = 1.25;

#[derive(Default)]
pub struct BenchmarkResults {
    pub comparisons: Vec<Comparison>,
    pub slow_host_runs: Vec<SlowHostRun>,
}

impl BenchmarkResults {
    fn find_comparison(&self, scenario: Scenario) -> Option<&Comparison> {
        self.comparisons.iter().find(|comparison| comparison.scenario == scenario)
    }

    /// Returns Riverlet's time in `larger` divided by its time in `smaller`, if both scenarios ran.
    fn compute_scaling_ratio(&self, kind: RunKind, smaller: Scenario, larger: Scenario) -> Option<f64> {
        let smaller_seconds = self.find_comparison(smaller)?.riverlet.get_median_seconds(kind);
        let larger_seconds = self.find_comparison(larger)?.riverlet.get_median_seconds(kind);
        Some(larger_seconds / smaller_seconds)
    }

    /// Returns the longest run divided by the slowest host. Both maxima come from runs with timeouts,
    /// which are the runs that the target applies to.
    fn compute_slow_host_ratio(&self) -> Option<f64> {
        let slowest_host = self.slow_host_runs.iter().map(|run| run.slowest_host_seconds).reduce(f64::max)?;
        let longest_run = self.slow_host_runs.iter().map(|run| run.wall_seconds).reduce(f64::max)?;
        Some(longest_run / slowest_host)
    }
}

enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

#[derive(Default)]
struct TargetTable {
    rows: Vec<String>,
}

/// Prints whether each target was met. Omits the targets whose scenario or peer did not run.
pub fn print_targets(results: &BenchmarkResults) {
    let mut table = TargetTable::default();
    if let Some(small) = results.find_comparison(Small) {
        table.add_row("Small, cold: fastest peer ÷ Riverlet", compute_speedup(small, Cold), AtLeast(2.0));
    }
    if let Some(usual) = results.find_comparison(Usual) {
        table.add_usual_targets(usual, results);
    }
    if let Some(large) = results.find_comparison(Large) {
        table.add_large_targets(large);
    }
    if let Some(tenfold) = results.find_comparison(Tenfold) {
        table.add_tenfold_targets(tenfold, results);
    }
    table.add_row(
        "Slow hosts: longest run ÷ slowest host",
        results.compute_slow_host_ratio(),
        AtMost(TOLERANCE),
    );

    if !table.rows.is_empty() {
        println!("## Targets\n");
        report::print_table("Measure | Figure | Target | Result", table.rows);
    }
}

impl TargetTable {
    /// Adds a row that compares `value` with `bound`. Does nothing if `value` is `None`.
    fn add_row(&mut self, label: &str, value: Option<f64>, bound: Bound) {
        let Some(value) = value else { return };
        let (target, is_met) = match bound {
            AtLeast(minimum) => (format!("≥ {}", format_value(minimum)), value >= minimum),
            AtMost(maximum) => (format!("≤ {}", format_value(maximum)), value <= maximum),
        };
        let result = if is_met { "met" } else { "**missed**" };
        self.rows.push(format!("{label} | {} | {target} | {result}", format_value(value)));
    }

    fn add_usual_targets(&mut self, usual: &Comparison, results: &BenchmarkResults) {
        if let Some(sfeed_seconds) = get_sfeed_cold_seconds(usual) {
            let riverlet_seconds = usual.riverlet.get_median_seconds(Cold);
            self.add_row(
                "Usual, cold: sfeed ÷ Riverlet",
                Some(sfeed_seconds / riverlet_seconds),
                AtLeast(2.0),
            );
            let speedup =
                usual.pagefind.map(|pagefind| (sfeed_seconds + pagefind.wall_seconds) / riverlet_seconds);
            self.add_row("Usual, cold: sfeed and Pagefind ÷ Riverlet", speedup, AtLeast(10.0));
        }
        for (kind, name) in [(Idle, "idle"), (Hourly, "hourly")] {
            let speedup = compute_speedup(usual, kind);
            self.add_row(&format!("Usual, {name}: fastest peer ÷ Riverlet"), speedup, AtLeast(10.0));
            let scaling_ratio = results.compute_scaling_ratio(kind, Usual, Large);
            self.add_row(&format!("Large ÷ usual, {name}"), scaling_ratio, AtMost(1.5));
        }
    }

    fn add_large_targets(&mut self, large: &Comparison) {
        let slowdown =
            get_sfeed_cold_seconds(large).map(|seconds| large.riverlet.get_median_seconds(Cold) / seconds);
        self.add_row("Large, cold: Riverlet ÷ sfeed", slowdown, AtMost(2.0));
        self.add_row("Large: peak memory, MiB", Some(large.riverlet.get_peak_memory_mib()), AtMost(400.0));
        let kilobytes_written = get_hourly_bytes_written(large) as f64 / 1e3;
        self.add_row("Large, hourly: site written, KB", Some(kilobytes_written), AtMost(1e3));
        let interactive_ms = get_slowest_command_ms(large, CommandKind::Interactive);
        self.add_row("Large: slowest interactive command, ms", interactive_ms, AtMost(100.0));
        let full_scan_ms = get_slowest_command_ms(large, CommandKind::FullScan);
        self.add_row("Large: full-text scan, ms", full_scan_ms, AtMost(2e3));
    }

    fn add_tenfold_targets(&mut self, tenfold: &Comparison, results: &BenchmarkResults) {
        let scaling_ratio = results.compute_scaling_ratio(Cold, Large, Tenfold);
        self.add_row("Tenfold ÷ large, cold", scaling_ratio, AtMost(10.0 * TOLERANCE));
        self.add_row(
            "Tenfold: peak memory, MiB",
            Some(tenfold.riverlet.get_peak_memory_mib()),
            AtMost(1024.0),
        );
        self.add_row("Tenfold: site, files", Some(tenfold.site_size.file_count as f64), AtMost(19_000.0));
        self.add_row("Tenfold: site, MB", Some(tenfold.site_size.byte_count as f64 / 1e6), AtMost(900.0));
    }
}

fn get_sfeed_cold_seconds(comparison: &Comparison) -> Option<f64> {
    let sfeed = comparison.peers.iter().find(|peer| peer.name == Sfeed::NAME)?;
    Some(sfeed.get_median_seconds(Cold))
}

/// Returns the fastest peer's time divided by Riverlet's, or `None` if no peer ran.
fn compute_speedup(comparison: &Comparison, kind: RunKind) -> Option<f64> {
    let peer_seconds = comparison.peers.iter().map(|peer| peer.get_median_seconds(kind)).reduce(f64::min)?;
    Some(peer_seconds / comparison.riverlet.get_median_seconds(kind))
}

fn get_slowest_command_ms(comparison: &Comparison, kind: CommandKind) -> Option<f64> {
    let commands = comparison.commands.iter().filter(|command| command.kind == kind);
    commands.map(|command| command.usage.wall_seconds * 1e3).reduce(f64::max)
}

/// Returns the median bytes written over the simulated month or, without one, by the median hourly run.
fn get_hourly_bytes_written(comparison: &Comparison) -> u64 {
    if comparison.month_runs.is_empty() {
        return comparison.riverlet.get_median_run(Hourly).site_writes.byte_count;
    }
    find_median(&comparison.month_runs, |run| run.site_writes.byte_count as f64).site_writes.byte_count
}

/// Rounds to two decimal places below 100, and to an integer from 100.
fn format_value(value: f64) -> String {
    if value < 100.0 {
        ((value * 100.0).round() / 100.0).to_string()
    } else {
        format_integer(value.round() as u64)
    }
}
