//! sfeed, which fetches feeds into text files and writes one HTML page of headlines.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Program, RunMeasurement, count_parallel_jobs};
use crate::measurement::measure_process;
use crate::publishers::Publishers;

const UPDATE_AND_RENDER_SCRIPT: &str = r#"sfeed_update >&2 && sfeed_html "$HOME"/.sfeed/feeds/*"#;

pub struct Sfeed {
    home_directory: PathBuf,
}

impl Sfeed {
    pub const NAME: &str = "sfeed";

    pub fn set_up(home_directory: &Path, publishers: &Publishers) -> Result<Box<dyn Program>> {
        let config_directory = home_directory.join(".sfeed");
        fs::create_dir(&config_directory)?;
        // Without an explicit encoding, sfeed starts one more process per feed to detect it.
        let feed_lines: String = publishers
            .feeds
            .iter()
            .map(|feed| format!("\tfeed {} {} '' utf-8\n", feed.id, feed.get_url()))
            .collect();
        let config = format!("maxjobs={}\nfeeds() {{\n{feed_lines}}}\n", count_parallel_jobs());
        fs::write(config_directory.join("sfeedrc"), config)?;
        Ok(Box::new(Self { home_directory: home_directory.to_owned() }))
    }

    fn get_page_path(&self) -> PathBuf {
        self.home_directory.join("feeds.html")
    }
}

impl Program for Sfeed {
    fn get_name(&self) -> &'static str {
        Self::NAME
    }

    fn get_home_directory(&self) -> &Path {
        &self.home_directory
    }

    fn update_feeds(&self, _: &Publishers) -> Result<RunMeasurement> {
        let arguments = ["-c", UPDATE_AND_RENDER_SCRIPT];
        Ok(measure_process("sh", &arguments, &self.home_directory, &self.get_page_path())?.into())
    }

    /// Counts the headlines on the page, which verifies both the update and the rendering.
    fn count_stored_items(&self) -> Result<usize> {
        Ok(fs::read_to_string(self.get_page_path())?.matches("<a href=\"http://127.").count())
    }

    fn sends_conditional_requests(&self) -> bool {
        false
    }
}
