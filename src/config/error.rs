//! Errors in the configuration or in a command's arguments.

use std::fmt;

/// An invalid value, without its location.
#[derive(Clone, Debug)]
pub struct ValidationError {
    pub message: String,
    /// How to correct the value.
    pub help: String,
}

impl ValidationError {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }

    pub(super) fn with_help(self, help: &str) -> Self {
        Self::new(self.message, help)
    }
}

/// Invalid usage or configuration, which causes exit status 2.
#[derive(Clone, Debug)]
pub struct ConfigError {
    /// `FILE:LINE`.
    location: Option<String>,
    message: String,
    help: String,
}

impl ConfigError {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { location: None, message: message.into(), help: help.into() }
    }

    /// `line` starts at 1.
    pub fn at_line(file_name: &str, line: usize, error: ValidationError) -> Self {
        Self { location: Some(format!("{file_name}:{line}")), message: error.message, help: error.help }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{location}: ")?;
        }
        write!(formatter, "{}\n  help: {}", self.message, self.help)
    }
}

impl std::error::Error for ConfigError {}
