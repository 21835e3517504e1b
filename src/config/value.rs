//! Converts single TOML values to typed ones. Surrounding whitespace and the case of keywords are ignored.

use std::time::Duration;

use bytesize::ByteSize;
use toml::de::DeValue;
use url::Url;

pub use super::error::ValidationError;
use crate::domain::html::to_single_line;
use crate::domain::link::is_http_url;
use crate::util::suggest::suggest_choices;
use crate::util::time::{self, MINUTE, format_exact_duration};

const MAX_FEED_ID_BYTES: usize = 80;
const MIN_FETCH_INTERVAL_SECONDS: i64 = 15 * MINUTE;

/// A value with the key that error messages name.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub value: &'a DeValue<'a>,
}

impl Field<'_> {
    fn create_type_error(self, expected: &str, help: &str) -> ValidationError {
        let actual = self.value.type_str();
        ValidationError::new(format!("`{}` has type {actual}; expected {expected}", self.key), help)
    }

    /// The message quotes `text`, so this is only for keys that cannot hold a secret.
    pub fn create_value_error(self, text: &str, expected: &str, help: impl Into<String>) -> ValidationError {
        ValidationError::new(format!("`{}` is `{text}`, which is not {expected}", self.key), help)
    }
}

pub(super) fn parse_string(field: Field<'_>) -> Result<String, ValidationError> {
    match field.value.as_str() {
        Some(text) => Ok(text.trim().to_owned()),
        None => Err(field.create_type_error("a string", "put it in quotes")),
    }
}

/// Returns a non-empty string, joined into a single line.
pub(super) fn parse_line(field: Field<'_>) -> Result<String, ValidationError> {
    let line = to_single_line(&parse_string(field)?);
    if line.is_empty() {
        let message = format!("`{}` is empty", field.key);
        return Err(ValidationError::new(message, "give it a value, or remove the line"));
    }
    Ok(line)
}

/// Accepts one string or an array of strings.
pub(super) fn parse_string_list(field: Field<'_>) -> Result<Vec<String>, ValidationError> {
    let Some(array) = field.value.as_array() else { return Ok(vec![parse_string(field)?]) };
    array.iter().map(|element| parse_string(Field { value: element.get_ref(), ..field })).collect()
}

/// Returns the entries of a table that has arbitrary keys.
pub(super) fn parse_map<T>(
    field: Field<'_>,
    parse_value: fn(Field<'_>) -> Result<T, ValidationError>,
) -> Result<Vec<(String, T)>, ValidationError> {
    let Some(table) = field.value.as_table() else {
        return Err(field.create_type_error("a table", "write it like { name = value }"));
    };
    let mut entries = Vec::new();
    for (name, value) in table {
        let name = name.get_ref().trim();
        let key = format!("{}.{name}", field.key);
        entries.push((name.to_owned(), parse_value(Field { key: &key, value: value.get_ref() })?));
    }
    Ok(entries)
}

pub(super) fn parse_bool(field: Field<'_>) -> Result<bool, ValidationError> {
    let value = field.value.as_bool();
    value.ok_or_else(|| field.create_type_error("a boolean", "write true or false, without quotes"))
}

/// Accepts a positive integer.
pub(super) fn parse_count(field: Field<'_>) -> Result<u32, ValidationError> {
    let Some(integer) = field.value.as_integer() else {
        return Err(field.create_type_error("an integer", "write digits, without quotes"));
    };
    match u32::from_str_radix(integer.as_str(), integer.radix()) {
        Ok(count) if count > 0 => Ok(count),
        _ => Err(ValidationError::new(
            format!("`{}` is {integer}, which is out of range", field.key),
            format!("use a number from 1 to {}", u32::MAX),
        )),
    }
}

/// Accepts a finite float or an integer.
pub(super) fn parse_number(field: Field<'_>) -> Result<f64, ValidationError> {
    const HELP: &str = "write it like 0.3, without quotes";
    let text = match field.value {
        DeValue::Float(float) => float.as_str(),
        DeValue::Integer(integer) => integer.as_str(),
        _ => return Err(field.create_type_error("a number", HELP)),
    };
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(field.create_value_error(text, "a finite decimal number", HELP)),
    }
}

/// Returns the value that `choices` pairs with the field's keyword.
pub(super) fn parse_choice<T: Copy>(field: Field<'_>, choices: &[(&str, T)]) -> Result<T, ValidationError> {
    let text = parse_string(field)?;
    if let Some(&(_, choice)) = choices.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(&text)) {
        return Ok(choice);
    }
    let keywords: Vec<&str> = choices.iter().map(|&(keyword, _)| keyword).collect();
    Err(field.create_value_error(&text, "an allowed value", suggest_choices(&text, &keywords)))
}

