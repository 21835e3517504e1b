//! Parses JSON that has the syntax errors typical of text templates.

use std::sync::LazyLock;

use memchr::memchr2;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::parser::ParseError;

/// Matches an escape sequence or a control character. Groups 1 and 2 capture the valid sequences.
static ESCAPE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let surrogate_pair = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}";
    let lone_surrogate = r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}";
    let valid_escape = r#"\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]"#;
    Regex::new(&format!(r"({surrogate_pair})|{lone_surrogate}|({valid_escape})|\\|[\x00-\x1f]"))
        .expect("the pattern is valid")
});

/// Parses `source`, tolerating raw control characters, invalid escapes and trailing commas.
pub fn parse_json(source: &str) -> Result<Value, ParseError> {
    serde_json::from_str(source)
        .or_else(|_| serde_json::from_str(&repair_syntax(source)))
        .map_err(|error| ParseError::InvalidJson(error.to_string()))
}

/// Returns the offset of the quote that ends the string whose content starts at `offset`, or
/// `bytes.len()` if the string is unterminated.
pub fn find_closing_quote(bytes: &[u8], mut offset: usize) -> usize {
    while let Some(distance) = bytes.get(offset..).and_then(|remainder| memchr2(b'"', b'\\', remainder)) {
        offset += distance;
        if bytes[offset] == b'"' {
            return offset;
        }
        offset += 2;
    }
    bytes.len()
}

fn repair_syntax(source: &str) -> String {
    let mut json = String::with_capacity(source.len());
    let mut remainder = source;
    while let Some(start) = remainder.find(['"', '}', ']']) {
        json.push_str(&remainder[..start]);
        let mut end = start + 1;
        if remainder.as_bytes()[start] == b'"' {
            end = remainder.len().min(find_closing_quote(remainder.as_bytes(), end) + 1);
        } else {
            json.truncate(json.trim_end().trim_end_matches(',').len());
        }
        json.push_str(&ESCAPE_PATTERN.replace_all(&remainder[start..end], repair_escape));
        remainder = &remainder[end..];
    }
    json + remainder
}

/// Keeps a valid escape, escapes a newline or a tab, and removes any other match of [`ESCAPE_PATTERN`].
fn repair_escape(captures: &Captures) -> String {
    if let Some(valid) = captures.get(1).or_else(|| captures.get(2)) {
        return valid.as_str().to_owned();
    }
    match &captures[0] {
        "\n" => r"\n".to_owned(),
        "\t" => r"\t".to_owned(),
        _ => String::new(),
    }
}
