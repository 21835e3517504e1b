//! Classifies a link by its URL, its text and the text around it.

use url::Url;

use super::dates::PageDate;
use super::page_index::{IndexedElement, PageIndex, is_inline_tag};

/// Path segments that indicate an index, a profile or an action instead of a post.
#[rustfmt::skip]
const NON_POST_SEGMENTS: &[&str] = &[
    "tag", "tags", "category", "categories", "author", "authors", "user", "users", "profile", "label", "login",
    "signin", "signup", "register", "share", "sharer", "sharer.php", "intent", "sharearticle", "vote",
];

#[rustfmt::skip]
const GENERIC_LINK_TEXTS: &[&str] = &[
    "read more", "read on", "read the", "read full", "read article", "read post", "read details", "read now", "continue reading",
    "keep reading", "learn more", "more", "see more", "see all", "view all", "view more", "view post", "details", "permalink",
    "leave a comment", "leave a reply", "comments", "comment", "no comments", "share", "download", "pdf", "weiterlesen", "mehr",
    "lire la suite", "leer más", "leia mais", "lees meer", "читать далее", "подробнее", "阅读全文", "阅读更多", "続きを読む",
];

const GENERIC_LINK_PREFIXES: &[&str] = &["continue reading", "read more", "read the rest", "read the full"];

/// Returns true if `link`, whose target is `url`, leads to a home page, an index, a profile or an action.
pub fn is_navigation_link(link: &IndexedElement, url: &Url, page_url: Option<&Url>) -> bool {
    let path = url.path().to_ascii_lowercase();
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let has_navigation_class = link.count_text_bytes() < 60
        && link.has_keyword(&["tag", "author", "avatar", "category", "share", "prev", "next"]);
    let is_home_or_current_page = page_url.is_some_and(|page_url| {
        let is_same_path = page_url.path().trim_end_matches('/') == url.path().trim_end_matches('/');
        page_url.host() == url.host()
            && url.query().is_none()
            && url.fragment().is_none()
            && (is_same_path || segments.is_empty())
    });
    has_navigation_class || is_home_or_current_page || is_index_url(url, &segments) || is_action_url(url)
}

/// Returns true for the URL of a tag, a profile, a monthly archive or a numbered page.
fn is_index_url(url: &Url, segments: &[&str]) -> bool {
    let is_number = |segment: &str| segment.parse::<u16>().is_ok();
    // A post may be under its category, as in `/category/news/title-of-the-post`.
    let ends_with_slug =
        segments.last().is_some_and(|slug| slug.matches('-').count() > 2 || contains_version_number(slug));
    if !ends_with_slug && segments.iter().rev().take(3).any(|segment| NON_POST_SEGMENTS.contains(segment)) {
        return true;
    }
    match segments {
        [.., "page", page_number] => is_number(page_number),
        [.., year, month] => {
            year.len() == 4
                && month.len() == 2
                && is_number(year)
                && is_number(month)
                && url.query().is_none()
        }
        _ => false,
    }
}

/// Returns true for a URL that edits, shares or comments on a post.
fn is_action_url(url: &Url) -> bool {
    let query = url.query().unwrap_or_default();
    ["action=edit", "replytocom=", "share="].iter().any(|parameter| query.contains(parameter))
        || matches!(url.fragment(), Some("comments" | "respond" | "disqus_thread"))
}

fn contains_version_number(segment: &str) -> bool {
    segment.as_bytes().windows(3).any(|window| matches!(window, [b'0'..=b'9', b'.', b'0'..=b'9']))
}

/// Returns true for text such as "Read more" or "3 comments".
pub fn is_generic_link_text(text: &str) -> bool {
    if text.len() >= 200 {
        return false;
    }
    let text = text.trim_matches(|character: char| !character.is_alphabetic()).to_lowercase();
    GENERIC_LINK_TEXTS.contains(&text.as_str())
        || GENERIC_LINK_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
}

/// Returns true if `link` is part of a sentence or of a long paragraph.
pub fn is_link_in_prose(page: &PageIndex, link: usize) -> bool {
    let mut ancestors = page.iter_path_to_root(link).skip(1).take(4);
    let Some(block_index) = ancestors.find(|ancestor| !is_inline_tag(&page[*ancestor].tag)) else {
        return false;
    };
    let block = &page[block_index];
    let prose_bytes = block.own_text.len();
    // In a list of citations, the linked title is a large part of each item.
    if block.has_tag(&["li"]) && page[link].count_text_bytes() * 3 > prose_bytes {
        return false;
    }
    if block.has_tag(&["p"]) && prose_bytes > 200 {
        return true;
    }
    let preceding_text = page.get_text_before(block_index, link);
    preceding_text.ends_with(|character: char| character.is_alphabetic() || ",.(“\"".contains(character))
        && prose_bytes > 20
        && PageDate::find_in_text(preceding_text).is_none()
        && block.has_tag(&["p", "li", "dd", "blockquote", "figcaption"])
}

/// Returns true if the word before `link` is "by".
pub fn is_byline_link(page: &PageIndex, link: usize) -> bool {
    let Some(parent) = page[link].parent else { return false };
    let preceding_text = page.get_text_before(parent, link);
    let before_word = preceding_text.strip_suffix("by").or_else(|| preceding_text.strip_suffix("By"));
    before_word.is_some_and(|text| !text.ends_with(char::is_alphabetic))
}
