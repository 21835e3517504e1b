//! Reads the keys of a TOML table. Every error has a file name, a line number and a help text.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::RULES_FILE;
use super::env::ExpandedValue;
use super::error::{ConfigError, ValidationError};
use super::file::TomlFile;
use super::value::{self, Field};
use crate::util::suggest::suggest_choices;

/// A table that has no unknown key. An absent table behaves as an empty one.
pub struct Table<'a> {
    file: &'a TomlFile<'a>,
    entries: Option<&'a DeTable<'a>>,
    /// The byte offset of the table's header, or of its parent's if the table is absent.
    offset: usize,
    defaults: Option<&'a DeTable<'a>>,
}

impl<'a> Table<'a> {
    /// Returns the root table of `file`.
    pub fn from_file(file: &'a TomlFile<'a>, known_keys: &[&str]) -> Result<Self, ConfigError> {
        Self::new(file, &file.root, 0, known_keys)
    }

    /// Returns an error for the first key, in file order, that is not in `known_keys`.
    fn new(
        file: &'a TomlFile<'a>,
        entries: &'a DeTable<'a>,
        offset: usize,
        known_keys: &[&str],
    ) -> Result<Self, ConfigError> {
        let unknown_keys = entries.keys().filter(|key| !known_keys.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown_keys.min_by_key(|key| key.span().start) {
            let name = key.get_ref();
            let help = match name.as_ref() {
                "rule" => format!("rules belong in {RULES_FILE}, each under [[rule]]"),
                _ => suggest_choices(name, known_keys),
            };
            let error = ValidationError::new(format!("unknown key `{name}`"), help);
            return Err(file.locate_error(key.span().start, error));
        }
        Ok(Self { file, entries: Some(entries), offset, defaults: None })
    }

    /// Makes the keys that this table lacks take their values from `defaults`.
    pub fn with_defaults(self, defaults: &Self) -> Self {
        Self { defaults: defaults.entries, ..self }
    }

    pub fn is_present(&self) -> bool {
        self.entries.is_some()
    }

    pub fn get_line_number(&self) -> usize {
        self.file.get_line_number(self.offset)
    }

    fn find_value(&self, key: &str) -> Option<&'a Spanned<DeValue<'a>>> {
        self.entries.into_iter().chain(self.defaults).find_map(|entries| entries.get(key))
    }

    /// Locates `error` at the line of `key`, or at the table's header if `key` is absent.
    pub fn locate_error(&self, key: &str, error: ValidationError) -> ConfigError {
        let offset = self.find_value(key).map_or(self.offset, |value| value.span().start);
        self.file.locate_error(offset, error)
    }

    /// Returns an error located as by [`Self::locate_error`].
    pub fn create_error(
        &self,
        key: &str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> ConfigError {
        self.locate_error(key, ValidationError::new(message, help))
    }

    /// Returns the value of `key` converted by `parse`, or `None` if `key` is absent.
    pub fn get_optional<T>(
        &self,
        key: &str,
        parse: impl FnOnce(Field<'_>) -> Result<T, ValidationError>,
    ) -> Result<Option<T>, ConfigError> {
        let Some(value) = self.find_value(key) else { return Ok(None) };
        parse(Field { key, value: value.get_ref() }).map(Some).map_err(|error| self.locate_error(key, error))
    }

    /// Returns the value of `key` converted by `parse`, or an error if `key` is absent.
    pub fn get_required<T>(
        &self,
        key: &str,
        parse: impl FnOnce(Field<'_>) -> Result<T, ValidationError>,
    ) -> Result<T, ConfigError> {
        self.get_optional(key, parse)?.ok_or_else(|| {
            let help = format!("add a line `{key} = \"…\"` below this one");
            self.create_error(key, format!("`{key}` is missing"), help)
        })
    }

    /// Returns the required HTTP URL in `key`, with its variables expanded.
    pub fn get_expanded_url(&self, key: &str) -> Result<ExpandedValue, ConfigError> {
        let template = self.get_required(key, value::parse_string)?;
        self.expand_template(key, template, |url| {
            value::parse_url_setting(key, url)?;
            Ok(())
        })
    }

    /// Expands each `${VAR}` in `template`, the value of `key`, and calls `validate` on the result.
    ///
    /// If a variable is unset, skips `validate` and records the error in the file instead of returning it.
    pub fn expand_template(
        &self,
        key: &str,
        template: String,
        validate: impl FnOnce(&str) -> Result<(), ValidationError>,
    ) -> Result<ExpandedValue, ConfigError> {
        let expanded =
            self.file.env.expand_variables(template).map_err(|error| self.locate_error(key, error))?;
        if let Some(name) = &expanded.unset_variable {
            self.file.unset_variable_error.get_or_init(|| {
                let help = format!("add {name}=… to .env, or set it in the environment");
                self.create_error(key, format!("${{{name}}} is not set"), help)
            });
        } else {
            validate(&expanded.value).map_err(|error| self.locate_error(key, error))?;
        }
        Ok(expanded)
    }

    /// Returns the table `[key]`, which may be absent.
    pub fn get_table(&self, key: &str, known_keys: &[&str]) -> Result<Self, ConfigError> {
        let Some(value) = self.find_value(key) else {
            return Ok(Self { file: self.file, entries: None, offset: self.offset, defaults: None });
        };
        let Some(entries) = value.get_ref().as_table() else {
            return Err(self.create_error(
                key,
                format!("`{key}` must be one table"),
                format!("write [{key}]"),
            ));
        };
        Self::new(self.file, entries, value.span().start, known_keys)
    }

    /// Returns the tables `[[key]]` in file order.
    pub fn get_table_array(&self, key: &str, known_keys: &[&str]) -> Result<Vec<Self>, ConfigError> {
        let Some(value) = self.find_value(key) else { return Ok(Vec::new()) };
        let create_type_error = || {
            let help = format!("write [[{key}]], with two brackets");
            self.create_error(key, format!("`{key}` must be an array of tables"), help)
        };
        let mut tables = Vec::new();
        for element in value.get_ref().as_array().ok_or_else(create_type_error)?.iter() {
            let entries = element.get_ref().as_table().ok_or_else(create_type_error)?;
            tables.push(Self::new(self.file, entries, element.span().start, known_keys)?);
        }
        Ok(tables)
    }
}
