//! Parses bytes into entries: feeds, web pages, subscription lists and HTML. This module does no I/O.

pub mod article;
mod base;
mod charset;
mod clean;
mod date;
pub mod discover;
mod error;
mod feed;
mod markup;
pub mod opml;
mod page;
mod raw_entry;
pub mod scrape;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use charset::decode_text;
pub use clean::clean_html;
pub use error::ParseError;
pub use feed::parse_feed;

/// The maximum size of a document, after decompression.
pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;

/// The maximum nesting of XML elements or OPML folders.
const MAX_DEPTH: usize = 256;

/// The maximum number of entries in one feed.
const MAX_ENTRIES: usize = 100_000;

/// The maximum number of values in one JSON item. Parsed JSON takes many times the memory of its text.
const MAX_JSON_VALUES: usize = 100_000;

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// Decodes `bytes` as [`decode_text`] does. Fails if the document is too large, compressed or blank.
fn decode_document<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Result<Cow<'a, str>, ParseError> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(ParseError::TooLarge);
    }
    if bytes.starts_with(GZIP_SIGNATURE) || bytes.starts_with(ZIP_SIGNATURE) {
        return Err(ParseError::Compressed);
    }
    let text = decode_text(bytes, content_type);
    if text.trim_start().is_empty() { Err(ParseError::Empty) } else { Ok(text) }
}
