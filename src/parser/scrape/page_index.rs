//! A page's elements in document order, with their text, their subtrees and their candidate fields.

use std::ops::{Index, Range};

use dom_query::{Document, LocalName, NodeData, NodeId, NodeRef};
use foldhash::HashMap;
use url::Url;

use super::class_names::extract_keywords;
use super::field_candidates::FieldCandidates;
use super::field_ranking::rank_fields;
use super::selectors::{Field, compile_selector};
use crate::parser::base::Base;
use crate::parser::page::{find_canonical_url, find_link_base};

/// Later links are ignored, because each one is resolved and stored.
const MAX_LINKS: usize = 50_000;

// Selector matching reads an ancestor's attributes once for each descendant, so they are limited.
const MAX_ATTRIBUTES: usize = 100;
const MAX_ATTRIBUTE_BYTES: usize = 4096;

/// The index of the root element.
pub const ROOT_INDEX: usize = 0;

pub struct IndexedElement<'a> {
    pub node: NodeRef<'a>,
    pub tag: LocalName,
    pub parent: Option<usize>,
    pub depth: usize,
    /// The index of the first element after this one's descendants.
    pub subtree_end: usize,
    /// The element's byte range in the page's visible text.
    text_range: Range<usize>,
    /// The number of bytes of its text that are inside links.
    pub linked_bytes: usize,
    /// The text of its own text nodes, without that of its child elements.
    pub own_text: String,
    /// The resolved `href`, if the element is a link to an HTTP URL.
    pub link_url: Option<Box<Url>>,
    /// The index of the nearest link among the element and its ancestors.
    pub enclosing_link: Option<usize>,
    /// The result of [`extract_keywords`].
    pub keywords: String,
    /// Whether the element or an ancestor, such as `script`, does not display its text.
    pub is_hidden: bool,
}

impl IndexedElement<'_> {
    /// Returns true if the element's tag is one of `tags`.
    pub fn has_tag(&self, tags: &[&str]) -> bool {
        tags.contains(&&*self.tag)
    }

    pub fn is_heading(&self) -> bool {
        self.has_tag(&["h1", "h2", "h3", "h4", "h5", "h6"])
    }

    /// Returns true if the element has one of `keywords` as a whole word.
    pub fn has_keyword(&self, keywords: &[&str]) -> bool {
        self.keywords.split_ascii_whitespace().any(|keyword| keywords.contains(&keyword))
    }

    /// Returns true if the element's keywords contain one of `phrases` as a substring.
    pub fn has_keyword_phrase(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.keywords.contains(phrase))
    }

    /// Returns the trimmed value of an attribute, or `None` if it is absent, blank or too long.
    pub fn get_attribute(&self, name: &str) -> Option<String> {
        let value = self.node.attr(name)?;
        if value.len() > MAX_ATTRIBUTE_BYTES || value.trim().is_empty() {
            return None;
        }
        Some(value.trim().to_owned())
    }

    /// Returns the length of the element's visible text, including surrounding spaces.
    pub fn count_text_bytes(&self) -> usize {
        self.text_range.len()
    }

    pub fn count_unlinked_bytes(&self) -> usize {
        self.count_text_bytes().saturating_sub(self.linked_bytes)
    }
}

pub struct PageIndex<'a> {
    pub base: Base,
    /// The URL from which the page was fetched, or else its canonical URL.
    pub url: Option<Url>,
    pub elements: Vec<IndexedElement<'a>>,
    /// The best candidates in the subtree of each element.
    pub candidates: Vec<FieldCandidates>,
    document: &'a Document,
    index_by_node: HashMap<NodeId, usize>,
    /// The visible text, with whitespace collapsed and a space at the edges of each block.
    text: String,
    link_count: usize,
}

impl<'a> Index<usize> for PageIndex<'a> {
    type Output = IndexedElement<'a>;

    fn index(&self, index: usize) -> &IndexedElement<'a> {
        &self.elements[index]
    }
}

impl<'a> PageIndex<'a> {
    /// Indexes `document`, and removes from it the attributes that exceed the limits.
    pub fn new(document: &'a Document, page_url: Option<&Url>) -> Self {
        let base = find_link_base(document, page_url);
        let mut page = Self {
            url: page_url.cloned().or_else(|| find_canonical_url(document, &base)),
            base,
            elements: Vec::new(),
            candidates: Vec::new(),
            document,
            index_by_node: HashMap::default(),
            text: String::new(),
            link_count: 0,
        };
        page.index_nodes();
        page.candidates = rank_fields(&page);
        page
    }

    /// Traverses the document depth first, without recursion.
    fn index_nodes(&mut self) {
        let mut next_node = self.document.root().first_child();
        let mut open_element = None;
        loop {
            match (next_node, open_element) {
                (Some(node), _) if node.is_element() => {
                    open_element = Some(self.open_element(node, open_element));
                    next_node = node.first_child();
                }
                (Some(node), _) => {
                    if let Some(parent) = open_element {
                        self.append_text(node, parent);
                    }
                    next_node = node.next_sibling();
                }
                (None, Some(index)) => {
                    self.close_element(index);
                    next_node = self[index].node.next_sibling();
                    open_element = self[index].parent;
                }
                (None, None) => return,
            }
        }
    }

