//! Converts text that may or may not be HTML into an HTML body or a single line of plain text.

use std::borrow::Cow;

use foldhash::HashSet;
use html_escape::{encode_double_quoted_attribute, encode_text};

use super::policy::{ElementAction, Layout, get_element_action};
use crate::domain::html::truncate_line;
use crate::parser::markup::{Scanner, Token, unescape};

/// Titles and names are truncated to this length.
const MAX_LINE_CHARACTERS: usize = 1000;

/// The format that a feed declares for a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextFormat {
    Plain,
    Html,
    /// RSS cannot declare a format, and publishers use both.
    Unspecified,
}

/// Returns `text` as unsanitised HTML. Plain text is escaped and split into paragraphs, and its URLs become links.
pub fn convert_to_html(text: Cow<'_, str>, format: TextFormat) -> Cow<'_, str> {
    match format {
        TextFormat::Plain => format_paragraphs(&text, "<br>").into(),
        // In such text a single line break is usually hard wrapping, so it does not become `<br>`.
        TextFormat::Unspecified if !Scanner::new(&text).any(is_markup) => {
            format_paragraphs(&unescape(&text), "\n").into()
        }
        _ => text,
    }
}

/// Returns true if `token` shows that a text is HTML.
fn is_markup(token: Token) -> bool {
    match token {
        // A start tag without attributes, as in `Use a <title>`, is more often literal text than markup.
        Token::StartTag(tag) => {
            let needs_no_end_tag = ["br", "hr", "li", "p"].iter().any(|name| tag.has_name(name));
            needs_no_end_tag
                || (get_element_action(tag.name).is_some()
                    && (tag.is_self_closing || tag.iter_attributes().next().is_some()))
        }
        Token::EndTag(_) => true,
        Token::CommentOrDeclaration(source) => source.starts_with("<!--"),
        Token::Text(_) | Token::CData(_) => false,
    }
}

/// Converts plain text to HTML. Blank lines separate paragraphs; other lines are joined by `line_break`.
fn format_paragraphs(text: &str, line_break: &str) -> String {
    let mut html = String::with_capacity(text.len());
    let mut separator = "";
    let mut has_paragraphs = false;
    for line in text.trim().lines().map(str::trim) {
        if line.is_empty() {
            separator = "</p><p>";
            has_paragraphs = true;
        } else {
            html.push_str(separator);
            push_linkified_line(&mut html, line);
            separator = line_break;
        }
    }
    if has_paragraphs { format!("<p>{html}</p>") } else { html }
}

/// Appends `line` to `html`, escaped, with each HTTP URL as a link.
fn push_linkified_line(html: &mut String, mut line: &str) {
    while let Some(colon_index) = line.find("://") {
        let scheme = ["https", "http"].into_iter().find(|scheme| line[..colon_index].ends_with(scheme));
        let Some(scheme) = scheme else {
            html.push_str(&encode_text(&line[..=colon_index]));
            line = &line[colon_index + 1..];
            continue;
        };
        let (before_url, rest) = line.split_at(colon_index - scheme.len());
        let url = get_leading_url(rest);
        let escaped_url = encode_double_quoted_attribute(url);
        html.extend([&encode_text(before_url), "<a href=\"", &escaped_url, "\">", &escaped_url, "</a>"]);
        line = &rest[url.len()..];
    }
    html.push_str(&encode_text(line));
}

/// Returns the URL at the start of `text`, without trailing punctuation.
fn get_leading_url(text: &str) -> &str {
    let is_delimiter = |character: char| character.is_whitespace() || "<>\"。，）".contains(character);
    let word = text.split(is_delimiter).next().unwrap_or(text);
    let has_parentheses = word.contains('(');
    word.trim_end_matches(|character| {
        ".,;:!?']".contains(character) || (character == ')' && !has_parentheses)
    })
}

/// Decodes character references in `text` and returns it as one line. This is for titles that are plain text
/// by their format's specification, which publishers often escape twice.
pub fn unescape_to_line(text: &str) -> String {
    convert_to_line(&unescape(text), TextFormat::Plain)
}

/// Returns `text` as one line of plain text. A tag that is never closed, as in `The <video> element`, is kept
/// as text.
pub fn convert_to_line(text: &str, format: TextFormat) -> String {
    if format == TextFormat::Plain || memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() {
        return truncate_line(text, MAX_LINE_CHARACTERS);
    }
    let end_tag_names = collect_end_tag_names(text);
    let mut line = String::new();
    let mut scanner = Scanner::new(text);
    while let Some(token) = scanner.next() {
        let tag_name = match token {
            Token::StartTag(tag)
                if tag.has_name("br")
                    || tag.get_attribute("src").is_some()
                    || end_tag_names.contains(tag.name) =>
            {
                tag.name
            }
            Token::EndTag(name) => name,
            Token::CData(content) => {
                line.push_str(content);
                continue;
            }
            _ => {
                line.push_str(&unescape(scanner.token_source()));
                continue;
            }
        };
        match get_element_action(tag_name) {
            Some(ElementAction::Keep(element)) if element.layout == Layout::Block || element.name == "br" => {
                line.push(' ');
            }
            Some(ElementAction::DropRawText) if format == TextFormat::Html => scanner.skip_raw_text(tag_name),
            Some(ElementAction::Keep(_) | ElementAction::Unwrap) => {}
            _ => line.push_str(&unescape(scanner.token_source())),
        }
    }
    truncate_line(&line, MAX_LINE_CHARACTERS)
}

fn collect_end_tag_names(html: &str) -> HashSet<&str> {
    let mut names = HashSet::default();
    for token in Scanner::new(html) {
        if let Token::EndTag(name) = token {
            names.insert(name);
        }
    }
    names
}
