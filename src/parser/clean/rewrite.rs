//! The pass before the sanitiser. It serialises every tag again, so that both passes see the same tags.

use html_escape::{encode_double_quoted_attribute_to_string, encode_text_to_string};

use super::embeds::{build_embed_link, get_embedded_reference};
use super::images::{ImageKind, classify_image, get_srcset, iter_src_values};
use super::policy::{AllowedElement, ElementAction, Layout, get_element_action};
use super::tag_balancer::TagBalancer;
use super::urls::{SrcsetCandidate, UrlResolver, get_element_id};
use super::{CleanContext, CleanedBody};
use crate::parser::markup::{Scanner, Tag, Token, unescape};

const LINK_ELEMENT: AllowedElement = AllowedElement { name: "a", layout: Layout::Inline };

/// The sanitiser takes quadratic time to serialise a text node or an attribute value that is full of `&`. Longer
/// text is split, and longer attributes are removed.
const MAX_VALUE_BYTES: usize = 16 << 10;

/// Splits a long text node. The sanitiser removes it, like any unknown element.
const TEXT_SEPARATOR: &str = "<x-seam></x-seam>";

/// Returns `html` with balanced tags, resolved URLs and prefixed ids, and without tracking pixels. The result
/// is not sanitised.
pub fn rewrite_html(html: &str, context: &CleanContext) -> CleanedBody {
    let mut rewriter = Rewriter {
        scanner: Scanner::new(html),
        resolver: UrlResolver::new(html, context),
        balancer: TagBalancer::new(html.len()),
        body: CleanedBody { html: String::with_capacity(html.len()), ..CleanedBody::default() },
        last_split_offset: 0,
        last_media_url: None,
        is_in_fallback: false,
    };
    rewriter.process_tokens();
    rewriter.body
}

struct Rewriter<'a> {
    scanner: Scanner<'a>,
    resolver: UrlResolver<'a>,
    balancer: TagBalancer,
    body: CleanedBody,
    /// The offset in the output after the last [`TEXT_SEPARATOR`].
    last_split_offset: usize,
    /// The URL of the last image or embed, which fallback content may repeat.
    last_media_url: Option<String>,
    /// Whether the scanner is inside `noscript` or `object`.
    is_in_fallback: bool,
}

impl<'a> Rewriter<'a> {
    fn process_tokens(&mut self) {
        while let Some(token) = self.scanner.next() {
            match token {
                Token::StartTag(tag) => self.process_start_tag(&tag),
                Token::EndTag(name) => self.process_end_tag(name),
                Token::Text(text) | Token::CData(text) => self.process_text(text),
                Token::CommentOrDeclaration(_) => {}
            }
        }
        self.balancer.close_all_elements(&mut self.body.html);
    }

    fn process_start_tag(&mut self, tag: &Tag<'a>) {
        match get_element_action(tag.name) {
            // KaTeX emits each formula twice: as MathML, and as spans that need its style sheet.
            Some(ElementAction::Keep(_)) if tag.has_attribute_value("class", "katex-html") => {
                self.skip_element(tag)
            }
            Some(ElementAction::Keep(element)) if element.name == "img" => self.write_image(element, tag),
            Some(ElementAction::Keep(element)) => self.write_start_tag(element, tag),
            Some(ElementAction::ReplaceWithLink) => {
                self.write_embed_link(tag);
                self.skip_fallback_text(tag);
            }
            Some(ElementAction::DropRawText) if !tag.is_self_closing => self.scanner.skip_raw_text(tag.name),
            Some(ElementAction::Drop) => self.skip_element(tag),
            _ => {}
        }
        if is_fallback_element(tag.name) {
            self.is_in_fallback = true;
        }
    }

    fn process_end_tag(&mut self, name: &str) {
        if let Some(ElementAction::Keep(element)) = get_element_action(name) {
            self.balancer.close_element(element.name, &mut self.body.html);
        } else if is_fallback_element(name) {
            self.is_in_fallback = false;
        }
    }

