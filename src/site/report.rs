//! The result of a build, and the timing of its steps.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct BuildReport {
    pub files_written: u64,
    pub bytes_written: u64,
    /// The directory of the front page. `None` in CI, where logs may be public and the path may contain a token.
    #[serde(rename = "site")]
    pub home_directory: Option<PathBuf>,
    /// How many of the lowest sequence numbers the site omits to fit its limits.
    pub items_left_out: u32,
    /// How many of the lowest sequence numbers have no body in the site, `items_left_out` included.
    pub bodies_left_out: u32,
    /// In the order in which they ran.
    #[serde(skip)]
    pub steps: Vec<StepDuration>,
}

#[derive(Debug)]
pub struct StepDuration {
    pub name: &'static str,
    pub duration: Duration,
}

/// Measures consecutive steps.
pub(super) struct StepTimer {
    step_start: Instant,
    durations: Vec<StepDuration>,
}

impl StepTimer {
    pub fn start() -> Self {
        Self { step_start: Instant::now(), durations: Vec::new() }
    }

    /// Records the time since the previous step finished under `name`.
    pub fn finish_step(&mut self, name: &'static str) {
        self.durations.push(StepDuration { name, duration: self.step_start.elapsed() });
        self.step_start = Instant::now();
    }

    pub fn into_durations(self) -> Vec<StepDuration> {
        self.durations
    }
}
