//! Variables from the process environment and `.env`, and their expansion in settings.

mod dotenv;
mod syntax;

use std::collections::BTreeMap;
use std::path::Path;

pub use dotenv::{ENV_FILE, write_env_variables};

use super::error::{ConfigError, ValidationError};

/// The process environment takes precedence over `.env`.
#[derive(Clone, Default)]
pub struct Env {
    file_variables: BTreeMap<String, String>,
    legacy_file_variables: BTreeMap<String, String>,
}

/// A setting that may contain variables. It implements neither `Debug` nor `Display`, so it cannot be logged.
#[derive(Clone, Default)]
pub struct ExpandedValue {
    /// The setting as written in the file, with each `${VAR}` unexpanded.
    pub template: String,
    pub value: String,
    /// The name and value of each variable that was expanded.
    pub variables: Vec<(String, String)>,
    /// The first variable that is not set. Such a variable expands to an empty string.
    pub unset_variable: Option<String>,
}

impl Env {
    pub fn load(directory: &Path) -> Result<Self, ConfigError> {
        let text = dotenv::read_env_text(directory)?;
        Ok(Self {
            file_variables: dotenv::parse_variables(&text)?,
            legacy_file_variables: dotenv::parse_legacy_variables(&text),
        })
    }

    /// Returns the environment as Riverlet 0.1.0 read it, for the keys that it derived from a truncated secret.
    pub fn to_legacy_env(&self) -> Self {
        Self { file_variables: self.legacy_file_variables.clone(), ..Self::default() }
    }

    /// Returns the trimmed value. An empty value counts as unset, because CI passes an undefined secret that way.
    pub fn get(&self, name: &str) -> Option<String> {
        let values = [std::env::var(name).ok(), self.file_variables.get(name).cloned()];
        values.into_iter().flatten().map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
    }

    /// Sets a variable in memory, as if it were in `.env`.
    pub fn set(&mut self, name: &str, value: &str) {
        self.file_variables.insert(name.to_owned(), value.to_owned());
    }

    /// Returns true if the process environment sets `name`, so that its value in `.env` is ignored.
    pub fn is_set_in_process(name: &str) -> bool {
        Self::default().get(name).is_some()
    }

    /// Returns true in a CI job, whose log may be public.
    pub fn is_ci() -> bool {
        std::env::var("CI").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"))
    }

    /// Replaces each `${VAR}` in `template`. Returns an error if a `${` does not start a variable reference.
    pub fn expand_variables(&self, template: String) -> Result<ExpandedValue, ValidationError> {
        let mut expanded = ExpandedValue::default();
        let mut remainder = template.as_str();
        while let Some((literal, reference)) = remainder.split_once("${") {
            let (name, suffix) = match reference.split_once('}') {
                Some((name, suffix)) if is_variable_name(name.trim()) => (name.trim(), suffix),
                _ => {
                    let message = "`${` is not followed by a variable name and `}`";
                    return Err(ValidationError::new(message, "write it like ${MY_TOKEN}"));
                }
            };
            expanded.value.push_str(literal);
            if let Some(value) = self.get(name) {
                expanded.value.push_str(&value);
                expanded.variables.push((name.to_owned(), value));
            } else if expanded.unset_variable.is_none() {
                expanded.unset_variable = Some(name.to_owned());
            }
            remainder = suffix;
        }
        expanded.value.push_str(remainder);
        Ok(ExpandedValue { template, ..expanded })
    }
}

pub fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Returns `${name}`.
pub(super) fn format_placeholder(name: &str) -> String {
    format!("${{{name}}}")
}
