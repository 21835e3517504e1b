//! Measures the time and memory that a child process uses.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::filesystem::flush_file_system;

/// Programs are started through GNU time because a direct child would inherit this process's peak
/// memory, which includes every generated feed.
const GNU_TIME_PATH: &str = "/usr/bin/time";

#[derive(Clone, Copy)]
pub struct ResourceUsage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// If the program starts several processes, the peak of the largest one.
    pub peak_memory_mib: f64,
}

/// Returns an error if GNU time is not installed.
pub fn require_gnu_time() -> Result<()> {
    let output = Command::new(GNU_TIME_PATH).arg("--version").output();
    ensure!(
        output.is_ok_and(|output| output.status.success()),
        "the benchmark requires GNU time at {GNU_TIME_PATH} (Debian package `time`)"
    );
    Ok(())
}

/// Runs `program` with `HOME` set to `home_directory` and writes its standard output to `stdout_path`.
/// Returns its resource usage, or an error if it exits with a non-zero status.
pub fn measure_process(
    program: impl AsRef<OsStr>,
    arguments: &[&str],
    home_directory: &Path,
    stdout_path: &Path,
) -> Result<ResourceUsage> {
    let usage_path = home_directory.join("usage");
    let mut command = Command::new(GNU_TIME_PATH);
    command.args(["--format", "%U %S %M", "--output"]).arg(&usage_path).arg(&program).args(arguments);
    // The caller's environment (CI, proxies, secrets) must not affect the measured program.
    command.env_clear().env("HOME", home_directory).env("LANG", "C.UTF-8");
    if let Some(search_path) = std::env::var_os("PATH") {
        command.env("PATH", search_path);
    }
    command.stdin(Stdio::null()).stdout(File::create(stdout_path)?);

    // Without this, the program's fsync calls would wait for the previous program's writes.
    flush_file_system(home_directory)?;
    let start = Instant::now();
    let output = command.output()?;
    let wall_seconds = start.elapsed().as_secs_f64();
    ensure!(
        output.status.success(),
        "{} {arguments:?} failed with {}:\n{}",
        program.as_ref().display(),
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );

    let usage_text = fs::read_to_string(usage_path)?;
    let values: Vec<f64> = usage_text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let [user_seconds, system_seconds, peak_memory_kib] = *values
        .first_chunk()
        .with_context(|| format!("GNU time printed {} values; expected 3", values.len()))?;
    Ok(ResourceUsage {
        wall_seconds,
        cpu_seconds: user_seconds + system_seconds,
        peak_memory_mib: peak_memory_kib / 1024.0,
    })
}

/// Returns the value with the median key (the upper median for an even count). Panics if `values` is empty.
pub fn find_median<T>(values: impl IntoIterator<Item = T>, get_key: impl Fn(&T) -> f64) -> T {
    let mut values = Vec::from_iter(values);
    values.sort_by(|left, right| get_key(left).total_cmp(&get_key(right)));
    values.swap_remove(values.len() / 2)
}
