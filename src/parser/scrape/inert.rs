//! Serialises a page without scripts or other active content, for the selector picker.

use dom_query::{NodeData, NodeRef};
use html_escape::{encode_quoted_attribute, encode_text};
use url::Url;

use super::class_names::is_simple_identifier;
use super::page_index::{IndexedElement, PageIndex};
use crate::parser::page::{MAX_PAGE_BYTES, parse_page};

/// These are removed with their content. `animate` and `set` can modify SVG attributes, and the last four change
/// how the markup inside them is parsed.
#[rustfmt::skip]
const REMOVED_ELEMENTS: &[&str] = &[
    "script", "iframe", "frame", "frameset", "fencedframe", "portal", "object", "embed", "applet", "base", "meta",
    "template", "animate", "set", "noembed", "noframes", "plaintext", "xmp",
];
const VOID_ELEMENTS: &[&str] =
    &["area", "br", "col", "hr", "img", "input", "link", "param", "source", "track", "wbr"];
const URL_ATTRIBUTES: &[&str] = &["href", "src", "poster", "background"];
const REMOVED_ATTRIBUTES: &[&str] = &[
    "data-riverlet",
    "action",
    "formaction",
    "ping",
    "srcdoc",
    "srcset",
    "imagesrcset",
    "target",
    "autoplay",
    "autofocus",
];

/// Resolving URLs lengthens the output. Past this length, attributes with URLs are omitted.
const MAX_OUTPUT_BYTES: usize = 2 * MAX_PAGE_BYTES;

/// Returns the page without active content. Each element has a `data-riverlet` attribute with its zero-based
/// index in the original page. Returns an empty page if `bytes` cannot be parsed.
pub fn to_inert_html(bytes: &[u8], content_type: Option<&str>, page_url: &Url) -> String {
    let mut html = String::from("<!doctype html>");
    let Ok(dom) = parse_page(bytes, content_type) else { return html + "<html><body></body></html>" };
    let page = PageIndex::new(&dom, Some(page_url));
    let mut open_elements: Vec<&IndexedElement> = Vec::new();
    let mut index = 0;
    loop {
        while let Some(element) = open_elements.pop_if(|element| element.subtree_end <= index) {
            if !element.has_tag(VOID_ELEMENTS) {
                html.extend(["</", get_safe_tag(element), ">"]);
            }
            push_text_nodes(&mut html, element.node.next_sibling());
        }
        let Some(element) = page.elements.get(index) else { return html };
        if is_removed(element) {
            push_text_nodes(&mut html, element.node.next_sibling());
            index = element.subtree_end;
            continue;
        }
        push_start_tag(&mut html, &page, index);
        if element.has_tag(&["style"]) {
            // Inside SVG, the text of `style` is parsed as markup.
            html.push_str(&element.node.immediate_text().replace('<', r"\3c "));
        } else {
            push_text_nodes(&mut html, element.node.first_child());
        }
        open_elements.push(element);
        index += 1;
    }
}

fn is_removed(element: &IndexedElement) -> bool {
    if element.has_tag(&["link"]) {
        return element.get_attribute("rel").is_none_or(|rel| !rel.eq_ignore_ascii_case("stylesheet"));
    }
    element.has_tag(REMOVED_ELEMENTS)
}

fn get_safe_tag<'a>(element: &'a IndexedElement) -> &'a str {
    if is_simple_identifier(&element.tag) { &element.tag } else { "span" }
}

fn push_start_tag(html: &mut String, page: &PageIndex, index: usize) {
    html.push_str(&format!("<{} data-riverlet=\"{index}\"", get_safe_tag(&page[index])));
    for attribute in page[index].node.attrs() {
        let name = &*attribute.name.local;
        if !is_simple_identifier(name) || name.starts_with("on") || REMOVED_ATTRIBUTES.contains(&name) {
            continue;
        }
        if !URL_ATTRIBUTES.contains(&name) || attribute.value.starts_with('#') {
            push_attribute(html, name, &attribute.value);
        } else if html.len() <= MAX_OUTPUT_BYTES
            && let Some(url) = page.base.resolve_url(&attribute.value)
        {
            push_attribute(html, name, url.as_str());
        }
    }
    html.push('>');
}

fn push_attribute(html: &mut String, name: &str, value: &str) {
    html.extend([" ", name, "=\"", &encode_quoted_attribute(value), "\""]);
}

/// Appends the text nodes from `first_node` up to the next element.
fn push_text_nodes(html: &mut String, first_node: Option<NodeRef>) {
    for node in std::iter::successors(first_node, NodeRef::next_sibling).take_while(|node| !node.is_element())
    {
        node.query(|node| {
            if let NodeData::Text { contents } = &node.data {
                html.push_str(&encode_text(&**contents));
            }
        });
    }
}
