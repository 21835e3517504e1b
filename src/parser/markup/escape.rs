//! Character references and control characters.

use std::borrow::Cow;

use html_escape::NAMED_ENTITIES;

/// The longest entity name in HTML has 31 letters.
const MAX_REFERENCE_BYTES: usize = 33;

/// Resolves XML and HTML character references. An `&` that starts none is kept, as in `?a=1&copy=2`.
pub fn unescape(text: &str) -> Cow<'_, str> {
    let mut unescaped = String::new();
    let mut copied_until = 0;
    for offset in memchr::memchr_iter(b'&', text.as_bytes()) {
        let remainder = &text[offset + 1..];
        let Some(length) = remainder.bytes().take(MAX_REFERENCE_BYTES).position(|byte| byte == b';') else {
            continue;
        };
        let mut buffer = [0; 4];
        let Some(replacement) = resolve_reference(&remainder[..length], &mut buffer) else { continue };
        if copied_until == 0 {
            unescaped.reserve(text.len());
        }
        unescaped.push_str(&text[copied_until..offset]);
        unescaped.push_str(replacement);
        copied_until = offset + length + "&;".len();
    }
    if copied_until == 0 { Cow::Borrowed(text) } else { Cow::Owned(unescaped + &text[copied_until..]) }
}

/// Returns the text for `&name;`, or `None` if it is undefined. `buffer` holds a numeric reference's character.
fn resolve_reference<'a>(name: &str, buffer: &'a mut [u8; 4]) -> Option<&'a str> {
    match name {
        "lt" => Some("<"),
        "gt" => Some(">"),
        "amp" => Some("&"),
        "quot" => Some("\""),
        _ => {
            if let Some(number) = name.strip_prefix('#') {
                return Some(resolve_numeric_reference(number)?.encode_utf8(buffer));
            }
            let index = NAMED_ENTITIES.binary_search_by_key(&name.as_bytes(), |entity| entity.0).ok()?;
            Some(NAMED_ENTITIES[index].1)
        }
    }
}

fn resolve_numeric_reference(number: &str) -> Option<char> {
    let code_point = match number.strip_prefix(['x', 'X']) {
        Some(hex) => u32::from_str_radix(hex, 16).ok()?,
        None => number.parse().ok()?,
    };
    match code_point {
        // Browsers decode this range as Windows-1252.
        0x80..=0x9F => encoding_rs::WINDOWS_1252.decode(&[code_point as u8]).0.chars().next(),
        _ => Some(char::from_u32(code_point).unwrap_or(char::REPLACEMENT_CHARACTER)),
    }
}

/// Removes the control characters that XML forbids: all below U+0020 except tab, LF and CR.
pub fn remove_control_characters(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let is_forbidden = |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r');
    // With no early exit, this compiles to vector instructions.
    if text.bytes().fold(false, |found, byte| found | is_forbidden(byte)) {
        text.to_mut().retain(|character| !u8::try_from(character).is_ok_and(is_forbidden));
    }
    text
}
