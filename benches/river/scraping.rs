//! Measures list detection and article extraction. Pages are read from files, so no request is made.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::filesystem::path_to_str;
use crate::options::Options;
use crate::programs::Riverlet;
use crate::{corpus, report};

const GENERATED_POST_COUNT: usize = 5_000;

struct PageSet {
    description: &'static str,
    peek_flag: &'static str,
    /// A JSON pointer that must resolve in the output of `peek` for every page.
    expected_pointer: &'static str,
    paths: Vec<PathBuf>,
}

pub struct PageSetMeasurement {
    pub label: String,
    /// One value for each page.
    pub wall_seconds: Vec<f64>,
}

/// Runs `peek` on each set of pages and prints the table of times.
pub fn run_benchmark(options: &Options, work_directory: &Path) -> Result<()> {
    let riverlet = Riverlet::set_up(&options.binary, &work_directory.join("riverlet"))?;
    let generated_path = work_directory.join("archive.html");
    fs::write(&generated_path, generate_list_page())?;
    let page_sets = [
        PageSet {
            description: "real lists",
            peek_flag: "--scrape",
            expected_pointer: "/items/0/title",
            paths: corpus::list_listing_files(&options.corpus)?,
        },
        PageSet {
            description: "a generated list of 5,000 posts",
            peek_flag: "--scrape",
            expected_pointer: "/items/4999/title",
            paths: vec![generated_path],
        },
        PageSet {
            description: "real articles",
            peek_flag: "--article",
            expected_pointer: "/content",
            paths: corpus::list_article_files(&options.corpus, "source.html")?,
        },
    ];

    let mut measurements = Vec::new();
    for page_set in &page_sets {
        measurements.push(measure_page_set(&riverlet, page_set)?);
    }
    report::print_page_sets(&measurements);
    Ok(())
}

fn measure_page_set(riverlet: &Riverlet, page_set: &PageSet) -> Result<PageSetMeasurement> {
    let PageSet { description, peek_flag, expected_pointer, paths } = page_set;
    let mut wall_seconds = Vec::new();
    for path in paths {
        let path = path.canonicalize()?;
        let arguments = ["peek", peek_flag, "--base", "http://127.0.0.1/", path_to_str(&path)?];
        let output = riverlet.run_json_command::<Value>(&arguments)?;
        ensure!(
            output.value.pointer(expected_pointer).is_some(),
            "the output of `peek {peek_flag}` for {} has no {expected_pointer}",
            path.display()
        );
        wall_seconds.push(output.usage.wall_seconds);
    }
    Ok(PageSetMeasurement { label: format!("`peek {peek_flag}`, {description}"), wall_seconds })
}

fn generate_list_page() -> String {
    let format_post = |number| {
        format!(
            "<article><h2><a href=\"/posts/{number}\">Notes from the field, part {number}</a></h2>\
             <p>What the survey found on day {number}, and what it will look at next.</p></article>\n"
        )
    };
    let posts: String = (0..GENERATED_POST_COUNT).map(format_post).collect();
    format!("<title>Archive</title><main>{posts}</main>")
}
