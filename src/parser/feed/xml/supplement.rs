//! Reads the [`Supplement`] of an XML entry or channel.

use super::media::{read_media, select_channel_artwork};
use super::scope::{NamedElement, Scope};
use super::text::{read_link_reference, read_person_name, read_text_construct};
use super::{Dialect, Parent};
use crate::parser::feed::adapter::is_alternate;
use crate::parser::feed::gaps::{Author, AuthorRole, Supplement, find_alias};
use crate::parser::markup::Element;

pub fn read_supplement<'a>(parent: Parent<'a>, children: &[NamedElement], scope: &Scope) -> Supplement<'a> {
    let mut supplement = Supplement { media: read_media(children, scope), ..Supplement::default() };
    if scope.has_xml_base {
        supplement.body_base = Some(scope.base.clone());
    }
    if let Parent::Channel = parent {
        supplement.media.artwork = select_channel_artwork(&supplement.media, children, &scope.base);
    }
    if let Parent::Entry(tag) = parent
        && let Some(about) = tag.get_attribute("rdf:about")
    {
        if has_http_scheme(&about) {
            supplement.permalink = scope.base.resolve_url(&about);
        }
        supplement.rdf_about = Some(about);
    }
    for NamedElement { name, element } in children {
        if let Some(role) = find_ignored_author_role(name, scope.dialect) {
            supplement.authors.extend(read_author(role, element, scope.dialect));
        }
        let tag = &element.tag;
        match find_alias(name, Dialect::Atom).name {
            "id" if supplement.permalink.is_none() && !tag.has_attribute_value("isPermaLink", "false") => {
                let id = element.read_text();
                if has_http_scheme(&id)
                    || (id.starts_with('/') && tag.has_attribute_value("isPermaLink", "true"))
                {
                    supplement.permalink = scope.base.resolve_url(&id);
                }
            }
            "link" if is_alternate(tag.get_attribute("rel").as_deref()) => {
                if let Some(reference) = read_link_reference(element)
                    && reference.starts_with('#')
                {
                    supplement.fragment_link = Some(reference);
                }
            }
            standard_name @ ("content" | "summary") => {
                if let Some(base) = scope.resolve_xml_base(tag)
                    && (standard_name == "content" || supplement.body_base.is_none())
                    && read_text_construct(element).is_some_and(|body| !body.text.is_empty())
                {
                    supplement.body_base = Some(base);
                }
            }
            // OStatus and Mastodon extensions.
            "*:conversation" | "*:scope" => supplement.is_summary_warning = true,
            "skiphours" => supplement.skip_hours |= read_skip_hours(element),
            _ => {}
        }
    }
    supplement
}

fn has_http_scheme(id: &str) -> bool {
    id.starts_with("http://") || id.starts_with("https://")
}

/// Returns the role of the element `name` if it names an author and feed-rs ignores it.
fn find_ignored_author_role(name: &str, dialect: Dialect) -> Option<AuthorRole> {
    match name {
        "dc:creator" if dialect == Dialect::Atom => Some(AuthorRole::Creator),
        "atom:author" => Some(AuthorRole::Borrowed),
        "itunes:author" => Some(AuthorRole::Itunes),
        "source/author" => Some(AuthorRole::Source),
        _ => None,
    }
}

fn read_author(role: AuthorRole, element: &Element, dialect: Dialect) -> Option<Author> {
    let name = read_person_name(element);
    // feed-rs removes the scheme from the RSS authors that it reads.
    let name = match name.strip_prefix("mailto:") {
        Some(address) if dialect == Dialect::Rss => address.to_owned(),
        _ => name,
    };
    if name.is_empty() { None } else { Some(Author { role, name }) }
}

/// Returns a mask with bit `h` set for each hour `h` in a `skipHours` element.
fn read_skip_hours(element: &Element) -> u32 {
    let mut mask = 0;
    for child in element.parse_children() {
        // Some publishers count from 1 and write midnight as 24.
        if let Ok(hour @ 0..=24) = child.read_text().parse::<u32>() {
            mask |= 1 << (hour % 24);
        }
    }
    mask
}
