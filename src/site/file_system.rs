//! Lists and removes files in the site directory. No error names a directory, since its name may be a token.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::paths;

/// Returns the id that Linux generates at each boot, or an empty string on other systems.
pub fn read_boot_id() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()
}

/// Returns the subdirectories of `directory` whose names are tokens; none if `directory` cannot be read.
pub fn list_token_directories(directory: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(directory) else { return Vec::new() };
    entries
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(paths::is_token))
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect()
}

/// Returns the relative path of each file below `directory`, with `/` as the separator.
///
/// Skips `.git`, and returns no paths if `directory` does not exist.
pub fn list_files(directory: &Path) -> io::Result<Vec<String>> {
    let prefix_length = directory.as_os_str().len() + 1;
    let mut relative_paths = Vec::new();
    for entry in WalkDir::new(directory).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = match entry {
            Ok(entry) => entry,
            Err(_) if !directory.exists() => continue,
            // The message of a `walkdir::Error` contains the path.
            Err(error) => {
                return Err(error.into_io_error().unwrap_or_else(|| io::Error::other("symbolic link loop")));
            }
        };
        if entry.file_type().is_file()
            && let Some(path) = entry.path().to_str()
        {
            relative_paths.push(path[prefix_length..].replace('\\', "/"));
        }
    }
    Ok(relative_paths)
}

/// Removes a file if it exists, and then each directory in `relative_path` that is empty, except `data`.
pub fn remove_file(base_directory: &Path, relative_path: &str) -> Result<()> {
    if let Err(error) = fs::remove_file(base_directory.join(relative_path))
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(error).with_context(|| format!("cannot remove {}", paths::get_file_name(relative_path)));
    }
    for directory in Path::new(relative_path).ancestors().skip(1) {
        let is_removable = directory.file_name().is_some() && directory != "data";
        if is_removable && fs::remove_dir(base_directory.join(directory)).is_err() {
            break;
        }
    }
    Ok(())
}
