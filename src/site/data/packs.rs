//! Card packs and body packs: JSON arrays of the items in a fixed range of sequence numbers.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use crate::domain::images::use_local_images;
use crate::domain::item::{Item, Sequence};
use crate::domain::item_record::ItemRecord;
use crate::site::StoreFactory;
use crate::site::data_file::DataFile;
use crate::site::output::Output;
use crate::site::size::Size;
use crate::store::{ItemDetail, Store};

pub const CARDS_PER_PACK: u32 = 64;
pub const BODIES_PER_PACK: u32 = 16;
/// The number of packs that a worker thread writes with one database connection.
const PACKS_PER_CONNECTION: usize = 32;
/// The expected length of an item's JSON without its content, for sizing the buffer.
const ESTIMATED_CARD_BYTES: usize = 800;

#[derive(Clone, Copy)]
pub enum PackKind {
    /// Items without their content.
    Card,
    /// Complete items.
    Body,
}

impl PackKind {
    fn get_items_per_pack(self) -> u32 {
        match self {
            Self::Card => CARDS_PER_PACK,
            Self::Body => BODIES_PER_PACK,
        }
    }

    fn get_item_detail(self) -> ItemDetail {
        match self {
            Self::Card => ItemDetail::Card,
            Self::Body => ItemDetail::Full,
        }
    }

    /// Returns the lowest sequence number that the pack at `pack_index` covers.
    pub fn get_first_sequence(self, pack_index: usize) -> Sequence {
        pack_index as u32 * self.get_items_per_pack()
    }

    /// Returns the indexes of the packs whose first sequence number is in `sequences`.
    pub fn get_pack_indexes(self, sequences: &Range<Sequence>) -> Range<usize> {
        let items_per_pack = self.get_items_per_pack();
        sequences.start.div_ceil(items_per_pack) as usize..sequences.end.div_ceil(items_per_pack) as usize
    }
}

/// Returns the size of a cached pack. A pack that is not cached counts as one file of no bytes.
pub fn estimate_min_size(cached_file: Option<DataFile>) -> Size {
    cached_file.map_or(Size::of_file(0), DataFile::get_size)
}

/// Writes the packs at `pack_indexes` in parallel, and returns their files in the same order.
pub fn write_packs(
    open_store: &StoreFactory,
    output: &Output,
    kind: PackKind,
    pack_indexes: &[usize],
) -> Result<Vec<DataFile>> {
    let batches = pack_indexes.par_chunks(PACKS_PER_CONNECTION).map(|batch| {
        let store = open_store()?;
        batch.iter().map(|&pack_index| write_pack(&store, output, kind, pack_index)).collect()
    });
    Ok(batches.collect::<Result<Vec<Vec<DataFile>>>>()?.concat())
}

/// Returns an empty data file if the pack's range has no items.
fn write_pack(store: &Store, output: &Output, kind: PackKind, pack_index: usize) -> Result<DataFile> {
    let sequences = kind.get_first_sequence(pack_index)..kind.get_first_sequence(pack_index + 1);
    let items: Vec<Item> = store
        .list_items(sequences, kind.get_item_detail())?
        .into_iter()
        .map(|item| use_local_images(item, ""))
        .collect();
    if items.is_empty() {
        return Ok(DataFile::default());
    }
    let records: Vec<_> = items.iter().map(ItemRecord::from).collect();
    let capacity = items.iter().map(|item| item.post.entry.content.len() + ESTIMATED_CARD_BYTES).sum();
    let mut json = Vec::with_capacity(capacity);
    serde_json::to_writer(&mut json, &records)?;
    output.write_data_file(&json)
}