pub(super) fn parse_duration(field: Field<'_>) -> Result<Duration, ValidationError> {
    const HELP: &str = "write it like \"90s\", \"15m\", \"2h\" or \"120d\"";
    let text = field.value.as_str().ok_or_else(|| field.create_type_error("a duration", HELP))?.trim();
    time::parse_duration(text).ok_or_else(|| field.create_value_error(text, "a duration", HELP))
}

/// Returns a duration in whole seconds.
pub(super) fn parse_seconds(field: Field<'_>) -> Result<i64, ValidationError> {
    Ok(parse_duration(field)?.as_secs().cast_signed())
}

/// Returns the seconds between two fetches of a feed.
pub(super) fn parse_fetch_interval(field: Field<'_>) -> Result<i64, ValidationError> {
    let seconds = parse_seconds(field)?;
    if seconds < MIN_FETCH_INTERVAL_SECONDS {
        let minimum = format_exact_duration(MIN_FETCH_INTERVAL_SECONDS);
        return Err(ValidationError::new(
            format!("`{}` is {}; the minimum is {minimum}", field.key, parse_string(field)?),
            format!("use \"{minimum}\" or more"),
        ));
    }
    Ok(seconds)
}

/// Returns a size in bytes. The unit is required, so that "900" meant as megabytes does not empty the site.
pub(super) fn parse_size(field: Field<'_>) -> Result<u64, ValidationError> {
    let text = parse_string(field)?;
    // `ByteSize` accepts only ASCII spaces and letters after the number.
    match text.replace(char::is_whitespace, " ").to_lowercase().parse::<ByteSize>() {
        Ok(size) if text.ends_with(char::is_alphabetic) => Ok(size.as_u64()),
        _ => Err(field.create_value_error(&text, "a size", "write it like \"900MB\" or \"2GB\"")),
    }
}

/// Returns true if `id` is safe as a file name on the site and as a command argument.
pub fn is_feed_id(id: &str) -> bool {
    id.starts_with(char::is_alphanumeric)
        && id.len() <= MAX_FEED_ID_BYTES
        && id.chars().all(|character| character.is_alphanumeric() || matches!(character, '-' | '_' | '.'))
}

pub(super) fn parse_feed_id(field: Field<'_>) -> Result<String, ValidationError> {
    let id = parse_string(field)?;
    if !is_feed_id(&id) {
        return Err(ValidationError::new(
            format!("`{}` is `{id}`, which cannot be an id", field.key),
            format!(
                "use up to {MAX_FEED_ID_BYTES} letters, digits, `-`, `_` and `.`, starting with a letter or digit"
            ),
        ));
    }
    Ok(id)
}

/// Parses an absolute `http` or `https` URL.
pub fn parse_http_url(text: &str) -> Result<Url, ValidationError> {
    parse_url_setting("url", text)
}

/// Parses the HTTP URL in `key`. The error does not quote `text`, which may hold a secret.
pub(super) fn parse_url_setting(key: &str, text: &str) -> Result<Url, ValidationError> {
    match Url::parse(text) {
        Ok(url) if is_http_url(&url) => Ok(url),
        _ => Err(ValidationError::new(
            format!("`{key}` is not an HTTP URL"),
            "write it in full, starting with https:// or http://",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_text<T>(text: &str, parse: fn(Field<'_>) -> Result<T, ValidationError>) -> Result<T, String> {
        parse(Field { key: "limit", value: &DeValue::String(text.into()) }).map_err(|error| error.message)
    }

    #[test]
    fn sizes_have_decimal_and_binary_units() {
        for (text, expected) in [
            ("0b", 0),
            ("12 B", 12),
            ("5.kb", 5_000),
            ("900MB", 900_000_000),
            (" 900\u{A0}mb ", 900_000_000),
            (".5GB", 500_000_000),
            ("1.5KiB", 1536),
            ("3\tMIB", 3 << 20),
            ("2GiB", 2 << 30),
            ("99999999999999999999GB", u64::MAX),
        ] {
            assert_eq!(parse_text(text, parse_size), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_size_needs_one_number_and_a_unit() {
        for text in ["", "900", "1.5", "MB", "-1MB", "1.2.3MB", "1 000MB", "1 parsec"] {
            assert_eq!(
                parse_text(text, parse_size),
                Err(format!("`limit` is `{text}`, which is not a size"))
            );
        }
    }

    #[test]
    fn a_short_fetch_interval_is_reported_with_the_minimum() {
        assert_eq!(parse_text("15m", parse_fetch_interval), Ok(900));
        assert_eq!(parse_text("5m", parse_fetch_interval).unwrap_err(), "`limit` is 5m; the minimum is 15m");
    }
}
