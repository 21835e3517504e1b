//! Opening connections, and transactions on them.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::Store;
use super::file::CorruptionError;

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const STATEMENT_CACHE_CAPACITY: usize = 64;

const MIN_CACHE_KIB: i64 = 48_000;
const MAX_CACHE_KIB: i64 = 256_000;

/// The indexes on hashes are about a fiftieth of the file, and new bodies pass through the cache beside them.
const FILE_TO_CACHE_RATIO: i64 = 20;

/// Runs `open` unless the file is empty, and adds the path to any error.
fn open_existing_file(path: &Path, open: impl FnOnce() -> Result<Store>) -> Result<Store> {
    let check_and_open = || {
        // SQLite would treat an empty file as a new database, and delete its write-ahead log.
        if std::fs::metadata(path)?.len() == 0 {
            bail!(CorruptionError::EmptyFile);
        }
        open()
    };
    check_and_open().with_context(|| format!("cannot open {}, which was left as it is", path.display()))
}

impl Store {
    /// Opens an existing database for writing, and applies pending migrations. The caller must hold the river's
    /// lock, because a migration would break a run of the previous release that is in progress.
    pub fn open_and_migrate(path: &Path) -> Result<Self> {
        open_existing_file(path, || Self::initialize_and_migrate(Connection::open(path)?, path))
    }

    /// Opens an existing database for writing, and leaves its schema as it is.
    pub fn open_read_write(path: &Path) -> Result<Self> {
        open_existing_file(path, || Self::initialize_writer(Connection::open(path)?, path))
    }

    /// Opens an existing database so that every write fails, and leaves its schema as it is.
    pub fn open_read_only(path: &Path) -> Result<Self> {
        open_existing_file(path, || {
            let store = Self::open_reader(path, None)?;
            store.read_schema_version()?;
            Ok(store)
        })
    }

    /// Returns an empty database, for a river that has never run.
    pub fn open_in_memory() -> Result<Self> {
        Self::initialize_and_migrate(Connection::open_in_memory()?, Path::new(""))
    }

    pub(super) fn initialize_and_migrate(connection: Connection, path: &Path) -> Result<Self> {
        let store = Self::initialize_writer(connection, path)?;
        store.apply_pending_migrations()?;
        Ok(store)
    }

    fn new(connection: Connection, path: &Path) -> Result<Self> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
        // Without this, SQLite recompiles a statement whenever a bound value could change its plan.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        Ok(Self {
            connection,
            path: path.to_owned(),
            view_definitions: None,
            marks_cache: RefCell::default(),
        })
    }

    fn initialize_writer(connection: Connection, path: &Path) -> Result<Self> {
        let store = Self::new(connection, path)?;
        // Checked first, so that the pragmas never change a foreign or newer database.
        store.read_schema_version()?;
        // A commit survives a crash of the process. `flush_to_disk` makes it survive a power failure.
        store.connection.execute_batch(
            "PRAGMA page_size = 16384;
             PRAGMA journal_mode = WAL;
             PRAGMA synchronous = NORMAL;
             PRAGMA journal_size_limit = 8000000;
             PRAGMA foreign_keys = ON;",
        )?;
        store.resize_cache()?;
        Ok(store)
    }

    pub(super) fn open_reader(path: &Path, view_definitions: Option<String>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let store = Self::new(Connection::open_with_flags(path, flags)?, path)?;
        if let Some(sql) = &view_definitions {
            store.create_views(sql)?;
        }
        Ok(Self { view_definitions, ..store })
    }

    /// Returns a function that opens a read-only connection with the same views, for use on another thread.
    pub fn create_reader_factory(&self) -> impl Fn() -> Result<Self> + Sync + Send + use<> {
        let path = self.path.clone();
        let view_definitions = self.view_definitions.clone();
        move || Self::open_reader(&path, view_definitions.clone())
    }

    /// Sizes the page cache to hold the indexes on hashes, of which each new item reads and writes random pages.
    pub fn resize_cache(&self) -> Result<()> {
        let sql = "SELECT page_count * page_size / 1024 FROM pragma_page_count, pragma_page_size";
        let file_kib: i64 = self.query_value(sql, [])?;
        let cache_kib = (file_kib / FILE_TO_CACHE_RATIO).clamp(MIN_CACHE_KIB, MAX_CACHE_KIB);
        Ok(self.connection.pragma_update(None, "cache_size", -cache_kib)?)
    }

    pub(super) fn is_in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    /// Starts a write transaction unless one is open.
    pub fn begin_transaction(&self) -> Result<()> {
        if !self.is_in_transaction() {
            self.connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    /// Commits the open transaction, if any.
    pub fn commit_transaction(&self) -> Result<()> {
        if self.is_in_transaction() {
            self.connection.execute_batch("COMMIT")?;
        }
        Ok(())
    }

    /// Discards the open transaction, if any.
    pub fn roll_back_transaction(&self) -> Result<()> {
        self.marks_cache.take();
        if self.is_in_transaction() {
            self.connection.execute_batch("ROLLBACK")?;
        }
        Ok(())
    }

    /// Runs `operation` in a transaction, which is committed on success and rolled back on error.
    pub fn in_transaction<T>(&self, operation: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin_transaction()?;
        let run_and_commit = || {
            let value = operation()?;
            self.commit_transaction()?;
            Ok(value)
        };
        let result = run_and_commit();
        if result.is_err() {
            self.roll_back_transaction()?;
        }
        result
    }

    /// Runs `operation` on one consistent snapshot of the database, whatever other processes write meanwhile.
    pub fn in_read_transaction<T>(&self, operation: impl FnOnce() -> Result<T>) -> Result<T> {
        self.connection.execute_batch("BEGIN DEFERRED")?;
        self.in_transaction(operation)
    }

    /// Syncs committed transactions to the disk. Call it before sending a message that depends on them.
    pub fn flush_to_disk(&self) -> Result<()> {
        Ok(self.connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?)
    }
}
