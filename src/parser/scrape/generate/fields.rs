//! Generates the selectors that match one field in each item of a list.

use foldhash::HashSet;

use super::MAX_ALTERNATIVES;
use super::candidates::{
    SelectorCandidate, TrialBudget, build_href_prefix_selector, build_shared_selectors, combine_selectors,
    is_independent_fallback, select_cheapest,
};
use crate::parser::scrape::item::ListItem;
use crate::parser::scrape::page_index::PageIndex;
use crate::parser::scrape::selectors::Field;

/// Candidates are built from at most this many differently structured examples.
const MAX_EXAMPLE_STRUCTURES: usize = 4;

/// A field can need more selectors than [`MAX_ALTERNATIVES`] to cover items of mixed structure.
const MAX_FIELD_SELECTORS: usize = MAX_ALTERNATIVES + 2;

/// The element that holds a field in one item.
pub struct FieldExample<'a> {
    pub item: &'a ListItem,
    pub element: usize,
}

/// Returns untested selectors for the elements of `examples`, by ascending cost.
pub fn generate_field_candidates(page: &PageIndex, examples: &[FieldExample]) -> Vec<String> {
    let mut candidates = Vec::new();
    let elements: Vec<usize> = examples.iter().map(|example| example.element).collect();
    if elements.len() > 1
        && let Some(selector) = build_href_prefix_selector(page, &elements)
    {
        candidates.push(SelectorCandidate::new(7, selector));
    }
    let mut seen_paths = HashSet::default();
    let distinct_examples = examples.iter().filter(|example| {
        let path =
            page.iter_path_to_root(example.element).take_while(|index| *index >= example.item.range.start);
        seen_paths.insert(path.take(3).map(|index| &page[index].tag).collect::<Vec<_>>())
    });
    for example in distinct_examples.take(MAX_EXAMPLE_STRUCTURES) {
        push_example_candidates(&mut candidates, page, example);
    }
    select_cheapest(page, candidates, TrialBudget::Half)
}

/// Appends candidates that identify the example's element by an ancestor, by its position and by itself.
fn push_example_candidates(
    candidates: &mut Vec<SelectorCandidate>,
    page: &PageIndex,
    example: &FieldExample,
) {
    let element = example.element;
    let iter_path_in_item = || page.iter_path_to_root(element).take_while(|index| *index > example.item.root);
    let element_selectors = build_selectors_without_id(page, element);
    for ancestor in iter_path_in_item().skip(1).take(2) {
        let ancestor_selectors = build_selectors_without_id(page, ancestor);
        for mut candidate in combine_selectors(&ancestor_selectors, " ", &element_selectors, 0) {
            // `h2 a` is preferable to a bare `a`.
            if candidate.selector.ends_with(" a") {
                candidate.cost -= 4;
            }
            candidates.push(candidate);
        }
    }
    for index in iter_path_in_item().take(2) {
        let position =
            page[index].parent.and_then(|parent| page.iter_children(parent).position(|child| child == index));
        let mut selector = format!("{}:nth-child({})", page[index].tag, position.unwrap_or(0) + 1);
        if index != element {
            selector = format!("{selector} > {}", page[element].tag);
        }
        candidates.push(SelectorCandidate::new(15, selector));
    }
    candidates.extend(element_selectors);
}

/// Omits id selectors, because an id matches in only one item.
fn build_selectors_without_id(page: &PageIndex, index: usize) -> Vec<SelectorCandidate> {
    let mut candidates = build_shared_selectors(page, &[index]);
    candidates.retain(|candidate| !candidate.selector.starts_with('#'));
    candidates
}

/// How the matches of one selector compare with the detected elements.
#[derive(Default)]
struct MatchCounts {
    correct: usize,
    /// The correct matches in items that no accepted selector covers.
    newly_correct: usize,
    /// The incorrect matches in items that no accepted selector covers.
    newly_incorrect: usize,
}

/// Each slice has one value for each item.
fn count_matches(matched: &[Option<usize>], detected: &[Option<usize>], is_covered: &[bool]) -> MatchCounts {
    let mut counts = MatchCounts::default();
    for ((matched, detected), is_covered) in matched.iter().zip(detected).zip(is_covered) {
        if matched.is_none() {
            continue;
        }
        if matched == detected {
            counts.correct += 1;
            counts.newly_correct += usize::from(!is_covered);
        } else if !is_covered {
            counts.newly_incorrect += 1;
        }
    }
    counts
}

/// Returns selectors that reproduce the detection of `field` in `items`. Returns none if the field is detected
/// by default and no selectors do as well.
pub fn generate_field_selectors(page: &PageIndex, items: &[ListItem], field: Field) -> Vec<String> {
    let detected: Vec<Option<usize>> = items.iter().map(|item| item.detect_field(page, field)).collect();
    let examples: Vec<FieldExample> = items
        .iter()
        .zip(&detected)
        .filter_map(|(item, element)| Some(FieldExample { item, element: (*element)? }))
        .collect();
    let is_required = matches!(field, Field::Title | Field::Link);
    if examples.is_empty() || (is_required && examples.len() < items.len()) {
        return Vec::new();
    }
    let has_value = |element: &Option<usize>| {
        element
            .is_some_and(|index| field == Field::Link || page.get_text(index).contains(char::is_alphabetic))
    };

    let mut accepted = Vec::new();
    let mut majority_selector = None;
    let mut is_covered = vec![false; items.len()];
    for selector in generate_field_candidates(page, &examples) {
        let page_matches = page.select_all(&selector);
        let matched: Vec<Option<usize>> =
            items.iter().map(|item| item.find_first_match(&page_matches)).collect();
        let counts = count_matches(&matched, &detected, &is_covered);
        if is_required && counts.correct * 4 >= items.len() * 3 && matched.iter().all(has_value) {
            majority_selector.get_or_insert_with(|| selector.clone());
        }
        let extends_coverage = counts.newly_correct > 0 && accepted.len() < MAX_FIELD_SELECTORS;
        let is_fallback = accepted.len() < MAX_ALTERNATIVES
            && counts.correct == examples.len()
            && is_independent_fallback(&selector, &accepted);
        let max_incorrect = if field.is_detected_by_default() { 0 } else { counts.correct / 4 };
        if counts.newly_incorrect <= max_incorrect && (extends_coverage || is_fallback) {
            for (is_covered, element) in is_covered.iter_mut().zip(&matched) {
                *is_covered |= element.is_some();
            }
            accepted.push(selector);
        }
    }

    let is_complete =
        detected.iter().zip(&is_covered).all(|(element, is_covered)| element.is_none() || *is_covered);
    if is_complete || !field.is_detected_by_default() {
        return accepted;
    }
    // If one selector agrees with the detection in most items, the detection is wrong in the others.
    majority_selector.into_iter().collect()
}
