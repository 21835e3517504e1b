//! Builds the inverted index of a few thousand items in memory. This is the hottest loop of a first build.

use std::hint::select_unpredictable;
use std::ops::Range;

use anyhow::Result;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::domain::html::extract_text;
use crate::domain::item::Sequence;
use crate::domain::tokenizer;
use crate::store::Store;

/// The parts of [`Posting::weight`]: two flags, and the number of occurrences in the body in the six lowest bits.
const TITLE_FLAG: u8 = 128;
const AUTHOR_FLAG: u8 = 64;
const MAX_BODY_COUNT: u8 = 63;

/// The number of bits that [`TermSlot::index_and_follower_bit`] has for the follower bit.
const FOLLOWER_BIT_WIDTH: u32 = 3;
const FOLLOWER_BIT_MASK: u32 = (1 << FOLLOWER_BIT_WIDTH) - 1;

/// Appended to each text, so that [`hash_term`] can read 16 bytes from the start of any term.
const PADDING: &str = "                ";

/// The occurrences of one term in one item.
#[derive(Clone, Copy, Default)]
pub struct Posting {
    /// An index into [`Batch::sequences`].
    pub item_index: u16,
    pub weight: u8,
    /// The union of the follower bits of the terms that directly follow this one.
    pub followers: u8,
}

/// The inverted index of the items of `sequences`. Terms are numbered in order of first occurrence.
pub struct Batch<'a> {
    pub sequences: &'a [Sequence],
    /// The text of every term, concatenated.
    term_texts: String,
    /// One entry for each term, and a last one with the lengths of `term_texts` and `postings`.
    term_offsets: Vec<TermOffsets>,
    /// Ordered by term and then by item.
    postings: Vec<Posting>,
}

/// Where a term starts in [`Batch::term_texts`] and in [`Batch::postings`].
struct TermOffsets {
    text: u32,
    postings: u32,
}

impl Batch<'_> {
    pub fn get_term_count(&self) -> usize {
        self.term_offsets.len() - 1
    }

    #[inline]
    pub fn get_text(&self, term_index: u32) -> &str {
        let start = self.term_offsets[term_index as usize].text;
        let end = self.term_offsets[term_index as usize + 1].text;
        &self.term_texts[start as usize..end as usize]
    }

    #[inline]
    pub fn get_postings(&self, term_index: u32) -> &[Posting] {
        let start = self.term_offsets[term_index as usize].postings;
        let end = self.term_offsets[term_index as usize + 1].postings;
        &self.postings[start as usize..end as usize]
    }
}

/// Indexes the items of `sequences`, which must be ascending and number at most 65,536.
pub fn index_batch<'a>(store: &Store, sequences: &'a [Sequence]) -> Result<Batch<'a>> {
    let mut indexer = Indexer::default();
    for consecutive in sequences.chunk_by(|previous, next| previous + 1 == *next) {
        let first = consecutive[0];
        store.visit_texts(first..first + consecutive.len() as u32, |sequence, texts| {
            let item_index = sequences.partition_point(|&other| other < sequence);
            indexer.add_item(item_index as u16, texts);
        })?;
    }
    Ok(indexer.into_batch(sequences))
}

/// The hash table's entry for a term. It is packed into 8 bytes, since cache misses on it dominate the time.
struct TermSlot {
    /// The term's index, shifted left by `FOLLOWER_BIT_WIDTH`, and the number of its follower bit.
    index_and_follower_bit: u32,
    /// The index in [`Indexer::postings`] of the term's latest posting; `u32::MAX` before the first.
    latest_posting: u32,
}

struct TermPosting {
    term_index: u32,
    posting: Posting,
}

/// One occurrence of a term in a text.
struct Token {
    hash: u64,
    span: Range<usize>,
}

#[derive(Default)]
struct Indexer {
    /// By the hash of the term. Comparing the text too would cost a second cache miss for every token.
    slots: HashMap<u64, TermSlot>,
    term_texts: String,
    /// The start of each term in `term_texts`.
    text_offsets: Vec<u32>,
    /// In order of creation, and therefore of item.
    postings: Vec<TermPosting>,
    /// A buffer for the tokens of the text that is being added.
    tokens: Vec<Token>,
}

