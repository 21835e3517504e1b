//! Import, export and backup.

pub mod backup;
pub mod export;
mod export_format;
pub mod import;

use std::fmt::Display;

use anyhow::anyhow;

fn unsupported_version_error(version: impl Display, max_version: u32) -> anyhow::Error {
    anyhow!("the file has version {version}, and this Riverlet reads up to {max_version}")
}
