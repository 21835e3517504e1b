//! The database as a file: creating, copying, checking and replacing it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ErrorCode};

use super::Store;
use crate::util::atomic_file;

const WAL_SUFFIX: &str = "-wal";
const SHARED_MEMORY_SUFFIX: &str = "-shm";

#[derive(Debug, thiserror::Error)]
pub(super) enum CorruptionError {
    #[error("it is empty")]
    EmptyFile,
    #[error("it is not a Riverlet database")]
    WrongApplicationId,
    #[error("the database fails its check: {0}")]
    FailedIntegrityCheck(String),
}

/// Returns true if `error` was caused by a database that only a backup can repair.
pub fn is_corruption_error(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let code = cause.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
        cause.is::<CorruptionError>()
            || matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    })
}

fn append_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove_wal_files(database_path: &Path) -> Result<()> {
    for suffix in [WAL_SUFFIX, SHARED_MEMORY_SUFFIX] {
        if let Err(error) = fs::remove_file(append_suffix(database_path, suffix))
            && error.kind() != ErrorKind::NotFound
        {
            return Err(error.into());
        }
    }
    Ok(())
}

/// Moves the closed database at `source` to `destination`.
pub fn install_database(source: &Path, destination: &Path) -> Result<()> {
    // SQLite would apply the write-ahead log of the replaced database to the new one.
    remove_wal_files(destination)?;
    Ok(atomic_file::rename_durably(source, destination)?)
}

/// Copies a database and its write-ahead log byte for byte, which also works if it is too corrupt to open.
pub fn copy_database_files(source: &Path, destination: &Path) -> Result<()> {
    for suffix in ["", WAL_SUFFIX] {
        let source_file = append_suffix(source, suffix);
        if source_file.exists() {
            atomic_file::replace_file(&append_suffix(destination, suffix), |copy| {
                std::io::copy(&mut fs::File::open(&source_file)?, copy)?;
                anyhow::Ok(())
            })?;
        }
    }
    Ok(())
}

impl Store {
    /// Creates a database with its tables atomically, so an empty file at `path` always means corruption.
    pub fn create_database(path: &Path) -> Result<()> {
        let temporary_path = append_suffix(path, ".new");
        let create_and_install = || {
            remove_wal_files(&temporary_path)?;
            fs::File::create(&temporary_path)?;
            drop(Self::initialize_and_migrate(Connection::open(&temporary_path)?, &temporary_path)?);
            // Closing the connection removes the log, unless the checkpoint failed.
            ensure!(!append_suffix(&temporary_path, WAL_SUFFIX).exists(), "the disk may be full");
            install_database(&temporary_path, path)
        };
        create_and_install().with_context(|| format!("cannot create {}", path.display()))
    }

    /// Writes a consistent snapshot of the database to `path`, whatever a run writes meanwhile.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let mut copy = Connection::open(path)?;
        copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        let result = Backup::new(&self.connection, &mut copy)?.step(-1)?;
        ensure!(result == StepResult::Done, "the database is busy");
        Ok(())
    }

    /// Checks every page of a database that no other connection has open. Returns its item count.
    pub fn check_integrity(path: &Path) -> Result<u32> {
        let connection = Connection::open(path)?;
        let result: String =
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get("quick_check"))?;
        if result != "ok" {
            bail!(CorruptionError::FailedIntegrityCheck(result.replace('\n', " ")));
        }
        Ok(connection.query_row("SELECT count(*) AS count FROM items", [], |row| row.get("count"))?)
    }
}
