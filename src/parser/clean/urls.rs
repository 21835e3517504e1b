//! Resolves the URLs in a body and prefixes its element ids.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::CleanContext;
use crate::parser::markup::{Scanner, Tag, Token};

const MAX_SRCSET_CANDIDATES: usize = 32;

/// One image of a `srcset` attribute.
pub struct SrcsetCandidate {
    pub url: String,
    /// A width such as `640w`, a density such as `1.5x`, or empty.
    pub descriptor: String,
}

pub struct UrlResolver<'a> {
    html: &'a str,
    context: &'a CleanContext<'a>,
    id_prefix: OnceCell<String>,
    /// The ids that `html` declares, without the prefix.
    declared_ids: OnceCell<HashSet<String>>,
}

impl<'a> UrlResolver<'a> {
    pub fn new(html: &'a str, context: &'a CleanContext<'a>) -> Self {
        Self { html, context, id_prefix: OnceCell::new(), declared_ids: OnceCell::new() }
    }

    /// Returns the URL of an image, audio or video `reference`, or `None` if it must be removed.
    pub fn resolve_resource(&self, reference: &str) -> Option<String> {
        if let Some(url) = self.context.base.resolve_url(reference) {
            return Some(url.into());
        }
        if self.context.keeps_relative_urls
            && Url::parse(reference) == Err(url::ParseError::RelativeUrlWithoutBase)
        {
            return Some(reference.to_owned());
        }
        None
    }

    /// Returns the target of a link, or `None` if it must be removed. A link to an element of this body, such
    /// as a footnote, becomes a fragment with the prefixed id.
    pub fn resolve_link(&self, href: &str) -> Option<String> {
        if href.get(..7).is_some_and(|scheme| scheme.eq_ignore_ascii_case("mailto:")) {
            return Some(href.to_owned());
        }
        let page_url = self.context.page_url.map(|url| &url[..Position::AfterQuery]);
        if let Some(fragment) = href.strip_prefix('#') {
            return match page_url {
                Some(page_url) if !self.has_id(fragment) => Some(format!("{page_url}{href}")),
                _ if fragment.is_empty() => None,
                _ => Some(format!("#{}", self.prefix_id(fragment))),
            };
        }
        let url = self.resolve_resource(href)?;
        match url.split_once('#') {
            Some((document_url, fragment)) if Some(document_url) == page_url && self.has_id(fragment) => {
                Some(format!("#{}", self.prefix_id(fragment)))
            }
            _ => Some(url),
        }
    }

    /// Returns the candidates of `srcset` that have a resolvable URL and a valid descriptor.
    pub fn resolve_srcset(&self, mut srcset: &str) -> Vec<SrcsetCandidate> {
        let mut candidates = Vec::new();
        while candidates.len() < MAX_SRCSET_CANDIDATES {
            srcset =
                srcset.trim_start_matches(|character: char| character.is_whitespace() || character == ',');
            // A URL may contain commas, so only whitespace ends it.
            let (reference, after_url) = srcset.split_once(char::is_whitespace).unwrap_or((srcset, ""));
            if reference.is_empty() {
                break;
            }
            let (descriptor, rest) = if reference.ends_with(',') {
                ("", after_url)
            } else {
                after_url.split_once(',').unwrap_or((after_url, ""))
            };
            srcset = rest;
            let descriptor = descriptor.trim();
            if is_valid_descriptor(descriptor)
                && let Some(url) = self.resolve_resource(reference.trim_end_matches(','))
            {
                candidates.push(SrcsetCandidate { url, descriptor: descriptor.to_owned() });
            }
        }
        candidates
    }

    /// Returns `id` with this body's prefix. An id that already has a prefix is unchanged, so that cleaning is
    /// idempotent.
    pub fn prefix_id(&self, id: &str) -> String {
        if let Some((hash, _)) = id.strip_prefix('e').and_then(|rest| rest.split_once('_'))
            && hash.len() == 8
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return id.to_owned();
        }
        let prefix = self.id_prefix.get_or_init(|| format!("e{:08x}_", (self.context.id_seed)() as u32));
        format!("{prefix}{id}")
    }

    fn has_id(&self, fragment: &str) -> bool {
        let ids = self.declared_ids.get_or_init(|| collect_ids(self.html));
        ids.contains(fragment) || ids.contains(&*percent_decode_str(fragment).decode_utf8_lossy())
    }
}

fn is_valid_descriptor(descriptor: &str) -> bool {
    if !descriptor.starts_with(|character: char| character.is_ascii_digit()) {
        return descriptor.is_empty();
    }
    if let Some(width) = descriptor.strip_suffix('w') {
        return width.parse::<u16>().is_ok_and(|width| width > 0);
    }
    descriptor.strip_suffix('x').is_some_and(|density| density.parse().is_ok_and(f32::is_normal))
}

fn collect_ids(html: &str) -> HashSet<String> {
    let mut ids = HashSet::default();
    for token in Scanner::new(html) {
        if let Token::StartTag(tag) = token
            && let Some(id) = get_element_id(&tag)
        {
            ids.insert(id.into_owned());
        }
    }
    ids
}

/// Returns the `id` of an element, or else the `name` of an `a` element, which older pages use instead.
pub fn get_element_id<'a>(tag: &Tag<'a>) -> Option<Cow<'a, str>> {
    match tag.get_attribute("id") {
        None if tag.has_name("a") => tag.get_attribute("name"),
        id => id,
    }
}
