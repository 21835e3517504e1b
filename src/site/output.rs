//! Writes every file of the site. Each write is atomic, and a file that already has the content is not touched.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::audience::Audience;
use super::build_cache::{PageFile, PageSet};
use super::data_file::{self, DataFile};
use super::file_system;
use super::inventory::Inventory;
use super::paths::{self, TEMPORARY_FILE_PREFIX};
use super::size::Size;
use crate::config::Access;
use crate::util::cipher::Cipher;
use crate::util::gzip;

/// What can be assumed about the files of earlier builds.
#[derive(Clone, Copy, PartialEq)]
pub enum ExistingFiles {
    Intact,
    /// The build is clean, or the machine has rebooted. Writes are not synced to disk, so a power loss may have truncated a file.
    PossiblyTruncated,
}

/// The site's files during one build. All paths are relative to the home directory.
pub struct Output {
    home_directory: PathBuf,
    pub inventory: Inventory,
    /// The relative path from the home directory to `site/`.
    site_prefix: &'static str,
    cipher: Option<Arc<Cipher>>,
    /// The files below the home directory when the build began.
    existing_paths: HashSet<String>,
    /// The number of `existing_paths` that belong to each data file, by its hash.
    existing_file_counts: HashMap<u64, u32>,
    existing_files: ExistingFiles,
    /// The paths given to this build's writes that are not in `existing_paths`.
    added_paths: Mutex<Vec<String>>,
    written_file_count: AtomicU64,
    written_byte_count: AtomicU64,
    next_temporary_id: AtomicU64,
}

impl Output {
    /// Creates the audience's home directory if necessary, and lists the files in it.
    ///
    /// `expected_pages` is the argument of [`Inventory::load`].
    pub fn open(
        audience: &Audience,
        existing_files: ExistingFiles,
        expected_pages: &HashSet<String>,
    ) -> Result<Self> {
        fs::create_dir_all(audience.home_directory.join("data"))?;
        let existing_paths = file_system::list_files(&audience.home_directory)?;
        let mut existing_file_counts = HashMap::default();
        for hash in existing_paths.iter().filter_map(|path| data_file::parse_path_hash(path)) {
            *existing_file_counts.entry(hash).or_default() += 1;
        }
        Ok(Self {
            home_directory: audience.home_directory.clone(),
            inventory: Inventory::load(&audience.home_directory, &existing_paths, expected_pages)?,
            site_prefix: if audience.access == Access::Link { "../" } else { "" },
            cipher: audience.cipher.clone(),
            existing_paths: existing_paths.into_iter().collect(),
            existing_file_counts,
            existing_files,
            added_paths: Mutex::default(),
            written_file_count: AtomicU64::new(0),
            written_byte_count: AtomicU64::new(0),
            next_temporary_id: AtomicU64::new(0),
        })
    }

    pub fn get_site_directory(&self) -> PathBuf {
        self.home_directory.join(self.site_prefix)
    }

    /// Converts a path relative to `site/` into one relative to the home directory.
    pub fn resolve_site_path(&self, site_path: &str) -> String {
        format!("{}{site_path}", self.site_prefix)
    }

    /// Returns true if `file` and all its chunks existed when the build began, and are complete.
    pub fn has_data_file(&self, file: DataFile) -> bool {
        if self.existing_file_counts.get(&file.hash).copied().unwrap_or(0) != file.file_count {
            return false;
        }
        self.existing_files == ExistingFiles::Intact
            || file.iter_paths().filter_map(|path| self.get_file_length(&path)).sum::<u64>()
                == file.byte_count
    }

    /// Returns true if every file of `page_set` exists and has its recorded length.
    pub fn has_page_set(&self, page_set: &PageSet) -> bool {
        page_set.files.iter().all(|file| self.get_file_length(&file.path) == Some(file.byte_count))
    }

    /// Returns the length in bytes of the file at `path`, or `None` if there is no such file.
    pub fn get_file_length(&self, path: &str) -> Option<u64> {
        fs::metadata(self.home_directory.join(path)).ok().map(|metadata| metadata.len())
    }

    /// Like [`Self::get_file_length`], but returns `None` for a file that is empty or may be truncated.
    pub fn get_intact_file_length(&self, path: &str) -> Option<u64> {
        match self.existing_files {
            ExistingFiles::Intact => self.get_file_length(path).filter(|&length| length > 0),
            ExistingFiles::PossiblyTruncated => None,
        }
    }

    /// Returns the paths that existed or were written in this build, except those of `data_files`.
    pub fn list_paths_except(&self, data_files: &[DataFile]) -> Vec<String> {
        let excluded_hashes: HashSet<u64> = data_files.iter().map(|file| file.hash).collect();
        let added_paths = self.added_paths.lock().map(|paths| paths.clone()).unwrap_or_default();
        self.existing_paths
            .iter()
            .chain(&added_paths)
            .filter(|path| {
                data_file::parse_path_hash(path).is_none_or(|hash| !excluded_hashes.contains(&hash))
            })
            .cloned()
            .collect()
    }

