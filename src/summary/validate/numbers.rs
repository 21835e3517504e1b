//! Finds the numbers in a text, in digits or in English words.

use std::sync::LazyLock;

use regex::Regex;

use crate::domain::tokenizer::to_spaced_terms;
use crate::util::text::compile_regex;

/// Each word with its normalised value. "One" is omitted, because it is usually not a number.
const NUMBER_WORDS: &[(&str, &str)] = &[
    ("two", "2"),
    ("three", "3"),
    ("four", "4"),
    ("five", "5"),
    ("six", "6"),
    ("seven", "7"),
    ("eight", "8"),
    ("nine", "9"),
    ("ten", "10"),
    ("eleven", "11"),
    ("twelve", "12"),
    ("dozen", "12"),
    ("thirteen", "13"),
    ("fourteen", "14"),
    ("fifteen", "15"),
    ("sixteen", "16"),
    ("seventeen", "17"),
    ("eighteen", "18"),
    ("nineteen", "19"),
    ("twenty", "20"),
    ("thirty", "30"),
    ("forty", "40"),
    ("fifty", "50"),
    ("sixty", "60"),
    ("seventy", "70"),
    ("eighty", "80"),
    ("ninety", "90"),
    ("hundred", "100"),
    ("thousand", "1000"),
    ("million", "million"),
    ("billion", "billion"),
    ("trillion", "trillion"),
];

static NUMBER_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?:(?<grouped>\d{1,3}(?:,\d{3})+(?:\.\d+)?)|(?<plain>\d+(?:[.,]\d+)*))(?:(?<suffix>[kKMB]|bn)\b)?",
    )
});

pub struct Number {
    /// As written in the text.
    pub literal: String,
    /// Equal for `1,000`, `1000` and `thousand`.
    pub value: String,
}

/// A number with a scale suffix yields two values: `3B` gives `3` and `billion`.
pub fn extract_numbers(text: &str) -> Vec<Number> {
    let mut numbers = Vec::new();
    for captures in NUMBER_PATTERN.captures_iter(text) {
        let literal = &captures[0];
        let value = match captures.name("grouped") {
            Some(digits) => digits.as_str().replace(',', ""),
            None => captures["plain"].replace(',', "."),
        };
        numbers.push(Number { literal: literal.to_owned(), value });
        if let Some(suffix) = captures.name("suffix") {
            let scale = match suffix.as_str() {
                "k" | "K" => "1000",
                "M" => "million",
                _ => "billion",
            };
            numbers.push(Number { literal: literal.to_owned(), value: scale.to_owned() });
        }
    }

    let terms = to_spaced_terms(text);
    for &(word, value) in NUMBER_WORDS {
        if terms.contains(&format!(" {word} ")) || terms.contains(&format!(" {word}s ")) {
            numbers.push(Number { literal: word.to_owned(), value: value.to_owned() });
        }
    }
    numbers
}
