//! Inputs from outside the repository: the corpus, installed programs and environment variables.
//!
//! A test that needs the corpus or a program is marked `#[ignore = "needs …"]` and fails if it is run without
//! that input. `scripts/test` runs each one whose input is present.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

/// A file or directory of the corpus, with its entry in `expected.json`.
pub struct CorpusCase {
    pub name: String,
    pub path: PathBuf,
    pub expected: Value,
}

/// Returns the path of the corpus directory `name`. Panics if it does not exist.
#[track_caller]
pub fn require_corpus(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus").join(name);
    assert!(directory.is_dir(), "this test needs ../shared/corpus/{name}");
    directory
}

/// Returns the cases in the corpus directory `name`. Panics if there are none.
#[track_caller]
pub fn read_corpus_cases(name: &str) -> Vec<CorpusCase> {
    let directory = require_corpus(name);
    let index: Map<String, Value> =
        serde_json::from_slice(&std::fs::read(directory.join("expected.json")).unwrap()).unwrap();
    assert!(!index.is_empty(), "../shared/corpus/{name}/expected.json lists no cases");
    index
        .into_iter()
        .map(|(name, expected)| CorpusCase { path: directory.join(&name), name, expected })
        .collect()
}

/// Returns the path of the program `name`. Panics if it is not in `PATH`.
#[track_caller]
pub fn require_program(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|error| panic!("this test needs {name}: {error}"))
}

/// Returns the path of the browser that `CHROMIUM` names, or of `chromium`. Panics if it is not installed.
#[track_caller]
pub fn require_chromium() -> String {
    let name = std::env::var("CHROMIUM").unwrap_or_else(|_| "chromium".to_owned());
    require_program(&name).to_str().unwrap().to_owned()
}

/// Returns the number in the environment variable `name`, or `default` if it is not set.
pub fn get_env_number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}
