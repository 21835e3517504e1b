//! One item of a list on a page: its range of elements, and which of them hold its fields.

use std::ops::Range;

use url::Url;

use super::MAX_ITEMS;
use super::field_candidates::FieldCandidates;
use super::links::is_generic_link_text;
use super::page_index::PageIndex;
use super::selectors::Field;
use super::title::{detect_title, narrow_title};

#[derive(Clone, Debug, PartialEq)]
pub struct ListItem {
    /// The index of the element that the item selector matches.
    pub root: usize,
    /// The subtree of `root`, extended over the siblings that belong to the same item.
    pub range: Range<usize>,
}

impl ListItem {
    /// A heading, `dt` or `tr` extends over its following siblings, up to one for which `is_item` returns true.
    /// A `dd` extends back over its `dt`.
    fn new(page: &PageIndex, root: usize, is_item: impl Fn(usize) -> bool) -> Self {
        let element = &page[root];
        let mut range = page.get_subtree(root);
        if element.is_heading() || element.has_tag(&["dt", "tr"]) {
            let is_table_row = element.has_tag(&["tr"]);
            let max_siblings = if is_table_row { 1 } else { 4 };
            let parent_end = element.parent.map_or(range.end, |parent| page[parent].subtree_end);
            for sibling in page.iter_siblings(range.end..parent_end).take(max_siblings) {
                if is_item(sibling)
                    || (page[sibling].tag == element.tag && !is_table_row)
                    || page[sibling].has_tag(&["h1", "h2", "hr", "nav", "footer", "th"])
                    || page.candidates[sibling].has_explicit_title()
                {
                    break;
                }
                range.end = page[sibling].subtree_end;
            }
        } else if element.has_tag(&["dd"]) && root > 0 {
            let previous_sibling =
                page.iter_path_to_root(root - 1).take(4).find(|index| page[*index].parent == element.parent);
            if let Some(term) = previous_sibling
                && page[term].has_tag(&["dt"])
                && !is_item(term)
            {
                range.start = term;
            }
        }
        Self { root, range }
    }

    pub fn contains_element(&self, index: usize) -> bool {
        self.range.contains(&index)
    }

    pub fn count_text_bytes(&self, page: &PageIndex) -> usize {
        page.iter_siblings(self.range.clone()).map(|index| page[index].count_text_bytes()).sum()
    }

    /// Returns the first of the sorted `matches` that is in this item. The root is returned only if no other
    /// element matches.
    pub fn find_first_match(&self, matches: &[usize]) -> Option<usize> {
        let start = matches.partition_point(|index| *index < self.range.start);
        matches[start..]
            .iter()
            .copied()
            .take(2)
            .filter(|index| self.contains_element(*index))
            .min_by_key(|index| *index == self.root)
    }

    /// Returns the element that most likely holds `field`.
    pub fn detect_field(&self, page: &PageIndex, field: Field) -> Option<usize> {
        match field {
            Field::Title => detect_title(page, self.root),
            Field::Link => self.detect_link(page, detect_title(page, self.root)),
            Field::Summary => self.detect_summary(page),
            Field::Date | Field::Author | Field::Image => self.merge_candidates(page).get_best(field),
        }
    }

    pub fn detect_url<'a>(&self, page: &'a PageIndex) -> Option<&'a Url> {
        page[self.detect_field(page, Field::Link)?].link_url.as_deref()
    }

    /// Returns the link to the post, given the element that holds its `title`.
    pub fn detect_link(&self, page: &PageIndex, title: Option<usize>) -> Option<usize> {
        let title_link =
            title.and_then(|title| page[title].enclosing_link.or(page.get_candidate(title, Field::Link)));
        let Some(title_link) = title_link else {
            return page
                .get_candidate(self.root, Field::Link)
                .or(page[self.root].enclosing_link)
                .or_else(|| self.find_read_more_link(page));
        };
        // On a link blog, the title links to another site and the post has a separate permalink.
        let is_same_host =
            |link: usize| page[link].link_url.as_deref().map(Url::host) == page.url.as_ref().map(Url::host);
        if let Some(permalink) = page.candidates[self.root].get_permalink()
            && is_same_host(permalink)
            && (!is_same_host(title_link) || page[permalink].parent == page[title_link].parent)
        {
            return Some(permalink);
        }
        Some(title_link)
    }

    fn find_read_more_link(&self, page: &PageIndex) -> Option<usize> {
        page.iter_siblings(self.range.clone())
            .filter_map(|sibling| page.get_candidate(sibling, Field::Link))
            .find(|link| is_generic_link_text(page.get_text(*link)))
    }

    /// Returns the best summary candidate if it does not contain the title, or else the first that does not.
    fn detect_summary(&self, page: &PageIndex) -> Option<usize> {
        let title = page.get_candidate(self.root, Field::Title).map(|title| narrow_title(page, title));
        let contains_title =
            |index: usize| title.is_some_and(|title| page.get_subtree(index).contains(&title));
        if let Some(summary) = self.merge_candidates(page).get_best(Field::Summary)
            && !contains_title(summary)
        {
            return Some(summary);
        }
        let mut elements = self.range.clone().take(100);
        elements
            .find(|&index| !contains_title(index) && page.get_candidate(index, Field::Summary) == Some(index))
    }

    /// Returns the best candidates in the whole of `range`.
    fn merge_candidates(&self, page: &PageIndex) -> FieldCandidates {
        let mut candidates = page.candidates[self.root];
        for sibling in page.iter_siblings(self.range.clone()) {
            candidates.merge_from(&page.candidates[sibling]);
        }
        candidates
    }
}

/// Returns the items for the sorted element indexes `roots`, up to [`MAX_ITEMS`]. An element that is inside an
/// earlier item, or that only wraps another item, is skipped.
pub fn build_items(page: &PageIndex, roots: &[usize]) -> Vec<ListItem> {
    let is_root = |index| roots.binary_search(&index).is_ok();
    let has_title = |index| page.get_candidate(index, Field::Title).is_some();
    let mut items: Vec<ListItem> = Vec::new();
    for &root in roots {
        if items.len() == MAX_ITEMS {
            break;
        }
        if items.last().is_some_and(|previous| previous.range.end > root) {
            continue;
        }
        let title = page.get_candidate(root, Field::Title).unwrap_or(root);
        let is_wrapper = page.iter_path_to_root(title).take_while(|index| *index > root).any(is_root);
        if !is_wrapper {
            // An untitled row of details can match the same selector as the titled row that it belongs to.
            let is_item = |sibling| is_root(sibling) && (has_title(sibling) || !has_title(root));
            items.push(ListItem::new(page, root, is_item));
        }
    }
    items
}

/// Returns the items that `selector` matches, in document order.
pub fn select_items(page: &PageIndex, selector: &str) -> Vec<ListItem> {
    build_items(page, &page.select_all(selector))
}

/// Returns true if the sorted `items` include one with the same root as `item`.
pub fn contains_item(items: &[ListItem], item: &ListItem) -> bool {
    items.binary_search_by_key(&item.root, |item| item.root).is_ok()
}

/// Returns the number of `items` that contain one of the sorted `matches`.
pub fn count_items_with_match(items: &[ListItem], matches: &[usize]) -> usize {
    items.iter().filter(|item| item.find_first_match(matches).is_some()).count()
}
