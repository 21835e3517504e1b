//! The files and compiled templates of a theme: the bundled files, overridden one by one by the river's own.
//! `docs/theming.md` describes the layout.

mod assets;
mod bundled;
mod minify;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tera::{Kwargs, State, Tera, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use assets::Assets;

use crate::config::{Config, ConfigError};
use crate::util::suggest;

pub struct Theme {
    /// By path within the theme, such as `static/js/main.js`.
    files: BTreeMap<String, ThemeFile>,
    tera: Tera,
}

struct ThemeFile {
    content: Cow<'static, [u8]>,
    /// False if the river's `themes/` directory adds this file or changes its content.
    is_bundled: bool,
}

impl Theme {
    /// Loads the theme that `site.theme` names.
    ///
    /// Returns a `ConfigError` if no such theme exists or one of its templates does not compile.
    pub fn load(config: &Config) -> Result<Self> {
        let name = config.site.theme.as_str();
        let user_files = list_visible_files(&config.directory.join("themes").join(name))?;
        let bundled_names = bundled::list_theme_names();
        let bundled_names: Vec<&str> = bundled_names.iter().map(String::as_str).collect();
        if user_files.is_empty() && !bundled_names.contains(&name) {
            let message = format!("feeds.toml: no theme `{name}` is bundled or in themes/");
            return Err(ConfigError::new(message, suggest::suggest_choices(name, &bundled_names)).into());
        }

        let mut files = BTreeMap::new();
        for (theme_path, content) in bundled::load_files(name) {
            files.insert(theme_path, ThemeFile { content, is_bundled: true });
        }
        for (theme_path, disk_path) in user_files {
            let content =
                std::fs::read(&disk_path).with_context(|| format!("cannot read {}", disk_path.display()))?;
            let is_bundled = files.get(&theme_path).is_some_and(|file| *file.content == content);
            files.insert(theme_path, ThemeFile { content: content.into(), is_bundled });
        }

        let tera = compile_templates(&files)
            .map_err(|error| ConfigError::new(format!("theme `{name}`: {error}"), "see docs/theming.md"))?;
        Ok(Self { files, tera })
    }

    /// Renders a template. Its name is its path within the theme, without a leading `templates/`.
    pub fn render_template(&self, template_name: &str, context: &tera::Context) -> Result<String> {
        self.tera
            .render(template_name, context)
            .with_context(|| format!("the theme's {template_name} cannot be rendered"))
    }

    /// Returns the source of the file at `path` within the theme, or `None` if there is no such file.
    pub fn get_file(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(|file| &*file.content)
    }

    /// Returns the rest of the path, and the source, of each file whose path starts with `prefix`.
    pub(super) fn iter_files_under<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        self.files.iter().filter_map(move |(path, file)| Some((path.strip_prefix(prefix)?, &*file.content)))
    }

    /// Returns the published names of the files in `top/`, which are written beside `index.html`.
    pub(super) fn list_top_files(&self) -> Vec<&str> {
        self.iter_files_under("top/").map(|(name, _)| name.trim_end_matches(".tera")).collect()
    }

    /// Returns a hash of the paths and sources of the files whose paths start with `prefix`.
    pub(super) fn hash_files_under(&self, prefix: &str) -> u64 {
        let mut hash = 0;
        for (path, content) in self.iter_files_under(prefix) {
            hash = xxh3_64_with_seed(path.as_bytes(), hash);
            hash = xxh3_64_with_seed(content, hash);
        }
        hash
    }
}

/// Returns the Tera name of the file at `theme_path`, or `None` if it is not a template.
fn get_template_name(theme_path: &str) -> Option<&str> {
    if let Some(name) = theme_path.strip_prefix("templates/") {
        Some(name)
    } else if theme_path.starts_with("mail/")
        || theme_path.starts_with("feeds/")
        || theme_path.ends_with(".tera")
    {
        Some(theme_path)
    } else {
        None
    }
}

fn compile_templates(files: &BTreeMap<String, ThemeFile>) -> Result<Tera, tera::Error> {
    let mut tera = Tera::default();
    tera.register_filter("json", |value: Value, _: Kwargs, _: &State<'_>| {
        serde_json::to_string(&value).unwrap_or_default()
    });
    let templates = files.iter().filter_map(|(path, file)| {
        Some((get_template_name(path)?, crate::parser::decode_text(&file.content, None)))
    });
    tera.add_raw_templates(templates)?;
    Ok(tera)
}

/// Returns the files below `directory`, by their relative paths with `/` as the separator.
///
/// Follows symbolic links and skips hidden entries. Returns no files if `directory` does not exist.
pub(super) fn list_visible_files(directory: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    if !directory.is_dir() {
        return Ok(files);
    }
    let entries = walkdir::WalkDir::new(directory).follow_links(true).min_depth(1).into_iter();
    for entry in entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let relative_path = entry.path().strip_prefix(directory)?.to_string_lossy().replace('\\', "/");
            files.insert(relative_path, entry.into_path());
        }
    }
    Ok(files)
}
