//! Reads the value of an element, however the publisher escaped or wrapped it.

use std::borrow::Cow;

use super::Dialect;
use crate::parser::clean::{TextFormat, convert_to_html, convert_to_line, unescape_to_line};
use crate::parser::feed::person::extract_person_name;
use crate::parser::markup::{Element, Scanner, Tag, Token};

/// The content of a title, summary or content element.
pub struct TextConstruct<'a> {
    pub text: Cow<'a, str>,
    format: TextFormat,
}

/// Returns a title as one line of plain text, or `None` if it is binary.
pub fn read_title(element: &Element, dialect: Dialect) -> Option<String> {
    let TextConstruct { text, format } = read_text_construct(element)?;
    if format == TextFormat::Unspecified && dialect == Dialect::Atom {
        Some(unescape_to_line(&text))
    } else {
        Some(convert_to_line(&text, format))
    }
}

/// Returns a summary or content as unsanitised HTML, or `None` if it is binary.
pub fn read_html<'a>(element: &Element<'a>) -> Option<Cow<'a, str>> {
    let TextConstruct { text, mut format } = read_text_construct(element)?;
    // The default type in Media RSS is plain text, and YouTube's line breaks are significant.
    if format == TextFormat::Unspecified && element.tag.has_name("media:description") && !text.contains("</")
    {
        format = TextFormat::Plain;
    }
    Some(convert_to_html(text, format))
}

/// Returns the name of an Atom or RSS person, or else the e-mail address, or else `""`.
pub fn read_person_name(element: &Element) -> String {
    let name = element.find_child("name").map(|child| child.read_text());
    let email = element.find_child("email").map(|child| child.read_text());
    let text = match (name, email) {
        (None, None) => element.read_text(),
        (Some(name), _) if !name.is_empty() => name,
        (_, email) => email.unwrap_or_default(),
    };
    extract_person_name(&text)
}

/// Returns the unresolved URL of a link, from `href` or else from its text.
pub fn read_link_reference(element: &Element) -> Option<String> {
    let reference = element
        .tag
        .get_attribute("href")
        .or_else(|| Some(element.read_text()).filter(|text| !text.contains('<')))?;
    // URLs are often escaped twice, or escaped inside CDATA.
    let reference = reference.replace("&amp;", "&").replace("&#038;", "&");
    // A host name without a scheme is not a relative path.
    Some(if reference.starts_with("www.") { format!("http://{reference}") } else { reference })
}

/// Returns the text of `element` and its format, or `None` if it is binary.
pub fn read_text_construct<'a>(element: &Element<'a>) -> Option<TextConstruct<'a>> {
    let declared_type = element.tag.get_attribute("type").unwrap_or_default().to_ascii_lowercase();
    let is_binary =
        declared_type.contains('/') && !declared_type.starts_with("text/") && !declared_type.contains("xml");
    if is_binary || element.tag.has_attribute_value("mode", "base64") {
        return None;
    }
    let has_children = Scanner::new(element.inner)
        .any(|token| matches!(token, Token::EndTag(_) | Token::StartTag(Tag { is_self_closing: true, .. })));
    if !has_children {
        let format = match declared_type.as_str() {
            "text" | "plain" | "text/plain" => TextFormat::Plain,
            other if other.contains("html") => TextFormat::Html,
            _ => TextFormat::Unspecified,
        };
        return Some(TextConstruct { text: element.read_text(), format });
    }
    let text = if declared_type.contains("xhtml") {
        let container = find_xhtml_wrapper(element).unwrap_or(*element);
        container.convert_content(Cow::Borrowed, html_escape::encode_text)
    } else if element.inner.trim_start().starts_with("&lt;") {
        // Escaped HTML with a few unescaped tags.
        element.read_text()
    } else {
        element.convert_content(Cow::Borrowed, Cow::Borrowed)
    };
    Some(TextConstruct { text, format: TextFormat::Html })
}

/// Returns the `div` that Atom requires around XHTML, unless it has siblings or sets `dir` or `lang`.
fn find_xhtml_wrapper<'a>(element: &Element<'a>) -> Option<Element<'a>> {
    let div = *element.parse_children().first()?;
    if div.tag.split_name().1 != "div"
        || div.tag.get_attribute("dir").is_some()
        || div.tag.get_attribute("lang").is_some()
    {
        return None;
    }
    let content = element.inner.trim();
    let mut scanner = Scanner::new(content);
    let starts_with_tag = matches!(scanner.next(), Some(Token::StartTag(_)));
    let remainder = content.get(scanner.token_end() + div.inner.len()..).unwrap_or_default();
    if starts_with_tag && Scanner::new(remainder).count() == 1 { Some(div) } else { None }
}
