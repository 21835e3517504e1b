//! Detects a document's character encoding and decodes it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::markup::{Scanner, Token};

/// How far into a document a declaration may be. It can follow a server's warnings.
const MAX_DECLARATION_OFFSET: usize = 2048;

/// How many bytes after the first non-ASCII byte the detector reads. It is too slow to read them all.
const DETECTOR_SAMPLE_BYTES: usize = 8 << 10;

/// Decodes `bytes` by the byte order mark, else the `content_type` header, else the XML declaration, else
/// chardetng's guess. A byte that is invalid in that encoding becomes U+FFFD.
pub fn decode_text<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let encoding = content_type
        .and_then(|header| parse_encoding_parameter(header, "charset"))
        .or_else(|| find_xml_encoding(bytes))
        .unwrap_or_else(|| detect_encoding(bytes));
    // `decode` gives a byte order mark precedence over `encoding`.
    encoding.decode(bytes).0
}

/// Returns a `Content-Type` value with the charset from the page's `meta` tag. Returns `None` if there is no
/// such tag, `content_type` has a charset, or the page is valid non-ASCII UTF-8.
pub fn find_meta_content_type(bytes: &[u8], content_type: Option<&str>) -> Option<String> {
    if content_type.is_some_and(|header| parse_encoding_parameter(header, "charset").is_some()) {
        return None;
    }
    // A saved or rendered page is UTF-8, but keeps its original `meta` tag.
    if !bytes.is_ascii() && str::from_utf8(bytes).is_ok() {
        return None;
    }
    let encoding = Scanner::new(&decode_prefix(bytes)).find_map(|token| match token {
        Token::StartTag(tag) if tag.has_name("meta") => match tag.get_attribute("charset") {
            Some(label) => parse_encoding_parameter(&format!("charset={label}"), "charset"),
            None => parse_encoding_parameter(&tag.get_attribute("content")?, "charset"),
        },
        _ => None,
    })?;
    Some(format!("text/html; charset={}", encoding.output_encoding().name()))
}

/// Returns the part of `bytes` that can hold a declaration, decoded as UTF-8.
fn decode_prefix(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_DECLARATION_OFFSET)])
}

fn find_xml_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [b'<', 0, b'?', 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, b'?', ..] => Some(UTF_16BE),
        _ => {
            let prefix = decode_prefix(bytes);
            let declaration = prefix.split_once("<?xml ")?.1.split('>').next()?;
            // A declaration that is readable as ASCII is not UTF-16. `output_encoding` maps that to UTF-8.
            parse_encoding_parameter(declaration, "encoding").map(Encoding::output_encoding)
        }
    }
}

/// Returns the encoding named by `key=label` in `text`.
fn parse_encoding_parameter(text: &str, key: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start_matches([' ', '=', '"', '\'']);
    let label = match value.split(['"', '\'', ';', ',', ' ', '?']).next()? {
        "cp932" => "shift_jis",
        "cp949" => "euc-kr",
        "maccyrillic" => "x-mac-cyrillic",
        label => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
}

fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample_end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTOR_SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample_end], false);
    detector.guess(None, Utf8Detection::Allow)
}