    fn process_text(&mut self, mut text: &str) {
        // A parser removes one line break after `<pre>`. Removing them all keeps cleaning idempotent.
        if self.balancer.is_at_start_of("pre", &self.body.html) {
            text = text.trim_start_matches(['\r', '\n']);
        }
        self.body.has_text = self.body.has_text || !text.trim_start().is_empty();
        while let Some(split_index) = self.find_split_index(text) {
            self.write_text(&text[..split_index]);
            self.body.html.push_str(TEXT_SEPARATOR);
            self.last_split_offset = self.body.html.len();
            text = &text[split_index..];
        }
        self.write_text(text);
    }

    /// Returns the index at which to split `text`, or `None` if it needs no split. The index is never inside a
    /// character reference.
    fn find_split_index(&self, text: &str) -> Option<usize> {
        let remaining_bytes = (self.last_split_offset + MAX_VALUE_BYTES).saturating_sub(self.body.html.len());
        let start = text.ceil_char_boundary(remaining_bytes.min(text.len()));
        Some(start + text[start..].find(|character: char| character == '&' || !character.is_ascii())?)
    }

    /// Writes `text` with `<` escaped. Character references are left for the sanitiser to decode.
    fn write_text(&mut self, text: &str) {
        if memchr::memchr(b'<', text.as_bytes()).is_some() {
            self.body.html.push_str(&text.replace('<', "&lt;"));
        } else {
            self.body.html.push_str(text);
        }
    }

    /// Advances the scanner past the end of the element that `start_tag` opens.
    fn skip_element(&mut self, start_tag: &Tag) {
        let mut depth = usize::from(!start_tag.is_self_closing);
        while depth > 0 {
            match self.scanner.next() {
                Some(Token::StartTag(tag)) if tag.has_name(start_tag.name) && !tag.is_self_closing => {
                    depth += 1
                }
                Some(Token::EndTag(name)) if start_tag.has_name(name) => depth -= 1,
                // An unclosed element ends with its enclosing block, so that the rest of the body is kept.
                Some(Token::EndTag(name)) if matches!(name, "p" | "div") && self.balancer.is_inside(name) => {
                    self.balancer.close_element(name, &mut self.body.html);
                    return;
                }
                Some(_) => {}
                None => return,
            }
        }
    }

    /// Skips the content of an embed if it is only text, which is meant for browsers without frames.
    fn skip_fallback_text(&mut self, start_tag: &Tag) {
        let mut lookahead = self.scanner.clone();
        if let Some(Token::Text(_)) = lookahead.next()
            && let Some(Token::EndTag(name)) = lookahead.next()
            && start_tag.has_name(name)
        {
            self.scanner.next();
        }
    }

    fn write_start_tag(&mut self, element: AllowedElement, tag: &Tag) {
        if !self.balancer.begin_start_tag(element, &mut self.body.html) {
            return;
        }
        let mut has_href = false;
        match element.name {
            "a" => {
                if tag.has_attribute_value("class", "embed") {
                    self.write_attribute("class", "embed");
                }
                if let Some(href) =
                    tag.get_attribute("href").and_then(|href| self.resolver.resolve_link(&href))
                {
                    self.write_attribute("href", &href);
                    has_href = true;
                }
            }
            "audio" | "source" | "track" | "video" => self.write_media_attributes(element, tag),
            _ => {}
        }
        self.finish_start_tag(element, tag);
        // In XHTML, `<div/>` is an empty element. A self-closing link is a typo, so it stays open.
        if tag.is_self_closing && !has_href {
            self.balancer.close_element(element.name, &mut self.body.html);
        }
    }

