//! The GitHub Actions runner's interface: variables, the triggering event and step outputs.

use std::io::Write;
use std::{env, fs};

use anyhow::Result;
use serde_json::Value;

use crate::config::ConfigError;

/// Returns a variable that the runner always sets.
pub fn get_variable(name: &str) -> Result<String, ConfigError> {
    env::var(name).map_err(|_| {
        ConfigError::new(
            format!("{name} is not set: this command runs only in a GitHub workflow"),
            "`riverlet init --github` writes one",
        )
    })
}

/// Returns an input of a manual run, or an empty string. It is read from the event file, because the log shows
/// a step's script and variables.
pub fn read_input(name: &str) -> Result<String> {
    let event: Value = serde_json::from_slice(&fs::read(get_variable("GITHUB_EVENT_PATH")?)?)?;
    Ok(event["inputs"][name].as_str().unwrap_or_default().to_owned())
}

pub fn set_step_output(name: &str, value: &str) -> Result<()> {
    let mut output_file = fs::OpenOptions::new().append(true).open(get_variable("GITHUB_OUTPUT")?)?;
    Ok(writeln!(output_file, "{name}={value}")?)
}
