//! Clusters a page's elements by structural similarity.

use foldhash::HashMap;

use super::class_names::{get_classes, is_semantic_name};
use super::page_index::{IndexedElement, PageIndex};
use super::selectors::Field;

/// Returns clusters of element indexes, breadth first. Elements share a cluster if their parents do, and they
/// have the same tag, most frequent class and `is_boilerplate` value. Below the root, an element that contains
/// neither a title nor a link is omitted.
pub fn cluster_elements(page: &PageIndex, is_boilerplate: &[bool]) -> Vec<Vec<usize>> {
    let roots: Vec<usize> = page.iter_siblings(0..page.elements.len()).collect();
    if roots.is_empty() {
        return Vec::new();
    }
    let mut clusters = vec![roots];
    let mut next_cluster = 0;
    while let Some(parents) = clusters.get(next_cluster) {
        let child_clusters = cluster_children(page, parents, is_boilerplate);
        clusters.extend(child_clusters);
        next_cluster += 1;
    }
    clusters
}

fn cluster_children(page: &PageIndex, parents: &[usize], is_boilerplate: &[bool]) -> Vec<Vec<usize>> {
    let children: Vec<(usize, Vec<String>)> = parents
        .iter()
        .flat_map(|parent| page.iter_children(*parent))
        .filter(|&child| {
            page.get_candidate(child, Field::Title).is_some()
                || page.get_candidate(child, Field::Link).is_some()
        })
        .map(|child| (child, get_distinguishing_classes(&page[child])))
        .collect();

    let mut class_counts: HashMap<(&str, &str), usize> = HashMap::default();
    for (child, classes) in &children {
        for class in classes {
            *class_counts.entry((&page[*child].tag, class)).or_default() += 1;
        }
    }

    let mut clusters: Vec<Vec<usize>> = Vec::new();
    let mut cluster_by_key = HashMap::default();
    for (child, classes) in &children {
        let tag = &*page[*child].tag;
        // Reversed, so that the first class wins a tie.
        let main_class = classes.iter().rev().max_by_key(|class| class_counts[&(tag, class.as_str())]);
        let cluster_index =
            *cluster_by_key.entry((tag, main_class, is_boilerplate[*child])).or_insert_with(|| {
                clusters.push(Vec::new());
                clusters.len() - 1
            });
        clusters[cluster_index].push(*child);
    }
    clusters
}

/// Returns the classes that distinguish `element` from other elements with its tag. List items and articles are
/// clustered by tag alone.
pub fn get_distinguishing_classes(element: &IndexedElement) -> Vec<String> {
    if element.has_tag(&["li", "article", "dt", "dd"]) {
        return Vec::new();
    }
    let mut classes = get_classes(element.node);
    classes.retain(|class| is_semantic_name(class) || class.contains('_') || class.starts_with("css-"));
    classes
}
