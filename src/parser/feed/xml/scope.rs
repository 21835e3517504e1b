//! Resolves element names and base URLs, even where a namespace is misspelled or undeclared.

use std::rc::Rc;

use super::Dialect;
use crate::parser::base::Base;
use crate::parser::feed::MAX_LIST_LENGTH;
use crate::parser::markup::{Element, Tag};

/// Further declarations are ignored. The conventional prefixes need none.
const MAX_DECLARATIONS: usize = 32;

/// The prefix in the normalised name of an element that is in none of [`KNOWN_NAMESPACES`].
pub const UNKNOWN_PREFIX: &str = "*";

struct KnownNamespace {
    /// The prefix in normalised names.
    prefix: &'static str,
    /// The prefixes that mean this namespace without a declaration.
    conventional_prefixes: &'static [&'static str],
    /// Lower-case substrings that identify its URI.
    uri_substrings: &'static [&'static str],
}

#[rustfmt::skip]
const KNOWN_NAMESPACES: &[KnownNamespace] = &[
    KnownNamespace { prefix: "content", conventional_prefixes: &["content"], uri_substrings: &["/modules/content"] },
    KnownNamespace { prefix: "dc", conventional_prefixes: &["dc", "dcterms"], uri_substrings: &["purl.org/dc/"] },
    KnownNamespace { prefix: "media", conventional_prefixes: &["media"], uri_substrings: &["yahoo.com/mrss", "/media-rss"] },
    KnownNamespace { prefix: "itunes", conventional_prefixes: &["itunes"], uri_substrings: &["itunes.com/dtds"] },
    // Publishers mix RSS and Atom elements, so the two count as one namespace.
    KnownNamespace { prefix: "atom", conventional_prefixes: &["", "atom", "rss"], uri_substrings: &["w3.org/2005/atom", "purl.org/atom/ns"] },
];

/// An element with its normalised name.
pub struct NamedElement<'a> {
    /// In lower case, with the prefix from [`KNOWN_NAMESPACES`] or [`UNKNOWN_PREFIX`]: `dc:creator`,
    /// `*:origlink`. The document's own RSS or Atom elements have no prefix. A nested element has a path:
    /// `source/author`.
    pub name: String,
    pub element: Element<'a>,
}

#[derive(Clone, Copy)]
struct Declaration<'a> {
    prefix: &'a str,
    uri: &'a str,
    /// The prefix of the known namespace that `uri` identifies.
    known_prefix: Option<&'static str>,
}

/// The namespaces and the base URL in effect inside an element.
#[derive(Clone)]
pub struct Scope<'a> {
    pub dialect: Dialect,
    pub base: Base,
    /// True if an `xml:base` attribute set `base`.
    pub has_xml_base: bool,
    /// The prefix of the root element, usually `""`.
    root_prefix: &'a str,
    /// Outermost first.
    declarations: Rc<Vec<Declaration<'a>>>,
}

