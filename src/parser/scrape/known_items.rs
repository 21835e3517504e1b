//! Recognises the items on a page that are already known from the database or from the page's JSON.

use foldhash::HashSet;

use super::item::ListItem;
use super::page_index::PageIndex;
use super::selectors::Field;
use super::title::{MAX_TITLE_BYTES, get_text_without_date};
use crate::domain::link::canonicalize_url;

#[derive(Default)]
pub struct KnownItems {
    canonical_urls: HashSet<String>,
    normalised_titles: HashSet<String>,
}

impl KnownItems {
    pub fn insert(&mut self, url: Option<&str>, title: &str) {
        if let Some(url) = url {
            self.canonical_urls.insert(canonicalize_url(url));
        }
        let title = normalise_title(title);
        if !title.is_empty() {
            self.normalised_titles.insert(title);
        }
    }

    /// Returns the number of `items` whose URL or title is known.
    pub fn count_matches(&self, page: &PageIndex, items: &[ListItem]) -> usize {
        if self.canonical_urls.is_empty() && self.normalised_titles.is_empty() {
            return 0;
        }
        items.iter().filter(|item| self.has_url(page, item) || self.has_title(page, item)).count()
    }

    fn has_url(&self, page: &PageIndex, item: &ListItem) -> bool {
        item.detect_url(page).is_some_and(|url| self.canonical_urls.contains(&canonicalize_url(url.as_str())))
    }

    fn has_title(&self, page: &PageIndex, item: &ListItem) -> bool {
        let Some(title) = item.detect_field(page, Field::Title) else { return false };
        self.normalised_titles.contains(&normalise_title(get_text_without_date(page, title)))
    }
}

/// Returns the lowercase letters and digits of `title`, because a redesign may change its case and punctuation.
fn normalise_title(title: &str) -> String {
    title[..title.floor_char_boundary(MAX_TITLE_BYTES)]
        .to_lowercase()
        .replace(|character: char| !character.is_alphanumeric(), "")
}
