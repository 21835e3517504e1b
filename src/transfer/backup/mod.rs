//! Saves a river to one encrypted file, and restores it.

mod archive;
mod files;
mod marks;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::config::env::Env;
use crate::domain::marks::Marks;
use crate::project::secret::{SECRET_VARIABLE, Secret};
use crate::project::{self, DATA_DIRECTORY, DATABASE_PATH};
use crate::store::{self, Store};
use crate::util::atomic_file;
use crate::util::time::to_timestamp;
use archive::DATABASE_ENTRY;
pub use files::SETTINGS_PATHS;
use files::{ScratchDirectory, create_file_with_parents, list_settings_files};
pub use marks::MarksSource;

/// The directory in `data/` for restored settings that differ from the river's.
const CONFLICTS_DIRECTORY: &str = "restored";

#[derive(Serialize)]
pub struct BackupReport {
    pub items: u32,
    pub bytes: u64,
}

#[derive(Serialize)]
pub struct RestoreReport {
    pub items: u32,
    /// The copy of the database that was replaced, if there was one.
    pub replaced: Option<PathBuf>,
    /// Where the marks made since the backup were found, if anywhere.
    pub marks_source: Option<MarksSource>,
    /// Copies of the backup's settings files that differ from the river's, which are not changed.
    pub other_settings: Vec<PathBuf>,
}

/// Writes a backup of the river in `directory` to `backup_path`, atomically. It neither takes the lock nor
/// parses the configuration, so it works during a run and with an invalid `feeds.toml`.
pub fn create_backup(directory: &Path, backup_path: &Path) -> Result<BackupReport> {
    let database_path = directory.join(DATABASE_PATH);
    let env = Env::load(directory)?;
    ensure!(database_path.exists(), "there is no database at {}", database_path.display());
    let secret = Secret::load_current(&env).ok_or_else(|| project::missing_secret_error(directory))?;
    // A read-only connection would leave the write-ahead log and its index behind.
    let store = Store::open_read_write(&database_path)?;
    secret.is_current_in(&store, &env)?;
    ensure!(may_overwrite(backup_path, &env), "the path exists and is not a backup of this river");

    let scratch_directory = ScratchDirectory::new(directory)?;
    let database_copy = scratch_directory.get_path().join(DATABASE_ENTRY);
    store.copy_to(&database_copy)?;
    let mut item_count = 0;
    atomic_file::replace_file(backup_path, |output| {
        // A failed integrity check discards the new file, so a corrupt database never replaces a valid backup.
        let (check_result, write_result) = rayon::join(
            || Store::check_integrity(&database_copy),
            || archive::write_archive(directory, &database_copy, &secret, output),
        );
        item_count = check_result?;
        write_result
    })?;
    Ok(BackupReport { items: item_count, bytes: fs::metadata(backup_path)?.len() })
}

/// Returns true if `path` does not exist, is an empty file, or is a backup under one of this river's secrets.
fn may_overwrite(path: &Path, env: &Env) -> bool {
    let Ok(metadata) = fs::metadata(path) else { return true };
    metadata.is_file() && (metadata.len() == 0 || archive::open_decrypted(path, env).is_ok())
}

/// Restores `backup_path` into `directory`. Nothing is replaced until the whole file is decrypted and its
/// database has passed the integrity check. `read_site_marks` returns the marks that the site publishes.
pub fn restore_backup(
    directory: &Path,
    backup_path: &Path,
    now: i64,
    read_site_marks: impl FnOnce(&Secret) -> Result<Option<Marks>>,
) -> Result<RestoreReport> {
    let env = Env::load(directory)?;
    let secret = Secret::load_current(&env).with_context(|| {
        format!("{SECRET_VARIABLE} is not set; set it to the backup's secret in .env or the environment")
    })?;
    let plaintext = archive::open_decrypted(backup_path, &env)?;
    let _lock = project::acquire_lock(directory)?;
    let scratch_directory = ScratchDirectory::new(directory)?;
    archive::extract_archive(plaintext, scratch_directory.get_path())?;
    let extracted_database = scratch_directory.get_path().join(DATABASE_ENTRY);
    let store = Store::open_and_migrate(&extracted_database)?;
    let secret = Secret::load_for_store(&env, &store)?.unwrap_or(secret);
    secret.is_current_in(&store, &env)?;
    drop(store);
    let item_count = Store::check_integrity(&extracted_database)?;

    let database_path = directory.join(DATABASE_PATH);
    let replaced = copy_existing_database(&database_path, now)?;
    let marks_source =
        marks::merge_newer_marks(&extracted_database, &database_path, || read_site_marks(&secret))?;
    store::install_database(&extracted_database, &database_path)?;
    let other_settings = restore_settings(scratch_directory.get_path(), directory)?;
    Ok(RestoreReport { items: item_count, replaced, marks_source, other_settings })
}

/// Copies the database to an unused name in its directory. Returns that path, or `None` if there is no database.
fn copy_existing_database(database_path: &Path, now: i64) -> Result<Option<PathBuf>> {
    if !database_path.exists() {
        return Ok(None);
    }
    let timestamp = to_timestamp(now).strftime("%Y-%m-%d-%H%M%S").to_string();
    let mut copy_path = database_path.with_file_name(format!("replaced-{timestamp}.db"));
    let mut suffix = 1;
    while copy_path.exists() {
        suffix += 1;
        copy_path.set_file_name(format!("replaced-{timestamp}-{suffix}.db"));
    }
    store::copy_database_files(database_path, &copy_path)?;
    Ok(Some(copy_path))
}

/// Copies the settings files that the river lacks. Those that differ are copied to `CONFLICTS_DIRECTORY`
/// instead, and their paths there are returned.
fn restore_settings(source_directory: &Path, river_directory: &Path) -> Result<Vec<PathBuf>> {
    let mut conflict_paths = Vec::new();
    for relative_path in list_settings_files(source_directory)? {
        let content = fs::read(source_directory.join(&relative_path))?;
        let destination = river_directory.join(&relative_path);
        if !destination.exists() {
            create_file_with_parents(&destination)?.write_all(&content)?;
        } else if fs::read(&destination)? != content {
            let conflict_path =
                river_directory.join(DATA_DIRECTORY).join(CONFLICTS_DIRECTORY).join(relative_path);
            create_file_with_parents(&conflict_path)?.write_all(&content)?;
            conflict_paths.push(conflict_path);
        }
    }
    Ok(conflict_paths)
}
