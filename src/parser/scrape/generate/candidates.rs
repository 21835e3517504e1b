//! Builds candidate selectors and estimates how fragile each one is.

use foldhash::HashSet;

use crate::parser::scrape::class_names::{get_classes, is_semantic_name, is_simple_identifier};
use crate::parser::scrape::page_index::{IndexedElement, PageIndex};

// Each trial of a selector traverses the whole page, so a larger page gets fewer trials.
const MAX_TRIALS: usize = 120;
const MAX_MATCHING_STEPS: usize = 40_000_000;

const SEMANTIC_TAGS: &[&str] =
    &["article", "main", "time", "h1", "h2", "h3", "h4", "h5", "h6", "img", "dt", "dd", "dl", "table"];

/// The cost of a bare tag that is not one of the [`SEMANTIC_TAGS`], such as `div`.
pub const GENERIC_TAG_COST: u32 = 6;

#[derive(Clone, PartialEq)]
pub struct SelectorCandidate {
    /// A higher cost means that a redesign is more likely to break the selector.
    pub cost: u32,
    pub selector: String,
}

impl SelectorCandidate {
    pub fn new(cost: u32, selector: String) -> Self {
        Self { cost, selector }
    }

    pub fn is_bare_tag(&self) -> bool {
        is_simple_identifier(&self.selector)
    }
}

/// The fraction of the page's trials that one search may use.
#[derive(Clone, Copy)]
pub enum TrialBudget {
    Full,
    Half,
}

/// Returns the element's tag, or `*` if it would need escaping.
pub fn get_type_selector<'a>(element: &'a IndexedElement) -> &'a str {
    if is_simple_identifier(&element.tag) { &element.tag } else { "*" }
}

/// Returns the selectors without combinators that match `element`, by ascending cost.
fn build_compound_selectors(element: &IndexedElement) -> Vec<SelectorCandidate> {
    let tag = get_type_selector(element);
    let tag_cost = if element.has_tag(SEMANTIC_TAGS) { 3 } else { GENERIC_TAG_COST };
    let mut candidates = vec![SelectorCandidate::new(tag_cost, tag.to_owned())];
    for class in get_classes(element.node) {
        let is_semantic = is_semantic_name(&class);
        candidates.push(SelectorCandidate::new(if is_semantic { 2 } else { 20 }, format!("{tag}.{class}")));
        // The class of a CSS module has a stable name and a hash that changes with each build.
        if !is_semantic
            && let Some((name, _hash)) = class.rsplit_once('_')
            && name.len() > 3
        {
            candidates.push(SelectorCandidate::new(7, format!("{tag}[class*='{name}_']")));
        }
    }
    for (cost, attribute) in [(1, "itemprop"), (4, "data-testid"), (4, "rel"), (4, "role")] {
        if let Some(value) = element.get_attribute(attribute)
            && is_semantic_name(&value)
        {
            candidates.push(SelectorCandidate::new(cost, format!("{tag}[{attribute}={value}]")));
        }
    }
    if let Some(type_url) = element.get_attribute("itemtype")
        && let Some((_, type_name)) = type_url.rsplit_once('/')
        && is_simple_identifier(type_name)
    {
        candidates.push(SelectorCandidate::new(1, format!("[itemtype$={type_name}]")));
    }
    if let Some(id) = element.get_attribute("id")
        && is_semantic_name(&id)
    {
        candidates.push(SelectorCandidate::new(3, format!("#{id}")));
    }
    candidates.sort_by_key(|candidate| candidate.cost);
    candidates
}

/// Returns the three cheapest compound selectors that match all `elements`, and their tag if they share one.
pub fn build_shared_selectors(page: &PageIndex, elements: &[usize]) -> Vec<SelectorCandidate> {
    let Some((first, others)) = elements.split_first() else { return Vec::new() };
    let mut shared = build_compound_selectors(&page[*first]);
    for index in others {
        let candidates = build_compound_selectors(&page[*index]);
        shared.retain(|candidate| candidates.contains(candidate));
    }
    let costlier = shared.split_off(shared.len().min(3));
    shared.extend(costlier.into_iter().filter(SelectorCandidate::is_bare_tag));
    shared
}

