//! Brings the packs, the search index and the catalog up to date, within the site's limits.

mod catalog;
mod invalidation;
mod lost_items;
mod packs;

pub use lost_items::read_published_items;

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use super::StoreFactory;
use super::build_cache::{BuildCache, CachedBlock, CachedSegment};
use super::data_file::{DataFile, sum_sizes};
use super::output::Output;
use super::search::{SegmentKind, build_search_index, list_segment_ranges};
use super::size::Size;
use crate::domain::item::Sequence;
use crate::store::{ChangedItem, Store};
use catalog::CatalogBlock;
use invalidation::invalidate_changed_items;
use packs::PackKind;

/// The number of body packs that are written before the budget is checked again.
const MAX_BODY_PACKS_PER_BATCH: usize = 1024;

/// The data files that hold the published items.
#[derive(Default)]
pub struct ItemData {
    pub catalog_blocks: Vec<DataFile>,
    /// Oldest first.
    pub segments: Vec<PublishedSegment>,
    /// Empty if no published item was edited after its segment was written.
    pub patch_segment: DataFile,
    /// Items with a lower sequence number are omitted.
    pub first_published_item: Sequence,
    /// Items with a lower sequence number have no body.
    pub first_published_body: Sequence,
    /// All of the files above, and the packs.
    pub files: Vec<DataFile>,
}

pub struct PublishedSegment {
    pub sequences: Range<Sequence>,
    pub file: DataFile,
}

/// Writes the data files that are outdated or missing. If not all fit within `budget`, omits the oldest bodies
/// first, and then the oldest items.
pub fn write_item_data(
    store: &Store,
    changed_items: &[ChangedItem],
    cache: &mut BuildCache,
    output: &Output,
    budget: Size,
) -> Result<ItemData> {
    invalidate_changed_items(cache, changed_items);
    let mut writer = ItemDataWriter {
        open_store: &store.create_reader_factory(),
        output,
        remaining_budget: budget - catalog::estimate_size(cache.next_sequence),
        cache,
        published: ItemData::default(),
    };
    writer.write_cards_and_segments()?;
    writer.write_patch_segment()?;
    writer.write_bodies()?;
    writer.write_catalog()?;
    Ok(writer.published)
}

struct ItemDataWriter<'a> {
    open_store: &'a StoreFactory,
    output: &'a Output,
    cache: &'a mut BuildCache,
    remaining_budget: Size,
    published: ItemData,
}

