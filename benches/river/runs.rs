//! Measures cold, idle and hourly runs, and verifies that each program stored every item.

use std::fs;

use anyhow::{Result, ensure};

use crate::filesystem::copy_directory;
use crate::measurement::find_median;
use crate::programs::{Program, RunMeasurement};
use crate::publishers::{Publishers, ResponseCounts};

/// A cold run that takes longer than this is not repeated.
const MAX_REPEATED_COLD_RUN_SECONDS: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunKind {
    /// Every item is new.
    Cold,
    /// No feed has changed.
    Idle,
    /// Some feeds have one new item each.
    Hourly,
}

impl RunKind {
    pub const ALL: [Self; 3] = [Self::Cold, Self::Idle, Self::Hourly];
}

struct Sample {
    kind: RunKind,
    measurement: RunMeasurement,
}

/// The measurements of one program's runs.
pub struct ProgramResults {
    pub name: &'static str,
    samples: Vec<Sample>,
}

impl ProgramResults {
    /// Returns the run of `kind` with the median wall time. Panics if there is no run of `kind`.
    pub fn get_median_run(&self, kind: RunKind) -> RunMeasurement {
        let samples = self.samples.iter().filter(|sample| sample.kind == kind);
        find_median(samples, |sample| sample.measurement.usage.wall_seconds).measurement
    }

    pub fn get_median_seconds(&self, kind: RunKind) -> f64 {
        self.get_median_run(kind).usage.wall_seconds
    }

    /// Returns the highest peak memory of any run.
    pub fn get_peak_memory_mib(&self) -> f64 {
        self.samples.iter().map(|sample| sample.measurement.usage.peak_memory_mib).fold(0.0, f64::max)
    }
}

/// A program and the results collected for it so far.
pub struct ProgramBenchmark<'a> {
    program: &'a dyn Program,
    pub results: ProgramResults,
}

impl<'a> ProgramBenchmark<'a> {
    pub fn new(program: &'a dyn Program) -> Self {
        Self { program, results: ProgramResults { name: program.get_name(), samples: Vec::new() } }
    }

    /// Runs the program once, verifies the run and records its measurement.
    fn measure_run(&mut self, kind: RunKind, publishers: &Publishers) -> Result<RunMeasurement> {
        let measurement = self.program.update_feeds(publishers)?;
        eprintln!("{kind:?}: {} took {:.3} s", self.results.name, measurement.usage.wall_seconds);
        verify_run(kind, self.program, publishers)?;
        self.results.samples.push(Sample { kind, measurement });
        Ok(measurement)
    }
}

/// Runs each program from its initial state up to `run_count` times. The state of the last run is kept.
pub fn measure_cold_runs(
    benchmarks: &mut [ProgramBenchmark],
    publishers: &Publishers,
    run_count: u8,
) -> Result<()> {
    for benchmark in benchmarks {
        let home_directory = benchmark.program.get_home_directory();
        let initial_state = home_directory.with_extension("initial");
        copy_directory(home_directory, &initial_state)?;
        for run_number in 1..=run_count {
            let measurement = benchmark.measure_run(RunKind::Cold, publishers)?;
            if measurement.usage.wall_seconds > MAX_REPEATED_COLD_RUN_SECONDS || run_number == run_count {
                break;
            }
            fs::rename(home_directory, home_directory.with_extension(run_number.to_string()))?;
            copy_directory(&initial_state, home_directory)?;
        }
    }
    Ok(())
}

/// Runs each program once, sequentially, on the current feeds.
pub fn measure_each_program(
    kind: RunKind,
    benchmarks: &mut [ProgramBenchmark],
    publishers: &Publishers,
) -> Result<()> {
    for benchmark in benchmarks {
        benchmark.measure_run(kind, publishers)?;
    }
    Ok(())
}

/// Returns an error unless `program` made the requests expected for `kind` and stored every item.
/// Resets the response counts, so it must be called after every run.
pub fn verify_run(kind: RunKind, program: &dyn Program, publishers: &Publishers) -> Result<()> {
    let name = program.get_name();
    let feed_count = publishers.feeds.len();
    let ok_count = match kind {
        RunKind::Idle if program.sends_conditional_requests() => 0,
        RunKind::Hourly if program.sends_conditional_requests() => publishers.count_hourly_items(),
        _ => feed_count,
    };
    let expected_responses = ResponseCounts { ok: ok_count, not_modified: feed_count - ok_count };
    let responses = publishers.take_response_counts();
    ensure!(
        responses == expected_responses,
        "{kind:?}: {name} received {responses}; expected {expected_responses}"
    );

    let stored_count = program.count_stored_items()?;
    let expected_count = publishers.count_items();
    ensure!(
        stored_count == expected_count,
        "{kind:?}: {name} stored {stored_count} items; expected {expected_count}"
    );
    Ok(())
}

/// Performs the unmeasured runs that each program needs to reach its steady state.
pub fn warm_up_programs(benchmarks: &[ProgramBenchmark], publishers: &Publishers) -> Result<()> {
    for ProgramBenchmark { program, .. } in benchmarks {
        for _ in 0..program.get_warm_up_run_count() {
            eprintln!("Warming up {}", program.get_name());
            program.update_feeds(publishers)?;
            publishers.take_response_counts();
        }
    }
    Ok(())
}