    /// Returns the size of the files that this build has created or replaced.
    pub fn get_written_size(&self) -> Size {
        Size {
            file_count: self.written_file_count.load(Relaxed),
            byte_count: self.written_byte_count.load(Relaxed),
        }
    }

    /// Writes `content` to `path`, unless the file already has that content.
    pub fn write_file(&self, path: &str, content: &[u8]) -> Result<()> {
        let full_path = self.home_directory.join(path);
        let is_listed = self.existing_paths.contains(path);
        if !is_listed {
            if let Ok(mut added_paths) = self.added_paths.lock() {
                added_paths.push(path.to_owned());
            }
            if !path.starts_with("data/")
                && let Some(parent) = full_path.parent()
            {
                fs::create_dir_all(parent)?;
            }
        }
        // `existing_paths` does not cover the files outside the home directory.
        let may_exist = is_listed || path.starts_with("../");
        if may_exist && fs::read(&full_path).is_ok_and(|existing_content| existing_content == content) {
            return Ok(());
        }
        self.replace_file(&full_path, content)
            .with_context(|| format!("cannot write {}", paths::get_file_name(path)))
    }

    fn replace_file(&self, full_path: &Path, content: &[u8]) -> io::Result<()> {
        // Below the home directory, so that `remove_stale_files` finds the file after a crash.
        let temporary_id = self.next_temporary_id.fetch_add(1, Relaxed);
        let temporary_path = self.home_directory.join(format!("data/{TEMPORARY_FILE_PREFIX}{temporary_id}"));
        fs::write(&temporary_path, content)?;
        fs::rename(&temporary_path, full_path)?;
        self.written_file_count.fetch_add(1, Relaxed);
        self.written_byte_count.fetch_add(content.len() as u64, Relaxed);
        Ok(())
    }

    /// Writes a file that is not content-addressed, and returns its entry for a [`PageSet`].
    pub fn write_page(&self, path: &str, content: &[u8]) -> Result<PageFile> {
        self.inventory.add_page(path).context("cannot write the list of pages")?;
        self.write_file(path, content)?;
        Ok(PageFile::new(path, content))
    }

    /// Writes the stored image `name` and returns its path. Does not call `load_image` if the file is present.
    pub fn write_image(&self, name: &str, load_image: impl FnOnce() -> Result<Vec<u8>>) -> Result<String> {
        let path = match &self.cipher {
            Some(cipher) => format!("images/{}.bin", cipher.hash_name(name)),
            None => format!("images/{name}"),
        };
        if self.existing_files == ExistingFiles::PossiblyTruncated || !self.existing_paths.contains(&path) {
            let mut content = load_image()?;
            if let Some(cipher) = &self.cipher {
                content = cipher.encrypt(&content)?;
            }
            self.write_file(&path, &content)?;
        }
        Ok(path)
    }

    /// Compresses `content` and writes it as a data file without chunks.
    pub fn write_data_file(&self, content: &[u8]) -> Result<DataFile> {
        self.write_chunked_data_file(&[gzip::compress_bytes(content)?])
    }

    /// Writes a data file. `compressed_files` has the gzipped content of the main file and then of each chunk.
    ///
    /// An encrypted site hashes the ciphertext, so that a name cannot confirm a guess of the plaintext.
    pub fn write_chunked_data_file(&self, compressed_files: &[Vec<u8>]) -> Result<DataFile> {
        let contents: &[Vec<u8>] = match &self.cipher {
            Some(cipher) => {
                &compressed_files.par_iter().map(|file| cipher.encrypt(file)).collect::<Result<Vec<_>>>()?
            }
            None => compressed_files,
        };
        let file = DataFile {
            hash: hash_contents(contents),
            file_count: contents.len() as u32,
            byte_count: contents.iter().map(|content| content.len() as u64).sum(),
        };
        let paths: Vec<String> = file.iter_paths().collect();
        paths.par_iter().zip(contents).try_for_each(|(path, content)| self.write_file(path, content))?;
        Ok(file)
    }

    /// Removes the file at `path` if it exists, and the directories that this leaves empty.
    pub fn remove_file(&self, path: &str) -> Result<()> {
        file_system::remove_file(&self.home_directory, path)
    }
}

/// Returns the first 64 bits of the BLAKE3 hash of the concatenated `contents`.
fn hash_contents(contents: &[Vec<u8>]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for content in contents {
        hasher.update(content);
    }
    let mut hash = [0; 8];
    hasher.finalize_xof().fill(&mut hash);
    u64::from_be_bytes(hash)
}
