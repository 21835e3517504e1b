//! Generates selectors from an element that the user clicked.

use std::cmp::Reverse;

use url::Url;

use super::generate::{FieldExample, MAX_ALTERNATIVES, generate_field_candidates, generate_item_selectors};
use super::group::{build_groups, find_best_group};
use super::group_merging::merge_related_groups;
use super::item::{ListItem, build_items, count_items_with_match, select_items};
use super::page_index::PageIndex;
use super::selectors::Field;
use crate::domain::selectors::Selectors;
use crate::parser::page::parse_page;

/// Returns selectors for `field_name`, which is `item` or the name of a field. `clicked` is the index that
/// [`super::to_inert_html`] gave the element. Returns none if the page, the index or the name is invalid.
pub fn pick_selectors(
    bytes: &[u8],
    content_type: Option<&str>,
    clicked: usize,
    field_name: &str,
    current_selectors: &Selectors,
) -> Vec<String> {
    let Ok(dom) = parse_page(bytes, content_type) else { return Vec::new() };
    // Relative links count as links only if there is a base URL. Its value does not matter.
    let page = PageIndex::new(&dom, Url::parse("https://page.invalid/").ok().as_ref());
    if clicked >= page.elements.len() {
        return Vec::new();
    }
    if field_name == "item" {
        return generate_item_selectors(&page, &detect_enclosing_list(&page, clicked));
    }
    match Field::ALL.into_iter().find(|field| field.as_str() == field_name) {
        Some(field) => pick_field_selectors(&page, clicked, field, &current_selectors.item),
        None => Vec::new(),
    }
}

fn find_enclosing_item(items: &[ListItem], clicked: usize) -> Option<&ListItem> {
    items.iter().find(|item| item.contains_element(clicked))
}

/// Returns the items of the best list that contains `clicked`.
fn detect_enclosing_list(page: &PageIndex, clicked: usize) -> Vec<ListItem> {
    let groups = build_groups(page);
    let candidates = groups
        .iter()
        .filter(|group| group.items.len() > 1 && find_enclosing_item(&group.items, clicked).is_some());
    if let Some(group) = find_best_group(candidates, |group| group.score) {
        return merge_related_groups(page, group, &groups);
    }
    // Blocks without links or titles form no group, so use the largest set of similar siblings near the click.
    let largest_set = page
        .iter_path_to_root(clicked)
        .take(5)
        .map(|index| find_similar_siblings(page, index))
        .min_by_key(|siblings| Reverse(siblings.len()));
    build_items(page, &largest_set.unwrap_or_default())
}

/// Returns the element at `index` and its siblings that have the same tag and `class` attribute.
fn find_similar_siblings(page: &PageIndex, index: usize) -> Vec<usize> {
    let element = &page[index];
    let Some(parent) = element.parent else { return Vec::new() };
    page.iter_children(parent)
        .filter(|&sibling| {
            page[sibling].tag == element.tag && page[sibling].node.class() == element.node.class()
        })
        .collect()
}

/// Returns the selectors that match the clicked field, ordered by the number of items in which they match.
fn pick_field_selectors(
    page: &PageIndex,
    clicked: usize,
    field: Field,
    item_selectors: &[String],
) -> Vec<String> {
    let items = if item_selectors.is_empty() {
        detect_enclosing_list(page, clicked)
    } else {
        let mut lists = item_selectors.iter().map(|selector| select_items(page, selector));
        lists.find(|items| find_enclosing_item(items, clicked).is_some()).unwrap_or_default()
    };
    let Some(item) = find_enclosing_item(&items, clicked) else { return Vec::new() };
    let element = match find_intended_element(page, item, clicked, field) {
        Some(element) if item.contains_element(element) => element,
        _ => clicked,
    };
    let mut counted_selectors = Vec::new();
    for selector in generate_field_candidates(page, &[FieldExample { item, element }]) {
        let matches = page.select_all(&selector);
        if item.find_first_match(&matches) == Some(element) {
            counted_selectors.push((count_items_with_match(&items, &matches), selector));
        }
    }
    counted_selectors.sort_by_key(|(item_count, _)| Reverse(*item_count));
    counted_selectors.into_iter().take(MAX_ALTERNATIVES).map(|(_, selector)| selector).collect()
}

/// Returns the element near `clicked` that the user most likely meant as `field`.
fn find_intended_element(page: &PageIndex, item: &ListItem, clicked: usize, field: Field) -> Option<usize> {
    match field {
        Field::Link => page[clicked].enclosing_link.or_else(|| {
            page.iter_path_to_root(clicked)
                .take_while(|index| item.contains_element(*index))
                .find_map(|index| page.get_candidate(index, field))
        }),
        Field::Image => page.get_candidate(clicked, field),
        // A click on an emphasised word selects the text around it, unless that is the whole item.
        _ => page
            .iter_path_to_root(clicked)
            .find(|index| !page[*index].has_tag(&["em", "i", "code", "mark"]))
            .filter(|index| *index != item.range.start || page[*index].has_tag(&["a"])),
    }
}
