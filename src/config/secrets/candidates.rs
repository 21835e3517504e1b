//! Finds every value in a URL or a setting that could be a secret, ordinary ones included.
//!
//! The result is too broad for content, and is meant for error messages. Stored item ids depend on its
//! placeholders, and mending recognises stored items by them, so it must not change.

use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

use super::detect::find_credentials;
use super::{LITERAL_SECRET_PLACEHOLDER, MIN_SECRET_BYTES, MIN_TOKEN_BYTES};
use crate::config::env::{ExpandedValue, format_placeholder};
use crate::domain::redactor::{Boundary, Redactor, Replacement};

/// An alphabetic value of at most this length may be an ordinary word.
const MAX_WORD_BYTES: usize = 8;
/// The length from which a URL segment with a digit or a capital letter may be a secret.
const MIN_OPAQUE_SEGMENT_BYTES: usize = 8;

/// Returns a redactor for the variables in `url` and `other_settings`, and the credentials written in `url` itself.
pub fn create_candidate_redactor<'a>(
    url: &'a ExpandedValue,
    other_settings: impl IntoIterator<Item = &'a ExpandedValue>,
) -> Redactor {
    let mut redactor = Redactor::new();
    let root_url = parse_origin(&url.value).unwrap_or_default() + "/";
    for setting in other_settings.into_iter().chain([url]) {
        for (name, value) in &setting.variables {
            // A variable that only locates the server is no secret, and would match every link.
            if !root_url.contains(value.as_str()) {
                add_variable(&mut redactor, name, value);
            }
        }
    }
    add_literal_credentials(&mut redactor, url);
    redactor
}

fn add_variable(redactor: &mut Redactor, name: &str, value: &str) {
    let placeholder = format_placeholder(name);
    if let Some(origin) = parse_origin(value) {
        add_secret(redactor, value, &format!("{origin}/{placeholder}"));
        // A relative link repeats only some segments of the URL, and any opaque one may be the secret.
        let after_authority = value.splitn(4, '/').nth(3).unwrap_or_default();
        for segment in after_authority.split(['/', '?', '&', '=', '.', '#']) {
            if is_opaque_segment(segment) {
                add_secret(redactor, segment, &placeholder);
            }
        }
    } else if is_ordinary_word(value) {
        // A word is redacted only as a query value, and not in prose.
        add_secret(redactor, &format!("={value}"), &format!("={placeholder}"));
    } else {
        // A value such as `user:password` or `Bearer token` may be echoed in parts.
        for part in value.split([':', ' ', '=', ';', '&', ',']) {
            if !is_ordinary_word(part) {
                add_secret(redactor, part, &placeholder);
            }
        }
        add_secret(redactor, value, &placeholder);
    }
}

fn add_literal_credentials(redactor: &mut Redactor, url: &ExpandedValue) {
    for range in find_credentials(&url.value) {
        // Only the password in `user:password` is secret.
        let secret = url.value[range].rsplit(':').next().unwrap_or_default();
        if url.variables.iter().all(|(_, value)| value != secret) {
            add_secret(redactor, secret, LITERAL_SECRET_PLACEHOLDER);
        }
    }
}

fn add_secret(redactor: &mut Redactor, secret: &str, placeholder: &str) {
    for secret in list_encodings(secret) {
        redactor.add_replacement(Replacement {
            secret,
            placeholder: placeholder.to_owned(),
            boundary: Boundary::Any,
        });
    }
}

/// Returns `secret` in each encoding that a server may echo it in, except those that are too short to redact.
pub(super) fn list_encodings(secret: &str) -> Vec<String> {
    let html_escaped = secret.replace('&', "&amp;");
    let percent_decoded = percent_decode_str(secret).decode_utf8_lossy().into_owned();
    let form_encoded = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let mut encodings = vec![secret.to_owned(), html_escaped, percent_decoded, form_encoded];
    encodings.retain(|encoding| encoding.len() >= MIN_SECRET_BYTES);
    encodings
}

/// Returns `scheme://host[:port]`, or `None` if `text` is not a URL with a host.
pub(super) fn parse_origin(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(Url::has_host)?;
    Some(url.origin().ascii_serialization())
}

fn is_ordinary_word(text: &str) -> bool {
    text.len() <= MAX_WORD_BYTES && text.chars().all(char::is_alphabetic)
}

fn is_opaque_segment(segment: &str) -> bool {
    let has_digit_or_capital =
        segment.contains(|character: char| character.is_ascii_digit() || character.is_uppercase());
    segment.len() >= MIN_TOKEN_BYTES || (segment.len() >= MIN_OPAQUE_SEGMENT_BYTES && has_digit_or_capital)
}
