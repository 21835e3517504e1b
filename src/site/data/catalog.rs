//! Catalog blocks: one fixed-width row for each item, with the fields that views and counts need.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::ItemData;
use super::packs::PackKind;
use crate::domain::item::{FeedNumber, Item, ItemId, Sequence};
use crate::domain::story_members::FormerMember;
use crate::site::build_cache::BuildCache;
use crate::site::data_file::{self, DataFile};
use crate::site::output::Output;
use crate::site::size::Size;
use crate::store::{ItemDetail, Store};

pub const ROWS_PER_BLOCK: u32 = 4096;
const COLUMN_COUNT: usize = 5;
/// The bytes per value of the columns id, time, feed, flags and length.
const COLUMN_WIDTHS: [usize; COLUMN_COUNT] = [6, 4, 2, 1, 1];

const PRESENT_FLAG: u64 = 1;
const MUTED_FLAG: u64 = 2;
const ALERTED_FLAG: u64 = 4;

/// Returns the size to reserve for the catalog of `row_count` rows: that of its uncompressed columns.
pub fn estimate_size(row_count: u32) -> Size {
    let bytes_per_row = COLUMN_WIDTHS.iter().sum::<usize>() as u64;
    Size {
        file_count: row_count.div_ceil(ROWS_PER_BLOCK).into(),
        byte_count: u64::from(row_count) * bytes_per_row,
    }
}

/// The inputs of a block other than its items. The build cache stores their hash.
#[derive(Hash)]
pub struct CatalogBlock {
    first_sequence: Sequence,
    /// The block's sequence numbers, without those that are omitted to fit the site's limits.
    published_sequences: Range<Sequence>,
    /// `None` for a pack that is empty or omitted.
    card_pack_hashes: Vec<Option<u64>>,
    body_pack_hashes: Vec<Option<u64>>,
}

/// The JSON that precedes the columns. Rows are counted from the start of the block.
#[derive(Default, Serialize)]
struct BlockHeader<'a> {
    #[serde(rename = "count")]
    row_count: u32,
    #[serde(rename = "cards")]
    card_pack_names: Vec<Option<String>>,
    #[serde(rename = "bodies")]
    body_pack_names: Vec<Option<String>>,
    #[serde(rename = "tags")]
    rows_by_tag: BTreeMap<&'a str, Vec<u32>>,
    #[serde(rename = "rules")]
    rows_by_rule: BTreeMap<&'a str, Vec<u32>>,
    /// Pairs of a row and the sequence number of the first item of its story.
    stories: Vec<[u32; 2]>,
    #[serde(rename = "former", skip_serializing_if = "Vec::is_empty")]
    former_members: Vec<PublishedFormerMember<'a>>,
}

/// An item that has left the story of the item `successor`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PublishedFormerMember<'a> {
    successor: Sequence,
    id: ItemId,
    feed: &'a str,
    time: i64,
    removed_at: Option<i64>,
    deleted: bool,
}

impl<'a> From<&'a FormerMember> for PublishedFormerMember<'a> {
    fn from(former: &'a FormerMember) -> Self {
        Self {
            successor: former.successor,
            id: former.id,
            feed: &former.feed_key,
            time: former.time,
            removed_at: former.removed_at_millis,
            deleted: former.is_deleted,
        }
    }
}

impl CatalogBlock {
    /// Describes the block at `block_index`. The packs in `cache` must be up to date.
    pub fn new(block_index: usize, cache: &BuildCache, published: &ItemData) -> Self {
        let first_sequence = block_index as u32 * ROWS_PER_BLOCK;
        let sequences = first_sequence..cache.next_sequence.min(first_sequence + ROWS_PER_BLOCK);
        let list_pack_hashes = |kind: PackKind, packs: &[Option<DataFile>], first_published: Sequence| {
            let hashes = kind.get_pack_indexes(&sequences).map(|pack_index| {
                let file = packs[pack_index]?;
                let is_omitted = kind.get_first_sequence(pack_index) < first_published;
                if file.is_empty() || is_omitted { None } else { Some(file.hash) }
            });
            hashes.collect()
        };
        let ItemData { first_published_item, first_published_body, .. } = *published;
        Self {
            first_sequence,
            published_sequences: first_published_item.clamp(sequences.start, sequences.end)..sequences.end,
            card_pack_hashes: list_pack_hashes(PackKind::Card, &cache.card_packs, first_published_item),
            body_pack_hashes: list_pack_hashes(PackKind::Body, &cache.body_packs, first_published_body),
        }
    }

