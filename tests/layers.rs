//! Checks the source against the layers of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

/// A module may import only from earlier rows.
const LAYERS: &[&[&str]] = &[
    &["util"],
    &["domain"],
    &["parser"],
    &["config", "store"],
    &["http", "project"],
    &["feeds"],
    &["items"],
    &["update"],
    &["site", "sync", "summary", "transfer"],
    &["notify"],
    &["commands"],
    &["server", "deploy"],
    &["cli"],
];

struct SourceFile {
    path: PathBuf,
    /// The top-level module.
    module: String,
    text: String,
}

/// Returns every Rust file in a directory of `src/`.
fn list_source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in WalkDir::new(&root).min_depth(2) {
        let full_path = entry.unwrap().into_path();
        if full_path.extension() == Some("rs".as_ref()) {
            let path = full_path.strip_prefix(&root).unwrap().to_owned();
            let module = path.iter().next().unwrap().to_string_lossy().into_owned();
            files.push(SourceFile { path, module, text: fs::read_to_string(full_path).unwrap() });
        }
    }
    assert!(files.len() > LAYERS.len());
    files
}

fn find_layer(module: &str) -> usize {
    LAYERS.iter().position(|row| row.contains(&module)).unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

/// Returns the top-level modules that `text` names, as `crate::a::…` or in `crate::{a, b::…}`.
fn list_imported_modules(text: &str) -> Vec<String> {
    let crate_path = Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap();
    let list_element = Regex::new(r"(\w+)(::\w+)*(::\{[^}]*\})?").unwrap();
    let mut modules = Vec::new();
    for path in crate_path.captures_iter(text) {
        modules.extend(list_element.captures_iter(&path[1]).map(|element| element[1].to_owned()));
    }
    modules
}

#[test]
fn modules_import_only_from_earlier_layers() {
    let mut violations = Vec::new();
    for SourceFile { path, module, text } in list_source_files() {
        for imported in list_imported_modules(&text) {
            if imported != module && find_layer(&imported) >= find_layer(&module) {
                violations.push(format!("{} imports {imported}", path.display()));
            }
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn domain_and_parser_use_no_io_and_no_clock() {
    let forbidden = Regex::new(r"\b(fs|process|env|clock|tokio|reqwest|rusqlite)::|::now\(").unwrap();
    for SourceFile { path, module, text } in list_source_files() {
        let is_test_file = path.to_string_lossy().contains("tests");
        if matches!(module.as_str(), "domain" | "parser") && !is_test_file {
            assert_eq!(forbidden.find(&text).map(|found| found.as_str()), None, "{}", path.display());
        }
    }
}
