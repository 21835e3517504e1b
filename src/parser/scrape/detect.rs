//! Chooses a page's main list among its groups of similar items.

use super::boilerplate::mark_boilerplate;
use super::group::{ItemGroup, RICH_ITEM_WEIGHT, build_groups, find_best_group};
use super::group_merging::merge_related_groups;
use super::item::{ListItem, count_items_with_match};
use super::known_items::KnownItems;
use super::page_index::PageIndex;
use super::selectors::Field;

const MICRODATA_SELECTOR: &str =
    "[itemscope][itemtype*=Posting], [itemscope][itemtype*=Article], [itemscope][itemtype*=ListItem]";

pub struct MainList {
    pub items: Vec<ListItem>,
    /// Whether the items are links with little else, such as a heading, a date or a summary.
    pub has_bare_links: bool,
}

/// Returns the page's main list, or `None` if it has none or is an article with a list of further reading.
/// A group is preferred if it is inside `<main>`, or its items are `known_items` or link under the page's path.
pub fn find_main_list(page: &PageIndex, known_items: &KnownItems) -> Option<MainList> {
    let groups = build_groups(page);
    let main_range = page.find_main_element().map(|main| page.get_subtree(main));
    let compute_score = |group: &ItemGroup| {
        let expected_count = known_items.count_matches(page, &group.items) + count_subpage_links(page, group);
        let is_outside_main = main_range.as_ref().is_some_and(|range| !range.contains(&group.items[0].root));
        let location_factor = if is_outside_main { 0.5 } else { 1.0 };
        group.score * (1.0 + expected_count as f64 / group.items.len() as f64) * location_factor
    };
    let main_group = find_best_group(groups.iter().filter(|group| group.can_be_main_list()), compute_score)?;
    let items = merge_related_groups(page, main_group, &groups);
    if is_article_page(page, &items) {
        return None;
    }
    Some(MainList { items, has_bare_links: main_group.mean_weight < RICH_ITEM_WEIGHT })
}

/// Returns the number of items whose path is under the page's path, or 0 for a home page.
fn count_subpage_links(page: &PageIndex, group: &ItemGroup) -> usize {
    let Some(page_url) = &page.url else { return 0 };
    let directory = format!("{}/", page_url.path().trim_end_matches('/'));
    if directory == "/" {
        return 0;
    }
    let urls = group.items.iter().filter_map(|item| item.detect_url(page));
    urls.filter(|url| url.path().starts_with(&directory)).count()
}

/// Returns true if the prose outside `items` and outside boilerplate outweighs the text of `items`.
fn is_article_page(page: &PageIndex, items: &[ListItem]) -> bool {
    let mut is_excluded = mark_boilerplate(page);
    for item in items {
        is_excluded[item.range.clone()].fill(true);
    }
    let mut prose_bytes = 0;
    for (element, is_excluded) in page.elements.iter().zip(is_excluded) {
        if !is_excluded && element.enclosing_link.is_none() && element.own_text.len() > 100 {
            prose_bytes += element.own_text.len();
        }
    }
    let list_bytes: usize = items.iter().map(|item| item.count_text_bytes(page)).sum();
    let dated_count = items.iter().filter(|item| item.detect_field(page, Field::Date).is_some()).count();
    let required_ratio = if dated_count > 4 { 4 } else { 1 };
    prose_bytes > 1000 && prose_bytes > list_bytes * required_ratio
}

/// Returns the name of the structured-data format that marks up more than half of `items`, if any.
pub fn find_markup_format(page: &PageIndex, items: &[ListItem]) -> Option<&'static str> {
    for (format, selector) in [("microdata", MICRODATA_SELECTOR), ("h-entry", ".h-entry")] {
        if count_items_with_match(items, &page.select_all(selector)) * 2 > items.len() {
            return Some(format);
        }
    }
    None
}
