//! A river's directory: its paths, its lock, its secret and its database.

mod links;
mod lock;
pub mod secret;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use lock::{AlreadyLockedError, ProjectLock, acquire_lock};

use crate::config::env::Env;
use crate::config::{Config, ConfigError};
use crate::store::Store;
use secret::{SECRET_VARIABLE, Secret};

pub const SITE_DIRECTORY: &str = "site";
pub const DATA_DIRECTORY: &str = "data";
pub const DATABASE_PATH: &str = "data/riverlet.db";

/// Where the timer of `init --systemd` writes backups.
const BACKUP_DIRECTORY: &str = "data/backups";

pub fn get_database_path(config: &Config) -> PathBuf {
    config.directory.join(DATABASE_PATH)
}

pub fn get_site_path(config: &Config) -> PathBuf {
    config.directory.join(SITE_DIRECTORY)
}

fn open_store_or_empty(config: &Config, open: fn(&Path) -> Result<Store>) -> Result<Store> {
    let path = get_database_path(config);
    if path.exists() { open(&path) } else { Store::open_in_memory() }
}

/// Opens the database read-only. A river that has never run gets an empty one in memory.
pub fn open_store_read_only(config: &Config) -> Result<Store> {
    open_store_or_empty(config, Store::open_read_only)
}

/// Opens the database for the writes that are safe during a run: marks, which merge, and host state.
/// A river that has never run gets an empty one in memory.
pub fn open_store_without_lock(config: &Config) -> Result<Store> {
    open_store_or_empty(config, Store::open_read_write)
}

/// Returns the current secret. Fails if it is unset, or if the database was created with an unknown one.
pub fn load_secret(config: &Config, store: &Store) -> Result<Secret> {
    let secret =
        Secret::load_for_store(&config.env, store)?.ok_or_else(|| missing_secret_error(&config.directory))?;
    secret.is_current_in(store, &config.env)?;
    Ok(secret)
}

/// A river that is open for writing. No other run can start until it is dropped.
pub struct LockedProject {
    pub store: Store,
    pub secret: Secret,
    _lock: ProjectLock,
}

impl LockedProject {
    /// Takes the lock and opens the database. For a new river it creates the secret and the database.
    pub fn open_or_create(config: &Config) -> Result<Self> {
        config.require_variables()?;
        let directory = &config.directory;
        // A secret that is generated in CI would be lost with the runner.
        if Secret::load_current(&config.env).is_none() && Env::is_ci() {
            bail!(missing_secret_error(directory));
        }

        let lock = acquire_lock(directory)?;
        let database_path = get_database_path(config);
        if !database_path.exists() {
            ensure_no_backups_exist(directory)?;
            if Secret::load_current(&Env::load(directory)?).is_none() {
                Secret::generate_into(directory)?;
            }
            Store::create_database(&database_path)?;
        }

        // A first run or `rotate` may have written .env after `config` was loaded.
        let env = Env::load(directory)?;
        let store = Store::open_and_migrate(&database_path)?;
        let secret = Secret::load_for_store(&env, &store)?.ok_or_else(|| missing_secret_error(directory))?;
        if !secret.is_current_in(&store, &env)? {
            secret.make_current_in(&store, &env)?;
        }
        Ok(Self { store, secret, _lock: lock })
    }

    /// Replaces the secret in `.env` and in the database.
    pub fn rotate_secret(&mut self, directory: &Path) -> Result<()> {
        let mut env = Env::load(directory)?;
        self.secret = Secret::rotate_in_file(directory, &mut env)?;
        self.secret.make_current_in(&self.store, &env)
    }
}

/// Fails if nightly backups exist, because the backups of a new, empty database would displace them.
fn ensure_no_backups_exist(directory: &Path) -> Result<()> {
    let Ok(entries) = fs::read_dir(directory.join(BACKUP_DIRECTORY)) else { return Ok(()) };
    let backups =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some("age".as_ref()));
    if let Some(newest_backup) = backups.max() {
        bail!(
            "the database is missing, but it has backups; run `riverlet restore {}`, or move {BACKUP_DIRECTORY} \
             away to start again",
            newest_backup.display()
        );
    }
    Ok(())
}

pub fn missing_secret_error(directory: &Path) -> ConfigError {
    let help = if directory.join(DATABASE_PATH).exists() {
        "this river already has one: put it back in .env or the environment"
    } else if Env::is_ci() {
        "store a long random value (`openssl rand -hex 32`) as a CI secret, and pass it in that variable"
    } else {
        "`riverlet run` creates it"
    };
    ConfigError::new(format!("{SECRET_VARIABLE} is not set"), help)
}
