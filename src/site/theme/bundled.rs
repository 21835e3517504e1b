//! The contents of `themes/` and `client/`, which are embedded in the binary.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// The theme that supplies every file that another theme lacks.
const BASE_THEME: &str = "river";

#[derive(rust_embed::Embed)]
#[folder = "themes"]
struct ThemeFiles;

#[derive(rust_embed::Embed)]
#[folder = "client"]
struct ClientFiles;

pub fn list_theme_names() -> BTreeSet<String> {
    ThemeFiles::iter().filter_map(|path| Some(path.split_once('/')?.0.to_owned())).collect()
}

/// Returns the bundled files of a theme, by path within the theme: the client, then `BASE_THEME`, then `theme_name`
/// if it is bundled. A later file replaces an earlier one with the same path.
pub fn load_files(theme_name: &str) -> BTreeMap<String, Cow<'static, [u8]>> {
    let mut files = BTreeMap::new();
    for client_path in ClientFiles::iter() {
        if let Some(theme_path) = map_client_path(&client_path)
            && let Some(file) = ClientFiles::get(&client_path)
        {
            files.insert(theme_path, file.data);
        }
    }
    for name in [BASE_THEME, theme_name] {
        let prefix = format!("{name}/");
        for path in ThemeFiles::iter() {
            if let Some(theme_path) = path.strip_prefix(&prefix)
                && let Some(file) = ThemeFiles::get(&path)
            {
                files.insert(theme_path.to_owned(), file.data);
            }
        }
    }
    files
}

/// Returns the path within a theme of a file in `client/`, or `None` if browsers do not need the file.
fn map_client_path(client_path: &str) -> Option<String> {
    if client_path.ends_with(".d.ts") {
        None
    } else if client_path.starts_with("manage/") {
        Some(client_path.to_owned())
    } else if client_path == "worker.js" {
        // A service worker controls only its own directory, so it has to be beside `index.html`.
        Some(format!("top/{client_path}"))
    } else {
        Some(format!("static/{client_path}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_theme_has_the_client_at_the_documented_paths() {
        let expected_paths = [
            "static/boot.js",
            "static/js/main.js",
            "static/lazy/main.js",
            "static/lazy/vendor/lean-qr.txt",
            "top/worker.js",
            "manage/colours.js",
            "manage/feeds/main.js",
            "manage/repair/main.js",
        ];
        for theme_name in ["river", "terminal", "not-bundled"] {
            let files = load_files(theme_name);
            for path in expected_paths {
                assert!(files.contains_key(path), "theme {theme_name} lacks {path}");
            }
            assert!(!files.keys().any(|path| path.ends_with(".d.ts")));
        }
    }
}
