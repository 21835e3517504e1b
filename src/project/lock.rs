//! The lock that lets one command at a time change a river.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result};

use super::DATA_DIRECTORY;

#[derive(Debug, thiserror::Error)]
#[error("another run holds this river's lock; nothing was changed, so try again when it ends")]
pub struct AlreadyLockedError;

/// Released when it is dropped, or when the process ends in any way.
pub struct ProjectLock {
    _file: File,
}

/// Returns [`AlreadyLockedError`] at once if the lock is taken. Creates `data/`, readable only by its owner.
pub fn acquire_lock(directory: &Path) -> Result<ProjectLock> {
    let data_directory = directory.join(DATA_DIRECTORY);
    let file = create_lock_file(&data_directory)
        .with_context(|| format!("cannot write to {}", data_directory.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(ProjectLock { _file: file }),
        Err(TryLockError::WouldBlock) => Err(AlreadyLockedError.into()),
        Err(TryLockError::Error(error)) => Err(error).context("cannot take the river's lock"),
    }
}

fn create_lock_file(data_directory: &Path) -> std::io::Result<File> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(data_directory)?;
    File::create(data_directory.join("riverlet.lock"))
}
