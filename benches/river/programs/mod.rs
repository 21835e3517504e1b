//! The measured programs, behind one trait.

mod newsboat;
pub mod pagefind;
mod reader;
mod riverlet;
mod sfeed;

use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use anyhow::Result;
use rusqlite::Connection;

use crate::filesystem::DiskUsage;
use crate::measurement::ResourceUsage;
use crate::publishers::Publishers;
use newsboat::Newsboat;
use reader::Reader;
pub use riverlet::Riverlet;
pub use sfeed::Sfeed;

const PYTHON: &str = "python3";

#[derive(Clone, Copy)]
pub struct RunMeasurement {
    pub usage: ResourceUsage,
    /// The files that the run wrote to the site. Zero for peers, which do not report it.
    pub site_writes: DiskUsage,
}

impl From<ResourceUsage> for RunMeasurement {
    fn from(usage: ResourceUsage) -> Self {
        Self { usage, site_writes: DiskUsage::default() }
    }
}

/// A feed reader that is subscribed to every generated feed.
pub trait Program {
    fn get_name(&self) -> &'static str;

    /// Returns the directory that contains all of the program's configuration and state.
    fn get_home_directory(&self) -> &Path;

    /// Fetches every feed and processes the new items.
    fn update_feeds(&self, publishers: &Publishers) -> Result<RunMeasurement>;

    fn count_stored_items(&self) -> Result<usize>;

    /// Returns true if the program sends validators, so that an unchanged feed responds with 304.
    fn sends_conditional_requests(&self) -> bool {
        true
    }

    /// Returns the number of unmeasured runs needed between the cold run and the idle runs.
    fn get_warm_up_run_count(&self) -> usize {
        0
    }
}

/// A program that Riverlet is compared with.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Peer {
    Newsboat,
    Sfeed,
    Reader,
    Pagefind,
    None,
}

impl Peer {
    /// Subscribes the peer to every feed. Returns `None` if it does not fetch feeds or is not installed.
    pub fn set_up(self, work_directory: &Path, publishers: &Publishers) -> Result<Option<Box<dyn Program>>> {
        type SetUpFn = fn(&Path, &Publishers) -> Result<Box<dyn Program>>;
        let (name, is_installed, set_up): (&str, fn(&str) -> bool, SetUpFn) = match self {
            Self::Newsboat => ("newsboat", has_executable, Newsboat::set_up),
            Self::Sfeed => ("sfeed_update", has_executable, Sfeed::set_up),
            Self::Reader => ("reader", has_python_module, Reader::set_up),
            Self::Pagefind | Self::None => return Ok(None),
        };
        if !is_installed(name) {
            print_skipped(name, "it is not installed");
            return Ok(None);
        }
        let home_directory = work_directory.join(name);
        fs::create_dir(&home_directory)?;
        Ok(Some(set_up(&home_directory, publishers)?))
    }
}

fn print_skipped(name: &str, reason: &str) {
    println!("Skipped `{name}`: {reason}.\n");
}

fn has_executable(name: &str) -> bool {
    which::which(name).is_ok()
}

fn has_python_module(name: &str) -> bool {
    let output = Command::new(PYTHON).args(["-c", &format!("import {name}")]).output();
    output.is_ok_and(|output| output.status.success())
}

fn count_rows(database_path: &Path, table: &str) -> Result<usize> {
    let query = format!("SELECT count(*) FROM {table}");
    let row_count: u32 = Connection::open(database_path)?.query_row(&query, [], |row| row.get(0))?;
    Ok(row_count as usize)
}

/// Writes the URL of every feed to `path`, one per line.
fn write_feed_urls(path: &Path, publishers: &Publishers) -> Result<()> {
    let lines: String = publishers.feeds.iter().map(|feed| feed.get_url() + "\n").collect();
    Ok(fs::write(path, lines)?)
}

pub fn count_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Returns the number of jobs that a peer runs at once: enough to use every core while some jobs wait.
pub fn count_parallel_jobs() -> usize {
    (2 * count_cores()).max(8)
}
