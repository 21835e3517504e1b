//! The program's only source of the current time. `--now` sets its start time.

use std::time::Instant;

use jiff::Timestamp;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    start_millis: i64,
    start_instant: Instant,
}

impl Clock {
    pub fn starting_at(start: Timestamp) -> Self {
        Self { start_millis: start.as_millisecond(), start_instant: Instant::now() }
    }

    /// Returns the Unix time in milliseconds.
    pub fn now_millis(&self) -> i64 {
        self.start_millis + self.start_instant.elapsed().as_millis() as i64
    }

    /// Returns the Unix time in seconds.
    pub fn now_seconds(&self) -> i64 {
        self.now_millis().div_euclid(1000)
    }
}
