//! Reads a configuration file and parses its TOML syntax.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::Path;

use toml::de::DeTable;

use super::env::Env;
use super::error::{ConfigError, ValidationError};
use crate::parser::decode_text;

/// Returns the text of the file, in whatever encoding it was saved, or `None` if it does not exist.
pub fn read_optional_file(directory: &Path, file_name: &str) -> Result<Option<String>, ConfigError> {
    let bytes = match std::fs::read(directory.join(file_name)) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => {
            return Err(ConfigError::new(
                format!("cannot read {file_name}: {error}"),
                "check its permissions",
            ));
        }
    };
    let text = decode_text(&bytes, None);
    // A file without any line feed may end its lines with carriage returns.
    Ok(Some(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") }))
}

/// A parsed TOML document that maps byte offsets to line numbers.
pub struct TomlFile<'a> {
    name: &'static str,
    line_offsets: Vec<usize>,
    pub root: DeTable<'a>,
    pub env: &'a Env,
    /// The error for the first unset variable that was expanded.
    pub unset_variable_error: OnceCell<ConfigError>,
}

impl<'a> TomlFile<'a> {
    pub fn parse(name: &'static str, text: &'a str, env: &'a Env) -> Result<Self, ConfigError> {
        let mut line_offsets = vec![0];
        line_offsets.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        match DeTable::parse(text) {
            Ok(root) => Ok(Self {
                name,
                line_offsets,
                root: root.into_inner(),
                env,
                unset_variable_error: OnceCell::new(),
            }),
            Err(error) => {
                let line = find_line_number(&line_offsets, error.span().map_or(0, |span| span.start));
                let message = error.message().trim().replace('\n', ": ");
                let help = choose_syntax_help(text.lines().nth(line - 1).unwrap_or_default(), &message);
                Err(ConfigError::at_line(name, line, ValidationError::new(message, help)))
            }
        }
    }

    pub fn get_line_number(&self, offset: usize) -> usize {
        find_line_number(&self.line_offsets, offset)
    }

    pub fn locate_error(&self, offset: usize, error: ValidationError) -> ConfigError {
        ConfigError::at_line(self.name, self.get_line_number(offset), error)
    }
}

fn find_line_number(line_offsets: &[usize], offset: usize) -> usize {
    line_offsets.partition_point(|&line_offset| line_offset <= offset)
}

/// The `toml` crate has no error kinds, so the hint depends on `parser_message`.
fn choose_syntax_help(line_text: &str, parser_message: &str) -> &'static str {
    if line_text.contains(['“', '”', '‘', '’']) {
        "the line has curly quotes; TOML needs straight ones: \" or '"
    } else if line_text.contains(['\u{A0}', '\u{200B}', '\u{3000}', '\u{FEFF}']) {
        "the line has a non-breaking or invisible space; retype it with ordinary spaces"
    } else if line_text.trim_start().starts_with("```") {
        "the line is a Markdown code fence; delete it, and the one that matches it"
    } else if parser_message.contains("duplicate") {
        "set each key once and write each table such as [defaults] once; start each feed with [[feed]] and each rule \
         with [[rule]]"
    } else if parser_message.contains("escape") {
        "put a string that has a backslash in single quotes"
    } else {
        "write each line as `key = \"text\"`, under a table header such as [[feed]] or [[rule]]"
    }
}
