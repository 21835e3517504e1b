//! Pairs start tags with end tags, one level at a time.

use std::borrow::Cow;

use super::{Scanner, Tag, Token, remove_control_characters, unescape};
use crate::parser::{MAX_DEPTH, ParseError};

/// Further siblings are ignored, to bound memory use.
const MAX_SIBLINGS: usize = 10_000;

/// HTML elements whose end tag is absent or optional. They do not count as nesting.
const OPTIONALLY_CLOSED: &[&str] = &["br", "dd", "dt", "hr", "img", "li", "p", "td", "th", "tr", "wbr"];

#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub tag: Tag<'a>,
    /// The source text between the start tag and the end tag.
    pub inner: &'a str,
}

/// An element whose end tag has not been reached.
struct OpenElement<'a> {
    name: &'a str,
    /// Its index in the result of [`parse_elements`].
    index: usize,
    /// The byte offset of its content.
    content_start: usize,
}

/// Returns the top-level elements of `markup`. An unclosed element contains only the text up to the next tag.
pub fn parse_elements(markup: &str) -> Result<Vec<Element<'_>>, ParseError> {
    let mut elements: Vec<Element> = Vec::new();
    let mut stack: Vec<OpenElement> = Vec::new();
    let mut is_after_start_tag = false;
    let mut scanner = Scanner::new(markup);
    while let Some(token) = scanner.next() {
        match token {
            Token::StartTag(tag) => {
                if !tag.is_self_closing && !OPTIONALLY_CLOSED.iter().any(|name| tag.has_name(name)) {
                    stack.push(OpenElement {
                        name: tag.name,
                        index: elements.len(),
                        content_start: scanner.token_end(),
                    });
                }
                if stack.len() > MAX_DEPTH {
                    return Err(ParseError::TooDeep(MAX_DEPTH));
                }
                is_after_start_tag = !tag.is_self_closing && elements.len() < MAX_SIBLINGS;
                if elements.len() < MAX_SIBLINGS {
                    elements.push(Element { tag, inner: "" });
                }
            }
            Token::EndTag(name) => {
                is_after_start_tag = false;
                let Some(depth) = stack.iter().rposition(|open| open.name.eq_ignore_ascii_case(name)) else {
                    continue;
                };
                let OpenElement { index, content_start, .. } = stack[depth];
                stack.truncate(depth);
                // The elements after `index` were descendants.
                elements.truncate(index + 1);
                if let Some(element) = elements.get_mut(index) {
                    element.inner = &markup[content_start..scanner.token_start()];
                }
            }
            _ => {
                if is_after_start_tag && let Some(element) = elements.last_mut() {
                    element.inner = &markup[scanner.token_start() - element.inner.len()..scanner.token_end()];
                }
            }
        }
    }
    Ok(elements)
}

impl<'a> Element<'a> {
    pub fn parse_children(&self) -> Vec<Element<'a>> {
        // The only error is excessive depth, which was ruled out when this element was parsed.
        parse_elements(self.inner).unwrap_or_default()
    }

    /// Returns the first child with `local_name`, ignoring case.
    pub fn find_child(&self, local_name: &str) -> Option<Element<'a>> {
        self.parse_children()
            .into_iter()
            .find(|child| child.tag.split_name().1.eq_ignore_ascii_case(local_name))
    }

    /// Returns the content, unescaped and trimmed. Nested tags are kept as source text.
    pub fn read_text(&self) -> Cow<'a, str> {
        self.convert_content(unescape, Cow::Borrowed)
    }

    /// Returns the content with `convert_text` applied to its text and `convert_cdata` to its CDATA sections.
    /// The result is trimmed and has no comments or control characters.
    pub fn convert_content(
        &self,
        convert_text: fn(&'a str) -> Cow<'a, str>,
        convert_cdata: fn(&'a str) -> Cow<'a, str>,
    ) -> Cow<'a, str> {
        let mut content = Cow::Borrowed("");
        let mut scanner = Scanner::new(self.inner.trim());
        while let Some(token) = scanner.next() {
            content += match token {
                Token::Text(text) => convert_text(text),
                Token::CData(text) => convert_cdata(text),
                Token::CommentOrDeclaration(_) => continue,
                Token::StartTag(_) | Token::EndTag(_) => Cow::Borrowed(scanner.token_source()),
            };
        }
        match remove_control_characters(content) {
            Cow::Borrowed(content) => Cow::Borrowed(content.trim()),
            Cow::Owned(content) if content.trim().len() < content.len() => {
                Cow::Owned(content.trim().to_owned())
            }
            content => content,
        }
    }
}
