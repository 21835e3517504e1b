//! Converts the values extracted from a web page into a sanitised entry.

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::base::Base;
use super::clean::{CleanContext, TextFormat, clean_body, convert_to_line};
use super::feed::MAX_AUTHOR_CHARACTERS;
use crate::domain::entry::{Entry, ListedEntry};
use crate::domain::html::truncate_line;
use crate::domain::link::canonicalize_url;

const BYLINE_PREFIXES: [&str; 4] = ["By ", "by ", "BY ", "By: "];

/// The fields of an entry as a page gives them, before sanitising.
#[derive(Debug, Default)]
pub struct RawEntry {
    /// Plain text.
    pub title: String,
    pub url: Option<Url>,
    /// Plain text, possibly with a prefix such as "By ".
    pub author: String,
    pub published: Option<i64>,
    /// A date computed from the fetch time, for text such as "3 hours ago".
    pub estimated_date: Option<i64>,
    /// Unsanitised HTML.
    pub html: String,
    pub image: Option<Url>,
}

impl RawEntry {
    /// Sanitises the fields. Relative URLs in `html` are resolved against `base`.
    pub fn into_entry(self, base: &Base) -> Entry {
        let id_seed = || {
            let key = self.url.as_ref().map_or(self.title.as_str(), Url::as_str);
            xxh3_64(canonicalize_url(key).as_bytes())
        };
        let context = CleanContext {
            base: base.clone(),
            page_url: self.url.as_ref(),
            keeps_relative_urls: false,
            id_seed: &id_seed,
        };
        let body = clean_body(&self.html, &context);
        Entry {
            title: convert_to_line(&self.title, TextFormat::Plain),
            url: self.url.map(String::from),
            author: parse_byline(&self.author),
            published: self.published,
            updated: self.estimated_date,
            content: body.html,
            image: self.image.map(String::from).or(body.image),
            ..Entry::default()
        }
    }

    /// Sanitises the fields and computes their fingerprint. The fingerprint is stored, so its input must not
    /// change. It excludes `estimated_date`, which differs at every fetch.
    pub fn into_listed_entry(self, base: &Base) -> ListedEntry {
        let entry = self.into_entry(base);
        let fields = (&entry.title, &entry.url, &entry.author, entry.published, &entry.content, &entry.image);
        let fingerprint = xxh3_64(serde_json::json!(fields).to_string().as_bytes());
        ListedEntry { fingerprint, entry: Some(entry) }
    }
}

/// Returns the author's name without a prefix such as "By ", or `None` if it is empty.
fn parse_byline(byline: &str) -> Option<String> {
    let byline = truncate_line(byline, MAX_AUTHOR_CHARACTERS);
    let name = BYLINE_PREFIXES.iter().find_map(|prefix| byline.strip_prefix(prefix)).unwrap_or(&byline);
    if name.is_empty() { None } else { Some(name.to_owned()) }
}
