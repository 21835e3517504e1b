//! Parses RSS, Atom and JSON Feed.
//!
//! 1. `split` finds the source text of each entry, which is fingerprinted. Known entries stop here.
//! 2. `repair` makes the publisher's entry a well-formed document.
//! 3. feed-rs parses that document.
//! 4. `adapter` maps the feed-rs model to [`Entry`].
//!
//! [`gaps`] lists what feed-rs lacks or misreads.

mod adapter;
mod gaps;
mod json;
mod media;
mod person;
mod xml;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, UNIX_EPOCH};

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

pub use adapter::MAX_AUTHOR_CHARACTERS;

use super::base::Base;
use super::{ParseError, date, decode_document};
use crate::domain::entry::{Entry, FeedDocument, ListedEntry};

/// The maximum number of authors, categories or enclosures of one entry. The rest are dropped.
const MAX_LIST_LENGTH: usize = 100;

/// Parses a feed fetched from `base`. An entry whose fingerprint satisfies `is_known` is listed unparsed.
pub fn parse_feed(
    bytes: &[u8],
    content_type: Option<&str>,
    base: Option<&Url>,
    is_known: &dyn Fn(u64) -> bool,
) -> Result<FeedDocument, ParseError> {
    let text = decode_document(bytes, content_type)?;
    let base = Base::new(base);
    let parse_text = || match json::find_json(&text) {
        Some(json) => json::parse_document(json, base, is_known),
        None => xml::parse_document(&text, base, is_known),
    };
    // The repair pass avoids the known panics of feed-rs. An unknown one must fail only this feed.
    catch_unwind(AssertUnwindSafe(parse_text)).unwrap_or(Err(ParseError::ParserPanic))
}

/// Fingerprints each of `sources` and parses those that are not known. Blank entries are omitted.
///
/// Fingerprints are stored, so the hash and the extent of each source must not change.
fn list_entries<'a>(
    sources: &[&'a str],
    is_known: &dyn Fn(u64) -> bool,
    parse_entry: impl Fn(&'a str) -> Result<Entry, ParseError>,
) -> Result<Vec<ListedEntry>, ParseError> {
    let mut entries = Vec::new();
    for source in sources {
        let fingerprint = xxh3_64(source.as_bytes());
        let entry = if is_known(fingerprint) { None } else { Some(parse_entry(source)?) };
        if !entry.as_ref().is_some_and(is_blank) {
            entries.push(ListedEntry { fingerprint, entry });
        }
    }
    Ok(entries)
}

fn is_blank(entry: &Entry) -> bool {
    entry.title.is_empty()
        && entry.content.is_empty()
        && entry.enclosures.is_empty()
        && entry.url.is_none()
        && entry.image.is_none()
        && entry.warning.is_none()
}

/// Parses a repaired XML or JSON document with feed-rs. An entry that declares no id gets an empty one.
fn parse_repaired(document: &str) -> Result<feed_rs::model::Feed, ParseError> {
    let parse_timestamp = |text: &str| {
        let seconds = date::parse(text)?;
        let offset = Duration::from_secs(seconds.unsigned_abs());
        let time = if seconds < 0 { UNIX_EPOCH.checked_sub(offset) } else { UNIX_EPOCH.checked_add(offset) };
        time.map(Into::into)
    };
    feed_rs::parser::Builder::new()
        .id_generator(|_, _, _| String::new())
        .timestamp_parser(parse_timestamp)
        .sanitize_content(false)
        .build()
        .parse(document.as_bytes())
        .map_err(|error| ParseError::Malformed(error.to_string()))
}
