//! Finds the parts of a page that surround its content, such as navigation, sidebars and footers.

use super::page_index::{IndexedElement, PageIndex, ROOT_INDEX};
use super::selectors::Field;

#[rustfmt::skip]
const BOILERPLATE_KEYWORDS: &[&str] = &[
    "nav", "navbar", "navigation", "menu", "submenu", "megamenu", "dropdown", "sidebar", "footer", "foot",
    "masthead", "breadcrumb", "breadcrumbs", "pagination", "pager", "related", "recommended", "recommendations",
    "comments", "commentlist", "share", "sharing", "social", "blogroll", "toc", "cookie", "modal", "footnotes",
    "references", "tagcloud", "popular", "trending", "complementary", "contentinfo", "aside", "rail",
];

/// Returns, for each element, whether it is boilerplate or inside boilerplate.
pub fn mark_boilerplate(page: &PageIndex) -> Vec<bool> {
    let main = page.find_main_element();
    let mut is_boilerplate: Vec<bool> = Vec::with_capacity(page.elements.len());
    for (index, element) in page.elements.iter().enumerate() {
        let is_site_header =
            element.has_tag(&["header"]) && main.is_none_or(|main| !page.get_subtree(main).contains(&index));
        // A wrapper of the content may have a class such as `sidebar-left`.
        is_boilerplate.push(
            element.parent.is_some_and(|parent| is_boilerplate[parent])
                || ((is_site_header || has_boilerplate_name(element)) && !wraps_content(page, index, main)),
        );
    }
    is_boilerplate
}

fn has_boilerplate_name(element: &IndexedElement) -> bool {
    // An article's classes often include its tags, which can be any word.
    let is_content_element = element.has_tag(&["article", "main", "body", "html"]);
    element.has_tag(&["nav", "aside", "footer", "dialog"])
        || (!is_content_element && element.has_keyword(BOILERPLATE_KEYWORDS))
        || element.has_keyword_phrase(&["widget area", "recent entries", "site header"])
        || element.node.id_attr().is_some_and(|id| &*id == "header")
}

/// Returns true if the element at `index` contains `main`, or most of the page's prose or posts.
fn wraps_content(page: &PageIndex, index: usize, main: Option<usize>) -> bool {
    if main.is_some_and(|main| page.get_subtree(index).contains(&main)) {
        return true;
    }
    let element = &page[index];
    let root = &page[ROOT_INDEX];
    let prose_bytes = element.count_unlinked_bytes();
    let has_most_prose = prose_bytes > 300 && prose_bytes * 3 > root.count_unlinked_bytes() * 2;
    let has_most_posts = element.count_text_bytes() * 2 > root.count_text_bytes()
        && page.get_candidate(index, Field::Date).is_some();
    !element.has_tag(&["nav", "footer"]) && (has_most_prose || has_most_posts)
}