impl Indexer {
    fn add_item(&mut self, item_index: u16, [title, author, content]: [&str; 3]) {
        let first_posting = self.postings.len() as u32;
        for (text, field_flag) in [(title, TITLE_FLAG), (author, AUTHOR_FLAG), (&extract_text(content), 0)] {
            let padded_text = tokenizer::fold_text(text) + PADDING;
            // Hashing in a separate pass lets the processor overlap the cache misses of the next loop.
            self.tokens.extend(
                tokenizer::find_term_spans(&padded_text)
                    .map(|span| Token { hash: hash_term(&padded_text, span.clone()), span }),
            );
            let mut previous_posting: Option<usize> = None;
            for Token { hash, span } in self.tokens.drain(..) {
                let next_posting = self.postings.len() as u32;
                let slot = self.slots.entry(hash).or_insert_with(|| {
                    let term = &padded_text[span];
                    let term_index = self.text_offsets.len() as u32;
                    let follower_bit = u32::from(tokenizer::compute_follower_bit(term));
                    self.text_offsets.push(self.term_texts.len() as u32);
                    self.term_texts.push_str(term);
                    TermSlot {
                        index_and_follower_bit: term_index << FOLLOWER_BIT_WIDTH | follower_bit,
                        latest_posting: u32::MAX,
                    }
                });

                // Whether this item already has a posting for the term is unpredictable. To avoid a branch, a
                // posting is always pushed, and truncated again if it is not needed.
                let is_new = slot.latest_posting.wrapping_sub(first_posting) >= next_posting - first_posting;
                slot.latest_posting = select_unpredictable(is_new, next_posting, slot.latest_posting);
                self.postings.push(TermPosting {
                    term_index: slot.index_and_follower_bit >> FOLLOWER_BIT_WIDTH,
                    posting: Posting { item_index, ..Posting::default() },
                });
                self.postings.truncate(next_posting as usize + usize::from(is_new));

                let weight = &mut self.postings[slot.latest_posting as usize].posting.weight;
                let is_counted = field_flag == 0 && *weight & MAX_BODY_COUNT < MAX_BODY_COUNT;
                *weight = (*weight | field_flag) + u8::from(is_counted);
                if let Some(previous_posting) = previous_posting {
                    let follower_bit = slot.index_and_follower_bit & FOLLOWER_BIT_MASK;
                    self.postings[previous_posting].posting.followers |= 1 << follower_bit;
                }
                previous_posting = Some(slot.latest_posting as usize);
            }
        }
    }

    /// Groups the postings by term, with a counting sort.
    fn into_batch(mut self, sequences: &[Sequence]) -> Batch<'_> {
        self.text_offsets.push(self.term_texts.len() as u32);

        // Holds each term's number of postings, and then the offset at which its next posting is stored.
        let mut posting_offsets = vec![0_u32; self.text_offsets.len()];
        for term_posting in &self.postings {
            posting_offsets[term_posting.term_index as usize] += 1;
        }
        let mut total_count = 0;
        for offset in &mut posting_offsets {
            let posting_count = *offset;
            *offset = total_count;
            total_count += posting_count;
        }
        let term_offsets = self
            .text_offsets
            .into_iter()
            .zip(&posting_offsets)
            .map(|(text, &postings)| TermOffsets { text, postings })
            .collect();

        let mut postings = vec![Posting::default(); self.postings.len()];
        for TermPosting { term_index, posting } in self.postings {
            let offset = &mut posting_offsets[term_index as usize];
            postings[*offset as usize] = posting;
            *offset += 1;
        }
        Batch { sequences, term_texts: self.term_texts, term_offsets, postings }
    }
}

/// Hashes the term at `span`. A term of up to 16 bytes is hashed as exactly 16, which avoids a mispredicted branch
/// on its length.
fn hash_term(padded_text: &str, span: Range<usize>) -> u64 {
    match padded_text.as_bytes()[span.start..].first_chunk() {
        Some(bytes) if span.len() <= PADDING.len() => {
            // The shift discards the bytes after the term.
            let term_bits = u128::from_le_bytes(*bytes) << (128 - 8 * span.len());
            xxh3_64(&term_bits.to_le_bytes())
        }
        _ => xxh3_64(&padded_text.as_bytes()[span]),
    }
}