    /// Appends an element and returns its index.
    fn open_element(&mut self, node: NodeRef<'a>, parent: Option<usize>) -> usize {
        let index = self.elements.len();
        let tag = node.qual_name_ref().map(|name| name.local.clone()).unwrap_or_default();
        self.separate_block(&tag);
        limit_attributes(node);
        let is_hidden = parent.is_some_and(|parent| self[parent].is_hidden) || hides_text(node, &tag);
        let mut link_url = None;
        let mut enclosing_link = parent.and_then(|parent| self[parent].enclosing_link);
        if &*tag == "a"
            && !is_hidden
            && self.link_count < MAX_LINKS
            && let Some(url) = node.attr("href").and_then(|href| self.base.resolve_url(&href))
        {
            link_url = Some(Box::new(url));
            enclosing_link = Some(index);
            self.link_count += 1;
        }
        self.index_by_node.insert(node.id, index);
        self.elements.push(IndexedElement {
            node,
            tag,
            parent,
            depth: parent.map_or(0, |parent| self[parent].depth + 1),
            subtree_end: 0,
            text_range: self.text.len()..self.text.len(),
            linked_bytes: 0,
            own_text: String::new(),
            link_url,
            enclosing_link,
            keywords: extract_keywords(node),
            is_hidden,
        });
        index
    }

    fn append_text(&mut self, node: NodeRef, parent: usize) {
        if self[parent].is_hidden {
            return;
        }
        let start = self.text.len();
        node.query(|node| {
            let NodeData::Text { contents } = &node.data else { return };
            for character in contents.chars() {
                if !character.is_whitespace() {
                    self.text.push(character);
                } else if !self.text.ends_with(' ') {
                    self.text.push(' ');
                }
            }
        });
        let appended_text = &self.text[start..];
        if !appended_text.trim().is_empty() {
            self.elements[parent].own_text.push_str(appended_text);
        }
    }

    fn close_element(&mut self, index: usize) {
        let subtree_end = self.elements.len();
        let element = &mut self.elements[index];
        element.subtree_end = subtree_end;
        element.text_range.end = self.text.len();
        if element.link_url.is_some() {
            element.linked_bytes = element.count_text_bytes();
        }
        let tag = element.tag.clone();
        let linked_bytes = element.linked_bytes;
        if let Some(parent) = element.parent {
            self.elements[parent].linked_bytes += linked_bytes;
        }
        self.separate_block(&tag);
    }

    fn separate_block(&mut self, tag: &str) {
        if !is_inline_tag(tag) && !self.text.ends_with(' ') {
            self.text.push(' ');
        }
    }

    /// Returns the trimmed visible text of an element and its descendants.
    pub fn get_text(&self, index: usize) -> &str {
        self.text[self[index].text_range.clone()].trim_matches(' ')
    }

    /// Returns the trimmed text of `ancestor` that precedes `descendant`.
    pub fn get_text_before(&self, ancestor: usize, descendant: usize) -> &str {
        let range = self[ancestor].text_range.start..self[descendant].text_range.start;
        self.text.get(range).unwrap_or_default().trim_matches(' ')
    }

    /// Returns the best candidate for `field` in the subtree of the element at `index`.
    pub fn get_candidate(&self, index: usize, field: Field) -> Option<usize> {
        self.candidates[index].get_best(field)
    }

    /// Returns the indexes of an element and its descendants.
    pub fn get_subtree(&self, index: usize) -> Range<usize> {
        index..self[index].subtree_end
    }

    /// Yields `index`, then the indexes of its ancestors from the nearest.
    pub fn iter_path_to_root(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self[*index].parent)
    }

    /// Yields the outermost elements of `range`, which must cover the subtrees of consecutive siblings.
    pub fn iter_siblings(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let check_bound = move |index: usize| (index < range.end).then_some(index);
        std::iter::successors(check_bound(range.start), move |index| check_bound(self[*index].subtree_end))
    }

    pub fn iter_children(&self, index: usize) -> impl Iterator<Item = usize> {
        self.iter_siblings(index + 1..self[index].subtree_end)
    }

    /// Returns the elements that match `selector`, in document order. An invalid selector matches nothing.
    pub fn select_all(&self, selector: &str) -> Vec<usize> {
        let Ok(matcher) = compile_selector(selector) else { return Vec::new() };
        let selection = self.document.select_matcher(&matcher);
        selection.nodes().iter().filter_map(|node| self.index_by_node.get(&node.id).copied()).collect()
    }

    pub fn find_main_element(&self) -> Option<usize> {
        self.select_all("main, [role=main]").first().copied()
    }
}

pub fn is_inline_tag(tag: &str) -> bool {
    #[rustfmt::skip]
    const INLINE_TAGS: &[&str] = &[
        "a", "abbr", "b", "bdi", "bdo", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "s",
        "small", "span", "strong", "sub", "sup", "tt", "u", "var", "wbr",
    ];
    INLINE_TAGS.contains(&tag)
}

/// Returns true if the text of `node` is not displayed as part of the page's text.
fn hides_text(node: NodeRef, tag: &str) -> bool {
    match tag {
        "script" | "style" | "title" | "svg" | "select" | "textarea" | "iframe" | "noframes" | "rt" => true,
        "span" => {
            ["sr-only", "screen-reader-text", "visually-hidden"].iter().any(|class| node.has_class(class))
        }
        _ => false,
    }
}

fn limit_attributes(node: NodeRef) {
    node.update(|node| {
        let Some(element) = node.as_element_mut() else { return };
        element.attrs.truncate(MAX_ATTRIBUTES);
        element.attrs.retain(|attribute| {
            attribute.value.len() <= MAX_ATTRIBUTE_BYTES
                || matches!(&*attribute.name.local, "src" | "srcset" | "style" | "d")
        });
    });
}
