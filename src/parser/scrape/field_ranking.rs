//! Ranks each element as a title, link, date, author, summary and image. A higher rank is a better candidate,
//! and zero means that the element is not a candidate.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::dates::{PageDate, has_date_keyword};
use super::field_candidates::{DESCRIPTIVE_LINK_RANK, EXPLICIT_TITLE_RANK, FieldCandidates};
use super::links::{is_byline_link, is_generic_link_text, is_link_in_prose, is_navigation_link};
use super::page_index::PageIndex;
use super::selectors::Field;
use super::title::MAX_TITLE_BYTES;
use crate::parser::clean::{MAX_ICON_PIXELS, SRC_ATTRIBUTES, SRCSET_ATTRIBUTES};

/// The maximum length of a label, such as the name of a topic or a person.
const MAX_LABEL_BYTES: usize = 24;

/// An element with an author keyword is a byline only if its text is shorter than this.
const BYLINE_BYTE_LIMIT: usize = 200;

const SUMMARY_KEYWORDS: &[&str] =
    &["excerpt", "summary", "description", "teaser", "dek", "abstract", "standfirst"];
const CONTENT_PHRASES: &[&str] = &["entry content", "post content", "post body", "article body", "e content"];

/// Returns the best candidates in the subtree of each element, computed in one bottom-up pass.
pub fn rank_fields(page: &PageIndex) -> Vec<FieldCandidates> {
    let labels = find_repeated_labels(page);
    let mut candidates_by_element = vec![FieldCandidates::default(); page.elements.len()];
    for (index, element) in page.elements.iter().enumerate().rev() {
        if element.is_hidden {
            continue;
        }
        let candidates = rank_element(page, index, candidates_by_element[index], &labels);
        candidates_by_element[index] = candidates;
        if let Some(parent) = element.parent {
            candidates_by_element[parent].merge_from(&candidates);
        }
    }
    candidates_by_element
}

/// Adds the element at `index` to the candidates among its `descendants`.
fn rank_element(
    page: &PageIndex,
    index: usize,
    descendants: FieldCandidates,
    labels: &HashSet<&str>,
) -> FieldCandidates {
    let element = &page[index];
    let mut candidates = descendants;
    // An author's biography is not the summary of the post.
    if element.has_keyword(&["author", "avatar", "byline"])
        && element.count_text_bytes() < BYLINE_BYTE_LIMIT
        && !descendants.has_explicit_title()
    {
        candidates.clear_field(Field::Summary);
    }
    let is_label = element.count_text_bytes() <= MAX_LABEL_BYTES && labels.contains(page.get_text(index));
    let link_rank = rank_link(page, index).min(if is_label { 1 } else { u8::MAX });
    let title_rank = rank_title(page, index, link_rank, &descendants).min(if is_label { 2 } else { u8::MAX });
    let date_rank = rank_date(page, index, &descendants);
    candidates.add_candidate(Field::Title, index, title_rank);
    candidates.add_candidate(Field::Link, index, link_rank);
    candidates.add_candidate(Field::Date, index, date_rank);
    candidates.add_candidate(Field::Author, index, rank_author(page, index));
    candidates.add_candidate(Field::Image, index, rank_image(page, index));
    if date_rank == 0 {
        candidates.add_candidate(Field::Summary, index, rank_summary(page, index));
    }
    if link_rank > 0 && element.has_keyword(&["permalink", "bookmark"]) {
        candidates.add_permalink(index);
    }
    candidates
}

/// Returns the short link texts that occur more than three times with the same URL.
fn find_repeated_labels<'a>(page: &'a PageIndex) -> HashSet<&'a str> {
    let mut counts: HashMap<(&str, &Url), usize> = HashMap::default();
    for (index, element) in page.elements.iter().enumerate() {
        if let Some(url) = element.link_url.as_deref()
            && element.count_text_bytes() <= MAX_LABEL_BYTES
            && !page.get_text(index).is_empty()
        {
            *counts.entry((page.get_text(index), url)).or_default() += 1;
        }
    }
    counts.into_iter().filter(|(_, count)| *count > 3).map(|((text, _), _)| text).collect()
}

fn rank_link(page: &PageIndex, index: usize) -> u8 {
    let element = &page[index];
    let Some(url) = &element.link_url else { return 0 };
    let text = page.get_text(index);
    if is_navigation_link(element, url, page.url.as_ref()) {
        0
    } else if is_link_in_prose(page, index) || is_byline_link(page, index) {
        1
    } else if element.has_keyword(&["permalink", "bookmark", "url", "more"]) {
        4
    } else if text.is_empty() || is_generic_link_text(text) {
        3
    } else {
        DESCRIPTIVE_LINK_RANK
    }
}

