//! A start tag and its attributes, quoted or not.

use std::borrow::Cow;

use super::unescape;

/// Further attributes are ignored, to bound the cost of a lookup.
const MAX_ATTRIBUTES: usize = 200;

/// How many quotes are tried as the end of one attribute value.
const MAX_CLOSING_QUOTE_CANDIDATES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Tag<'a> {
    /// As in the source, with any prefix.
    pub name: &'a str,
    attribute_source: &'a str,
    /// True for `<name/>`.
    pub is_self_closing: bool,
}

impl<'a> Tag<'a> {
    /// `source` is the text between `<` and `>`.
    pub fn new(source: &'a str) -> Self {
        let name_end = source.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b'/');
        let (name, attribute_source) = source.split_at(name_end.unwrap_or(source.len()));
        match attribute_source.trim_ascii_end().strip_suffix('/') {
            // In `<a href=/notes/>` the slash is part of the value.
            Some(before_slash) if !ends_with_unquoted_value(before_slash) => {
                Self { name, attribute_source: before_slash, is_self_closing: true }
            }
            _ => Self { name, attribute_source, is_self_closing: false },
        }
    }

    /// Returns true if the tag's name, with its prefix, is `name`, ignoring case.
    pub fn has_name(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Returns the prefix, which may be empty, and the local name.
    pub fn split_name(&self) -> (&'a str, &'a str) {
        self.name.split_once(':').unwrap_or(("", self.name))
    }

    /// Iterates over names and values as they are in the source.
    pub fn iter_attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let mut remainder = self.attribute_source;
        std::iter::from_fn(move || {
            remainder = remainder.trim_start_matches(|character: char| !character.is_alphanumeric());
            let name_end =
                remainder.find(|character| !is_name_character(character)).unwrap_or(remainder.len());
            let (name, after_name) = remainder.split_at(name_end);
            let (value, after_value) = match after_name.trim_start().strip_prefix('=') {
                Some(after_equals) => split_value(after_equals),
                None => ("", after_name),
            };
            remainder = after_value;
            if name.is_empty() { None } else { Some((name, value)) }
        })
        .take(MAX_ATTRIBUTES)
    }

    /// Returns the first non-blank value of the attribute `name`, trimmed and unescaped. Ignores case in `name`.
    pub fn get_attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        for (candidate, value) in self.iter_attributes() {
            if candidate.eq_ignore_ascii_case(name) && !value.trim().is_empty() {
                return Some(unescape(value.trim()));
            }
        }
        None
    }

    /// Returns true if the attribute `name` equals `value`, ignoring case in both.
    pub fn has_attribute_value(&self, name: &str, value: &str) -> bool {
        self.get_attribute(name).is_some_and(|actual| actual.eq_ignore_ascii_case(value))
    }
}

fn ends_with_unquoted_value(attributes: &str) -> bool {
    !attributes.ends_with(['"', '\'']) && attributes.rsplit(' ').next().is_some_and(|last| last.contains('='))
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_' | ':' | '.')
}

/// Returns the attribute value at the start of `text`, without its quotes, and the text after it.
fn split_value(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let Some(&quote @ (b'"' | b'\'')) = text.as_bytes().first() else {
        return text.split_once(char::is_whitespace).unwrap_or((text, ""));
    };
    let content = &text[1..];
    let mut quote_offsets = memchr::memchr_iter(quote, content.as_bytes());
    let Some(first_offset) = quote_offsets.next() else { return (content, "") };
    // Unescaped quotes inside a value come in pairs, and no attribute follows them.
    let end = std::iter::once(first_offset)
        .chain(quote_offsets.skip(1).step_by(2))
        .take(MAX_CLOSING_QUOTE_CANDIDATES)
        .find(|offset| can_follow_value(&content[offset + 1..]))
        .unwrap_or(first_offset);
    (&content[..end], &content[end + 1..])
}

/// Returns true if `text` has only bare attribute names before its end or its first `=`.
fn can_follow_value(text: &str) -> bool {
    let remainder = text.trim_start_matches(|character: char| {
        is_name_character(character) || character.is_whitespace() || ",;/".contains(character)
    });
    remainder.is_empty() || remainder.starts_with('=')
}
