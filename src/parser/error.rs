//! The errors of the parsers, with messages for the user.

use super::page::MAX_PAGE_BYTES;
use super::{MAX_DOCUMENT_BYTES, MAX_ENTRIES, MAX_JSON_VALUES};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("the document is empty")]
    Empty,
    #[error("the document is too large: the limit is {} MB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    #[error("the document is nested too deep: the limit is {0} levels")]
    TooDeep(usize),
    #[error("the feed lists too many entries: the limit is {MAX_ENTRIES}")]
    TooManyEntries,
    #[error("a JSON item has too many values: the limit is {MAX_JSON_VALUES}")]
    TooManyValues,
    #[error("the document is a compressed file; unpack it first")]
    Compressed,
    #[error("the feed is cut off before its first whole entry")]
    Truncated,
    #[error("this is a web page, not a feed")]
    WebPage,
    #[error("this is an OPML list of subscriptions, not a feed")]
    SubscriptionList,
    #[error("this is not a feed: it is neither RSS, Atom nor JSON Feed")]
    NotAFeed,
    #[error("the feed is malformed: its JSON is invalid: {0}")]
    InvalidJson(String),
    /// feed-rs rejected a repaired document.
    #[error("the feed is malformed: {0}")]
    Malformed(String),
    #[error("the feed is malformed: the parser panicked")]
    ParserPanic,
    #[error("this is not an OPML file: it has no <opml> element")]
    NotOpml,
    #[error("the page is too large: the limit is {} MB", MAX_PAGE_BYTES >> 20)]
    PageTooLarge,
    #[error("the page has too many elements or attributes to be read")]
    PageTooComplex,
    #[error("no article was found on the page")]
    NoArticle,
    /// Holds the reason and not the URL, which may contain a secret.
    #[error("this is not a valid URL: {0}")]
    InvalidUrl(String),
}
