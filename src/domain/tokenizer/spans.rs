//! Finds the terms in folded text.

use std::ops::Range;

use super::{is_letter, is_unspaced};

const MAX_WORD_CHARS: usize = 40;
const WINDOW_BYTES: usize = 64;
/// The window is reloaded beyond this offset, so that most words end inside it.
const MAX_WINDOW_OFFSET: usize = 48;

/// Returns the byte range of each term of `folded`, which is a result of [`fold_text`](super::fold_text).
pub fn find_term_spans(folded: &str) -> TermSpans<'_> {
    TermSpans { text: folded, position: 0, window: Window::new(folded, 0) }
}

pub struct TermSpans<'a> {
    text: &'a str,
    position: usize,
    window: Window,
}

/// Bit masks with one bit for each of the next [`WINDOW_BYTES`] bytes. Finding the end of a word in a mask
/// avoids a mispredicted branch, which is most of the cost of scanning byte by byte.
struct Window {
    start: usize,
    alphanumeric_mask: u64,
    /// The bytes at which a word may be more than a run of ASCII letters and digits, and the window's last
    /// byte.
    slow_path_mask: u64,
}

impl Window {
    fn new(text: &str, start: usize) -> Self {
        let rest = &text.as_bytes()[start..];
        let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b' '; WINDOW_BYTES];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        let alphanumeric_mask = pack_bits(bytes.map(|byte| byte.is_ascii_alphanumeric()));
        let special_mask = pack_bits(bytes.map(|byte| !byte.is_ascii() | (byte == b'+') | (byte == b'#')));
        let leading_dot_mask = pack_bits(bytes.map(|byte| byte == b'.')) & alphanumeric_mask >> 1;
        Self {
            start,
            alphanumeric_mask,
            slow_path_mask: special_mask | leading_dot_mask | 1 << (WINDOW_BYTES - 1),
        }
    }

    /// Returns the next word from `position`, or `None` if finding it needs the slow path.
    fn find_ascii_word(&self, position: usize) -> Option<Range<usize>> {
        let alphanumeric_mask = self.alphanumeric_mask >> (position - self.start);
        let slow_path_mask = self.slow_path_mask >> (position - self.start);
        let start = alphanumeric_mask.trailing_zeros() as usize;
        // Adding the lowest set bit carries to the first bit after the word.
        let end =
            alphanumeric_mask.wrapping_add(alphanumeric_mask.isolate_lowest_one()).trailing_zeros() as usize;
        if end < slow_path_mask.trailing_zeros() as usize && end - start <= MAX_WORD_CHARS {
            Some(position + start..position + end)
        } else {
            None
        }
    }
}

/// Returns a mask whose bit `i` is `flags[i]`.
#[inline]
fn pack_bits(flags: [bool; WINDOW_BYTES]) -> u64 {
    // The top byte of the product holds the low bits of all eight bytes.
    let pack_chunk = |chunk: &[u8; 8]| u64::from_le_bytes(*chunk).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.map(u8::from).as_chunks().0.iter().rev().fold(0, |mask, chunk| mask << 8 | pack_chunk(chunk))
}

impl Iterator for TermSpans<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.position - self.window.start > MAX_WINDOW_OFFSET {
            self.window = Window::new(self.text, self.position);
        }
        if let Some(word) = self.window.find_ascii_word(self.position) {
            self.position = word.end;
            return Some(word);
        }
        self.scan_next_term()
    }
}

impl TermSpans<'_> {
    fn get_char(&self, position: usize) -> Option<char> {
        self.text[position..].chars().next()
    }

    fn find_word_end(&self, mut position: usize) -> usize {
        let bytes = self.text.as_bytes();
        loop {
            while bytes.get(position).is_some_and(u8::is_ascii_alphanumeric) {
                position += 1;
            }
            if bytes.get(position).is_none_or(u8::is_ascii) {
                return position;
            }
            match self.get_char(position) {
                Some(character) if is_letter(character) && !is_unspaced(character) => {
                    position += character.len_utf8()
                }
                _ => return position,
            }
        }
    }

    /// Consumes the word at `start`. Its span is limited to [`MAX_WORD_CHARS`], and includes the symbols of
    /// `c++`, `c#` and `.net`.
    fn scan_word(&mut self, mut start: usize) -> Range<usize> {
        let mut end = self.find_word_end(start);
        let word = &self.text[start..end];
        if word.len() > MAX_WORD_CHARS
            && let Some((truncated_length, _)) = word.char_indices().nth(MAX_WORD_CHARS)
        {
            self.position = end;
            return start..start + truncated_length;
        }
        match self.text.as_bytes()[end..] {
            [b'+', b'+', ..] => end += 2,
            [b'#', ..] if !self.get_char(end + 1).is_some_and(is_letter) => end += 1,
            _ if word == "net" => {
                if let Some(before_dot) = self.text[..start].strip_suffix('.')
                    && !before_dot.ends_with(|character| character == '.' || is_letter(character))
                {
                    start -= 1;
                }
            }
            _ => {}
        }
        self.position = end;
        start..end
    }

    /// The slow path, which handles any text. A term of an unspaced script is a character and the one after
    /// it.
    #[inline(never)]
    fn scan_next_term(&mut self) -> Option<Range<usize>> {
        loop {
            let start = self.position;
            let byte = *self.text.as_bytes().get(start)?;
            if byte.is_ascii_alphanumeric() {
                return Some(self.scan_word(start));
            }
            if byte.is_ascii() {
                self.position += 1;
                continue;
            }
            let character = self.get_char(start)?;
            self.position += character.len_utf8();
            if !is_letter(character) {
                continue;
            }
            if !is_unspaced(character) {
                return Some(self.scan_word(start));
            }
            let second_character =
                self.get_char(self.position).filter(|&next| is_unspaced(next) && is_letter(next));
            return Some(start..self.position + second_character.map_or(0, char::len_utf8));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fast_path_equals_slow_path() {
        let fragments = [
            " ",
            " ",
            " ",
            "a",
            "word",
            "7",
            "net",
            ".",
            "+",
            "#",
            "-",
            "é",
            "中",
            "”",
            "twentylettersinarow0",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let text: String =
                (0..rng.usize(..80)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            let mut slow_spans = find_term_spans(&text);
            assert!(find_term_spans(&text).eq(std::iter::from_fn(|| slow_spans.scan_next_term())), "{text}");
        }
    }
}
