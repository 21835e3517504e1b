//! Generates the selectors that match a list's items.

use foldhash::HashMap;

use super::MAX_ALTERNATIVES;
use super::candidates::{
    GENERIC_TAG_COST, SelectorCandidate, TrialBudget, build_href_prefix_selector, build_shared_selectors,
    combine_selectors, get_type_selector, is_independent_fallback, select_cheapest,
};
use crate::parser::scrape::class_names::{get_classes, is_semantic_name};
use crate::parser::scrape::item::{ListItem, contains_item, select_items};
use crate::parser::scrape::page_index::PageIndex;
use crate::parser::scrape::selectors::Field;

/// The number of ancestor levels that can qualify an item selector.
const MAX_ANCESTOR_LEVELS: u32 = 12;
const MAX_POSITIONAL_STEPS: usize = 24;

/// The maximum number of differently structured parts in one comma-separated selector.
const MAX_PARTITIONS: usize = 6;

#[derive(Default)]
struct TrialResult {
    /// Selectors that match every required item and no item that is not allowed.
    exact: Vec<String>,
    /// The best of the other selectors.
    closest: Option<String>,
}

/// Returns selectors that match exactly the sorted `items`, or else the one that comes closest.
pub fn generate_item_selectors(page: &PageIndex, items: &[ListItem]) -> Vec<String> {
    let result = try_selectors(page, items, items, TrialBudget::Full);
    if !result.exact.is_empty() {
        return result.exact;
    }
    generate_selector_lists(page, items).unwrap_or_else(|| result.closest.into_iter().collect())
}

/// Returns comma-separated selectors for `items` of mixed structure, or `None` if a part has no exact selector.
fn generate_selector_lists(page: &PageIndex, items: &[ListItem]) -> Option<Vec<String>> {
    let partitions = partition_by_structure(page, items);
    if !(2..=MAX_PARTITIONS).contains(&partitions.len()) {
        return None;
    }
    let selectors_by_partition: Vec<Vec<String>> = partitions
        .iter()
        .map(|partition| try_selectors(page, partition, items, TrialBudget::Half).exact)
        .collect();
    let mut selector_lists = Vec::new();
    for alternative in 0..MAX_ALTERNATIVES {
        let mut parts = Vec::new();
        for selectors in &selectors_by_partition {
            parts.push(selectors.get(alternative).or(selectors.last())?.as_str());
        }
        parts.sort_unstable();
        parts.dedup();
        selector_lists.push(parts.join(", "));
    }
    selector_lists.dedup();
    Some(selector_lists)
}

/// Groups `items` by the tag and first semantic class of their root, parent and grandparent.
fn partition_by_structure(page: &PageIndex, items: &[ListItem]) -> Vec<Vec<ListItem>> {
    let get_tag_and_class = |index: usize| {
        (&page[index].tag, get_classes(page[index].node).into_iter().find(|class| is_semantic_name(class)))
    };
    let mut partitions: Vec<Vec<ListItem>> = Vec::new();
    let mut partition_by_path = HashMap::default();
    for item in items {
        let path: Vec<_> = page.iter_path_to_root(item.root).take(3).map(get_tag_and_class).collect();
        let partition_index = *partition_by_path.entry(path).or_insert_with(|| {
            partitions.push(Vec::new());
            partitions.len() - 1
        });
        partitions[partition_index].push(item.clone());
    }
    partitions
}

/// Tries candidate selectors for the `required` items. A selector may also match the `allowed` items.
fn try_selectors(
    page: &PageIndex,
    required: &[ListItem],
    allowed: &[ListItem],
    budget: TrialBudget,
) -> TrialResult {
    let mut selectors = select_cheapest(page, build_item_candidates(page, required), budget);
    selectors.push(build_positional_selector(page, required));
    let mut result = TrialResult::default();
    let mut best_similarity = 0.0;
    for selector in selectors {
        let matched_items = select_items(page, &selector);
        let hit_count = matched_items.iter().filter(|item| contains_item(required, item)).count();
        let false_positive_count = matched_items
            .iter()
            .filter(|item| !contains_item(allowed, item) && page[item.root].count_text_bytes() > 1)
            .count();
        let similarity = hit_count as f64 / (required.len() + false_positive_count) as f64;
        if hit_count == required.len() && false_positive_count == 0 {
            if result.exact.is_empty() || is_independent_fallback(&selector, &result.exact) {
                result.exact.push(selector);
            }
        } else if similarity > best_similarity {
            best_similarity = similarity;
            result.closest = Some(selector);
        }
        if result.exact.len() == MAX_ALTERNATIVES {
            break;
        }
    }
    result
}

