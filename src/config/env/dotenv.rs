//! Reads and writes `.env`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::syntax::{Assignment, parse_assignments};
use crate::config::error::ConfigError;
use crate::config::file::read_optional_file;
use crate::util::atomic_file::replace_file;

pub const ENV_FILE: &str = ".env";

/// Returns an empty string if the file does not exist.
pub fn read_env_text(directory: &Path) -> Result<String, ConfigError> {
    Ok(read_optional_file(directory, ENV_FILE)?.unwrap_or_default())
}

fn parse_env_text(text: &str) -> Result<Vec<Assignment>, ConfigError> {
    parse_assignments(text).map_err(|error| ConfigError::at_line(ENV_FILE, error.line, error.cause))
}

/// The last assignment of a name takes effect.
pub fn parse_variables(text: &str) -> Result<BTreeMap<String, String>, ConfigError> {
    Ok(parse_env_text(text)?.into_iter().map(|assignment| (assignment.name, assignment.value)).collect())
}

/// Returns the variables as Riverlet 0.1.0 read them. It dropped `$name` and inner quotes from an unquoted value.
pub fn parse_legacy_variables(text: &str) -> BTreeMap<String, String> {
    dotenvy::from_read_iter(text.as_bytes()).flatten().collect()
}

/// Adds `variables` to `.env` or replaces their values, and keeps all other text. Only the file's owner may read it.
pub fn write_env_variables(directory: &Path, variables: &[(String, String)]) -> anyhow::Result<()> {
    if variables.is_empty() {
        return Ok(());
    }
    let mut text = read_env_text(directory)?;
    let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let assignments = parse_env_text(&text)?;
    for assignment in assignments.iter().rev() {
        if let Some((_, value)) = variables.iter().find(|(name, _)| *name == assignment.name) {
            text.replace_range(assignment.value_range.clone(), &quote_value(value)?);
        }
    }
    for (name, value) in variables {
        if assignments.iter().all(|assignment| assignment.name != *name) {
            if !text.is_empty() && !text.ends_with('\n') {
                text += line_ending;
            }
            text += &format!("{name}={}{line_ending}", quote_value(value)?);
        }
    }
    replace_file(&directory.join(ENV_FILE), |file| file.write_all(text.as_bytes()))
        .context("cannot write .env")
}

fn quote_value(value: &str) -> Result<String, shlex::QuoteError> {
    // `shlex` writes `a^b` as `a'^b'`, and `gh secret set -f .env` recognises quotes only around a whole value.
    if value.contains('^') && !value.contains(['\'', '\\']) {
        return Ok(format!("'{value}'"));
    }
    // No shell reads the file, so a NUL byte is harmless.
    Ok(shlex::Quoter::new().allow_nul(true).quote(value)?.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_combination_of_special_characters_is_read_back_exactly() {
        const FRAGMENTS: [&str; 18] = [
            "", "n", "'", "\"", "$", "${A}", "#", " ", "\t", "\\", "\n", "\r", "`", "!", "^", "=", "é", "\0",
        ];
        let mut values = vec![String::new()];
        for _ in 0..4 {
            values =
                values.iter().flat_map(|value| FRAGMENTS.map(|suffix| format!("{value}{suffix}"))).collect();
        }
        for value in values {
            let text = format!("FIRST={}\nSECOND=2\n", quote_value(&value).unwrap());
            let variables = parse_variables(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            let parsed: Vec<String> = variables.into_values().collect();
            assert_eq!(parsed, [&value, "2"], "{text:?}");
        }
    }

    #[test]
    fn a_value_with_a_caret_is_quoted_whole() {
        assert_eq!(quote_value("a^b").unwrap(), "'a^b'");
    }

    #[test]
    fn writing_replaces_a_value_and_keeps_all_other_text() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join(ENV_FILE);
        std::fs::write(&path, "# TOKEN=example\nexport TOKEN='old\nlines' # why\nOTHER=1").unwrap();
        write_env_variables(directory.path(), &[("TOKEN".to_owned(), "new value".to_owned())]).unwrap();
        assert_eq!(
            std::fs::read_to_string(path).unwrap(),
            "# TOKEN=example\nexport TOKEN='new value' # why\nOTHER=1"
        );
    }
}
