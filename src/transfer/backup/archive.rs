//! The backup format: a tar archive, compressed by zstd and encrypted by age. `docs/backup.md` specifies it.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::iter;
use std::path::{Component, Path};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::files::{SETTINGS_PATHS, create_file_with_parents, list_settings_files};
use crate::config::env::Env;
use crate::project::secret::{OLD_SECRET_VARIABLE, SECRET_VARIABLE, Secret};
use crate::transfer::unsupported_version_error;

const VERSION: u32 = 1;
const VERSION_ENTRY: &str = "version";
pub const DATABASE_ENTRY: &str = "riverlet.db";

/// The secret is random, so a higher work factor would cost time and add no security.
const SCRYPT_WORK_FACTOR: u8 = 12;
const ZSTD_LEVEL: i32 = 1;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

const INVALID_FORMAT_MESSAGE: &str = "the file is not a Riverlet backup";

/// Writes the settings of `river_directory` and `database_copy` to `output`. `database_copy` must be in a
/// temporary directory, because the version file is created beside it.
pub fn write_archive(
    river_directory: &Path,
    database_copy: &Path,
    secret: &Secret,
    output: &mut File,
) -> Result<()> {
    let mut recipient = age::scrypt::Recipient::new(secret.to_passphrase());
    recipient.set_work_factor(SCRYPT_WORK_FACTOR);
    let encryptor = age::Encryptor::with_recipients(iter::once(&recipient as &dyn age::Recipient))?;
    let compressor = zstd::Encoder::new(encryptor.wrap_output(BufWriter::new(output))?, ZSTD_LEVEL)?;
    let mut archive = tar::Builder::new(compressor);
    archive.sparse(false);

    let version_path = database_copy.with_file_name(VERSION_ENTRY);
    fs::write(&version_path, format!("{VERSION}\n"))?;
    archive.append_path_with_name(version_path, VERSION_ENTRY)?;
    for relative_path in list_settings_files(river_directory)? {
        archive.append_path_with_name(river_directory.join(&relative_path), relative_path)?;
    }
    archive.append_path_with_name(database_copy, DATABASE_ENTRY)?;

    let compressor = archive.into_inner()?;
    let encrypting_writer = compressor.finish()?;
    Ok(encrypting_writer.finish()?.flush()?)
}

/// Returns a reader of the backup's plaintext, under the current or the old secret. Only the header is verified.
pub fn open_decrypted(backup_path: &Path, env: &Env) -> Result<impl Read + use<>> {
    for secret in Secret::load_all(env) {
        let Ok(decryptor) = age::Decryptor::new_buffered(BufReader::new(File::open(backup_path)?)) else {
            bail!(INVALID_FORMAT_MESSAGE);
        };
        let identity = age::scrypt::Identity::new(secret.to_passphrase());
        if let Ok(plaintext) = decryptor.decrypt(iter::once(&identity as &dyn age::Identity)) {
            return Ok(plaintext);
        }
    }
    bail!(
        "the backup is encrypted with another secret; set {SECRET_VARIABLE} or {OLD_SECRET_VARIABLE} to that secret"
    )
}

/// Extracts the archive into `output_directory`. Fails unless it is complete and has a supported version.
pub fn extract_archive(plaintext: impl Read, output_directory: &Path) -> Result<()> {
    extract_entries(plaintext, output_directory).map_err(|error| match error.raw_os_error() {
        Some(_) => anyhow!(error),
        // The error came from age, zstd or tar.
        None => anyhow!(error).context("the backup is corrupt or truncated"),
    })?;
    let version = read_version(output_directory).context(INVALID_FORMAT_MESSAGE)?;
    ensure!(output_directory.join(DATABASE_ENTRY).exists(), INVALID_FORMAT_MESSAGE);
    ensure!(version <= VERSION, unsupported_version_error(version, VERSION));
    Ok(())
}

fn extract_entries(plaintext: impl Read, output_directory: &Path) -> io::Result<()> {
    let mut archive = tar::Archive::new(zstd::Decoder::new(plaintext)?);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let relative_path = entry.path()?.into_owned();
        if is_allowed_entry(&relative_path) {
            let file = create_file_with_parents(&output_directory.join(relative_path))?;
            let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, file);
            io::copy(&mut entry, &mut writer)?;
            writer.flush()?;
        }
    }
    // age detects truncation only when its last chunk is read.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

/// Returns true if `path` belongs to the format and cannot escape the output directory.
fn is_allowed_entry(path: &Path) -> bool {
    [VERSION_ENTRY, DATABASE_ENTRY].iter().chain(&SETTINGS_PATHS).any(|prefix| path.starts_with(prefix))
        && path.components().all(|component| matches!(component, Component::Normal(_)))
}

fn read_version(directory: &Path) -> Option<u32> {
    fs::read_to_string(directory.join(VERSION_ENTRY)).ok()?.trim().parse().ok()
}
