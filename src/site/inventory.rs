//! Tells Riverlet's pages and output feeds from the user's files, whose names may have the same form.
//!
//! Each build lists its pages in a file in its home directory, so the list survives the loss of the database and is
//! readable only by those who can read the pages.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;
use memchr::memmem;

use super::output_feeds::EXTENSIONS;
use super::paths::{self, FRONT_PAGE_FILE, MANIFEST_FILE};

/// One path on each line. It never lists an output feed, whose path contains a token.
pub const INVENTORY_FILE: &str = ".riverlet-pages";
/// The start of the id of every output feed and of every item in one.
const OUTPUT_ID_PREFIX: &[u8] = b"urn:riverlet:";

/// The pages that Riverlet has written in one home directory.
pub struct Inventory {
    file_path: PathBuf,
    page_paths: Mutex<BTreeSet<String>>,
}

impl Inventory {
    /// Reads the inventory. For a build that has none, as those of Riverlet 0.1.0, it is created from those of
    /// `existing_paths` that are in `expected_pages` or are recognisable as generated.
    pub fn load(
        home_directory: &Path,
        existing_paths: &[String],
        expected_pages: &HashSet<String>,
    ) -> io::Result<Self> {
        let file_path = home_directory.join(INVENTORY_FILE);
        let mut page_paths = BTreeSet::new();
        if file_path.exists() {
            page_paths.extend(String::from_utf8_lossy(&fs::read(&file_path)?).lines().map(str::to_owned));
        } else if existing_paths.iter().any(|path| paths::is_data_file_or_asset(path)) {
            let is_page =
                |path: &&String| expected_pages.contains(*path) || is_generated_page(home_directory, path);
            page_paths.extend(existing_paths.iter().filter(is_page).cloned());
            fs::write(&file_path, format_inventory(&page_paths))?;
        }
        Ok(Self { file_path, page_paths: Mutex::new(page_paths) })
    }

    pub fn contains_page(&self, path: &str) -> bool {
        self.page_paths.lock().unwrap_or_else(PoisonError::into_inner).contains(path)
    }

    /// Call it before writing the page, so that an interrupted build leaves no page unlisted.
    pub fn add_page(&self, path: &str) -> io::Result<()> {
        let mut page_paths = self.page_paths.lock().unwrap_or_else(PoisonError::into_inner);
        if paths::is_output_feed_file(path) || !page_paths.insert(path.to_owned()) {
            return Ok(());
        }
        fs::File::options()
            .create(true)
            .append(true)
            .open(&self.file_path)?
            .write_all(format!("{path}\n").as_bytes())
    }
}

/// Returns the content of [`INVENTORY_FILE`] for `page_paths`.
pub fn format_inventory<'a>(page_paths: impl IntoIterator<Item = &'a String>) -> String {
    let sorted_paths: BTreeSet<&String> =
        page_paths.into_iter().filter(|path| !paths::is_output_feed_file(path)).collect();
    sorted_paths.into_iter().map(|path| format!("{path}\n")).collect()
}

/// Returns true if `path` is in every build, is the page of a day, or is a page that loads a build's assets.
fn is_generated_page(home_directory: &Path, path: &str) -> bool {
    if path == FRONT_PAGE_FILE || path == MANIFEST_FILE || paths::is_day_page(path) {
        return true;
    }
    paths::has_page_name(path)
        && fs::read_to_string(home_directory.join(path)).is_ok_and(|html| {
            html.match_indices("assets/").any(|(offset, _)| paths::is_data_file_or_asset(&html[offset..]))
        })
}

/// Returns true if a build wrote the document at `path`, which is relative to the directory of an output feed.
pub fn is_output_feed_document(feed_directory: &Path, path: &str) -> bool {
    let Some((stem, extension)) = path.rsplit_once('.') else { return false };
    if !EXTENSIONS.contains(&extension) {
        return false;
    }
    // A theme's templates may omit the ids, but a build writes every format.
    EXTENSIONS.iter().all(|extension| feed_directory.join(format!("{stem}.{extension}")).exists())
        || fs::read(feed_directory.join(path))
            .is_ok_and(|content| memmem::find(&content, OUTPUT_ID_PREFIX).is_some())
}
