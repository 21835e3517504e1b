//! Rewrites the children of an entry or a channel as a well-formed document that feed-rs reads correctly.
//!
//! Elements keep their names, attributes and namespaces, except as `gaps` lists. An element with no usable
//! value is dropped, as is a repetition of one that may occur only once.

use super::media::{is_enclosure, read_media_file};
use super::scope::{NamedElement, Scope, UNKNOWN_PREFIX};
use super::text::{read_html, read_link_reference, read_person_name, read_title};
use super::writer::{Replacement, XmlWriter, is_xml_name};
use super::{Dialect, Parent};
use crate::parser::date;
use crate::parser::feed::adapter::{is_alternate, is_page_type};
use crate::parser::feed::gaps::{Precedence, find_alias, is_withheld, is_withheld_namespace};
use crate::parser::markup::{Element, unescape};

/// Further children of an extension element are dropped, to bound the size of the repaired document.
const MAX_NESTED_ELEMENTS: usize = 32;

/// An extension element is dropped if its namespace URI is longer, since each element repeats the URI.
const MAX_NAMESPACE_BYTES: usize = 100;

/// The standard names that are not in lower case.
const CAMEL_CASE_NAMES: &[&str] = &["pubDate", "lastBuildDate", "managingEditor", "webMaster"];

/// The namespace declarations that feed-rs needs for the prefixes of normalised names.
const NAMESPACES: &[(&str, Replacement)] = &[
    ("atom", ("xmlns:atom", Some("http://www.w3.org/2005/Atom"))),
    ("content", ("xmlns:content", Some("http://purl.org/rss/1.0/modules/content/"))),
    ("dc", ("xmlns:dc", Some("http://purl.org/dc/elements/1.1/"))),
];

