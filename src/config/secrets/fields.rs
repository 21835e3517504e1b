//! Splits a feed's URL and headers into the values that may be credentials.

use super::candidates::parse_origin;
use super::classify::is_credential_header;
use super::detect::{UrlParts, find_credentials};
use crate::config::env::ExpandedValue;

/// The variable that a value comes from.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub is_url: bool,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The name of the parameter, header or cookie; empty for a path segment.
    pub name: &'a str,
    pub value: &'a str,
    pub is_cookie: bool,
    /// `None` for a value that is written in `feeds.toml`.
    pub variable: Option<Variable<'a>>,
}

impl<'a> Field<'a> {
    fn new(name: &'a str, value: &'a str) -> Self {
        Self { name, value, is_cookie: false, variable: None }
    }
}

/// Returns the values of `url` that come from a variable or that [`find_credentials`] finds, and the values of
/// `headers` that come from a variable or belong to a header for credentials.
pub fn list_fields<'a>(url: &'a ExpandedValue, headers: &'a [(String, ExpandedValue)]) -> Vec<Field<'a>> {
    let root_url = parse_origin(&url.value).unwrap_or_default() + "/";
    let mut fields = Vec::new();
    for (name, setting) in headers {
        for field in split_header(name, &setting.value) {
            fields.extend(attribute_to_variables(field, setting, &root_url));
            if setting.variables.is_empty() && is_credential_header(name) {
                fields.push(field);
            }
        }
    }

    let credentials: Vec<&str> =
        find_credentials(&url.value).into_iter().map(|range| &url.value[range]).collect();
    for field in split_url(&url.value) {
        let variable_fields = attribute_to_variables(field, url, &root_url);
        let is_from_variable = variable_fields.iter().any(|other| other.value == field.value);
        fields.extend(variable_fields);
        if !is_from_variable && credentials.iter().any(|credential| credential.contains(field.value)) {
            fields.push(field);
        }
    }
    fields
}

/// Returns the parts of `field` that come from the variables of `setting`. A variable that is part of `root_url`
/// only locates the server, and is skipped.
fn attribute_to_variables<'a>(
    field: Field<'a>,
    setting: &'a ExpandedValue,
    root_url: &str,
) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for (name, value) in &setting.variables {
        if field.value.is_empty() || root_url.contains(value.as_str()) {
            continue;
        }
        let variable = Some(Variable { name, value, is_url: parse_origin(value).is_some() });
        if field.value.contains(value.as_str()) {
            fields.push(Field { value, variable, ..field });
        } else if value.contains(field.value) {
            fields.push(Field { variable, ..field });
        }
    }
    fields
}

pub fn split_url(url: &str) -> Vec<Field<'_>> {
    let Some(parts) = UrlParts::split(url) else { return Vec::new() };
    let mut fields = Vec::new();
    if let Some(userinfo) = parts.userinfo {
        let (user, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));
        fields.extend([Field::new("user", user), Field::new("password", password)]);
    }
    fields.extend(parts.iter_segments().map(|segment| Field::new("", segment)));
    fields.extend(parts.iter_parameters().map(|(name, value)| Field::new(name, value)));
    fields
}

fn split_header<'a>(name: &'a str, value: &'a str) -> Vec<Field<'a>> {
    if name.eq_ignore_ascii_case("cookie") {
        let cookies =
            value.split(';').map(|cookie| cookie.trim().split_once('=').unwrap_or(("", cookie.trim())));
        cookies
            .map(|(name, value)| Field { is_cookie: true, ..Field::new(name, value.trim_matches('"')) })
            .collect()
    } else if parse_origin(value).is_some() {
        split_url(value)
    } else {
        // A value such as `Bearer token` or `user:password` may be echoed in parts.
        let parts = value.split([' ', ':', ';', ',', '"']).map(|part| part.trim_end_matches('='));
        parts.flat_map(|part| part.rsplit('=').next()).map(|part| Field::new(name, part)).collect()
    }
}
