//! Reads the marks back from a built site, which has their only other copy once the database is lost.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use serde::Deserialize;

use super::audience::{Audience, is_built};
use super::paths::MANIFEST_FILE;
use crate::config::{Access, Config};
use crate::domain::marks::{Marks, MarksFile};
use crate::project::secret::Secret;
use crate::util::gzip;

#[derive(Deserialize)]
struct EncryptedManifest {
    sealed: String,
}

/// The keys of the manifest that name the shards.
#[derive(Deserialize)]
struct ShardNames {
    marks: Vec<String>,
    copies: BTreeMap<String, String>,
}

/// Returns the marks of the last build, or `None` if the site has none or was not built with `secret`.
pub fn read_published_marks(config: &Config, secret: &Secret) -> Result<Option<Marks>> {
    if config.site.access == Access::Public || !is_built(config, secret) {
        return Ok(None);
    }
    let Audience { home_directory, cipher, .. } = Audience::new(config, secret, &[])?;
    let mut manifest_json = fs::read(home_directory.join(MANIFEST_FILE))?;
    if let Some(cipher) = &cipher {
        let manifest: EncryptedManifest = serde_json::from_slice(&manifest_json)?;
        manifest_json = cipher.decrypt_from_base64(&manifest.sealed)?;
    }
    let names: ShardNames = serde_json::from_slice(&manifest_json)?;

    let mut marks = Marks::default();
    for name in names.marks.iter().chain(names.copies.values()) {
        let mut compressed = fs::read(home_directory.join(format!("data/{name}.bin")))?;
        if let Some(cipher) = &cipher {
            compressed = cipher.decrypt(compressed)?;
        }
        let shard: MarksFile = serde_json::from_slice(&gzip::decompress_bytes(&compressed)?)?;
        marks = marks.merge_with(shard.marks);
    }
    Ok(Some(marks))
}
