//! Splits text into terms, as `docs/queries.md` defines them. The client has the same tokenizer, and both are
//! tested against `tests/vectors/text.json`.

mod fold;
mod spans;

use unicode_normalization::char::is_combining_mark;

pub use fold::fold_text;
pub use spans::find_term_spans;

/// Returns true if `character` belongs to a script that is written without spaces between words.
pub fn is_unspaced(character: char) -> bool {
    matches!(
        u32::from(character),
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3005..=0x3007 | 0x3040..=0x30FF
            | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF
    )
}

/// A fast path that avoids Unicode table lookups for ideographs, kana, Hangul and lower-case Cyrillic
/// letters.
fn is_common_letter(character: char) -> bool {
    matches!(character, '\u{4E00}'..='\u{9FFF}' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '가'..='힣' | 'а'..='и' | 'к'..='я')
}

fn is_letter(character: char) -> bool {
    is_common_letter(character)
        || character.is_alphanumeric()
        || (!character.is_ascii() && is_combining_mark(character))
}

/// Returns the terms of `folded`, which is a result of [`fold_text`].
pub fn split_terms(folded: &str) -> impl Iterator<Item = &str> {
    find_term_spans(folded).map(|span| &folded[span])
}

/// Returns the terms of `text` with a space on each side, so that a phrase can be found as a substring.
pub fn to_spaced_terms(text: &str) -> String {
    join_spaced_terms(&fold_text(text))
}

/// Like [`to_spaced_terms`], for text that is already folded.
pub fn join_spaced_terms(folded: &str) -> String {
    let mut spaced = String::with_capacity(folded.len() + 2);
    spaced.push(' ');
    for term in split_terms(folded) {
        spaced.push_str(term);
        spaced.push(' ');
    }
    spaced
}

/// Returns an approximate word count. Two Chinese or Japanese characters count as one word.
pub fn count_words(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let Some(&first_byte) = bytes.first() else { return 0 };
    // Both sums are branch-free, so that they are vectorised.
    let word_start_count: u32 = bytes
        .iter()
        .zip(&bytes[1..])
        .map(|(&previous, &byte)| u32::from((previous <= b' ') & (byte > b' ')))
        .sum();
    let ideograph_count: u32 = bytes.iter().map(|byte| u32::from((0xE3..=0xE9).contains(byte))).sum();
    u32::from(first_byte > b' ') + word_start_count + ideograph_count / 2
}

/// Returns the index, from 0 to 7, of the bit that represents `term` in the follower mask of the preceding
/// term. It is the top three bits of the 32-bit FNV-1a hash.
pub fn compute_follower_bit(term: &str) -> u8 {
    const FNV_OFFSET_BASIS: u32 = 0x811C_9DC5;
    const FNV_PRIME: u32 = 0x0100_0193;
    let hash =
        term.bytes().fold(FNV_OFFSET_BASIS, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME));
    (hash >> 29) as u8
}
