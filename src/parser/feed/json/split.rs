//! Finds the items of a JSON Feed without parsing them.

use super::syntax::find_closing_quote;
use crate::parser::{MAX_ENTRIES, MAX_JSON_VALUES, ParseError};

/// Below the recursion limit of serde_json, so that the error can state the limit.
const MAX_JSON_DEPTH: usize = 100;

pub struct JsonParts<'a> {
    /// The document with an empty `items` array.
    pub head: String,
    /// The source text of each complete item.
    pub items: Vec<&'a str>,
    /// True if the end of the `items` array was found.
    pub is_complete: bool,
}

pub fn split_document(text: &str) -> Result<JsonParts<'_>, ParseError> {
    let bytes = text.as_bytes();
    let mut items = Vec::new();
    // The byte offsets of the content of the `items` array.
    let mut array_start = None;
    let mut array_end = None;
    let mut item_start = 0;
    let mut value_count = 0;
    let mut last_string = "";
    let mut depth = 0;
    let mut offset = 0;
    while let Some(&byte) = bytes.get(offset) {
        let is_in_array = array_start.is_some() && array_end.is_none();
        match (byte, depth) {
            (b'"', _) => {
                let end = find_closing_quote(bytes, offset + 1);
                last_string = text.get(offset + 1..end).unwrap_or_default();
                offset = end;
            }
            (b'[', 1) if last_string == "items" && array_start.is_none() => array_start = Some(offset + 1),
            (b']', 2) if is_in_array => array_end = Some(offset),
            (b'{', 2) if is_in_array => {
                item_start = offset;
                value_count = 0;
            }
            (b'}', 3) if is_in_array => items.push(&text[item_start..=offset]),
            _ => {}
        }
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => break,
            b'}' | b']' => depth -= 1,
            b',' => value_count += 1,
            _ => {}
        }
        if depth > MAX_JSON_DEPTH {
            return Err(ParseError::TooDeep(MAX_JSON_DEPTH));
        }
        if items.len() > MAX_ENTRIES {
            return Err(ParseError::TooManyEntries);
        }
        if value_count > MAX_JSON_VALUES {
            return Err(ParseError::TooManyValues);
        }
        offset += 1;
    }
    // `None` if the text ends before the top-level object does.
    let object = text.get(..=offset);
    let head = match (array_start, array_end, object) {
        (Some(start), Some(end), Some(object)) => [&object[..start], &object[end..]].concat(),
        (None, _, Some(object)) => object.to_owned(),
        (Some(start), ..) if !items.is_empty() => [&text[..start], "]}"].concat(),
        _ if text.contains("jsonfeed.org") => return Err(ParseError::Truncated),
        _ => return Err(ParseError::NotAFeed),
    };
    Ok(JsonParts { head, items, is_complete: array_end.is_some() })
}
