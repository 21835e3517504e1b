//! Publishes the files in a theme's `static/` directory.

use anyhow::{Context, Result};

use super::Theme;
use super::minify::minify_script;
use crate::site::output::Output;
use crate::site::size::Size;

const STATIC_PREFIX: &str = "static/";

/// The published static files of a theme.
pub struct Assets {
    /// `assets/HASH/`. The hash covers every source file, so browsers can cache the files indefinitely.
    pub directory: String,
    /// Paths within that directory.
    pub files: Vec<String>,
    pub(in crate::site) size: Size,
}

impl Assets {
    /// Returns the path of each file, relative to the front page.
    pub fn iter_paths(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|file| format!("{}{file}", self.directory))
    }
}

impl Theme {
    /// Writes the static files that the site lacks. Bundled scripts are minified, and all other files are copied.
    pub(in crate::site) fn write_assets(&self, output: &Output) -> Result<Assets> {
        let assets_directory = format!("assets/{:016x}/", self.hash_files_under(STATIC_PREFIX));
        let mut files = Vec::new();
        let mut size = Size::default();
        for (theme_path, file) in &self.files {
            let Some(relative_path) = theme_path.strip_prefix(STATIC_PREFIX) else { continue };
            let output_path = format!("{assets_directory}{relative_path}");
            let byte_count = if file.is_bundled && relative_path.ends_with(".js") {
                write_minified_script(output, &output_path, &file.content)
                    .with_context(|| format!("cannot publish the theme's {theme_path}"))?
            } else {
                output.write_file(&output_path, &file.content)?;
                file.content.len() as u64
            };
            files.push(relative_path.to_owned());
            size += Size::of_file(byte_count);
        }
        Ok(Assets { directory: assets_directory, files, size })
    }
}

/// Minifies and writes `source` unless `output_path` already holds it. Returns the length of the published file.
fn write_minified_script(output: &Output, output_path: &str, source: &[u8]) -> Result<u64> {
    // The path includes the hash of the sources, so an intact file at that path is current.
    if let Some(byte_count) = output.get_intact_file_length(output_path) {
        return Ok(byte_count);
    }
    let minified = minify_script(str::from_utf8(source)?)?;
    output.write_file(output_path, minified.as_bytes())?;
    Ok(minified.len() as u64)
}