    pub fn compute_input_hash(&self) -> u64 {
        let mut hasher = Xxh3::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    /// Writes the block. Returns an empty data file if it has no published items.
    pub fn write_file(&self, store: &Store, output: &Output) -> Result<DataFile> {
        let items = store.list_items(self.published_sequences.clone(), ItemDetail::Card)?;
        if items.is_empty() {
            return Ok(DataFile::default());
        }
        let mut former_members = store.list_former_members(self.published_sequences.clone())?;
        // A public site can withhold the successor.
        former_members
            .retain(|former| items.binary_search_by_key(&former.successor, |item| item.sequence).is_ok());
        let header = serde_json::to_vec(&self.create_header(&items, &former_members))?;
        let header_length = (header.len() as u32).to_le_bytes();
        output.write_data_file(&[&header_length[..], &header, &self.encode_columns(&items)].concat())
    }

    fn get_row_count(&self) -> u32 {
        self.published_sequences.end - self.first_sequence
    }

    fn create_header<'a>(&self, items: &'a [Item], former_members: &'a [FormerMember]) -> BlockHeader<'a> {
        let mut header = BlockHeader {
            row_count: self.get_row_count(),
            card_pack_names: format_pack_names(&self.card_pack_hashes),
            body_pack_names: format_pack_names(&self.body_pack_hashes),
            former_members: former_members.iter().map(PublishedFormerMember::from).collect(),
            ..BlockHeader::default()
        };
        for item in items {
            let row = item.sequence - self.first_sequence;
            for tag in &item.rule_effects.tags {
                header.rows_by_tag.entry(tag).or_default().push(row);
            }
            if let Some(rule) = &item.rule_effects.rule {
                header.rows_by_rule.entry(rule).or_default().push(row);
            }
            if let Some(first_in_story) = item.story {
                header.stories.push([row, first_in_story]);
            }
        }
        header
    }

    /// Returns the columns one after another, in little-endian. A row without an item is all zeros.
    fn encode_columns(&self, items: &[Item]) -> Vec<u8> {
        let mut columns = COLUMN_WIDTHS.map(|width| vec![0; width * self.get_row_count() as usize]);
        for item in items {
            let row = (item.sequence - self.first_sequence) as usize;
            for ((column, width), value) in columns.iter_mut().zip(COLUMN_WIDTHS).zip(encode_row(item)) {
                column[row * width..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
            }
        }
        columns.concat()
    }
}

fn format_pack_names(hashes: &[Option<u64>]) -> Vec<Option<String>> {
    hashes.iter().map(|hash| hash.map(data_file::format_name)).collect()
}

/// Returns the values of `item` in the order of `COLUMN_WIDTHS`.
fn encode_row(item: &Item) -> [u64; COLUMN_COUNT] {
    let time = item.time.clamp(0, u32::MAX.into()).cast_unsigned();
    let mut flags = PRESENT_FLAG;
    if item.rule_effects.muted {
        flags |= MUTED_FLAG;
    }
    if item.alerted {
        flags |= ALERTED_FLAG;
    }
    let logarithmic_length = (8.0 * (1.0 + f64::from(item.post.word_count)).log2()).round().min(255.0) as u64;
    [item.id.to_bits(), time, item.feed.into(), flags, logarithmic_length]
}

/// The parts of a published block that identify its items.
#[derive(Deserialize)]
pub struct DecodedBlock {
    #[serde(rename = "count")]
    row_count: usize,
    #[serde(rename = "cards")]
    pub card_pack_names: Vec<Option<String>>,
    #[serde(skip)]
    pub rows: Vec<DecodedRow>,
}

pub struct DecodedRow {
    pub time: i64,
    pub feed: FeedNumber,
}

impl DecodedBlock {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        const TRUNCATED: &str = "the catalog block is truncated";
        let (header_length, rest) = bytes.split_first_chunk().context(TRUNCATED)?;
        let (header, columns) =
            rest.split_at_checked(u32::from_le_bytes(*header_length) as usize).context(TRUNCATED)?;
        let mut block: Self = serde_json::from_slice(header)?;
        let [id_length, time_length, ..] = COLUMN_WIDTHS.map(|width| width * block.row_count);
        let times = columns.get(id_length..id_length + time_length).context(TRUNCATED)?.as_chunks().0;
        let feeds = columns[id_length + time_length..].as_chunks().0;
        for (&time, &feed) in times.iter().zip(feeds) {
            block.rows.push(DecodedRow {
                time: u32::from_le_bytes(time).into(),
                feed: FeedNumber::from_le_bytes(feed),
            });
        }
        Ok(block)
    }
}
