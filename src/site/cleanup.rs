//! Removes the files that Riverlet wrote and no longer needs. The user's own files are never removed.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use foldhash::HashSet;

use super::build_cache::{BuildCache, SupersededFile};
use super::data_file::DataFile;
use super::file_system::{list_files, list_token_directories, remove_file};
use super::hosting::BLANK_PAGE;
use super::inventory::{INVENTORY_FILE, Inventory, format_inventory, is_output_feed_document};
use super::output::Output;
use super::output_feeds::FEEDS_INDEX_FILE;
use super::paths;
use super::size::Size;
use crate::util::time::DAY;

/// How long a superseded file is kept, since an open tab requests the files of the manifest that it loaded.
const GRACE_PERIOD_SECONDS: i64 = DAY;

/// The content-addressed files that the current manifest and pages refer to.
pub struct LiveFiles {
    pub data_files: Vec<DataFile>,
    /// The assets and images.
    pub paths: HashSet<String>,
}

/// Removes the files of earlier builds that are neither in `live_files` nor pages in `cache`.
///
/// A superseded content-addressed file stays for the grace period if it fits within `remaining_budget`.
pub fn remove_stale_files(
    output: &Output,
    live_files: &LiveFiles,
    previous_cache: &BuildCache,
    cache: &mut BuildCache,
    remaining_budget: Size,
    now: i64,
) -> Result<()> {
    let mut live_pages: HashSet<String> = cache.iter_page_files().map(|file| file.path.clone()).collect();
    live_pages.insert(paths::MANIFEST_FILE.to_owned());
    for file in previous_cache.iter_page_files() {
        if !live_pages.contains(&file.path) && !file.path.ends_with(FEEDS_INDEX_FILE) {
            output.remove_file(&file.path)?;
        }
    }

    cache.superseded_files.clear();
    for path in output.list_paths_except(&live_files.data_files) {
        if live_files.paths.contains(&path) {
            continue;
        }
        if paths::is_temporary_file(&path)
            || (output.inventory.contains_page(&path) && !live_pages.contains(&path))
        {
            output.remove_file(&path)?;
        } else if paths::is_content_addressed(&path) {
            let file = match previous_cache.superseded_files.get(&path) {
                Some(&file) => file,
                None => SupersededFile {
                    superseded_at: now,
                    byte_count: output.get_file_length(&path).unwrap_or(0),
                },
            };
            cache.superseded_files.insert(path, file);
        }
    }

    let superseded_budget = if cache.must_purge_superseded { Size::default() } else { remaining_budget };
    expire_superseded_files(output, &mut cache.superseded_files, superseded_budget, now)?;
    cache.must_purge_superseded = false;
    remove_stale_output_feeds(&output.get_site_directory(), &live_pages)?;
    output.write_file(INVENTORY_FILE, format_inventory(&live_pages).as_bytes())
}

/// Removes each output feed that has no file in `live_pages`, and the blank index page if none remains.
fn remove_stale_output_feeds(site_directory: &Path, live_pages: &HashSet<String>) -> Result<()> {
    let live_tokens: HashSet<&str> = live_pages
        .iter()
        .filter(|path| paths::is_output_feed_file(path))
        .filter_map(|path| path.split('/').find(|segment| paths::is_token(segment)))
        .collect();
    for directory in list_token_directories(&site_directory.join("feeds")) {
        if live_tokens.iter().any(|token| directory.ends_with(token)) {
            continue;
        }
        let mut generated_paths = list_files(&directory)?;
        generated_paths
            .retain(|path| paths::is_content_addressed(path) || is_output_feed_document(&directory, path));
        for path in generated_paths {
            remove_file(&directory, &path)?;
        }
        // Fails, as intended, if the user has files in it.
        let _ = fs::remove_dir(directory);
    }
    if live_tokens.is_empty()
        && fs::read(site_directory.join(FEEDS_INDEX_FILE)).is_ok_and(|page| page == BLANK_PAGE.as_bytes())
    {
        remove_file(site_directory, FEEDS_INDEX_FILE)?;
    }
    Ok(())
}

/// Removes from the site and from `superseded_files` each file that is past its grace period or does not fit within
/// `remaining_budget`. The most recently superseded files are kept first.
fn expire_superseded_files(
    output: &Output,
    superseded_files: &mut BTreeMap<String, SupersededFile>,
    mut remaining_budget: Size,
    now: i64,
) -> Result<()> {
    let mut candidates: Vec<_> = std::mem::take(superseded_files).into_iter().collect();
    candidates.sort_by_key(|(_, file)| file.superseded_at);
    for (path, file) in candidates.into_iter().rev() {
        let size = Size::of_file(file.byte_count);
        if (now - file.superseded_at).abs() < GRACE_PERIOD_SECONDS && size.fits_within(remaining_budget) {
            remaining_budget -= size;
            superseded_files.insert(path, file);
        } else {
            output.remove_file(&path)?;
        }
    }
    Ok(())
}

/// Removes the rivers and output feeds in `site_directory`, whichever access mode and secret they were built for.
///
/// `expected_pages` is the argument of [`Inventory::load`].
pub fn remove_all_builds(site_directory: &Path, expected_pages: &HashSet<String>) -> Result<()> {
    for home_directory in list_token_directories(site_directory) {
        remove_river(&home_directory, expected_pages)?;
        // Fails, as intended, if the user has files in it.
        let _ = fs::remove_dir(home_directory);
    }
    remove_stale_output_feeds(site_directory, &HashSet::default())?;
    remove_river(site_directory, expected_pages)
}

/// Removes the build whose front page is in `home_directory`, if there is one.
///
/// The inventory is removed last, so that an interrupted removal resumes in the next build.
fn remove_river(home_directory: &Path, expected_pages: &HashSet<String>) -> Result<()> {
    let existing_paths = list_files(home_directory)?;
    let inventory = Inventory::load(home_directory, &existing_paths, expected_pages)?;
    if !home_directory.join(INVENTORY_FILE).exists() {
        return Ok(());
    }
    for path in &existing_paths {
        if inventory.contains_page(path)
            || paths::is_content_addressed(path)
            || paths::is_temporary_file(path)
        {
            remove_file(home_directory, path)?;
        }
    }
    // Fails, as intended, unless the directory is empty.
    let _ = fs::remove_dir(home_directory.join("data"));
    remove_file(home_directory, INVENTORY_FILE)
}
