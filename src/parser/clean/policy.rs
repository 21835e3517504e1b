//! The allowlist of elements and attributes, and the sanitiser that enforces it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ammonia::Builder;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Inline,
    /// The element closes an open paragraph.
    Block,
}

/// An element on the allowlist.
#[derive(Clone, Copy, Debug)]
pub struct AllowedElement {
    pub name: &'static str,
    pub layout: Layout,
}

impl AllowedElement {
    pub fn is_void(&self) -> bool {
        matches!(self.name, "br" | "col" | "hr" | "img" | "source" | "track" | "wbr")
    }

    pub fn allows_attribute(&self, attribute: &str) -> bool {
        GLOBAL_ATTRIBUTES.contains(&attribute) || get_specific_attributes(self.name).contains(&attribute)
    }
}

/// How an element in the input is handled.
#[derive(Clone, Copy, Debug)]
pub enum ElementAction {
    Keep(AllowedElement),
    /// Replace the element with a link to the content that it embeds.
    ReplaceWithLink,
    /// Remove the element and its content, which is raw text and not markup.
    DropRawText,
    /// Remove the element and its content.
    Drop,
    /// Remove the tags and keep the content, as for an unknown element.
    Unwrap,
}

const INLINE_ELEMENTS: &str = "a abbr audio b bdi bdo br cite code del dfn em i img ins kbd mark picture q rp rt ruby s \
    samp small source span strike strong sub sup time track tt u var video wbr";
const MATH_ELEMENTS: &str = "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms \
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover semantics";
const BLOCK_ELEMENTS: &str = "aside blockquote caption col colgroup dd details div dl dt figcaption figure h1 h2 h3 h4 h5 \
    h6 hr li ol p pre section summary table tbody td tfoot th thead tr ul";
/// These become `div`, because they are obsolete or would add landmarks to the page that shows the body.
const DIV_ALIASES: &str = "address article center fieldset footer form header hgroup main nav";
const GLOBAL_ATTRIBUTES: &[&str] = &["dir", "id", "lang", "title"];

/// Returns the attributes that `element` allows in addition to [`GLOBAL_ATTRIBUTES`].
fn get_specific_attributes(element: &str) -> &'static [&'static str] {
    match element {
        "a" => &["href"],
        "audio" => &["src"],
        "col" | "colgroup" => &["span"],
        "del" | "ins" | "time" => &["datetime"],
        "details" => &["open"],
        "img" => &["src", "srcset", "sizes", "alt", "width", "height"],
        "li" => &["value"],
        "math" => &["display"],
        "mi" => &["mathvariant"],
        "ol" => &["start", "reversed", "type"],
        "source" => &["src", "srcset", "sizes", "type", "media"],
        "td" | "th" => &["colspan", "rowspan", "align", "scope"],
        "track" => &["src", "kind", "srclang", "label"],
        "video" => &["src", "poster", "width", "height"],
        _ => &[],
    }
}

static ELEMENT_ACTIONS: LazyLock<foldhash::HashMap<&str, ElementAction>> = LazyLock::new(|| {
    let mut actions = foldhash::HashMap::default();
    for (names, layout) in
        [(INLINE_ELEMENTS, Layout::Inline), (MATH_ELEMENTS, Layout::Inline), (BLOCK_ELEMENTS, Layout::Block)]
    {
        for name in names.split(' ') {
            actions.insert(name, ElementAction::Keep(AllowedElement { name, layout }));
        }
    }
    for (names, action) in [
        (DIV_ALIASES, ElementAction::Keep(AllowedElement { name: "div", layout: Layout::Block })),
        ("embed iframe lite-youtube object", ElementAction::ReplaceWithLink),
        ("script style title", ElementAction::DropRawText),
        ("annotation annotation-xml select svg template", ElementAction::Drop),
        ("acronym big body button font html input label link meta nobr noscript", ElementAction::Unwrap),
    ] {
        for name in names.split(' ') {
            actions.insert(name, action);
        }
    }
    actions
});

/// Returns the action for `tag_name`, ignoring case and an XHTML or MathML prefix, or `None` if it is unknown.
pub fn get_element_action(tag_name: &str) -> Option<ElementAction> {
    if let Some(action) = ELEMENT_ACTIONS.get(tag_name) {
        return Some(*action);
    }
    let lowercase_name = tag_name.to_ascii_lowercase();
    let local_name = match lowercase_name.split_once(':') {
        Some(("h" | "html" | "xh" | "xhtml" | "mml", local_name)) => local_name,
        _ => &lowercase_name,
    };
    ELEMENT_ACTIONS.get(local_name).copied()
}

static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
    let elements: HashSet<&str> =
        [INLINE_ELEMENTS, MATH_ELEMENTS, BLOCK_ELEMENTS].iter().flat_map(|names| names.split(' ')).collect();
    let attributes_by_element = elements
        .iter()
        .map(|&name| (name, get_specific_attributes(name).iter().copied().collect()))
        .collect();
    let mut builder = Builder::empty();
    builder
        .tags(elements)
        .generic_attributes(GLOBAL_ATTRIBUTES.iter().copied().collect())
        .tag_attributes(attributes_by_element)
        .allowed_classes(HashMap::from([("a", HashSet::from(["embed"]))]))
        .url_schemes(HashSet::from(["http", "https", "mailto"]))
        .link_rel(None)
        .add_tag_attributes("audio", ["controls", "preload"])
        .add_tag_attributes("video", ["controls", "preload"])
        .set_tag_attribute_value("img", "loading", "lazy");
    builder
});

/// Removes every element, attribute and URL scheme that is not on the allowlist.
pub fn sanitise_html(html: &str) -> String {
    let mut output = Vec::with_capacity(html.len() + html.len() / 8);
    if SANITISER.clean(html).write_to(&mut output).is_err() {
        return String::new();
    }
    String::from_utf8(output).unwrap_or_default()
}
