//! Parses a web page with the HTML5 algorithm, within limits on time and memory.

mod metadata;

use std::cell::Cell;

use dom_query::{Document, NodeId};
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::{Tracer, TreeBuilderOpts};
use html5ever::{ParseOpts, parse_document};

pub use metadata::{find_attribute, find_canonical_url, find_link_base};

use super::charset::find_meta_content_type;
use super::{ParseError, decode_document};

pub const MAX_PAGE_BYTES: usize = 16 << 20;

/// The nesting limit of browsers. The parser's cost for each tag grows with the number of open elements.
const MAX_OPEN_ELEMENTS: usize = 512;
const MAX_NODES: usize = 600_000;

/// The parser compares each attribute of a tag with every other one, which takes quadratic time.
const MAX_ATTRIBUTE_PAIRS: usize = 100_000_000;

/// The limits are checked after each chunk of this size.
const CHUNK_BYTES: usize = 1024;

/// Decodes and parses a page. Returns an error if it is empty or compressed, or exceeds a limit.
pub fn parse_page(bytes: &[u8], content_type: Option<&str>) -> Result<Document, ParseError> {
    if bytes.len() > MAX_PAGE_BYTES {
        return Err(ParseError::PageTooLarge);
    }
    let declared_type = find_meta_content_type(bytes, content_type);
    let text = decode_document(bytes, declared_type.as_deref().or(content_type))?;
    if estimate_attribute_pairs(text.as_bytes()) > MAX_ATTRIBUTE_PAIRS {
        return Err(ParseError::PageTooComplex);
    }
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let mut parser = parse_document(Document::default(), ParseOpts { tree_builder, ..ParseOpts::default() });
    let mut remaining = &*text;
    while !remaining.is_empty() {
        let (chunk, rest) = remaining.split_at(remaining.floor_char_boundary(CHUNK_BYTES));
        remaining = rest;
        parser.process(chunk.into());

        let builder = &parser.tokenizer.sink;
        // Syntax errors are unused, and would accumulate without bound.
        builder.sink.errors.borrow_mut().clear();
        let open_elements = HandleCounter::default();
        builder.trace_handles(&open_elements);
        if open_elements.count.get() > MAX_OPEN_ELEMENTS {
            return Err(ParseError::TooDeep(MAX_OPEN_ELEMENTS));
        }
        if builder.sink.tree.len() > MAX_NODES {
            return Err(ParseError::PageTooComplex);
        }
    }
    Ok(parser.finish())
}

/// Counts the nodes to which the tree builder holds a handle, which are mainly the open elements.
#[derive(Default)]
struct HandleCounter {
    count: Cell<usize>,
}

impl Tracer for HandleCounter {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.count.update(|count| count + 1);
    }
}

/// Estimates the number of attribute comparisons in parsing `html`. It overestimates, because a `<` operator
/// in a script also counts as the start of a tag.
fn estimate_attribute_pairs(mut html: &[u8]) -> usize {
    let mut pair_count = 0_usize;
    let mut root_attribute_count = 0;
    while let Some(tag_start) = memchr::memchr(b'<', html) {
        html = &html[tag_start + 1..];
        let name = html.strip_prefix(b"/").unwrap_or(html);
        if !name.first().is_some_and(u8::is_ascii_alphabetic) {
            continue;
        }
        let mut attribute_count = skip_attributes(&mut html);
        // Repeated `html` and `body` tags add their attributes to one element.
        if let Some(prefix) = name.get(..4)
            && (prefix.eq_ignore_ascii_case(b"html") || prefix.eq_ignore_ascii_case(b"body"))
        {
            root_attribute_count += attribute_count;
            attribute_count = root_attribute_count;
        }
        pair_count = pair_count.saturating_add(attribute_count.saturating_mul(attribute_count) / 2);
    }
    pair_count
}

/// Advances `html` from a tag's name to its `>`. Returns the number of attributes.
fn skip_attributes(html: &mut &[u8]) -> usize {
    let is_separator = |byte: u8| byte.is_ascii_whitespace() || byte == b'/';
    let mut attribute_count = 0;
    let mut previous_byte = b'<';
    while let Some((&byte, rest)) = html.split_first()
        && byte != b'>'
    {
        *html = rest;
        if previous_byte == b'=' && matches!(byte, b'"' | b'\'') {
            *html = memchr::memchr(byte, rest).map_or(&[], |closing_quote| &rest[closing_quote + 1..]);
            previous_byte = b' ';
        } else {
            if is_separator(previous_byte) && !is_separator(byte) {
                attribute_count += 1;
            }
            previous_byte = byte;
        }
    }
    attribute_count
}