impl<'a> Scope<'a> {
    /// Returns the scope inside `containers`, the start tags of the root and the channel.
    pub fn new(dialect: Dialect, containers: &[Tag<'a>], base: Base) -> Self {
        let root_prefix = containers.first().map_or("", |root| root.split_name().0);
        let mut scope = Self { dialect, base, has_xml_base: false, root_prefix, declarations: Rc::default() };
        for tag in containers {
            scope = scope.enter_element(tag);
        }
        scope
    }

    /// Returns the scope inside the element that `tag` starts.
    pub fn enter_element(&self, tag: &Tag<'a>) -> Self {
        let mut scope = self.clone();
        for declaration in list_declarations(tag).filter(|declaration| !declaration.prefix.is_empty()) {
            // Known and unknown namespaces have separate limits, so that the unknown cannot displace the known.
            let is_known = declaration.known_prefix.is_some();
            let similar = scope.declarations.iter().filter(|other| other.known_prefix.is_some() == is_known);
            if similar.count() < MAX_DECLARATIONS {
                Rc::make_mut(&mut scope.declarations).push(declaration);
            }
        }
        if let Some(base) = self.resolve_xml_base(tag) {
            scope.base = base;
            scope.has_xml_base = true;
        }
        scope
    }

    /// Returns the base that `tag` declares, or `None` if `xml:base` is missing or invalid.
    pub fn resolve_xml_base(&self, tag: &Tag) -> Option<Base> {
        Some(Base::new(Some(&self.base.resolve_url(&tag.get_attribute("xml:base")?)?)))
    }

    /// Names `elements`. The nested elements that describe the entry itself follow their parents.
    pub fn name_elements<'e>(&self, elements: Vec<Element<'e>>) -> Vec<NamedElement<'e>> {
        let mut named = Vec::with_capacity(elements.len());
        for element in elements {
            let name = self.normalize_name(&element.tag);
            let nested_path = match name.strip_prefix("atom:").unwrap_or(&name) {
                "media:group" => Some("media:group/description"),
                "categories" => Some("categories/category"),
                "source" => Some("source/author"),
                _ => None,
            };
            named.push(NamedElement { name, element });
            if let Some(path) = nested_path {
                let child_name = path.rsplit('/').next();
                let children = element.parse_children().into_iter();
                for child in children
                    .filter(|child| Some(child.tag.split_name().1) == child_name)
                    .take(MAX_LIST_LENGTH)
                {
                    named.push(NamedElement { name: path.to_owned(), element: child });
                }
            }
        }
        named
    }

    /// Returns the name of `tag` in the form of [`NamedElement::name`].
    pub fn normalize_name(&self, tag: &Tag) -> String {
        let (prefix, local_name) = tag.split_name();
        let known_prefix = self
            .find_declarations(tag)
            .find_map(|declaration| declaration.known_prefix)
            .or_else(|| find_conventional_prefix(prefix));
        let mut name = match known_prefix {
            Some("atom") if prefix.is_empty() || prefix == self.root_prefix => local_name.to_owned(),
            _ => [known_prefix.unwrap_or(UNKNOWN_PREFIX), ":", local_name].concat(),
        };
        name.make_ascii_lowercase();
        name
    }

    /// Returns the namespace URI that the document declares for the prefix of `tag`.
    pub fn find_namespace_uri<'t>(&'t self, tag: &Tag<'t>) -> Option<&'t str> {
        self.find_declarations(tag).next().map(|declaration| declaration.uri)
    }

    /// Returns the declarations of the prefix of `tag`, innermost first.
    fn find_declarations<'t>(&'t self, tag: &Tag<'t>) -> impl Iterator<Item = Declaration<'t>> + use<'t, 'a> {
        let (prefix, _) = tag.split_name();
        // No inherited declaration has an empty prefix.
        let inherited: &[Declaration<'t>] = if prefix.is_empty() { &[] } else { &self.declarations };
        list_declarations(tag)
            .chain(inherited.iter().rev().copied())
            .filter(move |declaration| declaration.prefix == prefix)
    }
}

fn find_conventional_prefix(prefix: &str) -> Option<&'static str> {
    let namespace = KNOWN_NAMESPACES.iter().find(|namespace| {
        namespace.conventional_prefixes.iter().any(|conventional| conventional.eq_ignore_ascii_case(prefix))
    })?;
    Some(namespace.prefix)
}

fn list_declarations<'a>(tag: &Tag<'a>) -> impl Iterator<Item = Declaration<'a>> + use<'a> {
    tag.iter_attributes().filter_map(|(name, uri)| {
        let prefix = name.strip_prefix("xmlns")?.trim_start_matches(':');
        let lowercase_uri = uri.to_ascii_lowercase();
        let namespace = KNOWN_NAMESPACES
            .iter()
            .find(|namespace| namespace.uri_substrings.iter().any(|part| lowercase_uri.contains(part)));
        Some(Declaration { prefix, uri, known_prefix: namespace.map(|namespace| namespace.prefix) })
    })
}
