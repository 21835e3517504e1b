//! Reads the metadata that a page declares about itself.

use dom_query::Document;
use url::Url;

use crate::parser::base::Base;

/// Returns the trimmed `attribute` of the first element that matches `selector`, or `None` if it is blank.
pub fn find_attribute(document: &Document, selector: &str, attribute: &str) -> Option<String> {
    let value = document.select_single(selector).attr(attribute)?;
    let value = value.trim();
    if value.is_empty() { None } else { Some(value.to_owned()) }
}

/// Returns the URL in the page's `rel=canonical` link, or else in its `og:url`, resolved against `base`.
pub fn find_canonical_url(document: &Document, base: &Base) -> Option<Url> {
    let find_url = |selector, attribute| base.resolve_url(&find_attribute(document, selector, attribute)?);
    find_url("link[rel~=canonical]", "href").or_else(|| find_url("meta[property='og:url']", "content"))
}

/// Returns the base for the page's relative links: its `<base href>`, else `page_url`, else its canonical URL.
pub fn find_link_base(document: &Document, page_url: Option<&Url>) -> Base {
    let page_url = page_url.cloned().or_else(|| find_canonical_url(document, &Base::default()));
    let default_base = Base::new(page_url.as_ref());
    match find_attribute(document, "base[href]", "href").and_then(|href| default_base.resolve_url(&href)) {
        Some(declared_url) => Base::new(Some(&declared_url)),
        None => default_base,
    }
}
