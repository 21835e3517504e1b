//! The files that a backup reads and writes besides the database: settings and temporary files.

use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::config::{FEEDS_FILE, RULES_FILE};
use crate::project::DATA_DIRECTORY;
use crate::util::atomic_file::get_parent_directory;

/// The files and directories that the user edits.
pub const SETTINGS_PATHS: [&str; 4] = [FEEDS_FILE, RULES_FILE, "pages", "themes"];

const SCRATCH_PREFIX: &str = "scratch-";
const SCRATCH_LOCK_FILE: &str = "lock";

/// A temporary directory inside `data/`, which is private and on the same file system as the database.
pub struct ScratchDirectory {
    directory: TempDir,
    /// Locked while the directory is in use.
    _lock: File,
}

impl ScratchDirectory {
    /// Also deletes the scratch directories of processes that were killed.
    pub fn new(river_directory: &Path) -> Result<Self> {
        let data_directory = river_directory.join(DATA_DIRECTORY);
        for entry in fs::read_dir(&data_directory)?.flatten() {
            if is_stale_scratch_directory(&entry) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        let directory = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(data_directory)?;
        let lock = File::create(directory.path().join(SCRATCH_LOCK_FILE))?;
        lock.lock()?;
        Ok(Self { directory, _lock: lock })
    }

    pub fn get_path(&self) -> &Path {
        self.directory.path()
    }
}

fn is_stale_scratch_directory(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(SCRATCH_PREFIX.as_bytes())
        && File::open(entry.path().join(SCRATCH_LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_ok())
}

/// Returns the files under `SETTINGS_PATHS`, relative to `directory`. Hidden entries, such as a theme's `.git`,
/// are omitted.
pub fn list_settings_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut relative_paths = Vec::new();
    for name in SETTINGS_PATHS {
        let root = directory.join(name);
        if !root.exists() {
            continue;
        }
        for entry in WalkDir::new(root).into_iter().filter_entry(is_visible) {
            let path = entry?.into_path();
            if path.is_file() {
                relative_paths.push(path.strip_prefix(directory)?.to_owned());
            }
        }
    }
    Ok(relative_paths)
}

pub fn create_file_with_parents(path: &Path) -> io::Result<File> {
    fs::create_dir_all(get_parent_directory(path))?;
    File::create(path)
}
