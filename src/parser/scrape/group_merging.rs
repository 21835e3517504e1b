//! Merges the groups that belong to one list, such as a featured post and the posts below it.

use dom_query::LocalName;
use foldhash::HashSet;
use url::Url;

use super::clustering::get_distinguishing_classes;
use super::group::{ItemGroup, RICH_ITEM_WEIGHT};
use super::item::ListItem;
use super::page_index::PageIndex;
use super::selectors::Field;

/// Only this many groups, those with the highest scores, are considered for merging.
const MAX_CANDIDATE_GROUPS: usize = 200;

const MAX_FEATURED_ITEMS: usize = 6;

/// A block with this much text is an article, not a teaser for a post.
const TEASER_BYTE_LIMIT: usize = 1500;

/// The host and directory of a URL, with each numeric segment replaced by `0`.
#[derive(PartialEq, Eq, Hash)]
struct SiteSection<'a> {
    host: Option<&'a str>,
    segments: Vec<&'a str>,
}

impl<'a> SiteSection<'a> {
    fn from_url(url: &'a Url) -> Self {
        let mut segments: Vec<&str> = url
            .path()
            .split('/')
            .filter(|segment| !segment.is_empty())
            .map(|segment| if segment.bytes().all(|byte| byte.is_ascii_digit()) { "0" } else { segment })
            .collect();
        segments.pop();
        Self { host: url.host_str(), segments }
    }
}

#[derive(PartialEq)]
struct ItemStructure<'a> {
    /// The tag and the first distinguishing class of the item's root and of its parent.
    path: Vec<(&'a LocalName, Option<String>)>,
    has_explicit_title: bool,
}

impl<'a> ItemStructure<'a> {
    fn from_item(page: &'a PageIndex, item: &ListItem) -> Self {
        let path = page
            .iter_path_to_root(item.root)
            .take(2)
            .map(|index| (&page[index].tag, get_distinguishing_classes(&page[index]).into_iter().next()))
            .collect();
        Self { path, has_explicit_title: page.candidates[item.root].has_explicit_title() }
    }

    /// Returns false for a structure that unrelated lists also have, such as a bare `ul > li`.
    fn is_distinctive(&self) -> bool {
        self.path.iter().any(|(tag, class)| class.is_some() || &***tag == "article")
    }
}

/// Returns the items of `main_group` and of the `groups` that continue it or are featured above it, in document
/// order. A group is merged only if it adds a URL and overlaps no merged item.
pub fn merge_related_groups(page: &PageIndex, main_group: &ItemGroup, groups: &[ItemGroup]) -> Vec<ListItem> {
    let Some(first_item) = main_group.items.first() else { return Vec::new() };
    let main_urls = detect_urls(page, main_group);
    let main_sections: HashSet<_> = main_urls.iter().map(|url| SiteSection::from_url(url)).collect();
    let main_structure = ItemStructure::from_item(page, first_item);

    let mut merged_items = main_group.items.clone();
    let mut merged_urls: HashSet<&Url> = main_urls.into_iter().collect();
    let mut is_merged = vec![false; page.elements.len()];
    mark_elements(&mut is_merged, main_group);

    for group in select_candidate_groups(groups, main_group) {
        let urls = detect_urls(page, group);
        let same_section_count =
            urls.iter().filter(|url| main_sections.contains(&SiteSection::from_url(url))).count();
        let is_same_section = same_section_count * 2 > group.items.len();
        let is_continuation = main_structure.is_distinctive()
            && ItemStructure::from_item(page, &group.items[0]) == main_structure
            && (is_same_section || group.mean_weight >= main_group.mean_weight * 0.7);
        let is_featured =
            is_same_section && group.items[0].root < first_item.root && is_teaser_group(page, group, &urls);
        if (is_continuation || is_featured)
            && urls.iter().any(|url| !merged_urls.contains(url))
            && group.items.iter().all(|item| !is_merged[item.range.clone()].contains(&true))
        {
            mark_elements(&mut is_merged, group);
            merged_urls.extend(urls);
            merged_items.extend_from_slice(&group.items);
        }
    }
    merged_items.sort_by_key(|item| item.root);
    merged_items
}

/// Returns the non-empty groups whose weight is comparable to that of `main_group`, by descending score.
fn select_candidate_groups<'a>(groups: &'a [ItemGroup], main_group: &ItemGroup) -> Vec<&'a ItemGroup> {
    let min_weight = main_group.mean_weight * 0.5;
    let mut candidates: Vec<&ItemGroup> = groups
        .iter()
        .filter(|group| !group.is_boilerplate && !group.items.is_empty() && group.mean_weight >= min_weight)
        .collect();
    candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
    candidates.truncate(MAX_CANDIDATE_GROUPS);
    candidates
}

/// Returns true if `group`, which links to `urls`, is a few short teasers for posts. Links to top-level pages
/// count only if the first item has a date.
fn is_teaser_group(page: &PageIndex, group: &ItemGroup, urls: &[&Url]) -> bool {
    group.mean_weight >= RICH_ITEM_WEIGHT
        && group.items.len() <= MAX_FEATURED_ITEMS
        && group.items.iter().all(|item| page[item.root].count_text_bytes() < TEASER_BYTE_LIMIT)
        && (urls.iter().all(|url| !SiteSection::from_url(url).segments.is_empty())
            || group.items[0].detect_field(page, Field::Date).is_some())
}

fn detect_urls<'a>(page: &'a PageIndex, group: &ItemGroup) -> Vec<&'a Url> {
    group.items.iter().filter_map(|item| item.detect_url(page)).collect()
}

fn mark_elements(is_merged: &mut [bool], group: &ItemGroup) {
    for item in &group.items {
        is_merged[item.range.clone()].fill(true);
    }
}
