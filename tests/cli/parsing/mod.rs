//! Parsing of feeds and web pages, observed through `peek`.

mod articles;
mod bodies;
mod corpus;
mod documents;
mod fields;
pub mod layouts;
mod listings;
mod media;
mod wordpress;

use serde_json::Value;

use crate::support::{get_strings, peek_document};

/// It has credentials, so that a test fails if they reach a resolved link.
const FEED_URL: &str = "https://jo:secret@a.test/blog/feed.xml?token=secret";

fn parse_feed(document: impl AsRef<[u8]>) -> Value {
    let document = document.as_ref();
    peek_document(document, &["--base", FEED_URL])
        .unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(document)))
}

fn parse_titles(document: impl AsRef<[u8]>) -> Vec<String> {
    get_strings(&parse_feed(document)["items"], "title")
}

fn wrap_rss_item(item: &str) -> String {
    format!("<rss version='2.0'><channel><title>T</title><item>{item}</item></channel></rss>")
}

fn wrap_atom_entry(entry: &str) -> String {
    format!("<feed xmlns='http://www.w3.org/2005/Atom'><title>T</title><entry>{entry}</entry></feed>")
}

fn wrap_json_item(item: &str) -> String {
    format!(r#"{{"version": "https://jsonfeed.org/version/1.1", "title": "T", "items": [{{{item}}}]}}"#)
}

/// Each case is a document and the expected `field` of its first item.
fn check_item_field<T: Into<Value>>(field: &str, cases: impl IntoIterator<Item = (String, T)>) {
    for (document, expected) in cases {
        assert_eq!(parse_feed(&document)["items"][0][field], expected.into(), "{document}");
    }
}
