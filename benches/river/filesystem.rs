//! Copies, measures and flushes directories.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

#[derive(Clone, Copy, Default)]
pub struct DiskUsage {
    pub file_count: u64,
    pub byte_count: u64,
}

/// Returns the number and total size of the regular files under `directory`.
pub fn measure_directory(directory: &Path) -> Result<DiskUsage> {
    let mut usage = DiskUsage::default();
    for entry in WalkDir::new(directory) {
        let metadata = entry?.metadata()?;
        if metadata.is_file() {
            usage.file_count += 1;
            usage.byte_count += metadata.len();
        }
    }
    Ok(usage)
}

/// Copies `source` recursively. Preserves modification times, from which web servers derive validators.
pub fn copy_directory(source: &Path, destination: &Path) -> Result<()> {
    run_command(Command::new("cp").arg("--archive").arg("--").arg(source).arg(destination))
}

/// Waits until all pending writes to the file system that contains `path` are on disk.
pub fn flush_file_system(path: &Path) -> Result<()> {
    run_command(Command::new("sync").arg("--file-system").arg(path))
}

pub fn path_to_str(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("path {} is not valid UTF-8", path.display()))
}

fn run_command(command: &mut Command) -> Result<()> {
    let status = command.status()?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}