/// Joins each of `left` to each of `right` with `combinator`. The cost is the sum of both and `extra_cost`.
pub fn combine_selectors(
    left: &[SelectorCandidate],
    combinator: &str,
    right: &[SelectorCandidate],
    extra_cost: u32,
) -> Vec<SelectorCandidate> {
    let mut combined = Vec::with_capacity(left.len() * right.len());
    for first in left {
        for second in right {
            let selector = format!("{}{combinator}{}", first.selector, second.selector);
            combined.push(SelectorCandidate::new(first.cost + second.cost + extra_cost, selector));
        }
    }
    combined
}

/// Returns a selector such as `a[href^='/blog/']` for the directory that the `href` of all `links` shares.
pub fn build_href_prefix_selector(page: &PageIndex, links: &[usize]) -> Option<String> {
    let mut hrefs = links.iter().map(|link| page[*link].get_attribute("href").unwrap_or_default());
    let mut prefix = hrefs.next()?;
    // The prefix ends before any digit, because a year or an id would not match later posts.
    let stable_length = prefix
        .find(|character: char| !character.is_ascii_alphabetic() && !":/.-_".contains(character))
        .unwrap_or(prefix.len());
    prefix.truncate(stable_length.min(80));
    for href in hrefs {
        prefix.truncate(prefix.bytes().zip(href.bytes()).take_while(|(left, right)| left == right).count());
    }
    let directory = &prefix[..=prefix.rfind('/')?];
    let path = match directory.split_once("//") {
        Some((_, host_and_path)) => host_and_path.trim_start_matches(|character| character != '/'),
        None => directory,
    };
    if path.len() > 2 { Some(format!("a[href^='{directory}']")) } else { None }
}

/// Returns as many distinct selectors as `budget` allows to be tried on this page, by ascending cost.
pub fn select_cheapest(
    page: &PageIndex,
    mut candidates: Vec<SelectorCandidate>,
    budget: TrialBudget,
) -> Vec<String> {
    let steps_per_trial: usize = page.elements.iter().map(|element| element.depth + 1).sum();
    let page_trials = (MAX_MATCHING_STEPS / steps_per_trial.max(1)).min(MAX_TRIALS);
    let trial_count = match budget {
        TrialBudget::Full => page_trials,
        TrialBudget::Half => page_trials / 2,
    };
    candidates.sort_by_key(|candidate| candidate.cost);
    let mut seen = HashSet::default();
    candidates
        .into_iter()
        .map(|candidate| candidate.selector)
        .filter(|selector| seen.insert(selector.clone()))
        .take(trial_count.max(2))
        .collect()
}

/// Returns true if `selector` is specific and would survive a change that breaks the `preferred` selectors.
pub fn is_independent_fallback(selector: &str, preferred: &[String]) -> bool {
    let qualifiers: Vec<&str> = iter_qualifiers(selector).collect();
    let is_specific =
        !qualifiers.is_empty() || split_selector(selector).any(|part| SEMANTIC_TAGS.contains(&part));
    let depends_on = |other: &String| {
        selector.ends_with(&format!(" {other}"))
            || selector.starts_with(&format!("{other}:"))
            || iter_qualifiers(other).any(|qualifier| qualifiers.contains(&qualifier))
    };
    is_specific && !selector.contains(":nth") && !preferred.iter().any(depends_on)
}

fn split_selector(selector: &str) -> impl Iterator<Item = &str> {
    selector.split([' ', '(', ')', ':'])
}

/// Yields the class, id and attribute parts of `selector`, such as `.post` for `div.post > a`.
fn iter_qualifiers(selector: &str) -> impl Iterator<Item = &str> {
    split_selector(selector).filter_map(|part| Some(&part[part.find(['.', '#', '['])?..]))
}
