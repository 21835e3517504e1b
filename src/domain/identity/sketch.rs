//! A 64-bit similarity hash of the start of a text. Sketches are stored, so their computation must not
//! change.

use super::keys::{combine_keys, hash_text};
use crate::domain::tokenizer;

const MAX_TERM_COUNT: usize = 16;
const MAX_BYTE_COUNT: usize = 240;
/// The number of low bits that represent terms. The remaining bits are a hash of the numeric terms.
const TERM_BIT_COUNT: u32 = 56;
const TERM_MASK: u64 = (1 << TERM_BIT_COUNT) - 1;

/// Returns one bit for each of the first terms of `text`, and a hash of the numbers among them.
pub fn compute_sketch(text: &str) -> u64 {
    let prefix = tokenizer::fold_text(&text[..text.floor_char_boundary(MAX_BYTE_COUNT)]);
    let mut term_bits = 0;
    let mut number_hash = 0;
    for term in tokenizer::split_terms(&prefix).take(MAX_TERM_COUNT) {
        let term_hash = hash_text(term);
        term_bits |= 1 << (term_hash % u64::from(TERM_BIT_COUNT));
        if term.starts_with(|character: char| character.is_ascii_digit()) {
            number_hash = combine_keys(&[number_hash, term_hash]) % 255 + 1;
        }
    }
    term_bits | number_hash << TERM_BIT_COUNT
}

/// Returns true if two sketches share at least half of their terms, and do not contain different numbers:
/// "Part 2" is not an edit of "Part 1".
pub fn are_similar(left: u64, right: u64) -> bool {
    let shared_count = count_term_bits(left & right);
    !have_different_numbers(left, right)
        && shared_count > 0
        && shared_count * 2 >= count_term_bits(left | right)
}

/// Returns true if both sketches contain numbers, and these differ.
pub fn have_different_numbers(left: u64, right: u64) -> bool {
    let left_numbers = left >> TERM_BIT_COUNT;
    let right_numbers = right >> TERM_BIT_COUNT;
    left_numbers != 0 && right_numbers != 0 && left_numbers != right_numbers
}

pub(super) fn remove_number_hash(sketch: u64) -> u64 {
    sketch & TERM_MASK
}

/// Returns true if each sketch has a term that the other lacks.
pub(super) fn have_replaced_term(left: u64, right: u64) -> bool {
    count_term_bits(left & !right) > 0 && count_term_bits(right & !left) > 0
}

/// Returns true if `whole` has at least two thirds of the terms of `part`.
pub(super) fn is_mostly_contained(part: u64, whole: u64) -> bool {
    count_term_bits(part & whole) * 3 >= count_term_bits(part) * 2
}

/// Returns a lower bound of the number of distinct terms in `sketch`.
pub(super) fn count_term_bits(sketch: u64) -> u32 {
    (sketch & TERM_MASK).count_ones()
}
