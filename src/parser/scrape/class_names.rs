//! Interprets the class names and ids of elements.

use dom_query::NodeRef;

/// An element's later classes are ignored.
const MAX_CLASSES: usize = 24;

const MAX_IDENTIFIER_BYTES: usize = 60;

const MICROFORMAT_CLASSES: &[&str] =
    &["h-entry", "h-feed", "p-name", "p-summary", "p-author", "u-url", "e-content"];

/// The first segments of classes that describe an element's appearance or state instead of its content.
#[rustfmt::skip]
const PRESENTATIONAL_PREFIXES: &[&str] = &[
    "absolute", "active", "align", "alt", "animate", "antialiased", "aspect", "auto", "bg", "block", "bold",
    "border", "break", "category", "center", "cf", "clear", "clearfix", "col", "css", "current", "cursor",
    "d", "dark", "decoration", "divide", "duration", "even", "fade", "first", "fixed", "flex", "float",
    "font", "format", "full", "fw", "gap", "grid", "group", "grow", "has", "hidden", "hover", "inline",
    "inset", "is", "italic", "items", "js", "jsx", "justify", "large", "last", "lazy", "lazyload",
    "leading", "left", "lg", "line", "margin", "max", "mb", "md", "min", "ml", "mr", "mt", "mx", "my", "ng",
    "no", "not", "object", "odd", "opacity", "overflow", "padding", "pb", "pl", "pr", "pt", "pull", "px",
    "py", "relative", "right", "ring", "rounded", "sc", "selected", "self", "shadow", "shrink", "sm",
    "small", "space", "status", "sticky", "svelte", "tag", "text", "tracking", "transition", "truncate",
    "type", "underline", "uppercase", "whitespace", "with", "without", "xl", "xs",
];

/// Returns true if `name` can be written in a selector without escaping.
pub fn is_simple_identifier(name: &str) -> bool {
    name.len() <= MAX_IDENTIFIER_BYTES
        && name.starts_with(|character: char| character.is_ascii_alphabetic() || character == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
}

/// Returns true if a class or id describes the content, so that it is likely to survive a redesign.
pub fn is_semantic_name(name: &str) -> bool {
    MICROFORMAT_CLASSES.contains(&name)
        || (is_simple_identifier(name)
            && name.find('-').unwrap_or(name.len()) > 1
            && !is_presentational(name)
            && !name.split(['-', '_']).any(is_generated))
}

fn is_presentational(name: &str) -> bool {
    PRESENTATIONAL_PREFIXES.contains(&name.split('-').next().unwrap_or(name))
}

/// Returns true if `segment` looks like a hash or a serial number.
fn is_generated(segment: &str) -> bool {
    let uppercase_count = segment.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
    segment.bytes().any(|byte| byte.is_ascii_digit())
        || (uppercase_count > 1 && uppercase_count * 4 > segment.len())
}

/// Returns the classes of `node` that are simple identifiers.
pub fn get_classes(node: NodeRef) -> Vec<String> {
    let attribute = node.class().unwrap_or_default();
    attribute
        .split_ascii_whitespace()
        .take(MAX_CLASSES)
        .filter(|class| is_simple_identifier(class))
        .map(String::from)
        .collect()
}

/// Returns the words in the `class`, `id`, `itemprop`, `rel` and `role` of `node`, in lowercase and separated
/// by spaces. For example, `postTitle entry-meta` gives `post title entry meta `.
pub fn extract_keywords(node: NodeRef) -> String {
    let mut keywords = String::new();
    for value in
        ["class", "id", "itemprop", "rel", "role"].iter().filter_map(|attribute| node.attr(attribute))
    {
        for name in value.split_ascii_whitespace().take(MAX_CLASSES) {
            let is_utility_class = name.contains('-') && is_presentational(name);
            if is_simple_identifier(name) && !is_utility_class {
                push_words(&mut keywords, name);
            }
        }
    }
    keywords
}

/// Appends the words of `name`, which is split at non-letters and at camelCase boundaries.
fn push_words(keywords: &mut String, name: &str) {
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            keywords.push(' ');
        }
        keywords.push(if character.is_ascii_alphabetic() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    keywords.push(' ');
}
