//! Lists the real pages in the corpus directory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

/// Returns the path of the file named `file_name` for each article that has one, sorted.
pub fn list_article_files(corpus: &Path, file_name: &str) -> Result<Vec<PathBuf>> {
    let directories = list_directory(&corpus.join("articles"))?;
    Ok(directories.iter().map(|directory| directory.join(file_name)).filter(|path| path.is_file()).collect())
}

/// Returns the paths of the HTML list pages, sorted.
pub fn list_listing_files(corpus: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = list_directory(&corpus.join("listings"))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "html"));
    Ok(paths)
}

/// Returns the sorted paths in `directory`, or an error if it is empty.
fn list_directory(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        paths.push(entry?.path());
    }
    ensure!(!paths.is_empty(), "directory {} is empty", directory.display());
    paths.sort();
    Ok(paths)
}
