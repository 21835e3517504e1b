//! The Python library `reader`, which fetches feeds into SQLite and keeps a search index, but builds no site.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{PYTHON, Program, RunMeasurement, count_parallel_jobs, count_rows, write_feed_urls};
use crate::measurement::{ResourceUsage, measure_process};
use crate::publishers::Publishers;

const SCRIPT_PRELUDE: &str = "import pathlib, reader
home = pathlib.Path.home()
feeds = reader.make_reader(str(home / 'reader.db'), search_enabled=True)";

pub struct Reader {
    home_directory: PathBuf,
}

impl Reader {
    pub fn set_up(home_directory: &Path, publishers: &Publishers) -> Result<Box<dyn Program>> {
        write_feed_urls(&home_directory.join("urls"), publishers)?;
        let reader = Self { home_directory: home_directory.to_owned() };
        reader.run_script("for url in (home / 'urls').read_text().split(): feeds.add_feed(url)")?;
        Ok(Box::new(reader))
    }

    /// Runs the Python `statements` with the variables `home` and `feeds` of `SCRIPT_PRELUDE` defined.
    fn run_script(&self, statements: &str) -> Result<ResourceUsage> {
        let script = format!("{SCRIPT_PRELUDE}\n{statements}\nfeeds.close()");
        measure_process(PYTHON, &["-c", &script], &self.home_directory, &self.home_directory.join("stdout"))
    }
}

impl Program for Reader {
    fn get_name(&self) -> &'static str {
        "reader"
    }

    fn get_home_directory(&self) -> &Path {
        &self.home_directory
    }

    fn update_feeds(&self, _: &Publishers) -> Result<RunMeasurement> {
        let update = format!("feeds.update_feeds(scheduled=False, workers={})", count_parallel_jobs());
        Ok(self.run_script(&format!("{update}\nfeeds.update_search()"))?.into())
    }

    fn count_stored_items(&self) -> Result<usize> {
        count_rows(&self.home_directory.join("reader.db"), "entries")
    }
}
