//! Extracts a page's entries with selectors.

use foldhash::HashSet;
use url::Url;

use super::dates::PageDate;
use super::field_ranking::find_image_url;
use super::item::{ListItem, select_items};
use super::page_index::PageIndex;
use super::selectors::Field;
use super::title::{find_accessible_name, get_text_without_date};
use crate::domain::link::canonicalize_url;
use crate::domain::selectors::Selectors;
use crate::parser::raw_entry::RawEntry;

/// Returns the entries of the first item selector that yields any, without duplicates.
pub fn extract_entries(page: &PageIndex, selectors: &Selectors, now: i64) -> Vec<RawEntry> {
    let matches_by_field = Field::ALL
        .map(|field| selectors.get_field(field).iter().map(|selector| page.select_all(selector)).collect());
    let extractor = EntryExtractor { page, matches_by_field, now };
    for selector in &selectors.item {
        let mut seen_keys = HashSet::default();
        let entries: Vec<RawEntry> = select_items(page, selector)
            .iter()
            .filter_map(|item| extractor.extract_entry(item))
            .filter(|entry| seen_keys.insert(get_deduplication_key(entry)))
            .collect();
        if !entries.is_empty() {
            return entries;
        }
    }
    Vec::new()
}

fn get_deduplication_key(entry: &RawEntry) -> (String, Option<i64>) {
    match &entry.url {
        Some(url) => (canonicalize_url(url.as_str()), None),
        None => (entry.title.clone(), entry.published),
    }
}

struct EntryExtractor<'a> {
    page: &'a PageIndex<'a>,
    /// For each field and each of its selectors, the matching elements in the whole page.
    matches_by_field: [Vec<Vec<usize>>; Field::COUNT],
    now: i64,
}

impl EntryExtractor<'_> {
    /// Returns `None` if the item lacks a required title or link.
    fn extract_entry(&self, item: &ListItem) -> Option<RawEntry> {
        let page = self.page;
        let (title_index, title) =
            self.extract_field(item, Field::Title, |index| Some((index, extract_text(page, index)?))).unzip();
        let url = if self.has_selectors(Field::Link) {
            // Without its link, the item would be stored as new and the redesign would not be detected.
            Some(self.extract_nested_field(item, Field::Link, |index| extract_url(page, index))?)
        } else {
            item.detect_link(page, title_index).and_then(|link| extract_url(page, link))
        };
        let title = match title {
            Some(title) => title,
            None if self.has_selectors(Field::Title) => return None,
            // Link selectors without title selectors describe untitled posts.
            None if self.has_selectors(Field::Link) => String::new(),
            None if url.is_none() => extract_text(page, item.root)?,
            None => return None,
        };
        let date = self.extract_date(item, url.as_ref());
        let author = self.extract_field(item, Field::Author, |index| extract_text(page, index));
        let html = self.extract_field(item, Field::Summary, |index| extract_html(page, index));
        Some(RawEntry {
            title,
            url,
            author: author.unwrap_or_default(),
            published: date.as_ref().and_then(PageDate::get_exact_time),
            estimated_date: date.and_then(|date| date.estimate_time(self.now)),
            html: html.unwrap_or_default(),
            image: self.extract_nested_field(item, Field::Image, |index| find_image_url(page, index)),
        })
    }

    /// Returns the item's date. The date in `url` is used if the item shows none, or one without a year.
    fn extract_date(&self, item: &ListItem, url: Option<&Url>) -> Option<PageDate> {
        let date =
            self.extract_nested_field(item, Field::Date, |index| PageDate::find_in_element(self.page, index));
        match date {
            None | Some(PageDate::Yearless(_)) => url.and_then(PageDate::find_in_url).or(date),
            _ => date,
        }
    }

    fn has_selectors(&self, field: Field) -> bool {
        !self.matches_by_field[field as usize].is_empty()
    }

    /// Calls `extract` on the match of each selector of `field`, and returns the first value. If the field has no
    /// selectors and is detected by default, the detected element is used.
    fn extract_field<T>(
        &self,
        item: &ListItem,
        field: Field,
        extract: impl Fn(usize) -> Option<T>,
    ) -> Option<T> {
        if !self.has_selectors(field) && field.is_detected_by_default() {
            return extract(item.detect_field(self.page, field)?);
        }
        self.matches_by_field[field as usize]
            .iter()
            .find_map(|matches| extract(item.find_first_match(matches)?))
    }

    /// Like [`Self::extract_field`], but a selector may also match a wrapper of the link, date or image.
    fn extract_nested_field<T>(
        &self,
        item: &ListItem,
        field: Field,
        extract: impl Fn(usize) -> Option<T>,
    ) -> Option<T> {
        self.extract_field(item, field, |index| {
            extract(index).or_else(|| extract(self.page.get_candidate(index, field)?))
        })
    }
}

/// Returns an element's text, or its accessible name if it has no text.
fn extract_text(page: &PageIndex, index: usize) -> Option<String> {
    let text = get_text_without_date(page, index);
    if text.is_empty() { find_accessible_name(page, index) } else { Some(text.to_owned()) }
}

/// Returns an element's inner HTML, or `None` if it is blank.
fn extract_html(page: &PageIndex, index: usize) -> Option<String> {
    let html = page[index].node.try_inner_html()?;
    if html.trim().is_empty() { None } else { Some(html.into()) }
}

/// Returns the URL in an element's attributes, or else that of the link around it.
fn extract_url(page: &PageIndex, index: usize) -> Option<Url> {
    let element = &page[index];
    let reference =
        ["href", "data-href", "data-url", "content"].iter().find_map(|name| element.get_attribute(name));
    if let Some(url) = reference.and_then(|reference| page.base.resolve_url(&reference)) {
        return Some(url);
    }
    page[element.enclosing_link?].link_url.as_deref().cloned()
}
