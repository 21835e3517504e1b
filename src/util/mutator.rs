//! Seeded mutation of small documents.
//!
//! `RIVERLET_MUTATIONS` sets the number of rounds, and `RIVERLET_SEED` the random seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const DEFAULT_ROUND_COUNT: u64 = 600;

/// Every nth round repeats a fragment many times, to find deep recursion and quadratic time.
const REPETITION_INTERVAL: u64 = 200;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "<", ">", "/", "</", "&", ";", "\"", "'", "=", " ", ":", ",", "\\", "{", "}", "[", "]", "]]>", "<![CDATA[",
    "<!--", "é", "日", "\u{a0}", "\u{ffff}", "\0", "@", "#", "-", "+", "t", "99999999999999999999", "&#0;", "<item>",
    "(", ")", "*", ".", "\n", "İ", "ß", "\u{301}", "😀", "“", "0", "9", "1e999", "null", "\\ud800", "&#10;", "&amp;",
    "&#xD800;", "<a>", "<?", "%", "\u{feff}", "\u{85}",
];

/// Returns `document` with one to four edits. The last edit's text is repeated to fill `repeated_byte_count`.
fn mutate_document(document: &str, rng: &mut Rng, repeated_byte_count: usize) -> Vec<u8> {
    let mut bytes = document.as_bytes().to_vec();
    for remaining_edits in (0..rng.usize(1..5)).rev() {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..12));
        let copy_start = if rng.bool() { start.min(document.len()) } else { rng.usize(..document.len()) };
        let mut patch = match rng.u8(..8) {
            0 => vec![rng.u8(..)],
            1 | 2 => {
                document.as_bytes()[copy_start..document.len().min(copy_start + rng.usize(..40))].to_vec()
            }
            3 => Vec::new(),
            _ => FRAGMENTS[rng.usize(..FRAGMENTS.len())].into(),
        };
        if remaining_edits == 0 {
            patch = patch.repeat(1 + repeated_byte_count / patch.len().max(1));
        }
        let is_insertion = rng.bool();
        bytes.splice(start..if is_insertion { start } else { end }, patch);
    }
    if rng.u8(..16) == 0 {
        bytes.truncate(rng.usize(..=bytes.len()));
    }
    bytes
}

fn read_env_number(variable: &str) -> Option<u64> {
    std::env::var(variable).ok().map(|value| value.parse().unwrap())
}

/// Calls `check` with each mutation of `document`, as bytes and as text.
///
/// If `RIVERLET_MUTATIONS` is set, repetitions are longer and the slowest input is printed.
pub fn for_each_mutation(document: &str, mut check: impl FnMut(&[u8], &str)) {
    let configured_round_count = read_env_number("RIVERLET_MUTATIONS");
    let max_repeated_bytes = if configured_round_count.is_some() { 200_000 } else { 20_000 };
    let mut rng = Rng::with_seed(read_env_number("RIVERLET_SEED").unwrap_or(7));
    let mut slowest_time = Duration::ZERO;
    let mut slowest_input = String::new();
    for round in 1..=configured_round_count.unwrap_or(DEFAULT_ROUND_COUNT) {
        let repeated_byte_count = if round % REPETITION_INTERVAL == 0 { max_repeated_bytes } else { 0 };
        let bytes = mutate_document(document, &mut rng, repeated_byte_count);
        let text = String::from_utf8_lossy(&bytes);
        let excerpt = &text[..text.floor_char_boundary(document.len() + 200)];
        let start_time = Instant::now();
        assert!(catch_unwind(AssertUnwindSafe(|| check(&bytes, &text))).is_ok(), "round {round}: {excerpt}");
        let elapsed = start_time.elapsed();
        if elapsed > slowest_time {
            slowest_time = elapsed;
            slowest_input = excerpt.to_owned();
        }
    }
    if configured_round_count.is_some() {
        println!("the slowest input took {slowest_time:.1?}: {slowest_input:?}");
    }
}