/// Returns candidates that identify `items` by their own attributes, their descendants or their ancestors.
fn build_item_candidates(page: &PageIndex, items: &[ListItem]) -> Vec<SelectorCandidate> {
    let roots: Vec<usize> = items.iter().map(|item| item.root).collect();
    let mut root_selectors = build_shared_selectors(page, &roots);
    let mut candidates = combine_selectors(&root_selectors, "", &build_has_conditions(page, items), 2);
    if let Some(selector) = build_href_prefix_selector(page, &roots) {
        root_selectors.push(SelectorCandidate::new(3, selector));
    }
    for candidate in &root_selectors {
        // A bare tag such as `li` could match a menu after a redesign.
        if !candidate.is_bare_tag() || candidate.selector == "article" {
            candidates.push(candidate.clone());
        }
    }

    // The cheapest selector of each level, joined by child combinators. Empty once a level has none.
    let mut child_chain: Vec<SelectorCandidate> = root_selectors.iter().take(1).cloned().collect();
    let mut ancestors = roots;
    for level in 0..MAX_ANCESTOR_LEVELS {
        ancestors = get_parents(page, &ancestors);
        let mut ancestor_selectors = build_shared_selectors(page, &ancestors);
        ancestor_selectors.retain(|candidate| candidate.selector != "html");
        if level == 0 {
            candidates.extend(combine_selectors(&ancestor_selectors, " > ", &root_selectors, 0));
        }
        child_chain =
            combine_selectors(ancestor_selectors.get(..1).unwrap_or_default(), " > ", &child_chain, 0);
        candidates.extend_from_slice(&child_chain);
        ancestor_selectors.retain(|candidate| candidate.cost != GENERIC_TAG_COST);
        candidates.extend(combine_selectors(&ancestor_selectors, " ", &root_selectors, 1 + level / 2));
    }
    candidates
}

/// Returns `:has(…)` conditions for the title, the date and the link that all `items` contain.
fn build_has_conditions(page: &PageIndex, items: &[ListItem]) -> Vec<SelectorCandidate> {
    let mut conditions = Vec::new();
    for field in [Field::Title, Field::Date] {
        let elements = detect_descendant_fields(page, items, field);
        conditions.extend(build_shared_selectors(page, &elements).into_iter().next());
    }
    if let Some(selector) =
        build_href_prefix_selector(page, &detect_descendant_fields(page, items, Field::Link))
    {
        conditions.push(SelectorCandidate::new(2, selector));
    }
    for condition in &mut conditions {
        condition.selector = format!(":has({})", condition.selector);
    }
    conditions
}

/// Returns the element for `field` in each item, or none unless all of them are descendants of their item's root.
fn detect_descendant_fields(page: &PageIndex, items: &[ListItem], field: Field) -> Vec<usize> {
    let mut elements = Vec::new();
    for item in items {
        match item.detect_field(page, field) {
            Some(index) if index != item.root && page.get_subtree(item.root).contains(&index) => {
                elements.push(index);
            }
            _ => return Vec::new(),
        }
    }
    elements
}

/// Returns the path of tags from the root to `items`, with `:nth-of-type` for each ancestor that all share.
fn build_positional_selector(page: &PageIndex, items: &[ListItem]) -> String {
    let mut elements: Vec<usize> = items.iter().map(|item| item.root).collect();
    let mut steps = Vec::new();
    while let Some(&index) = elements.first()
        && steps.len() < MAX_POSITIONAL_STEPS
    {
        let element = &page[index];
        let tag = get_type_selector(element);
        if let Some(parent) = element.parent
            && elements.len() == 1
            && !element.has_tag(&["body"])
        {
            let siblings = page.iter_children(parent).take_while(|sibling| *sibling <= index);
            let position = siblings.filter(|sibling| page[*sibling].tag == element.tag).count();
            steps.push(format!("{tag}:nth-of-type({position})"));
        } else {
            steps.push(tag.to_owned());
        }
        elements = get_parents(page, &elements);
    }
    steps.reverse();
    steps.join(" > ")
}

/// Returns the parents of `elements`, without consecutive duplicates.
fn get_parents(page: &PageIndex, elements: &[usize]) -> Vec<usize> {
    let mut parents: Vec<usize> = elements.iter().filter_map(|index| page[*index].parent).collect();
    parents.dedup();
    parents
}
