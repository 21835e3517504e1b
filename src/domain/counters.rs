//! Recognises the scores and counts that a publisher changes without editing a post.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::html::to_single_line;

/// Matches a score, a count of reactions or a relative time, with its label. The group `ambiguous` matches a label
/// that also occurs in news, as in "falls 300 points".
static COUNTER_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let number = "[0-9][0-9.,]*k?";
    let label = "(?:(?:comment|upvote|downvote|like|view|reaction|boost|repost|favou?rite|commentaire|comentario)s?|\
        repl(?:y|ies)|karma|kommentare?)";
    let ambiguous_label = "(?:(?:point|vote|star|score|share|answer|response|download|fork)s?|punkte?)";
    let alternatives = [
        format!(r"(?:{number}|\bno) ?{label}\b"),
        format!(r"(?<ambiguous>{number} ?{ambiguous_label}\b)"),
        format!(r"\b(?:{label}|{ambiguous_label}) ?[:(] ?{number}\)?"),
        format!(r"{number} [a-z]+ ago\b"),
    ];
    Regex::new(&format!("(?i-u){}", alternatives.join("|"))).expect("the pattern is a constant")
});

/// Returns `text` as one line without its counters. An ambiguous one that follows a word is part of a sentence.
pub fn remove_counters(text: &str) -> String {
    to_single_line(&COUNTER_PATTERN.replace_all(text, |captures: &Captures<'_>| {
        match captures.name("ambiguous") {
            Some(counter) if text[..counter.start()].trim_end_matches(' ').ends_with(char::is_alphabetic) => {
                counter.as_str().to_owned()
            }
            _ => String::new(),
        }
    }))
}

pub fn has_counter(text: &str) -> bool {
    COUNTER_PATTERN.is_match(text) && remove_counters(text) != to_single_line(text)
}