/// Returns an RSS 2.0 or Atom 1.0 document that holds `children` in `parent`.
pub fn repair_document(parent: Parent, children: &[NamedElement], scope: &Scope) -> String {
    let (start, end) = match (scope.dialect, parent) {
        (Dialect::Rss, Parent::Channel) => (r#"<rss version="2.0"><channel>"#, "</channel></rss>"),
        (Dialect::Rss, Parent::Entry(_)) => {
            (r#"<rss version="2.0"><channel><item>"#, "</item></channel></rss>")
        }
        (Dialect::Atom, Parent::Channel) => ("<feed>", "</feed>"),
        (Dialect::Atom, Parent::Entry(_)) => ("<entry>", "</entry>"),
    };
    let byte_count = children.iter().map(|child| child.element.inner.len()).sum::<usize>() + 1024;
    let mut repairer = Repairer { scope, writer: XmlWriter::with_capacity(byte_count) };
    repairer.writer.write_markup(start);
    repairer.write_children(children);
    repairer.writer.write_markup(end);
    repairer.writer.into_string()
}

struct Repairer<'s> {
    scope: &'s Scope<'s>,
    writer: XmlWriter,
}

impl Repairer<'_> {
    fn write_children(&mut self, children: &[NamedElement]) {
        let dialect = self.scope.dialect;
        let mut aliased = Vec::with_capacity(children.len());
        for child in children {
            if is_enclosure(child) {
                self.write_enclosure(&child.element);
            }
            // The supplement has this author, with a lower precedence than feed-rs would give it.
            if child.name != "atom:author" {
                aliased.push((find_alias(&child.name, dialect), &child.element));
            }
        }
        // feed-rs reports no media type for an RSS link, so links to web pages must come first.
        aliased.sort_by_cached_key(|(alias, element)| {
            let is_file_link =
                alias.name == "link" && !is_page_type(element.tag.get_attribute("type").as_deref());
            (is_file_link, alias.precedence)
        });

        let mut written_names: Vec<&str> = Vec::new();
        let mut category_precedence: Option<Precedence> = None;
        for (alias, element) in aliased {
            match alias.name {
                "title" | "guid" | "id" | "description" | "summary" | "content:encoded" | "content"
                | "pubdate" | "published" | "updated" | "ttl" => {
                    if !written_names.contains(&alias.name) && self.write_value(alias.name, element) {
                        written_names.push(alias.name);
                    }
                }
                "category" => {
                    let is_superseded = category_precedence.is_some_and(|best| best < alias.precedence);
                    if !is_superseded && self.write_category(element) {
                        category_precedence = Some(alias.precedence);
                    }
                }
                "subtitle" | "rights" => {
                    self.write_value(alias.name, element);
                }
                "link" => self.write_link(element),
                "author" | "dc:creator" | "managingeditor" | "webmaster" => {
                    self.write_person(alias.name, element);
                }
                // Enclosures are written above, and each entry is a document of its own.
                "enclosure" | "*:enclosure" | "item" | "entry" => {}
                name => self.write_other(name, element),
            }
        }
    }

    /// Writes an element with a single value. Returns false if the value is empty or invalid.
    fn write_value(&mut self, name: &str, element: &Element) -> bool {
        let (value, text_type) = match name {
            "title" => (read_title(element, self.scope.dialect).map(Into::into), Some("text")),
            "guid" | "id" | "ttl" => (Some(element.read_text()), None),
            "pubdate" | "published" | "updated" => {
                (Some(element.read_text()).filter(|text| date::parse(text).is_some()), None)
            }
            _ => (read_html(element), Some("html")),
        };
        let Some(value) = value.filter(|value| !value.is_empty()) else { return false };
        let text_type = if self.scope.dialect == Dialect::Atom { text_type } else { None };
        self.write_element(name, element, &[("type", text_type), ("src", None)], &value);
        true
    }

    /// Writes a link in the syntax of the dialect. An alternate link is resolved, or dropped if it is invalid.
    fn write_link(&mut self, element: &Element) {
        let tag = &element.tag;
        if tag.has_attribute_value("rel", "enclosure") {
            return;
        }
        if !is_alternate(tag.get_attribute("rel").as_deref()) {
            let name = if self.scope.dialect == Dialect::Rss { "atom:link" } else { "link" };
            return self.write_element(name, element, &[], "");
        }
        let Some(reference) = read_link_reference(element) else { return };
        let xml_base = self.scope.resolve_xml_base(tag);
        let Some(url) = xml_base.as_ref().unwrap_or(&self.scope.base).resolve_url(&reference) else { return };
        match self.scope.dialect {
            Dialect::Rss => self.write_element("link", element, &[("href", None)], url.as_str()),
            Dialect::Atom => self.write_element("link", element, &[("href", Some(url.as_str()))], ""),
        }
    }

    /// Writes an enclosure in the syntax of the dialect, with an absolute URL and a usable media type.
    fn write_enclosure(&mut self, element: &Element) {
        let Some(file) = read_media_file(&element.tag, &self.scope.base) else { return };
        let url = Some(file.url.as_str());
        let media_type = ("type", file.media_type.as_deref());
        match self.scope.dialect {
            Dialect::Rss => self.write_element("enclosure", element, &[("url", url), media_type], ""),
            Dialect::Atom => {
                self.write_element(
                    "link",
                    element,
                    &[("rel", Some("enclosure")), ("href", url), media_type],
                    "",
                );
            }
        }
    }

    /// Writes a person in the syntax of the dialect, with either a name or an e-mail address.
    fn write_person(&mut self, name: &str, element: &Element) {
        let person = read_person_name(element);
        if person.is_empty() {
            return;
        }
        if self.scope.dialect == Dialect::Atom && name == "author" {
            self.writer.write_start_tag(name, &element.tag, &[]);
            self.writer.write_markup("<name>");
            self.writer.write_text(&person);
            self.writer.write_markup("</name></author>");
        } else {
            self.write_element(name, element, &[], &person);
        }
    }

    /// Writes a category in the syntax of the dialect. Returns false if it names no topic.
    fn write_category(&mut self, element: &Element) -> bool {
        let tag = &element.tag;
        let label = tag.get_attribute("label");
        let term = tag.get_attribute("term").unwrap_or_else(|| element.read_text());
        // Blogger gives each entry a category for its type: post, page or comment.
        let is_entry_type = tag.get_attribute("scheme").is_some_and(|scheme| scheme.ends_with("#kind"));
        if is_entry_type || (label.is_none() && term.is_empty()) {
            return false;
        }
        match self.scope.dialect {
            Dialect::Rss => self.write_element("category", element, &[], &label.unwrap_or(term)),
            Dialect::Atom => self.write_element("category", element, &[("term", Some(&term))], ""),
        }
        true
    }

    /// Writes an element that needs only well-formed syntax. Markup below its children becomes text.
    fn write_other(&mut self, name: &str, element: &Element) {
        let Some(written_name) = self.start_other(name, element) else { return };
        let children = element.parse_children();
        if children.is_empty() {
            self.writer.write_text(&element.read_text());
        }
        for child in children.iter().take(MAX_NESTED_ELEMENTS) {
            if let Some(child_name) = self.start_other(&self.scope.normalize_name(&child.tag), child) {
                self.writer.write_text(&child.read_text());
                self.writer.write_end_tag(&child_name);
            }
        }
        self.writer.write_end_tag(&written_name);
    }

    /// Writes the start tag for [`Self::write_other`] and returns the name in it. Returns `None` if the
    /// element is withheld, its name is invalid or its prefix is undeclared.
    fn start_other(&mut self, name: &str, element: &Element) -> Option<String> {
        let (prefix, local_name) = name.split_once(':').unwrap_or(("", name));
        if is_withheld(name) || !is_xml_name(local_name) {
            return None;
        }
        if prefix != UNKNOWN_PREFIX {
            return Some(self.start_known(name, element, &[]).to_owned());
        }
        let tag = &element.tag;
        let (prefix, _) = tag.split_name();
        let uri = unescape(self.scope.find_namespace_uri(tag)?.trim());
        let is_reserved = prefix.starts_with("xml") || uri.contains("/XML/1998/") || uri.contains("/xmlns/");
        let is_valid = is_xml_name(prefix) && (1..=MAX_NAMESPACE_BYTES).contains(&uri.len()) && !is_reserved;
        if !is_valid || is_withheld_namespace(&uri) {
            return None;
        }
        self.writer.write_start_tag(tag.name, tag, &[(&format!("xmlns:{prefix}"), Some(&uri))]);
        Some(tag.name.to_owned())
    }

    fn write_element(&mut self, name: &str, source: &Element, replacements: &[Replacement], text: &str) {
        let written_name = self.start_known(name, source, replacements);
        self.writer.write_text(text);
        self.writer.write_end_tag(written_name);
    }

    /// Writes a start tag for `name`, a normalised name in a known namespace, and returns the name in it.
    fn start_known<'n>(&mut self, name: &'n str, source: &Element, replacements: &[Replacement]) -> &'n str {
        if let Some((prefix, _)) = name.split_once(':')
            && let Some((_, declaration)) = NAMESPACES.iter().find(|(known, _)| *known == prefix)
        {
            self.writer.write_start_tag(name, &source.tag, &[&[*declaration], replacements].concat());
            return name;
        }
        let camel_case_name = CAMEL_CASE_NAMES.iter().find(|standard| standard.eq_ignore_ascii_case(name));
        let name = camel_case_name.copied().unwrap_or(name);
        self.writer.write_start_tag(name, &source.tag, replacements);
        name
    }
}
