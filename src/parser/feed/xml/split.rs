//! Finds the entries of an XML feed without parsing them. This is most of the work for an unchanged feed.

use super::Dialect;
use crate::parser::markup::{Scanner, Tag, Token};
use crate::parser::{MAX_ENTRIES, ParseError};

/// The root and the channel.
const MAX_CONTAINERS: usize = 2;

pub struct XmlParts<'a> {
    pub dialect: Dialect,
    /// The start tags of the root and the channel, which declare namespaces and base URLs.
    pub containers: Vec<Tag<'a>>,
    /// The markup inside the containers and outside the entries.
    pub head: String,
    /// The source text of each complete entry.
    pub entries: Vec<&'a str>,
    /// False if the document ends before the end tag of a container.
    pub is_complete: bool,
}

struct EntryEnd<'a> {
    /// The byte offset after the entry.
    offset: usize,
    /// The token that implied a missing end tag. It is not part of the entry.
    next_token: Option<Token<'a>>,
}

pub fn split_document(text: &str) -> Result<XmlParts<'_>, ParseError> {
    let mut scanner = Scanner::new(text);
    let root = find_root(&mut scanner)?;
    let (root_prefix, root_name) = root.split_name();
    let mut parts = XmlParts {
        dialect: if is_one_of(root_name, &["feed", "entry"]) { Dialect::Atom } else { Dialect::Rss },
        containers: vec![root],
        head: String::new(),
        entries: Vec::new(),
        is_complete: root.is_self_closing,
    };
    let is_entry = |tag: &Tag| {
        let (prefix, name) = tag.split_name();
        is_one_of(name, &["item", "entry"]) && is_one_of(prefix, &["", "rss", "atom", root_prefix])
    };
    let mut pending_token = if is_entry(&root) { Some(Token::StartTag(root)) } else { None };
    while let Some(token) = pending_token.take().or_else(|| scanner.next()) {
        match token {
            Token::StartTag(tag) if is_entry(&tag) && !tag.is_self_closing => {
                let start = scanner.token_start();
                let Some(end) = find_entry_end(&mut scanner, &tag) else { break };
                parts.entries.push(&text[start..end.offset]);
                if parts.entries.len() > MAX_ENTRIES {
                    return Err(ParseError::TooManyEntries);
                }
                pending_token = end.next_token;
            }
            Token::StartTag(tag) if is_container(tag.name) => {
                if parts.containers.len() < MAX_CONTAINERS {
                    parts.containers.push(tag);
                }
            }
            Token::EndTag(name) if is_container(name) => parts.is_complete = true,
            _ => parts.head.push_str(scanner.token_source()),
        }
    }
    if parts.entries.is_empty() {
        if !parts.is_complete {
            return Err(ParseError::Truncated);
        }
        // An RDF document with no channel describes something other than a feed.
        if is_one_of(root_name, &["rdf"]) && parts.containers.len() < MAX_CONTAINERS {
            return Err(ParseError::NotAFeed);
        }
    }
    Ok(parts)
}

fn is_one_of(name: &str, candidates: &[&str]) -> bool {
    candidates.iter().any(|candidate| candidate.eq_ignore_ascii_case(name))
}

/// Returns true if `name`, without any prefix, is one of `candidates`.
fn has_local_name(name: &str, candidates: &[&str]) -> bool {
    let colon_index = name.bytes().position(|byte| byte == b':');
    is_one_of(colon_index.map_or(name, |index| &name[index + 1..]), candidates)
}

fn is_container(name: &str) -> bool {
    has_local_name(name, &["rss", "feed", "rdf", "channel"])
}

/// Returns the feed's root tag, skipping any earlier server output, which can be a complete HTML page.
fn find_root<'a>(scanner: &mut Scanner<'a>) -> Result<Tag<'a>, ParseError> {
    let mut error = ParseError::NotAFeed;
    let mut is_inside_html = false;
    let mut is_first_tag = true;
    for token in scanner {
        match token {
            Token::StartTag(tag) => {
                if !is_inside_html && (is_container(tag.name) || (is_first_tag && tag.has_name("entry"))) {
                    return Ok(tag);
                }
                if is_first_tag && tag.has_name("opml") {
                    return Err(ParseError::SubscriptionList);
                }
                is_first_tag = false;
                is_inside_html |= is_one_of(tag.name, &["html", "body"]);
                if is_inside_html
                    || is_one_of(tag.name, &["head", "meta", "script", "div", "h1", "form", "p"])
                {
                    error = ParseError::WebPage;
                }
            }
            Token::EndTag(name) if is_one_of(name, &["html", "body"]) => is_inside_html = false,
            Token::CommentOrDeclaration(markup) if is_html_doctype(markup) => error = ParseError::WebPage,
            Token::CommentOrDeclaration(markup) if markup.starts_with("<?xml ") => is_inside_html = false,
            _ => {}
        }
    }
    Err(error)
}

fn is_html_doctype(markup: &str) -> bool {
    const DOCTYPE: &str = "<!doctype html";
    markup.get(..DOCTYPE.len()).is_some_and(|start| start.eq_ignore_ascii_case(DOCTYPE))
}

/// Advances `scanner` to the end of the element that `entry` starts. Returns `None` if it is truncated.
fn find_entry_end<'a>(scanner: &mut Scanner<'a>, entry: &Tag) -> Option<EntryEnd<'a>> {
    // Unescaped text in these elements can contain any tag, so no tag there implies the entry's end.
    const TEXT_ELEMENTS: &[&str] = &["title", "description", "content", "encoded", "summary"];
    let mut open_text_element = None;
    loop {
        let token = scanner.next()?;
        let implies_end = match (token, open_text_element) {
            (Token::EndTag(name), _) if entry.has_name(name) => {
                return Some(EntryEnd { offset: scanner.token_end(), next_token: None });
            }
            (Token::EndTag(name), Some(open_name)) if name == open_name => {
                open_text_element = None;
                false
            }
            (Token::StartTag(tag), None) => {
                if !tag.is_self_closing && has_local_name(tag.name, TEXT_ELEMENTS) {
                    open_text_element = Some(tag.name);
                }
                tag.has_name(entry.name)
            }
            (Token::EndTag(name), None) => is_one_of(name, &["channel", "rss", "feed", "rdf:rdf"]),
            _ => false,
        };
        if implies_end {
            return Some(EntryEnd { offset: scanner.token_start(), next_token: Some(token) });
        }
    }
}