fn rank_title(page: &PageIndex, index: usize, link_rank: u8, descendants: &FieldCandidates) -> u8 {
    let element = &page[index];
    let text = page.get_text(index);
    let is_link = link_rank > 0;
    let has_title_class =
        element.has_keyword(&["title", "headline", "heading"]) || element.node.has_class("p-name");
    if !(element.is_heading() || has_title_class || is_link)
        || !text.contains(char::is_alphanumeric)
        || is_generic_link_text(text)
    {
        return 0;
    }
    if text.len() > MAX_TITLE_BYTES {
        return u8::from(is_link);
    }
    let is_linked = is_link
        || descendants.get_best(Field::Link).is_some()
        || (element.enclosing_link.is_some() && element.link_url.is_none());
    if is_date_or_number(text) && !(is_link && has_title_class) {
        return if is_linked { 2 } else { 0 };
    }
    let is_label = (!is_linked && element.linked_bytes > 0)
        || element.has_keyword(&["sub", "subtitle", "kicker", "eyebrow", "date", "author"]);
    // A short, low-level heading is as likely to be the name of a topic.
    let is_minor_heading =
        element.has_tag(&["h4", "h5", "h6"]) && text.len() <= MAX_LABEL_BYTES && !has_title_class;
    let link_bonus = if is_linked && !is_minor_heading { 40 } else { 0 };
    if !is_label && let [b'h', level @ b'1'..=b'6'] = element.tag.as_bytes() {
        let class_bonus = if has_title_class { 3 } else { 0 };
        EXPLICIT_TITLE_RANK + link_bonus + 20 + class_bonus - (level - b'0')
    } else if !is_label && has_title_class && !descendants.has_explicit_title() {
        EXPLICIT_TITLE_RANK + link_bonus
    } else if link_rank >= DESCRIPTIVE_LINK_RANK {
        3 + text.len().min(30) as u8
    } else {
        link_rank
    }
}

fn is_date_or_number(text: &str) -> bool {
    text.len() <= 20
        && (PageDate::find_in_text(text).is_some()
            || text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()))
}

/// The rank is odd for an absolute date, and even for a relative or yearless one.
fn rank_date(page: &PageIndex, index: usize, descendants: &FieldCandidates) -> u8 {
    // A wrapper would only repeat a descendant's absolute date. It can still complete a partial one.
    if descendants.get_rank(Field::Date) % 2 == 1 {
        return 0;
    }
    let Some(date) = PageDate::find_in_element(page, index) else { return 0 };
    let element = &page[index];
    let is_marked_as_date = element.has_tag(&["time"]) || has_date_keyword(element);
    let is_headline = !is_marked_as_date
        && element.own_text.len() > 25
        && (element.is_heading() || element.link_url.is_some())
        && PageDate::find_in_text(&element.own_text).is_some();
    if is_headline {
        return 0;
    }
    let confidence = if element.has_keyword(&["updated", "modified"]) && !element.has_keyword(&["published"])
    {
        1
    } else if is_marked_as_date {
        3
    } else {
        2
    };
    confidence * 2 + u8::from(matches!(date, PageDate::Absolute(_)))
}

fn rank_author(page: &PageIndex, index: usize) -> u8 {
    let element = &page[index];
    let text = page.get_text(index);
    if !(2..=60).contains(&text.len()) || text.contains(|character: char| character.is_ascii_digit()) {
        return 0;
    }
    let is_byline = |index: usize| {
        page[index].has_keyword(&["author", "byline", "creator"])
            && page[index].count_text_bytes() < BYLINE_BYTE_LIMIT
    };
    let is_author = is_byline(index)
        || (element.has_keyword(&["name", "fn"]) && page.iter_path_to_root(index).take(4).any(is_byline))
        || (element.link_url.is_some() && is_byline_link(page, index));
    // The shortest text is the name without the words around it.
    if is_author { 100 - text.len() as u8 } else { 0 }
}

fn rank_summary(page: &PageIndex, index: usize) -> u8 {
    let element = &page[index];
    let text_bytes = page.get_text(index).len();
    let is_prose = element.enclosing_link.is_some() || element.count_unlinked_bytes() * 2 > text_bytes;
    if text_bytes < 20
        || !is_prose
        || element.is_heading()
        || element.has_keyword(&["meta", "byline", "title", "author"])
        || element.has_tag(&["article", "a", "li"])
    {
        0
    } else if element.has_keyword(SUMMARY_KEYWORDS) {
        4
    } else if element.has_keyword_phrase(CONTENT_PHRASES) {
        3
    } else if element.has_tag(&["p", "dd"]) {
        2
    } else {
        u8::from(element.own_text.len() > 80)
    }
}

fn rank_image(page: &PageIndex, index: usize) -> u8 {
    let element = &page[index];
    if !element.has_tag(&["img"]) {
        return 0;
    }
    let is_icon_sized = |dimension| {
        let pixels = element.get_attribute(dimension).and_then(|value| value.parse::<u32>().ok());
        pixels.is_some_and(|pixels| pixels <= MAX_ICON_PIXELS)
    };
    let is_icon = element.has_keyword(&["avatar", "icon", "emoji", "author"])
        || is_icon_sized("width")
        || is_icon_sized("height");
    u8::from(!is_icon && find_image_url(page, index).is_some())
}

/// Returns the URL of the image that an element shows, from its attributes or its inline background style.
pub fn find_image_url(page: &PageIndex, index: usize) -> Option<Url> {
    let element = &page[index];
    let resolve_src = |name: &&str| page.base.resolve_url(&element.get_attribute(name)?);
    let resolve_srcset = |name: &&str| page.base.resolve_url(element.get_attribute(name)?.split(' ').next()?);
    let resolve_background = || {
        let style = element.get_attribute("style")?;
        let (_, argument) = style.split_once("url(")?;
        page.base.resolve_url(argument.split(')').next()?.trim_matches(['"', '\'', ' ']))
    };
    SRC_ATTRIBUTES
        .iter()
        .chain(&["poster", "content"])
        .find_map(resolve_src)
        .or_else(|| SRCSET_ATTRIBUTES.iter().find_map(resolve_srcset))
        .or_else(resolve_background)
}
