//! Merges the terms of several batches, splits them into chunks and encodes each chunk.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::batch::{Batch, Posting};
use crate::domain::item::Sequence;

/// The target size of a chunk is the square root of this factor times the size of its segment. A search reads one
/// chunk of each segment, and that rule minimises the bytes read for a given number of files.
const CHUNK_SIZE_FACTOR: usize = 45;
const MIN_CHUNK_BYTES: usize = 12 << 10;
/// The encoded size of a term's record is estimated from these.
const ESTIMATED_TERM_BYTES: usize = 12;
const ESTIMATED_POSTING_BYTES: usize = 3;

/// One term in one batch.
#[derive(Clone, Copy)]
pub struct BatchTerm {
    /// The first 8 bytes of the text, big-endian and padded with zeros. They decide most comparisons.
    prefix: u64,
    batch_index: u32,
    term_index: u32,
}

/// One term of the segment: its entry in each batch that has it, in batch order. Never empty.
type Term<'t> = &'t [BatchTerm];

/// Consecutive terms that are stored in one file.
type Chunk<'t> = &'t [Term<'t>];

pub struct Segment<'a> {
    /// The value from which the first gap of each term is counted.
    pub first_sequence: Sequence,
    /// In ascending order of sequence numbers.
    pub batches: Vec<Batch<'a>>,
}

impl Segment<'_> {
    /// Returns the terms of all batches, ordered by text and then by batch.
    pub fn sort_batch_terms(&self) -> Vec<BatchTerm> {
        let mut batch_terms = Vec::with_capacity(self.batches.iter().map(Batch::get_term_count).sum());
        for (batch_index, batch) in (0..).zip(&self.batches) {
            for term_index in 0..batch.get_term_count() as u32 {
                let prefix = read_prefix(batch.get_text(term_index));
                batch_terms.push(BatchTerm { prefix, batch_index, term_index });
            }
        }
        batch_terms.par_sort_unstable_by(|&left, &right| {
            self.compare_text(left, right).then(left.batch_index.cmp(&right.batch_index))
        });
        batch_terms
    }

    /// Groups the result of [`Self::sort_batch_terms`] into the segment's terms.
    pub fn group_by_text<'t>(&self, batch_terms: &'t [BatchTerm]) -> Vec<Term<'t>> {
        batch_terms.chunk_by(|&left, &right| self.compare_text(left, right).is_eq()).collect()
    }

    /// Splits `terms` into at least one chunk, of about equal encoded size.
    ///
    /// A term that exceeds the target size gets a chunk of its own, so that a search for an adjacent rare term does
    /// not download it.
    pub fn split_into_chunks<'t>(&self, terms: &'t [Term<'t>]) -> Vec<Chunk<'t>> {
        let term_sizes: Vec<usize> = terms.par_iter().map(|term| self.estimate_encoded_size(term)).collect();
        let target_size = (term_sizes.iter().sum::<usize>() * CHUNK_SIZE_FACTOR).isqrt().max(MIN_CHUNK_BYTES);
        let mut chunks = Vec::new();
        let mut chunk_start = 0;
        let mut chunk_size = 0;
        for (term_index, term_size) in term_sizes.into_iter().enumerate() {
            if chunk_size > 0 && chunk_size + term_size > target_size {
                chunks.push(&terms[chunk_start..term_index]);
                chunk_start = term_index;
                chunk_size = 0;
            }
            chunk_size += term_size;
        }
        chunks.push(&terms[chunk_start..]);
        chunks
    }

    /// Returns for each chunk the shortest prefix of its first term that sorts after the previous chunk's terms.
    /// For the first chunk, that is the empty string.
    pub fn list_lower_bounds(&self, chunks: &[Chunk<'_>]) -> Vec<&str> {
        let get_term_text = |term: Option<&Term<'_>>| term.map_or("", |term| self.get_text(term[0]));
        let mut lower_bounds = vec![""];
        for [previous_chunk, chunk] in chunks.array_windows() {
            lower_bounds
                .push(find_separator(get_term_text(previous_chunk.last()), get_term_text(chunk.first())));
        }
        lower_bounds
    }

    /// Returns one record for each term, in the format that `docs/site-data.md` specifies.
    pub fn encode_chunk(&self, chunk: Chunk<'_>) -> Vec<u8> {
        let mut encoded = Vec::new();
        // The columns of the current term. Appending them to `encoded` empties them for the next.
        let mut gaps = Vec::new();
        let mut weights = Vec::new();
        let mut followers = Vec::new();
        for &term in chunk {
            let mut previous_sequence = self.first_sequence;
            for &batch_term in term {
                let sequences = self.batches[batch_term.batch_index as usize].sequences;
                let postings = self.get_postings(batch_term);
                for posting in postings {
                    let sequence = sequences[usize::from(posting.item_index)];
                    push_leb128(&mut gaps, (sequence - previous_sequence) as usize);
                    previous_sequence = sequence;
                }
                weights.extend(postings.iter().map(|posting| posting.weight));
                followers.extend(postings.iter().map(|posting| posting.followers));
            }
            let text = self.get_text(term[0]);
            push_leb128(&mut encoded, text.len());
            encoded.extend_from_slice(text.as_bytes());
            push_leb128(&mut encoded, weights.len());
            push_leb128(&mut encoded, gaps.len());
            encoded.append(&mut gaps);
            encoded.append(&mut weights);
            encoded.append(&mut followers);
        }
        encoded
    }

    fn get_text(&self, batch_term: BatchTerm) -> &str {
        self.batches[batch_term.batch_index as usize].get_text(batch_term.term_index)
    }

    fn get_postings(&self, batch_term: BatchTerm) -> &[Posting] {
        self.batches[batch_term.batch_index as usize].get_postings(batch_term.term_index)
    }

    fn compare_text(&self, left: BatchTerm, right: BatchTerm) -> Ordering {
        // A prefix that ends in padding holds the entire text.
        let is_prefix_complete = left.prefix & 0xFF == 0;
        match left.prefix.cmp(&right.prefix) {
            Ordering::Equal if !is_prefix_complete => self.get_text(left).cmp(self.get_text(right)),
            ordering => ordering,
        }
    }

    fn estimate_encoded_size(&self, term: Term<'_>) -> usize {
        let posting_count: usize = term.iter().map(|&batch_term| self.get_postings(batch_term).len()).sum();
        ESTIMATED_TERM_BYTES + ESTIMATED_POSTING_BYTES * posting_count
    }
}

/// Returns the value of [`BatchTerm::prefix`] for `text`.
fn read_prefix(text: &str) -> u64 {
    text.bytes().chain([0; 8]).take(8).fold(0, |prefix, byte| prefix << 8 | u64::from(byte))
}

/// Appends `value` as unsigned LEB128.
fn push_leb128(bytes: &mut Vec<u8>, mut value: usize) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// Returns the shortest prefix of `term` that sorts after `previous_term`.
fn find_separator<'a>(previous_term: &str, term: &'a str) -> &'a str {
    term.char_indices()
        .map(|(offset, character)| &term[..offset + character.len_utf8()])
        .find(|prefix| *prefix > previous_term)
        .unwrap_or(term)
}