    fn write_media_attributes(&mut self, element: AllowedElement, tag: &Tag) {
        if let Some(url) = self.resolve_src(tag) {
            self.write_attribute("src", &url);
        }
        if element.allows_attribute("srcset") {
            self.write_srcset(tag);
        }
        if element.allows_attribute("poster")
            && let Some(url) =
                tag.get_attribute("poster").and_then(|poster| self.resolver.resolve_resource(&poster))
        {
            self.write_attribute("poster", &url);
        }
        if !element.is_void() {
            self.body.html.push_str(r#" controls="" preload="none""#);
        }
    }

    fn write_image(&mut self, element: AllowedElement, tag: &Tag) {
        // The last candidate of a `srcset` is usually the largest.
        let Some(url) = self.resolve_src(tag).or_else(|| Some(self.resolve_srcset(tag).pop()?.url)) else {
            return;
        };
        let kind = classify_image(tag, &url);
        if kind == ImageKind::TrackingPixel || !self.begin_media_tag(element, &url) {
            return;
        }
        self.write_attribute("src", &url);
        self.write_srcset(tag);
        self.finish_start_tag(element, tag);
        if kind == ImageKind::Content {
            self.body.image.get_or_insert(url);
        }
    }

    fn write_embed_link(&mut self, tag: &Tag) {
        let Some(reference) = get_embedded_reference(tag) else { return };
        let Some(url) = self.resolver.resolve_resource(&reference) else { return };
        let link = build_embed_link(url);
        if self.begin_media_tag(LINK_ELEMENT, &link.url) {
            self.write_attribute("class", "embed");
            self.write_attribute("href", &link.url);
            self.balancer.finish_start_tag(LINK_ELEMENT, &mut self.body.html);
            encode_text_to_string(link.label, &mut self.body.html);
            self.balancer.close_element(LINK_ELEMENT.name, &mut self.body.html);
        }
    }

    /// Begins the start tag of an image or embed link. Returns false, without writing it, if a limit is exceeded
    /// or if it is fallback content that repeats the previous `url`.
    fn begin_media_tag(&mut self, element: AllowedElement, url: &str) -> bool {
        let previous_url = self.last_media_url.replace(url.to_owned());
        let is_duplicate = self.is_in_fallback && previous_url.as_deref() == Some(url);
        !is_duplicate && self.balancer.begin_start_tag(element, &mut self.body.html)
    }

    fn resolve_src(&self, tag: &Tag) -> Option<String> {
        iter_src_values(tag).find_map(|reference| self.resolver.resolve_resource(&reference))
    }

    fn resolve_srcset(&self, tag: &Tag) -> Vec<SrcsetCandidate> {
        get_srcset(tag).map(|srcset| self.resolver.resolve_srcset(&srcset)).unwrap_or_default()
    }

    fn write_srcset(&mut self, tag: &Tag) {
        let candidates: Vec<String> = self
            .resolve_srcset(tag)
            .iter()
            .map(|SrcsetCandidate { url, descriptor }| format!("{url} {descriptor}"))
            .collect();
        if !candidates.is_empty() {
            self.write_attribute("srcset", &candidates.join(", "));
        }
    }

    /// Writes the id, the allowed attributes that hold no URL, and the `>`.
    fn finish_start_tag(&mut self, element: AllowedElement, tag: &Tag) {
        if let Some(id) = get_element_id(tag) {
            self.write_attribute("id", &self.resolver.prefix_id(&id));
        }
        for (name, value) in tag.iter_attributes() {
            let name = name.to_ascii_lowercase();
            let is_rewritten = matches!(name.as_str(), "id" | "href" | "src" | "srcset" | "poster");
            let is_placeholder_size = matches!((name.as_str(), value), ("width" | "height", "0" | "1" | "2"));
            if element.allows_attribute(&name) && !is_rewritten && !is_placeholder_size {
                self.write_attribute(&name, &unescape(value));
            }
        }
        self.balancer.finish_start_tag(element, &mut self.body.html);
    }

    /// Writes an attribute, unless `value` is longer than [`MAX_VALUE_BYTES`].
    fn write_attribute(&mut self, name: &str, value: &str) {
        if value.len() <= MAX_VALUE_BYTES {
            self.body.html.extend([" ", name, "=\""]);
            encode_double_quoted_attribute_to_string(value, &mut self.body.html);
            self.body.html.push('"');
        }
    }
}

fn is_fallback_element(name: &str) -> bool {
    name.eq_ignore_ascii_case("noscript") || name.eq_ignore_ascii_case("object")
}