impl ItemDataWriter<'_> {
    /// Publishes each search segment with its card packs, newest first, until one does not fit.
    fn write_cards_and_segments(&mut self) -> Result<()> {
        self.published.first_published_item = self.cache.next_sequence;
        for sequences in list_segment_ranges(self.cache.next_sequence).into_iter().rev() {
            if !self.estimate_min_size(&sequences).fits_within(self.remaining_budget) {
                break;
            }
            let segment_file = self.refresh_segment(&sequences)?;
            let mut files =
                self.refresh_packs(PackKind::Card, PackKind::Card.get_pack_indexes(&sequences))?;
            files.push(segment_file);
            if !sum_sizes(&files).fits_within(self.remaining_budget) {
                break;
            }
            for file in files {
                self.publish_file(file);
            }
            self.published.first_published_item = sequences.start;
            self.published.segments.push(PublishedSegment { sequences, file: segment_file });
        }
        self.published.segments.reverse();
        Ok(())
    }

    /// Estimates the size of the segment and card packs of `sequences` from the cache, without writing them.
    fn estimate_min_size(&self, sequences: &Range<Sequence>) -> Size {
        let card_packs = &self.cache.card_packs[PackKind::Card.get_pack_indexes(sequences)];
        let packs_size: Size = card_packs.iter().copied().map(packs::estimate_min_size).sum();
        packs_size + sum_sizes(self.cache.segments.get(&sequences.start).map(|segment| &segment.file))
    }

    /// Returns the segment of `sequences`, which is written if it is outdated or missing.
    fn refresh_segment(&mut self, sequences: &Range<Sequence>) -> Result<DataFile> {
        if let Some(segment) = self.cache.segments.get(&sequences.start)
            && self.output.has_data_file(segment.file)
        {
            return Ok(segment.file);
        }
        let kind = SegmentKind::Range { first: sequences.start };
        let file =
            build_search_index(self.open_store, self.output, kind, &Vec::from_iter(sequences.clone()))?;
        let segment = CachedSegment { sequence_count: sequences.len() as u32, file };
        self.cache.segments.insert(sequences.start, segment);
        // The segment has the current text of its items, so they leave the patch segment.
        let reindexed_count = self.cache.edited_items.extract_if(sequences.clone(), |_| true).count();
        if reindexed_count > 0 {
            self.cache.patch_segment = None;
        }
        Ok(file)
    }

    /// Publishes the segment of the published items that were edited after their own segment was written.
    fn write_patch_segment(&mut self) -> Result<()> {
        let cached_file = self.cache.patch_segment.take();
        let edited_items: Vec<Sequence> =
            self.cache.edited_items.range(self.published.first_published_item..).copied().collect();
        if edited_items.is_empty() {
            return Ok(());
        }
        // If items are omitted, the content depends on the budget, which the cache does not record.
        let is_cacheable = self.published.first_published_item == 0;
        let file = match cached_file {
            Some(file) if is_cacheable && self.output.has_data_file(file) => file,
            _ => build_search_index(self.open_store, self.output, SegmentKind::Patch, &edited_items)?,
        };
        if is_cacheable {
            self.cache.patch_segment = Some(file);
        }
        self.published.patch_segment = file;
        self.publish_file(file);
        Ok(())
    }

    /// Publishes the body packs of the published items, newest first, until one does not fit.
    fn write_bodies(&mut self) -> Result<()> {
        let published_items = self.published.first_published_item..self.cache.next_sequence;
        let mut pending_indexes = PackKind::Body.get_pack_indexes(&published_items);
        while !pending_indexes.is_empty() {
            let batch_end = pending_indexes.end;
            let batch_start = batch_end - self.choose_body_batch_length(pending_indexes.clone());
            for file in self.refresh_packs(PackKind::Body, batch_start..batch_end)?.into_iter().rev() {
                if !file.get_size().fits_within(self.remaining_budget) {
                    break;
                }
                self.publish_file(file);
                pending_indexes.end -= 1;
            }
            if pending_indexes.end == batch_end {
                break;
            }
        }
        self.published.first_published_body =
            PackKind::Body.get_first_sequence(pending_indexes.end).min(self.cache.next_sequence);
        Ok(())
    }

    /// Returns how many body packs from the end of `pack_indexes` to write next. Excludes those that cannot fit
    /// according to the cache, so that they are not written in every build only to be removed.
    fn choose_body_batch_length(&self, pack_indexes: Range<usize>) -> usize {
        let mut batch_size = Size::default();
        let mut batch_length = 0;
        for &cached_file in self.cache.body_packs[pack_indexes].iter().rev().take(MAX_BODY_PACKS_PER_BATCH) {
            batch_size += packs::estimate_min_size(cached_file);
            if !batch_size.fits_within(self.remaining_budget) {
                break;
            }
            batch_length += 1;
        }
        batch_length
    }

    /// Publishes every catalog block. Blocks name the published packs, so this step is the last.
    fn write_catalog(&mut self) -> Result<()> {
        let blocks: Vec<CachedBlock> = (0..self.cache.catalog_blocks.len())
            .into_par_iter()
            .map(|block_index| self.refresh_catalog_block(block_index))
            .collect::<Result<_>>()?;
        for (block_index, block) in blocks.into_iter().enumerate() {
            self.cache.catalog_blocks[block_index] = Some(block);
            self.published.catalog_blocks.push(block.file);
            self.publish_file(block.file);
        }
        Ok(())
    }

    /// Returns the catalog block at `block_index`, which is written if it is outdated or missing.
    fn refresh_catalog_block(&self, block_index: usize) -> Result<CachedBlock> {
        let block = CatalogBlock::new(block_index, self.cache, &self.published);
        let input_hash = block.compute_input_hash();
        if let Some(cached_block) = self.cache.catalog_blocks[block_index]
            && cached_block.input_hash == input_hash
            && self.output.has_data_file(cached_block.file)
        {
            return Ok(cached_block);
        }
        Ok(CachedBlock { input_hash, file: block.write_file(&(self.open_store)()?, self.output)? })
    }

    /// Returns the packs at `pack_indexes`, and writes those that are outdated or missing.
    fn refresh_packs(&mut self, kind: PackKind, pack_indexes: Range<usize>) -> Result<Vec<DataFile>> {
        let cached_packs = match kind {
            PackKind::Card => &mut self.cache.card_packs,
            PackKind::Body => &mut self.cache.body_packs,
        };
        let stale_indexes: Vec<usize> = pack_indexes
            .clone()
            .filter(|&index| cached_packs[index].is_none_or(|file| !self.output.has_data_file(file)))
            .collect();
        let files = packs::write_packs(self.open_store, self.output, kind, &stale_indexes)?;
        for (index, file) in stale_indexes.into_iter().zip(files) {
            cached_packs[index] = Some(file);
        }
        Ok(cached_packs[pack_indexes].iter().flatten().copied().collect())
    }

    fn publish_file(&mut self, file: DataFile) {
        self.remaining_budget -= file.get_size();
        self.published.files.push(file);
    }
}
