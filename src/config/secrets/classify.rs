//! Decides whether a value in a feed's URL or headers is a credential, from its shape and its names.

use super::detect::{is_catalog_id, is_token_like, is_youtube_channel_id};
use super::fields::Field;
use super::{MIN_SECRET_BYTES, VARIABLE_PREFIX};

/// A shorter value counts as a credential only if the name of its variable says so.
const MIN_CREDENTIAL_BYTES: usize = 6;
/// The length from which a credential is unlikely to occur in ordinary text.
const MIN_DISTINCTIVE_BYTES: usize = 10;
const MIN_RANDOM_BYTES: usize = 8;
const MIN_RANDOM_HEX_DIGITS: usize = 12;
/// The length from which a run of letters and digits is neither a word nor an ordinary number.
const MIN_RANDOM_RUN_BYTES: usize = 16;

const PASSWORD_WORDS: &[&str] = &["password", "passwd", "passphrase", "pwd", "pw"];
const CREDENTIAL_WORDS: &[&str] =
    &["auth", "authorization", "pass", "private", "credential", "credentials", "signature", "sig", "jwt"];
const CREDENTIAL_SUFFIXES: &[&str] = &["token", "secret", "password", "apikey", "accesskey", "passkey"];
/// Names of values that are public even if they look random.
const CATALOG_WORDS: &[&str] = &["channel", "playlist", "list"];
/// Names of values that are public unless they look random.
const SELECTOR_WORDS: &[&str] = &[
    "user", "username", "login", "author", "account", "name", "id", "tag", "topic", "category", "slug",
    "repo", "project", "show", "query", "q", "search", "lang", "language", "version", "agent",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secrecy {
    /// A word, a number, a date, a slug or a public id.
    Public,
    /// A credential that is also a word. It is recognised only as the value of a parameter.
    WordCredential,
    /// A credential that could occur in text. It is recognised only as a parameter value or a path segment.
    ShortCredential,
    /// Distinctive enough to be recognised anywhere, but possibly a public id.
    SuspectedToken,
    /// Distinctive, and the user has put it in a variable as a credential.
    DeclaredToken,
}

pub fn classify_field(field: &Field<'_>) -> Secrecy {
    let value = field.value;
    let field_words = split_name(field.name);
    let variable_words = field.variable.map_or_else(Vec::new, |variable| split_variable_name(variable.name));
    let is_url_variable = field.variable.is_some_and(|variable| variable.is_url);
    let has_word =
        |words: &[&str]| field_words.iter().chain(&variable_words).any(|word| words.contains(&word.as_str()));

    // The name of a variable that holds a URL or a list of cookies does not describe each of its parts.
    let is_whole_variable = field.variable.is_some_and(|variable| variable.value == value);
    let has_credential_variable =
        is_whole_variable && (is_credential_name(&variable_words) || is_key_name(&variable_words));
    let has_credential_name = has_credential_variable || is_credential_name(&field_words);
    if value.len() < MIN_SECRET_BYTES
        || is_youtube_channel_id(value)
        || (has_word(CATALOG_WORDS) && !has_credential_name)
    {
        return Secrecy::Public;
    }

    // A long word is as likely to be a topic as a token, unless its name says which.
    let is_selector = is_lowercase_phrase(value) && has_word(SELECTOR_WORDS);
    if looks_random(value) && (has_credential_name || !is_selector) {
        let is_declared = has_credential_name
            || field.is_cookie
            || (is_url_variable && !is_catalog_id(value) && !is_lowercase_phrase(value));
        return if field.variable.is_some() && is_declared {
            Secrecy::DeclaredToken
        } else {
            Secrecy::SuspectedToken
        };
    }

    let is_distinctive = value.len() >= MIN_DISTINCTIVE_BYTES && !is_word(value) && !is_date(value);
    let is_certain = has_credential_variable || has_word(PASSWORD_WORDS);
    let is_probable = if has_credential_name {
        !is_phrase(value) && !is_date(value)
    } else if is_key_name(&field_words) || field.is_cookie {
        is_alphanumeric_mix(value) || contains_credential_word(value)
    } else {
        let is_user_variable = is_url_variable || !variable_words.is_empty();
        is_user_variable
            && is_distinctive
            && !has_word(SELECTOR_WORDS)
            && (is_alphanumeric_mix(value) || contains_credential_word(value))
    };

    if !is_certain && (!is_probable || value.len() < MIN_CREDENTIAL_BYTES) {
        Secrecy::Public
    } else if is_distinctive && has_credential_variable {
        Secrecy::DeclaredToken
    } else if is_distinctive {
        Secrecy::SuspectedToken
    } else if is_phrase(value) || value.len() < MIN_CREDENTIAL_BYTES {
        Secrecy::WordCredential
    } else {
        Secrecy::ShortCredential
    }
}

/// Returns true if the header `name` carries a credential.
pub fn is_credential_header(name: &str) -> bool {
    let words = split_name(name);
    is_credential_name(&words) || is_key_name(&words) || name.eq_ignore_ascii_case("cookie")
}

fn split_name(name: &str) -> Vec<String> {
    let words = name.split(|character: char| !character.is_ascii_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}

/// Returns no words for a name that `add` may have derived from a feed's id, which says nothing about the value.
fn split_variable_name(name: &str) -> Vec<String> {
    let words = split_name(name);
    let last_word = &words[words.len().saturating_sub(1)..];
    let is_derived =
        name.starts_with(VARIABLE_PREFIX) && !is_credential_name(last_word) && !is_key_name(last_word);
    if is_derived { Vec::new() } else { words }
}

fn is_credential_name(words: &[String]) -> bool {
    let joined = words.concat();
    CREDENTIAL_SUFFIXES.iter().any(|suffix| joined.ends_with(suffix))
        || words.iter().any(|word| {
            [CREDENTIAL_WORDS, CREDENTIAL_SUFFIXES, PASSWORD_WORDS].concat().contains(&word.as_str())
        })
}

/// A `key` is as often a lookup key as a credential.
fn is_key_name(words: &[String]) -> bool {
    words.last().is_some_and(|word| word.ends_with("key"))
}

/// Returns true for a value such as `my-secret-4711`.
fn contains_credential_word(value: &str) -> bool {
    !is_phrase(value) && is_credential_name(&split_name(value))
}

pub fn looks_random(value: &str) -> bool {
    let mut runs = value.split(|character: char| !character.is_ascii_alphanumeric());
    is_token_like(value)
        || is_catalog_id(value)
        || (value.len() >= MIN_RANDOM_BYTES && runs.any(is_random_run))
}

/// `run` has only ASCII letters and digits.
fn is_random_run(run: &str) -> bool {
    let pairs = run.as_bytes().array_windows();
    let digit_boundary_count =
        pairs.clone().filter(|[left, right]| left.is_ascii_digit() != right.is_ascii_digit()).count();
    let inner_capital_count =
        pairs.filter(|[left, right]| left.is_ascii_lowercase() && right.is_ascii_uppercase()).count();
    let is_hex = run.bytes().all(|byte| byte.is_ascii_hexdigit());
    run.len() >= MIN_RANDOM_RUN_BYTES
        || digit_boundary_count >= 3
        || (digit_boundary_count > 0 && is_hex && run.len() >= MIN_RANDOM_HEX_DIGITS)
        || (run.len() >= MIN_RANDOM_BYTES && (digit_boundary_count + inner_capital_count) * 3 >= run.len())
}

fn is_word(value: &str) -> bool {
    value.chars().all(char::is_alphabetic)
}

/// Returns true for one or more words with no digit.
fn is_phrase(value: &str) -> bool {
    value.split(['-', '_', '+', '.', ' ']).all(is_word)
}

/// Returns true if `field` may be the token of a paid podcast. Catalog ids name public shows.
pub fn may_be_enclosure_token(field: &Field<'_>) -> bool {
    let value = field.value;
    let count_bytes = |is_counted: fn(&u8) -> bool| value.bytes().filter(is_counted).count();
    let has_mixed_case = value.len() >= MIN_DISTINCTIVE_BYTES
        && count_bytes(u8::is_ascii_uppercase) * 3 >= value.len()
        && count_bytes(u8::is_ascii_lowercase) > 0;
    let is_public_id = is_catalog_id(value) || is_youtube_channel_id(value);
    !is_public_id
        && !is_lowercase_phrase(value)
        && (has_mixed_case || classify_field(field) == Secrecy::SuspectedToken)
}

fn is_lowercase_phrase(value: &str) -> bool {
    is_phrase(value) && value == value.to_lowercase()
}

fn is_date(value: &str) -> bool {
    let has_recent_year = value.starts_with("19") || value.starts_with("20");
    has_recent_year
        && (value.parse::<jiff::civil::Date>().is_ok()
            || format!("{value}-01").parse::<jiff::civil::Date>().is_ok())
}

/// Returns true for letters and digits with no separator, such as `hunter2`.
fn is_alphanumeric_mix(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && value.bytes().any(|byte| byte.is_ascii_digit())
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}
