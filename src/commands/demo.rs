//! `demo`: prepares a directory for the sample river, and runs it.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::run::{RunReport, Runner};
use super::{CommandContext, CommandResult};
use crate::config::ConfigError;
use crate::feeds::schedule::FetchScope;
use crate::project::secret::Secret;
use crate::project::{DATA_DIRECTORY, DATABASE_PATH, SITE_DIRECTORY};
use crate::site::get_home_directory;
use crate::site::theme::Theme;

/// Holds the hash of a directory as `demo` left it.
const MARKER_FILE: &str = ".riverlet-demo";

/// Accepts an empty directory, or an earlier demo in which nothing has changed, whose database and site it deletes.
pub fn prepare_directory(directory: &Path) -> CommandResult<()> {
    fs::create_dir_all(directory)?;
    if let Ok(recorded_hash) = fs::read_to_string(directory.join(MARKER_FILE)) {
        if recorded_hash != hash_directory(directory)? {
            let directory = directory.display();
            let message = format!("{directory} is not empty: it has an earlier demo, which has been changed");
            let help =
                format!("read it with `riverlet -C {directory} serve`, or give the demo an empty directory");
            return Err(ConfigError::new(message, help).into());
        }
        fs::remove_dir_all(directory.join(DATA_DIRECTORY))?;
        return Ok(fs::remove_dir_all(directory.join(SITE_DIRECTORY))?);
    }
    if fs::read_dir(directory)?.next().is_some() {
        let message = format!("{} is not empty", directory.display());
        return Err(ConfigError::new(message, "give the demo an empty directory, or leave out -C").into());
    }
    Ok(Secret::generate_into(directory)?)
}

/// Like a run, but the report names the site's directory in CI too, since a demo has no secret to protect.
pub fn run_demo(context: CommandContext<'_>) -> CommandResult<RunReport> {
    let config = context.load_config()?;
    let mut runner = Runner::lock_river(context, &config)?;
    let mut report = runner.run_all_steps(&Theme::load(&config)?, FetchScope::DueFeeds)?;
    report.build.home_directory =
        Some(std::path::absolute(get_home_directory(&config, &runner.project.secret))?);
    // Closing the database writes to its file.
    drop(runner);
    fs::write(context.directory.join(MARKER_FILE), hash_directory(context.directory)?)?;
    Ok(report)
}

/// Returns a hash of the paths and contents below `directory`, without the marker and the files that SQLite
/// creates for a reader.
fn hash_directory(directory: &Path) -> anyhow::Result<String> {
    let mut hasher = blake3::Hasher::new();
    for entry in WalkDir::new(directory).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let relative_path = entry.path().strip_prefix(directory)?;
        let is_reader_file = match relative_path.to_str().and_then(|path| path.strip_prefix(DATABASE_PATH)) {
            Some("-shm") => true,
            Some("-wal") => entry.metadata()?.len() == 0,
            _ => false,
        };
        if is_reader_file || relative_path == MARKER_FILE {
            continue;
        }
        hasher.update(relative_path.as_os_str().as_encoded_bytes());
        if entry.file_type().is_file() {
            hasher.update_reader(fs::File::open(entry.path())?)?;
        }
    }
    Ok(hasher.finalize().to_string())
}
