//! Scores each cluster of similar elements as a list of posts.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::boilerplate::mark_boilerplate;
use super::clustering::cluster_elements;
use super::item::{ListItem, build_items};
use super::page_index::{PageIndex, ROOT_INDEX};
use super::post_weight::compute_post_weight;
use super::selectors::Field;
use super::title::MAX_TITLE_BYTES;

/// The mean weight is below this for a menu, and above it for a list of posts.
const MIN_LIST_WEIGHT: f64 = 0.55;
const MIN_LIST_SCORE: f64 = 2.0;

/// An item with a heading, a date or a summary weighs at least this much; a bare link does not.
pub const RICH_ITEM_WEIGHT: f64 = 1.8;

/// The items of one cluster, and how much they resemble a list of posts.
pub struct ItemGroup {
    pub items: Vec<ListItem>,
    pub score: f64,
    pub mean_weight: f64,
    pub is_boilerplate: bool,
    /// Whether most items have the same structure.
    is_uniform: bool,
    /// The fraction of the page's text that is in the items.
    text_fraction: f64,
}

#[derive(Clone)]
struct WeightedItem {
    item: ListItem,
    weight: f64,
}

/// Returns a group for each cluster, outermost first. A group may have no items.
pub fn build_groups(page: &PageIndex) -> Vec<ItemGroup> {
    let is_boilerplate = mark_boilerplate(page);
    let clusters = cluster_elements(page, &is_boilerplate);
    clusters.iter().map(|cluster| ItemGroup::new(page, cluster, &is_boilerplate)).collect()
}

/// Returns the group for which `compute_score` is highest. The first one, which is the outermost, wins a tie.
pub fn find_best_group<'a>(
    groups: impl Iterator<Item = &'a ItemGroup>,
    compute_score: impl Fn(&ItemGroup) -> f64,
) -> Option<&'a ItemGroup> {
    let mut best = None;
    for group in groups {
        let score = compute_score(group);
        if best.is_none_or(|(best_score, _)| score > best_score) {
            best = Some((score, group));
        }
    }
    best.map(|(_, group)| group)
}

impl ItemGroup {
    fn new(page: &PageIndex, cluster: &[usize], is_boilerplate: &[bool]) -> Self {
        let mut items = Vec::new();
        let mut rejected_count = 0_usize;
        for item in build_items(page, cluster) {
            match compute_post_weight(page, &item) {
                Some(weight) => items.push(WeightedItem { item, weight }),
                None => rejected_count += 1,
            }
        }
        remove_menus(page, &mut items);
        let uniformity = remove_outliers(page, &mut items);

        let mut seen_titles_and_urls = HashSet::default();
        let mut total_weight = 0.0;
        let mut text_bytes = 0;
        for WeightedItem { item, weight } in &items {
            // Labels and tags repeat, and posts do not.
            let title = item.detect_field(page, Field::Title).map_or("", |title| page.get_text(title));
            let is_new_title =
                title.is_empty() || title.len() > MAX_TITLE_BYTES || seen_titles_and_urls.insert(title);
            if item.detect_url(page).is_none_or(|url| seen_titles_and_urls.insert(url.as_str())) {
                total_weight += if is_new_title { *weight } else { weight / 4.0 };
                text_bytes += item.count_text_bytes(page);
            }
        }

        let item_count = items.len().max(1) as f64;
        let regularity = uniformity * (item_count / (item_count + rejected_count as f64)).sqrt();
        let text_fraction = text_bytes as f64 / page[ROOT_INDEX].count_text_bytes().max(1) as f64;
        let mean_weight = total_weight / item_count;
        Self {
            items: items.into_iter().map(|weighted| weighted.item).collect(),
            score: mean_weight * item_count.powf(0.7) * regularity * (1.0 + text_fraction),
            mean_weight,
            is_boilerplate: is_boilerplate[cluster[0]],
            is_uniform: uniformity > 0.5,
            text_fraction,
        }
    }

    pub fn can_be_main_list(&self) -> bool {
        let is_post_list =
            self.items.len() > 1 && self.mean_weight >= MIN_LIST_WEIGHT && self.score >= MIN_LIST_SCORE;
        // An index of short titles differs from a menu by holding most of the page's text.
        let is_index =
            self.items.len() >= 15 && self.mean_weight >= MIN_LIST_WEIGHT / 2.0 && self.text_fraction > 0.6;
        !self.is_boilerplate && self.is_uniform && (is_post_list || is_index)
    }
}

/// Removes each run of siblings whose mean weight is far below that of the best run. Without distinguishing
/// classes, a menu is in the same cluster as the list beside it.
fn remove_menus(page: &PageIndex, items: &mut Vec<WeightedItem>) {
    let runs = items.chunk_by(|left, right| page[left.item.root].parent == page[right.item.root].parent);
    let compute_mean =
        |run: &[WeightedItem]| run.iter().map(|item| item.weight).sum::<f64>() / run.len() as f64;
    let max_mean = runs.clone().filter(|run| run.len() > 1).map(compute_mean).fold(0.0, f64::max);
    let threshold = (max_mean * 0.4).min(MIN_LIST_WEIGHT * 2.0);
    let is_menu = |run: &[WeightedItem]| run.len() > 2 && compute_mean(run) < threshold;
    *items = runs.filter(|run| !is_menu(run)).flatten().cloned().collect();
}

/// Removes the items that differ from the majority in both structure and host. Returns the uniformity: the
/// fraction of items that had the most common structure.
fn remove_outliers(page: &PageIndex, items: &mut Vec<WeightedItem>) -> f64 {
    if items.len() < 2 {
        return 1.0;
    }
    let get_structure = |WeightedItem { item, .. }: &WeightedItem| {
        let title = &page[page.get_candidate(item.root, Field::Title).unwrap_or(item.root)];
        (&title.tag, title.depth - page[item.root].depth)
    };
    let get_host = |WeightedItem { item, .. }: &WeightedItem| item.detect_url(page).and_then(Url::host_str);
    let Some((common_structure, structure_count)) = find_most_common(items.iter().map(get_structure)) else {
        return 0.0;
    };
    let uniformity = structure_count as f64 / items.len() as f64;
    if uniformity > 0.7
        && let Some((common_host, host_count)) = find_most_common(items.iter().map(get_host))
        && host_count >= structure_count
    {
        items.retain(|item| get_structure(item) == common_structure || get_host(item) == common_host);
    }
    // A long list may mix a few structures.
    if structure_count > 3 { uniformity.max(0.6) } else { uniformity }
}

/// Returns the most common value and its count. The first value to reach that count wins a tie.
fn find_most_common<T: Copy + Eq + Hash>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts: HashMap<T, usize> = HashMap::default();
    let mut most_common = None;
    for value in values {
        let count = counts.entry(value).or_default();
        *count += 1;
        if most_common.is_none_or(|(_, max_count)| *count > max_count) {
            most_common = Some((value, *count));
        }
    }
    most_common
}
