//! Finds the element that holds an item's title, and extracts its text.

use std::cmp::Reverse;

use super::links::is_generic_link_text;
use super::page_index::{IndexedElement, PageIndex, is_inline_tag};
use super::selectors::Field;

pub const MAX_TITLE_BYTES: usize = 500;

/// The number of a block's descendants that are searched for the title.
const MAX_SEARCHED_ELEMENTS: usize = 60;

/// Returns the element that holds the title of the item whose root element is at `index`.
pub fn detect_title(page: &PageIndex, index: usize) -> Option<usize> {
    if let Some(title) = page.get_candidate(index, Field::Title) {
        return Some(narrow_title(page, title));
    }
    // The link's text is empty or generic, so the title is the text beside it or its accessible name.
    let link = page.get_candidate(index, Field::Link)?;
    match find_leading_text(page, index) {
        None if find_accessible_name(page, link).is_some() => Some(link),
        leading_text => leading_text,
    }
}

/// Returns the element inside a heading or a linked card that holds only the title.
pub fn narrow_title(page: &PageIndex, mut title: usize) -> usize {
    if let Some(link) = page.get_candidate(title, Field::Link)
        && page.get_text(link).len() * 3 >= page.get_text(title).len()
    {
        title = link;
    }
    if page[title].link_url.is_some() && has_multiple_fields(page, title) {
        return find_leading_text(page, title).unwrap_or(title);
    }
    title
}

/// Returns true if `link` wraps blocks of text, or a row of inline elements that includes a date.
fn has_multiple_fields(page: &PageIndex, link: usize) -> bool {
    let mut descendants = page.get_subtree(link).skip(1).take(MAX_SEARCHED_ELEMENTS);
    if descendants.any(|index| !is_inline_tag(&page[index].tag) && !page.get_text(index).is_empty()) {
        return true;
    }
    page[link].own_text.is_empty()
        && page.iter_children(link).nth(1).is_some()
        && page.get_candidate(link, Field::Date).is_some()
}

/// Returns the first element in `block` whose text is longer than a label, or else the one with the longest
/// text. Bold text is preferred, and dates and generic link texts are skipped.
fn find_leading_text(page: &PageIndex, block: usize) -> Option<usize> {
    let can_be_title = |&index: &usize| {
        let text = page.get_text(index);
        let is_date = page.get_candidate(index, Field::Date) == Some(index) && text.len() < 40;
        page[index].own_text.contains(char::is_alphabetic)
            && text.len() <= MAX_TITLE_BYTES
            && !is_date
            && !is_generic_link_text(text)
    };
    page.get_subtree(block).take(MAX_SEARCHED_ELEMENTS).filter(can_be_title).max_by_key(|&index| {
        let bold_bonus = if is_bold(&page[index]) { 11 } else { 0 };
        (page[index].own_text.len().min(16) + bold_bonus, Reverse(index))
    })
}

fn is_bold(element: &IndexedElement) -> bool {
    element.has_tag(&["b", "strong"])
        || element
            .get_attribute("class")
            .is_some_and(|class| class.contains("bold") || class.contains("font-medium"))
}

/// Returns the first `aria-label`, `title`, `alt` or `content` attribute in an element or its first descendants.
pub fn find_accessible_name(page: &PageIndex, index: usize) -> Option<String> {
    page.get_subtree(index).take(8).find_map(|descendant| {
        ["aria-label", "title", "alt", "content"].iter().find_map(|name| page[descendant].get_attribute(name))
    })
}

/// Returns the text of an element, without a date that a descendant holds at its start or end.
pub fn get_text_without_date<'a>(page: &'a PageIndex, index: usize) -> &'a str {
    let text = page.get_text(index);
    let date_text = match page.get_candidate(index, Field::Date) {
        Some(date) if date != index => page.get_text(date),
        _ => return text,
    };
    let Some(rest) = text.strip_suffix(date_text).or_else(|| text.strip_prefix(date_text)) else {
        return text;
    };
    let rest = rest.trim_matches([' ', '-', '–', '—', '·', '|', ':']);
    if rest.is_empty() { text } else { rest }
}
