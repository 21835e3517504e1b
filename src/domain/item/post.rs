//! An entry with the fields that are derived from it for display.

use serde::{Deserialize, Serialize};

use crate::domain::entry::Entry;
use crate::domain::html::{extract_text, truncate_line};
use crate::domain::tokenizer;

const MAX_DERIVED_TITLE_CHARS: usize = 80;
const MAX_TITLE_CHARS: usize = 500;
const MAX_EXCERPT_CHARS: usize = 220;

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Post {
    /// `entry.title` is never empty.
    #[serde(flatten)]
    pub entry: Entry,
    /// The publisher gave no title, so the title is the start of the content warning or the text.
    pub untitled: bool,
    /// Empty if the entry has a content warning.
    pub excerpt: String,
    #[serde(rename = "words")]
    pub word_count: u32,
}

impl Post {
    /// `text` is the visible text of the entry's content.
    pub fn new(mut entry: Entry, text: &str) -> Self {
        let untitled = entry.title.is_empty();
        if untitled {
            entry.title = truncate_line(entry.warning.as_deref().unwrap_or(text), MAX_DERIVED_TITLE_CHARS);
        } else if entry.title.len() > MAX_TITLE_CHARS {
            entry.title = truncate_line(&entry.title, MAX_TITLE_CHARS);
        }
        if entry.title.is_empty() {
            entry.title = "Untitled".to_owned();
        }
        let excerpt = if entry.warning.is_some() { String::new() } else { create_excerpt(text) };
        Self { entry, untitled, excerpt, word_count: tokenizer::count_words(text) }
    }

    pub fn from_entry(entry: Entry) -> Self {
        let text = extract_text(&entry.content);
        Self::new(entry, &text)
    }

    /// Returns the image URL, or `None` if the entry has a content warning.
    pub fn get_thumbnail(&self) -> Option<&str> {
        if self.entry.warning.is_some() { None } else { self.entry.image.as_deref() }
    }

    /// Returns the URL of the first enclosure whose media type starts with `type_prefix`.
    pub fn find_enclosure_url(&self, type_prefix: &str) -> Option<&str> {
        let enclosure =
            self.entry.enclosures.iter().find(|enclosure| enclosure.has_type_prefix(type_prefix))?;
        Some(&enclosure.url)
    }
}

/// Returns the start of `text` as one line.
pub fn create_excerpt(text: &str) -> String {
    truncate_line(text, MAX_EXCERPT_CHARS)
}
