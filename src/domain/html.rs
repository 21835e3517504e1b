//! Extracts and shortens the visible text of sanitised HTML.

use super::tokenizer::to_spaced_terms;

/// Returns true for a tag that does not separate words.
fn is_inline_tag(tag_name: &str) -> bool {
    matches!(
        tag_name,
        "a" | "abbr"
            | "b"
            | "bdi"
            | "bdo"
            | "cite"
            | "code"
            | "del"
            | "dfn"
            | "em"
            | "i"
            | "ins"
            | "kbd"
            | "mark"
            | "q"
            | "s"
            | "samp"
            | "small"
            | "span"
            | "strike"
            | "strong"
            | "sub"
            | "time"
            | "tt"
            | "u"
            | "var"
            | "wbr"
    )
}

/// Returns the visible text of `sanitized_html`. It relies on the sanitiser's output format: lower-case tag
/// names, and attribute values in double quotes.
pub fn extract_text(sanitized_html: &str) -> String {
    let mut text = String::with_capacity(sanitized_html.len());
    let mut rest = sanitized_html;
    while let Some(tag_start) = memchr::memchr(b'<', rest.as_bytes()) {
        push_decoded_text(&mut text, &rest[..tag_start]);
        let tag = &rest[tag_start + 1..];
        let tag_name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap_or_default();
        if !is_inline_tag(tag_name) && !text.is_empty() && !text.ends_with(' ') {
            text.push(' ');
        }
        rest = skip_tag(tag);
    }
    push_decoded_text(&mut text, rest);
    text.truncate(text.trim_end().len());
    text
}

fn push_decoded_text(output: &mut String, escaped_text: &str) {
    match memchr::memchr(b'&', escaped_text.as_bytes()) {
        Some(_) => output.push_str(&html_escape::decode_html_entities(escaped_text)),
        None => output.push_str(escaped_text),
    }
}

/// Returns the part of `html` after its first unquoted `>`, or an empty string if there is none.
fn skip_tag(mut html: &str) -> &str {
    let mut is_quoted = false;
    while let Some(index) = memchr::memchr2(b'"', b'>', html.as_bytes()) {
        let delimiter = html.as_bytes()[index];
        html = &html[index + 1..];
        if delimiter == b'"' {
            is_quoted = !is_quoted;
        } else if !is_quoted {
            return html;
        }
    }
    ""
}

/// Returns true if `teaser` is the start of `text`, apart from a final ellipsis or "Read more" and what follows it.
pub fn is_teaser_of(teaser: &str, text: &str) -> bool {
    const CONTINUATION_MARKERS: &[&str] =
        &["…", "...", "Read more", "Read More", "Continue reading", "The post "];
    const MAX_CONTINUATION_BYTES: usize = 200;

    let marker_indexes = CONTINUATION_MARKERS.iter().filter_map(|marker| teaser.rfind(marker));
    let end = marker_indexes.filter(|index| teaser.len() - index <= MAX_CONTINUATION_BYTES).min();
    let teaser_terms = to_spaced_terms(&teaser[..end.unwrap_or(teaser.len())]);
    // The trailing space is removed, because the teaser may end within a term.
    let teaser_terms = teaser_terms.trim_end();
    !teaser_terms.is_empty() && to_spaced_terms(text).starts_with(teaser_terms)
}

/// Returns `text` with single spaces between its words, and without control or direction-override characters.
pub fn to_single_line(text: &str) -> String {
    truncate_line(text, usize::MAX)
}

/// Returns at most `max_chars` characters of [`to_single_line`], followed by an ellipsis if there are more.
pub fn truncate_line(text: &str, max_chars: usize) -> String {
    let is_separator = |character: char| character.is_whitespace() || character.is_control();
    let mut line = String::with_capacity(text.len().min(max_chars.saturating_add('…'.len_utf8())));
    let mut remaining_chars = max_chars;
    for word in text.split(is_separator).filter(|word| !word.is_empty()) {
        let separator = if line.is_empty() { "" } else { " " };
        if word.is_ascii() && separator.len() + word.len() <= remaining_chars {
            line.extend([separator, word]);
            remaining_chars -= separator.len() + word.len();
            continue;
        }
        let characters = word.chars().filter(|character| !matches!(character, '\u{202A}'..='\u{202E}'));
        let char_count = separator.len() + characters.clone().count();
        if char_count > remaining_chars {
            // Truncating only at spaces would discard most of a text in a script that has none.
            if remaining_chars > max_chars / 3 {
                line.push_str(separator);
                line.extend(characters.take(remaining_chars - 1));
            }
            line.push('…');
            break;
        }
        line.push_str(separator);
        line.extend(characters);
        remaining_chars -= char_count;
    }
    line
}
