//! Measures how much one item resembles a post.

use url::Url;

use super::item::ListItem;
use super::links::is_link_in_prose;
use super::page_index::{IndexedElement, PageIndex};
use super::selectors::Field;

/// The weight of an item that has an explicit title and a date, but no link.
const UNLINKED_POST_WEIGHT: f64 = 1.5;

/// Returns the weight of `item`, or `None` if it cannot be a post. A bare link with a title of 30 bytes weighs
/// about 1, and an explicit title, a date, a summary and other evidence add to that.
pub fn compute_post_weight(page: &PageIndex, item: &ListItem) -> Option<f64> {
    let title = item.detect_field(page, Field::Title)?;
    let has_field = |field| item.detect_field(page, field).is_some();
    let has_explicit_title = page.candidates[item.root].has_explicit_title();
    let has_date = has_field(Field::Date);
    let Some(url) = item.detect_url(page) else {
        let is_post = has_explicit_title && has_date && page[title].enclosing_link.is_none();
        return is_post.then_some(UNLINKED_POST_WEIGHT);
    };
    let link = item.detect_field(page, Field::Link)?;
    // A navigation link is not a candidate, although it can enclose a title.
    if page.get_candidate(link, Field::Link) != Some(link) {
        return None;
    }

    let mut evidence = 0.0;
    for (is_present, weight) in [
        (has_explicit_title, 0.9),
        (has_date, 1.4),
        (has_field(Field::Summary), 0.6),
        (has_field(Field::Image), 0.2),
        (has_slug_or_id(url), 0.3),
        (is_marked_as_post(&page[item.root]), 0.5),
    ] {
        if is_present {
            evidence += weight;
        }
    }

    let title_bytes = match page.get_text(title).len() {
        // The title is an accessible name.
        0 => 20,
        length => length,
    };
    let min_title_factor = if has_date {
        0.7
    } else if has_explicit_title {
        0.4
    } else {
        0.0
    };
    let title_factor = (title_bytes as f64 / 30.0).clamp(0.1, 1.0).powi(2).max(min_title_factor);
    let link_factor = if is_unrelated_link(page, item, title, link) { 0.1 } else { 1.0 };
    Some((0.8 + evidence) * title_factor * link_factor)
}

fn has_slug_or_id(url: &Url) -> bool {
    url.path().matches(['-', '_']).count() > 1 || url.path().bytes().filter(u8::is_ascii_digit).count() > 3
}

fn is_marked_as_post(element: &IndexedElement) -> bool {
    element.has_tag(&["article"])
        || element.has_keyword(&["post", "entry", "hentry", "story", "article"])
        || element.node.has_attr("itemscope")
}

/// Returns true if `link` probably does not lead to the post that `title` names.
fn is_unrelated_link(page: &PageIndex, item: &ListItem, title: usize, link: usize) -> bool {
    let root = &page[item.root];
    let link_bytes = page[link].count_text_bytes();
    let is_title_inside_link = page[title].enclosing_link.is_some();
    // A heading above a block of links is not the title of the first link.
    let is_section_heading = !is_title_inside_link
        && root.linked_bytes > root.count_unlinked_bytes() * 2
        && link_bytes * 2 < root.linked_bytes;
    let is_one_of_many_links = root.linked_bytes > link_bytes.max(20) * 4;
    let is_link_of_explicit_title = page.candidates[item.root].has_explicit_title()
        && (is_title_inside_link
            || page.get_candidate(title, Field::Link).is_some()
            || page.candidates[link].has_post_link());
    is_section_heading || (is_one_of_many_links && !is_link_of_explicit_title) || is_link_in_prose(page, link)
}
