//! Prints measurements as Markdown.

use crate::commands::CommandMeasurement;
use crate::comparison::Comparison;
use crate::filesystem::DiskUsage;
use crate::measurement::{ResourceUsage, find_median};
use crate::options::Options;
use crate::programs::{self, RunMeasurement};
use crate::publishers::Publishers;
use crate::runs::RunKind;
use crate::scraping::PageSetMeasurement;
use crate::slow_hosts::SlowHostRun;

pub fn print_scenario_summary(publishers: &Publishers, options: &Options) {
    let Options { seed, rules, runs, .. } = options;
    println!(
        "{} feeds, {} items, {} of XML, {rules} rules, seed {seed}, {} cores, {} parallel jobs for peers.",
        format_integer(publishers.feeds.len() as u64),
        format_integer(publishers.count_items() as u64),
        format_bytes(publishers.count_bytes() as u64),
        programs::count_cores(),
        programs::count_parallel_jobs(),
    );
    println!(
        "An hourly run has {} new items. Medians of up to {runs} runs.",
        publishers.count_hourly_items()
    );
    println!("Peak memory is that of a program's largest process.\n");
}

pub fn print_comparison(comparison: &Comparison) {
    let Comparison { riverlet, peers, pagefind, site_size, .. } = comparison;
    let format_row = |kind: RunKind, name: &str, usage: ResourceUsage| {
        let ratio = usage.wall_seconds / riverlet.get_median_seconds(kind);
        format!("{kind:?} | {name} | {} | {ratio:.2}×", format_resource_usage(usage))
    };
    let mut rows = Vec::new();
    for kind in RunKind::ALL {
        for program in [riverlet].into_iter().chain(peers) {
            rows.push(format_row(kind, program.name, program.get_median_run(kind).usage));
        }
        if kind == RunKind::Cold
            && let Some(usage) = pagefind
        {
            rows.push(format_row(kind, "Pagefind", *usage));
        }
    }
    print_table("Run | Program | Wall | CPU | Peak memory | Wall, against Riverlet", rows);

    let mut rows = Vec::new();
    for kind in RunKind::ALL {
        let site_writes = riverlet.get_median_run(kind).site_writes;
        rows.push(format!("{kind:?} run wrote | {}", format_disk_usage(site_writes)));
    }
    rows.push(format!("Final size | {}", format_disk_usage(*site_size)));
    print_table("Riverlet's site | Files | Bytes", rows);
}

pub fn print_month(runs: &[RunMeasurement], item_count: usize, site_size: DiskUsage) {
    println!(
        "After a month of hourly runs there are {} items, and the site has {} files and {}.\n",
        format_integer(item_count as u64),
        format_integer(site_size.file_count),
        format_bytes(site_size.byte_count)
    );
    let mut sorted_runs = runs.to_vec();
    sorted_runs.sort_by(|left, right| left.usage.wall_seconds.total_cmp(&right.usage.wall_seconds));
    let rows = [("Median", 50), ("99th percentile", 99), ("Worst", 100)].map(|(label, percentile)| {
        let run = sorted_runs[(sorted_runs.len() - 1) * percentile / 100];
        format!("{label} | {} | {}", format_resource_usage(run.usage), format_disk_usage(run.site_writes))
    });
    print_table("Run of the month, by time | Wall | CPU | Peak memory | Files written | Bytes written", rows);
}

pub fn print_slow_host_runs(runs: &[SlowHostRun]) {
    let rows = runs.iter().map(|run| {
        format!(
            "{} | {} | {} | {:.2}×",
            run.label,
            format_duration(run.wall_seconds),
            format_duration(run.slowest_host_seconds),
            run.wall_seconds / run.slowest_host_seconds
        )
    });
    print_table("Run | Wall | Slowest host | Ratio", rows);
}

pub fn print_commands(commands: &[CommandMeasurement]) {
    let rows = commands
        .iter()
        .map(|command| format!("{} | {}", command.label, format_resource_usage(command.usage)));
    print_table("Command | Wall | CPU | Peak memory", rows);
}

pub fn print_page_sets(page_sets: &[PageSetMeasurement]) {
    let rows = page_sets.iter().map(|PageSetMeasurement { label, wall_seconds }| {
        let median = format_duration(*find_median(wall_seconds, |seconds| **seconds));
        let worst = format_duration(wall_seconds.iter().copied().fold(0.0, f64::max));
        format!("{label} | {} | {median} | {worst}", wall_seconds.len())
    });
    print_table("Command | Pages | Median | Worst", rows);
}

/// Prints a table. `header` and each row are cells separated by `|`, without the outer bars.
pub fn print_table(header: &str, rows: impl IntoIterator<Item = String>) {
    println!("| {header} |\n|{}", " --- |".repeat(header.split('|').count()));
    for row in rows {
        println!("| {row} |");
    }
    println!();
}

/// Returns two table cells: file count and size.
fn format_disk_usage(usage: DiskUsage) -> String {
    format!("{} | {}", format_integer(usage.file_count), format_bytes(usage.byte_count))
}

/// Returns three table cells: wall time, CPU time and peak memory.
fn format_resource_usage(usage: ResourceUsage) -> String {
    format!(
        "{} | {} | {:.0} MiB",
        format_duration(usage.wall_seconds),
        format_duration(usage.cpu_seconds),
        usage.peak_memory_mib
    )
}

fn format_duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

fn format_bytes(byte_count: u64) -> String {
    match byte_count {
        0..1_000 => format!("{byte_count} B"),
        1_000..1_000_000 => format!("{:.0} KB", byte_count as f64 / 1e3),
        _ => format!("{:.1} MB", byte_count as f64 / 1e6),
    }
}

/// Formats `number` with commas as thousands separators.
pub fn format_integer(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", format_integer(number / 1000), number % 1000)
    }
}
