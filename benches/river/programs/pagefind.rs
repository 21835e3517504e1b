//! Pagefind, which fetches nothing and indexes the whole site on every run.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use html_escape::encode_text;
use serde::Deserialize;

use super::{PYTHON, Riverlet, has_python_module, print_skipped};
use crate::filesystem::{measure_directory, path_to_str};
use crate::measurement::{ResourceUsage, measure_process};
use crate::publishers::Publishers;

const MODULE_NAME: &str = "pagefind";
/// Pagefind uses about 130 KiB of memory per item.
const MAX_ITEM_COUNT: usize = 20_000;

#[derive(Deserialize)]
struct Item {
    id: String,
    title: String,
    content: String,
}

/// Writes one page for each item of `riverlet` and measures only Pagefind's indexing of those pages.
/// Returns `None` if Pagefind is not installed or there are more than `MAX_ITEM_COUNT` items.
pub fn measure_indexing(
    riverlet: &Riverlet,
    work_directory: &Path,
    publishers: &Publishers,
) -> Result<Option<ResourceUsage>> {
    let item_count = publishers.count_items();
    if item_count > MAX_ITEM_COUNT {
        print_skipped(MODULE_NAME, "it would run out of memory");
        return Ok(None);
    }
    if !has_python_module(MODULE_NAME) {
        print_skipped(MODULE_NAME, "it is not installed");
        return Ok(None);
    }

    let home_directory = work_directory.join(MODULE_NAME);
    let site_directory = home_directory.join("site");
    fs::create_dir_all(&site_directory)?;
    for Item { id, title, content } in riverlet.run_json_command::<Vec<Item>>(&["items"])?.value {
        let html = format!("<html lang=\"en\"><body><h1>{}</h1>{content}</body></html>", encode_text(&title));
        fs::write(site_directory.join(format!("{id}.html")), html)?;
    }

    let arguments = ["-m", MODULE_NAME, "--site", path_to_str(&site_directory)?];
    let usage = measure_process(PYTHON, &arguments, &home_directory, &home_directory.join("stdout"))?;
    let indexed_count = measure_directory(&site_directory.join("pagefind/fragment"))?.file_count as usize;
    ensure!(indexed_count == item_count, "Pagefind indexed {indexed_count} items; expected {item_count}");
    Ok(Some(usage))
}
