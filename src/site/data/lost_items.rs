//! Reads back the items that the site has and the database lacks, as after a restore.

use std::fs;

use anyhow::{Context, Result};
use foldhash::HashMap;
use serde::Deserialize;

use super::catalog::{DecodedBlock, ROWS_PER_BLOCK};
use crate::domain::changes::LostItem;
use crate::domain::item::{FeedNumber, ItemId, Sequence};
use crate::site::audience::Audience;
use crate::site::paths::MANIFEST_FILE;
use crate::util::gzip;

/// The keys of the manifest that lead to its items, or the envelope of an encrypted manifest.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PublishedManifest {
    sealed: Option<String>,
    #[serde(rename = "arrivals")]
    next_sequence: Sequence,
    catalog: Vec<Option<String>>,
    feeds: Vec<PublishedFeed>,
}

#[derive(Deserialize)]
struct PublishedFeed {
    number: FeedNumber,
    key: String,
}

#[derive(Deserialize)]
struct PublishedCard {
    #[serde(rename = "n")]
    sequence: Sequence,
    id: ItemId,
    url: Option<String>,
    title: String,
}

/// Returns the published items whose sequence number is `first_sequence` or higher.
pub fn read_published_items(audience: &Audience, first_sequence: Sequence) -> Result<Vec<LostItem>> {
    let manifest = read_manifest(audience)?;
    let mut items = Vec::new();
    if manifest.next_sequence <= first_sequence {
        return Ok(items);
    }
    let feed_keys: HashMap<FeedNumber, String> =
        manifest.feeds.into_iter().map(|feed| (feed.number, feed.key)).collect();
    for block_name in manifest.catalog.iter().skip((first_sequence / ROWS_PER_BLOCK) as usize).flatten() {
        let block = DecodedBlock::decode(&read_data_file(audience, block_name)?)?;
        for pack_name in block.card_pack_names.iter().flatten() {
            let cards: Vec<PublishedCard> = serde_json::from_slice(&read_data_file(audience, pack_name)?)?;
            for PublishedCard { sequence, id, url, title } in cards {
                let row = block
                    .rows
                    .get((sequence % ROWS_PER_BLOCK) as usize)
                    .context("a card has no catalog row")?;
                if sequence >= first_sequence
                    && let Some(feed_key) = feed_keys.get(&row.feed)
                {
                    items.push(LostItem { id, feed_key: feed_key.clone(), time: row.time, url, title });
                }
            }
        }
    }
    Ok(items)
}

fn read_manifest(audience: &Audience) -> Result<PublishedManifest> {
    let manifest: PublishedManifest =
        serde_json::from_slice(&fs::read(audience.home_directory.join(MANIFEST_FILE))?)?;
    match (&manifest.sealed, &audience.cipher) {
        (Some(sealed), Some(cipher)) => Ok(serde_json::from_slice(&cipher.decrypt_from_base64(sealed)?)?),
        _ => Ok(manifest),
    }
}

fn read_data_file(audience: &Audience, name: &str) -> Result<Vec<u8>> {
    let mut bytes = fs::read(audience.home_directory.join(format!("data/{name}.bin")))?;
    if let Some(cipher) = &audience.cipher {
        bytes = cipher.decrypt(bytes)?;
    }
    gzip::decompress_bytes(&bytes)
}
