//! Counts the sentences in a text.

use std::sync::LazyLock;

use regex::Regex;

use crate::util::text::compile_regex;

const ABBREVIATIONS: &[&str] =
    &["mr", "mrs", "ms", "dr", "prof", "st", "inc", "ltd", "corp", "co", "vs", "no", "gov", "sen", "jr"];

/// Matches the end of a sentence that is followed by another.
static SENTENCE_END_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"(?<last_word>\w*)[.!?؟।]["”’')]*\s+[^\p{Ll}]|[。！？]."#));

/// Returns at least 1, even for an empty text.
pub fn count_sentences(text: &str) -> usize {
    let boundaries = SENTENCE_END_PATTERN
        .captures_iter(text)
        .filter(|captures| !captures.name("last_word").is_some_and(|word| is_abbreviation(word.as_str())));
    1 + boundaries.count()
}

fn is_abbreviation(word: &str) -> bool {
    let is_initial = word.chars().count() == 1 && word.starts_with(char::is_uppercase);
    is_initial || ABBREVIATIONS.contains(&word.to_lowercase().as_str())
}
