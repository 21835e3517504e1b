//! Subprocesses.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs `program` and returns its trimmed standard output. If it fails, the error contains its standard
/// error.
pub fn capture_output(
    working_directory: &Path,
    program: &str,
    arguments: &[impl AsRef<OsStr>],
) -> Result<String> {
    let mut command = Command::new(program);
    command.current_dir(working_directory).args(arguments).stdin(Stdio::null());
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
