//! What feed-rs 3 lacks or misreads in a well-formed entry. `docs/formats.md` has the same list.
//!
//! | Gap in feed-rs | Handled by |
//! | --- | --- |
//! | Ignores Atom 0.3 names, Atom elements in RSS and the reverse, and some extensions | [`find_alias`] |
//! | Keeps the last of a repeated element, even if it is empty or an invalid date | `xml::repair` |
//! | Cuts text at an unescaped tag, doubles XHTML's `<br/>`, rejects unknown text types | `xml::text` |
//! | Rejects an invalid `xml:base`, and resolves no URL in JSON | `xml::repair`, `json::repair` |
//! | Can panic on an author with a name and an e-mail address | `person` |
//! | Loses Media RSS and iTunes data, and the enclosure next to it; rejects unknown podcast roles | [`is_withheld`] |
//! | Has no field for permalinks, `rdf:about`, a body's base URL, some authors, and others | [`Supplement`] |
//! | Reads few date formats, and invents missing ids | `parse_repaired` |

use std::borrow::Cow;

use url::Url;

use super::media::Media;
use super::xml::Dialect;
use crate::parser::base::Base;

/// Which of several elements with the same standard name feed-rs gets. The lowest value wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// Replaces the standard element.
    Override,
    /// The standard element itself, or a synonym without a prefix.
    Standard,
    /// A prefixed RSS or Atom element, such as `atom:title` in RSS.
    Borrowed,
    /// The row of [`FALLBACKS`] with this index.
    Fallback(usize),
}

/// The name under which feed-rs reads an element.
pub struct Alias<'a> {
    pub name: &'a str,
    pub precedence: Precedence,
}

/// Elements that replace a standard one. FeedBurner puts a click counter in `link`.
const OVERRIDES: &[(&str, &str)] = &[("content", "content:encoded"), ("link", "*:origlink")];

/// Elements that substitute for a missing standard one, best first.
const FALLBACKS: &[(&str, &[&str])] = &[
    ("title", &["dc:title", "itunes:title"]),
    ("content", &["fulltext", "body"]),
    ("content", &["*:full-text", "atom:fulltext", "atom:body"]),
    ("summary", &["dc:description", "itunes:summary"]),
    ("summary", &["media:description", "itunes:subtitle"]),
    ("summary", &["media:group/description"]),
    ("published", &["dc:date", "dc:issued"]),
    ("updated", &["atom:updated", "atom:modified", "dc:updated", "dc:modified"]),
    ("updated", &["created", "date"]),
    ("updated", &["dc:created", "atom:created"]),
    ("category", &["dc:subject"]),
    ("category", &["categories/category"]),
];

/// Returns the name that feed-rs needs in `dialect` for the element with the normalised name `name`.
/// That is `name` itself unless this module lists it.
pub fn find_alias(name: &str, dialect: Dialect) -> Alias<'_> {
    let (name, precedence) = if let Some((standard, _)) = OVERRIDES.iter().find(|(_, other)| *other == name) {
        (*standard, Precedence::Override)
    } else if let Some(index) = FALLBACKS.iter().position(|(_, others)| others.contains(&name)) {
        (FALLBACKS[index].0, Precedence::Fallback(index))
    } else if let Some(local_name) = name.strip_prefix("atom:") {
        (local_name, Precedence::Borrowed)
    } else {
        (name, Precedence::Standard)
    };
    let (rss_name, atom_name) = match name {
        "guid" | "id" => ("guid", "id"),
        "description" | "summary" => ("description", "summary"),
        "content" => ("content:encoded", "content"),
        "pubdate" | "published" | "issued" => ("pubdate", "published"),
        "modified" => ("updated", "updated"),
        _ => (name, name),
    };
    Alias { name: if dialect == Dialect::Rss { rss_name } else { atom_name }, precedence }
}

/// Returns true if the element with the normalised name `name` must not reach feed-rs.
///
/// feed-rs drops an `enclosure` next to `media:content`, a `media:thumbnail` without one, and
/// `itunes:image` in an entry with no iTunes text. It reads the duration `1:02` as one second.
/// [`Supplement::media`] holds these extensions instead.
pub fn is_withheld(name: &str) -> bool {
    name.starts_with("media:") || name.starts_with("itunes:")
}

/// Returns true if no element in the namespace `uri` may reach feed-rs: it rejects a document with an
/// unknown `podcast:person` role, and would take a prefixed RSS 1.0 element for a standard one.
pub fn is_withheld_namespace(uri: &str) -> bool {
    matches!(uri, "https://podcastindex.org/namespace/1.0" | "http://purl.org/rss/1.0/")
}

/// The element that names an author, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AuthorRole {
    /// `dc:creator`.
    Creator,
    Author,
    /// `atom:author` in a document that does not prefix its own elements.
    Borrowed,
    /// `itunes:author`.
    Itunes,
    /// The author of the feed that an aggregator took the entry from.
    Source,
}

pub struct Author {
    pub role: AuthorRole,
    /// A name, or else an e-mail address.
    pub name: String,
}

/// The data of an entry or a feed that the feed-rs model does not hold.
#[derive(Default)]
pub struct Supplement<'a> {
    /// `rdf:about`, the id of an RSS 1.0 item.
    pub rdf_about: Option<Cow<'a, str>>,
    /// An id that is also the entry's URL.
    pub permalink: Option<Url>,
    /// A link that is only a fragment. It is relative to the home page.
    pub fragment_link: Option<String>,
    /// The `xml:base` in effect for the body.
    pub body_base: Option<Base>,
    /// Authors in elements that feed-rs ignores.
    pub authors: Vec<Author>,
    /// Media RSS, iTunes, artwork and the durations of enclosures.
    pub media: Media,
    /// True in the Atom of federated microblogs, where `summary` is a content warning.
    pub is_summary_warning: bool,
    /// `skipHours`, as in `FeedDocument::skip_hours`.
    pub skip_hours: u32,
}
