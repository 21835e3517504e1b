//! Proposes new selectors after a redesign, from the items that are already stored.

use url::Url;

use super::generate::generate_selectors;
use super::group::{ItemGroup, build_groups, find_best_group};
use super::group_merging::merge_related_groups;
use super::known_items::KnownItems;
use super::page_index::PageIndex;
use crate::domain::item::ItemLink;
use crate::domain::selectors::Selectors;
use crate::parser::page::parse_page;

/// Returns selectors for the whole list that contains `stored_items`, each of which is a URL and a title.
/// Returns `None` if the page cannot be parsed or no list contains any of them.
pub fn propose_selectors(
    bytes: &[u8],
    content_type: Option<&str>,
    page_url: &Url,
    stored_items: &[ItemLink],
) -> Option<Selectors> {
    let dom = parse_page(bytes, content_type).ok()?;
    let page = PageIndex::new(&dom, Some(page_url));
    let mut known_items = KnownItems::default();
    for ItemLink { url, title } in stored_items {
        known_items.insert(url.as_deref(), title);
    }
    let groups = build_groups(&page);
    let count_known = |group: &ItemGroup| known_items.count_matches(&page, &group.items);
    let candidates = groups.iter().filter(|group| group.items.len() > 1 && count_known(group) > 0);
    let main_group = find_best_group(candidates, |group| {
        // A sidebar of recent posts also contains known items.
        let location_factor = if group.is_boilerplate { 0.1 } else { 1.0 };
        count_known(group) as f64 * group.score * location_factor
    })?;
    let selectors = generate_selectors(&page, &merge_related_groups(&page, main_group, &groups));
    if selectors.item.is_empty() { None } else { Some(selectors) }
}
