//! Newsboat, which fetches feeds into SQLite and builds no site or search index.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Program, RunMeasurement, count_parallel_jobs, count_rows, write_feed_urls};
use crate::measurement::measure_process;
use crate::publishers::Publishers;

pub struct Newsboat {
    home_directory: PathBuf,
}

impl Newsboat {
    pub fn set_up(home_directory: &Path, publishers: &Publishers) -> Result<Box<dyn Program>> {
        let config_directory = home_directory.join(".newsboat");
        fs::create_dir(&config_directory)?;
        fs::write(config_directory.join("config"), format!("reload-threads {}\n", count_parallel_jobs()))?;
        write_feed_urls(&config_directory.join("urls"), publishers)?;
        Ok(Box::new(Self { home_directory: home_directory.to_owned() }))
    }
}

impl Program for Newsboat {
    fn get_name(&self) -> &'static str {
        "Newsboat"
    }

    fn get_home_directory(&self) -> &Path {
        &self.home_directory
    }

    fn update_feeds(&self, _: &Publishers) -> Result<RunMeasurement> {
        let stdout_path = self.home_directory.join("stdout");
        Ok(measure_process("newsboat", &["-x", "reload"], &self.home_directory, &stdout_path)?.into())
    }

    fn count_stored_items(&self) -> Result<usize> {
        count_rows(&self.home_directory.join(".newsboat/cache.db"), "rss_item")
    }

    /// Newsboat 2.21 stores no validators on its first run, so its first 304 responses come on the third.
    fn get_warm_up_run_count(&self) -> usize {
        1
    }
}
