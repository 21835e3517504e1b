//! The search index: the ranges of items that its segments cover, and the files of a segment.

mod batch;
mod segment;

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::StoreFactory;
use super::data_file::DataFile;
use super::output::Output;
use crate::domain::item::Sequence;
use crate::util::gzip;
use batch::index_batch;
use segment::Segment;

/// Only the newest segment may be smaller.
const MIN_SEGMENT_ITEMS: u32 = 256;
const MAX_SEGMENT_ITEMS: u32 = 131_072;
/// The bounds of the number of items that one thread indexes at a time.
const MIN_BATCH_ITEMS: usize = 64;
const MAX_BATCH_ITEMS: usize = 8192;

#[derive(Clone, Copy)]
pub enum SegmentKind {
    /// Indexes consecutive sequence numbers, starting at `first`.
    Range { first: Sequence },
    /// Indexes the items that were edited after their own segment was written.
    Patch,
}

/// The main file of a segment.
#[derive(Serialize)]
struct TermDirectory<'a> {
    /// The lower bound of the terms in each chunk.
    #[serde(rename = "starts")]
    chunk_lower_bounds: Vec<&'a str>,
    /// Only in the patch segment.
    #[serde(rename = "items", skip_serializing_if = "Option::is_none")]
    patched_items: Option<&'a [Sequence]>,
}

/// Returns the ranges of the segments that cover `0..next_sequence`, oldest first.
///
/// They depend on `next_sequence` alone, so incremental and clean builds have the same segments.
pub fn list_segment_ranges(next_sequence: Sequence) -> Vec<Range<Sequence>> {
    let mut ranges = Vec::new();
    let mut first = 0;
    while first < next_sequence {
        let remaining_count = next_sequence - first;
        let item_count = if remaining_count < MIN_SEGMENT_ITEMS {
            remaining_count
        } else {
            MAX_SEGMENT_ITEMS.min(1 << remaining_count.ilog2())
        };
        ranges.push(first..first + item_count);
        first += item_count;
    }
    ranges
}

/// Indexes the items of `sequences`, which must be ascending, and writes them as one segment.
pub fn build_search_index(
    open_store: &StoreFactory,
    output: &Output,
    kind: SegmentKind,
    sequences: &[Sequence],
) -> Result<DataFile> {
    let batch_length =
        sequences.len().div_ceil(rayon::current_num_threads()).clamp(MIN_BATCH_ITEMS, MAX_BATCH_ITEMS);
    let batches = sequences
        .par_chunks(batch_length)
        .map(|batch_sequences| index_batch(&open_store()?, batch_sequences))
        .collect::<Result<_>>()?;
    let (first_sequence, patched_items) = match kind {
        SegmentKind::Range { first } => (first, None),
        SegmentKind::Patch => (0, Some(sequences)),
    };
    let segment = Segment { first_sequence, batches };

    let batch_terms = segment.sort_batch_terms();
    let terms = segment.group_by_text(&batch_terms);
    let chunks = segment.split_into_chunks(&terms);

    let directory = TermDirectory { chunk_lower_bounds: segment.list_lower_bounds(&chunks), patched_items };
    let mut files = vec![gzip::compress_bytes(&serde_json::to_vec(&directory)?)?];
    let chunk_files = chunks.par_iter().map(|chunk| gzip::compress_bytes(&segment.encode_chunk(chunk)));
    files.extend(chunk_files.collect::<Result<Vec<_>>>()?);
    output.write_chunked_data_file(&files)
}
