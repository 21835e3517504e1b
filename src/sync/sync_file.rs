//! The encrypted file through which devices exchange marks. `docs/sync.md` specifies the format.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::project::secret::Secret;
use crate::util::cipher::Cipher;

const FORMAT_NAME: &str = "riverlet-sync";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct SyncFile {
    format: String,
    version: u32,
    #[serde(rename = "river")]
    river_id: String,
    /// A marks file, gzipped, encrypted and base64-encoded.
    #[serde(rename = "sealed")]
    encrypted_marks: String,
}

impl SyncFile {
    /// Returns an error if `content` is not a sync file, or has a version above `FORMAT_VERSION`.
    pub fn parse(content: &[u8]) -> Result<Self> {
        let sync_file = match serde_json::from_slice::<Self>(content) {
            Ok(sync_file) if sync_file.format == FORMAT_NAME => sync_file,
            _ => bail!("the content is not Riverlet's sync file"),
        };
        ensure!(
            sync_file.version <= FORMAT_VERSION,
            "the sync file has version {}; this Riverlet reads up to version {FORMAT_VERSION}",
            sync_file.version
        );
        Ok(sync_file)
    }

    /// Returns the content of a sync file that holds the marks file `marks_json`.
    pub fn encrypt_marks(secret: &Secret, river_id: &str, marks_json: &[u8]) -> Result<Vec<u8>> {
        let sync_file = Self {
            format: FORMAT_NAME.to_owned(),
            version: FORMAT_VERSION,
            river_id: river_id.to_owned(),
            encrypted_marks: create_cipher(secret)?.encrypt_to_base64(marks_json)?,
        };
        Ok(serde_json::to_vec(&sync_file)?)
    }

    /// Returns the JSON of the marks file, or an error if it was not encrypted with `secret`.
    pub fn decrypt_marks(&self, secret: &Secret) -> Result<Vec<u8>> {
        create_cipher(secret)?.decrypt_from_base64(&self.encrypted_marks)
    }
}

fn create_cipher(secret: &Secret) -> Result<Cipher> {
    let sync_key = secret.derive_sync_key();
    Cipher::new(sync_key, sync_key.derive_subkey("name")?)
}
