//! Heuristics that find the credentials in a URL.

use std::ops::Range;

use super::{MIN_SECRET_BYTES, MIN_TOKEN_BYTES};

/// A query parameter is secret if its name contains one of these.
const SECRET_PARAMETER_SUBSTRINGS: &[&str] =
    &["token", "secret", "auth", "pass", "private", "session", "signature", "credential", "jwt"];
/// A query parameter is secret if its name equals one of these.
const SECRET_PARAMETER_NAMES: &[&str] = &["sig", "pw", "pwd", "code", "hash", "access"];
/// Query parameters whose values are public even if they look like tokens.
const PUBLIC_PARAMETER_NAMES: &[&str] =
    &["channel_id", "playlist_id", "list", "id", "q", "query", "url", "search_query"];
/// With one of these in the host or path, a catalog id in the path counts as a token.
const PRIVATE_URL_KEYWORDS: &[&str] =
    &["private", "token", "secret", "auth", "key", "member", "premium", "subscriber"];

pub fn has_credentials(url: &str) -> bool {
    !find_credentials(url).is_empty()
}

/// A URL split as text, because a URL parser would normalise it and may reject a template.
pub(super) struct UrlParts<'a> {
    pub userinfo: Option<&'a str>,
    authority_and_path: &'a str,
    path: &'a str,
    query: &'a str,
}

impl<'a> UrlParts<'a> {
    /// Returns `None` if `url` has no scheme.
    pub fn split(url: &'a str) -> Option<Self> {
        let (_, after_scheme) = url.split_once("://")?;
        let before_fragment = after_scheme.split('#').next().unwrap_or_default();
        let (authority_and_path, query) = before_fragment.split_once('?').unwrap_or((before_fragment, ""));
        let (authority, path) = authority_and_path.split_once('/').unwrap_or((authority_and_path, ""));
        let userinfo = authority.rsplit_once('@').map(|(userinfo, _)| userinfo);
        Some(Self { userinfo, authority_and_path, path, query })
    }

    /// A file name and its extension are separate segments.
    pub fn iter_segments(&self) -> impl Iterator<Item = &'a str> {
        self.path.split(['/', '.'])
    }

    /// Yields names and values. A parameter without `=` is a value with an empty name.
    pub fn iter_parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.query.split('&').map(|parameter| parameter.split_once('=').unwrap_or(("", parameter)))
    }
}

/// Returns the byte ranges, in order, of the userinfo, the tokens in the path and the secret query values.
/// A part that contains `${VAR}` is not a credential.
pub fn find_credentials(url: &str) -> Vec<Range<usize>> {
    let Some(parts) = UrlParts::split(url) else { return Vec::new() };
    let mut credentials = Vec::from_iter(parts.userinfo);
    for segment in parts.iter_segments() {
        let is_secret = if is_catalog_id(segment) {
            has_private_keyword(parts.authority_and_path)
        } else {
            is_token_like(segment) && !is_youtube_channel_id(segment)
        };
        if is_secret {
            credentials.push(segment);
        }
    }
    for (name, value) in parts.iter_parameters() {
        if is_secret_parameter(name, value) {
            credentials.push(value);
        }
    }
    credentials.retain(|credential| !credential.is_empty() && !credential.contains("${"));
    credentials.into_iter().map(|credential| get_substring_range(url, credential)).collect()
}

/// `substring` must be a slice of `text`.
fn get_substring_range(text: &str, substring: &str) -> Range<usize> {
    let start = substring.as_ptr().addr() - text.as_ptr().addr();
    start..start + substring.len()
}

fn is_secret_parameter(name: &str, value: &str) -> bool {
    (is_secret_parameter_name(name) && value.len() >= MIN_SECRET_BYTES)
        || (is_token_like(value) && !PUBLIC_PARAMETER_NAMES.contains(&name))
}

fn is_secret_parameter_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    if name.starts_with("author") && !name.starts_with("authoriz") {
        return false;
    }
    SECRET_PARAMETER_SUBSTRINGS.iter().any(|substring| name.contains(substring))
        || name.ends_with("key")
        || SECRET_PARAMETER_NAMES.contains(&name.as_str())
}

/// Returns true if `text` looks random: it is long, has a digit, and switches between digits, upper case and
/// lower case at least once per four bytes.
pub(super) fn is_token_like(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.len() >= MIN_TOKEN_BYTES
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_=".contains(byte))
        && bytes.iter().any(u8::is_ascii_digit)
        && bytes.array_windows().filter(|&&[left, right]| is_class_change(left, right)).count() * 4
            >= bytes.len()
}

fn is_class_change(left: u8, right: u8) -> bool {
    left.is_ascii_alphanumeric()
        && right.is_ascii_alphanumeric()
        && (left.is_ascii_digit() != right.is_ascii_digit()
            || left.is_ascii_uppercase() != right.is_ascii_uppercase())
}

/// Returns true for a UUID or a 24-digit object id, which podcast hosts use for public shows.
pub(super) fn is_catalog_id(text: &str) -> bool {
    matches!(text.len(), 24 | 36) && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub(super) fn is_youtube_channel_id(text: &str) -> bool {
    text.starts_with("UC") && text.len() == 24
}

fn has_private_keyword(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    PRIVATE_URL_KEYWORDS.iter().any(|keyword| text.contains(keyword))
}
