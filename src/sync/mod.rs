//! Imports the marks that devices have written to the sync file.
//!
//! A run only reads that file. The database's own marks reach the devices as part of the site.

mod remote;
mod sync_file;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

pub use sync_file::SyncFile;

use crate::config::{Config, SyncConfig};
use crate::feeds::Subscription;
use crate::items::marks::import_marks;
use crate::project::LockedProject;
use crate::project::secret::Secret;

pub const MAX_SYNC_FILE_BYTES: usize = 2 << 20;
/// Relative to the river's directory.
const SERVED_FILE_PATH: &str = "data/sync.bin";

/// Returns the path at which `serve` stores the sync file.
pub fn get_served_sync_file_path(river_directory: &Path) -> PathBuf {
    river_directory.join(SERVED_FILE_PATH)
}

/// Merges into the database the marks in the file that `serve` stores and in the file at the URL in `[sync]`.
///
/// Each file is imported even if the other fails. After an error the database may lack some stars, so the caller
/// must not delete items.
pub fn pull_marks(config: &Config, project: &LockedProject, feeds: &[Subscription<'_>]) -> Result<()> {
    let importer = SyncImporter { config, project, feeds };
    let served_result = importer.import_served_file();
    if let Some(sync_config) = &config.sync {
        importer.import_remote_file(sync_config).context("cannot read the marks at the URL in [sync]")?;
    }
    served_result.with_context(|| format!("cannot read the marks in {SERVED_FILE_PATH}"))
}

#[derive(Clone, Copy)]
enum SyncSource {
    Served,
    Remote,
}

impl SyncSource {
    /// Returns the key under which the database stores the hash of the last file imported from this source.
    fn get_storage_key(self) -> &'static str {
        match self {
            Self::Served => "serve",
            Self::Remote => "remote",
        }
    }
}

struct SyncImporter<'a> {
    config: &'a Config,
    project: &'a LockedProject,
    feeds: &'a [Subscription<'a>],
}

impl SyncImporter<'_> {
    fn import_served_file(&self) -> Result<()> {
        match fs::read(get_served_sync_file_path(&self.config.directory)) {
            Ok(content) => self.import_file(SyncSource::Served, &content),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn import_remote_file(&self, sync_config: &SyncConfig) -> Result<()> {
        match remote::download_sync_file(self.config, sync_config, &self.project.secret)? {
            Some(content) => self.import_file(SyncSource::Remote, &content),
            None => Ok(()),
        }
    }

    /// Decrypts `content` with the current or the old secret and merges its marks, unless it is the file that was
    /// last imported from `source`.
    fn import_file(&self, source: SyncSource, content: &[u8]) -> Result<()> {
        let store = &self.project.store;
        let content_hash = xxh3_64(content);
        if store.get_sync_file_hash(source.get_storage_key())? == Some(content_hash) {
            return Ok(());
        }
        let sync_file = SyncFile::parse(content)?;
        let marks_json = Secret::load_all(&self.config.env)
            .iter()
            .find_map(|secret| sync_file.decrypt_marks(secret).ok())
            .context("the sync file was encrypted with another secret")?;
        store.in_transaction(|| {
            import_marks(store, self.feeds, serde_json::from_slice(&marks_json)?)?;
            store.set_sync_file_hash(source.get_storage_key(), content_hash)
        })
    }
}
