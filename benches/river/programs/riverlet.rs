//! Configures a river and runs the Riverlet binary on it.

use std::fs::{self, File};
use std::io::BufReader;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Program, RunMeasurement, count_rows};
use crate::filesystem::{DiskUsage, copy_directory, path_to_str};
use crate::measurement::{ResourceUsage, measure_process};
use crate::publishers::{Feed, Publishers, RARE_WORD};

pub struct Riverlet {
    binary_path: PathBuf,
    home_directory: PathBuf,
}

/// The parsed standard output of a `--json` command, and the resources that the command used.
pub struct JsonOutput<T> {
    pub value: T,
    pub usage: ResourceUsage,
}

pub struct RunOutcome {
    pub measurement: RunMeasurement,
    pub failed_feed_count: usize,
}

/// The keys of `run --json` that the benchmark reads.
#[derive(Deserialize)]
struct RunSummary {
    failed: usize,
    new: usize,
    updated: usize,
    files_written: u64,
    bytes_written: u64,
}

impl Riverlet {
    /// Creates a river with no feeds under `home_directory`.
    pub fn set_up(binary_path: &Path, home_directory: &Path) -> Result<Self> {
        let riverlet =
            Self { binary_path: binary_path.canonicalize()?, home_directory: home_directory.to_owned() };
        fs::create_dir_all(riverlet.get_river_directory())?;
        fs::write(riverlet.get_river_directory().join("feeds.toml"), "")?;
        Ok(riverlet)
    }

    /// Copies the river and returns an instance that runs on the copy.
    pub fn copy_to(&self, home_directory: &Path) -> Result<Self> {
        copy_directory(&self.home_directory, home_directory)?;
        Ok(Self { binary_path: self.binary_path.clone(), home_directory: home_directory.to_owned() })
    }

    pub fn get_river_directory(&self) -> PathBuf {
        self.home_directory.join("river")
    }

    pub fn get_site_directory(&self) -> PathBuf {
        self.get_river_directory().join("site")
    }

    /// Returns the path of the file that holds the last command's standard output.
    pub fn get_stdout_path(&self) -> PathBuf {
        self.home_directory.join("stdout")
    }

    fn get_database_path(&self) -> PathBuf {
        self.get_river_directory().join("data/riverlet.db")
    }

    /// Writes `feeds.toml`: `settings_toml`, followed by one table for each feed.
    pub fn write_feeds(&self, publishers: &Publishers, settings_toml: &str) -> Result<()> {
        let feed_tables: String = publishers.feeds.iter().map(format_feed_table).collect();
        Ok(fs::write(
            self.get_river_directory().join("feeds.toml"),
            format!("{settings_toml}\n{feed_tables}"),
        )?)
    }

    /// Writes `rules.toml` with one generated rule for each of `rule_indices`.
    pub fn write_rules(&self, publishers: &Publishers, rule_indices: Range<usize>) -> Result<()> {
        let words = publishers.vocabulary.list_ordinary_words();
        let rule_tables: String = rule_indices.map(|index| format_rule_table(index, &words)).collect();
        Ok(fs::write(self.get_river_directory().join("rules.toml"), rule_tables)?)
    }

    /// Runs `run --force` at the publishers' simulated time. Failed feeds are counted and are not an error.
    pub fn force_run(&self, publishers: &Publishers) -> Result<RunOutcome> {
        let now = publishers.get_current_time().to_string();
        let JsonOutput { value: summary, usage } =
            self.run_json_command::<RunSummary>(&["--now", &now, "run", "--force"])?;
        ensure!(summary.updated == 0, "Riverlet updated {} items; expected 0", summary.updated);
        ensure!(
            summary.new == 0 || summary.files_written > 0,
            "Riverlet stored {} new items but wrote no site files",
            summary.new
        );
        let site_writes = DiskUsage { file_count: summary.files_written, byte_count: summary.bytes_written };
        Ok(RunOutcome {
            measurement: RunMeasurement { usage, site_writes },
            failed_feed_count: summary.failed,
        })
    }

    /// Verifies that item bodies were stored, by searching for [`RARE_WORD`].
    pub fn verify_search(&self, publishers: &Publishers) -> Result<()> {
        let result_count = self.run_json_command::<Vec<IgnoredAny>>(&["items", RARE_WORD])?.value.len();
        let expected_count = publishers.count_rare_word_items();
        ensure!(
            result_count == expected_count,
            "`items {RARE_WORD}` returned {result_count} items; expected {expected_count}"
        );
        Ok(())
    }

    /// Imports a read mark for every third item. In `large`, that is a year at 180 marks per day.
    pub fn import_read_marks(&self) -> Result<ResourceUsage> {
        let query = "SELECT json_object('format', 'riverlet-marks', 'version', 1, 'read', json_group_object(
                         printf('%012x', id), json_array(json('true'), printf('%015d-phone', time * 1000))
                     )) FROM items WHERE n % 3 = 0";
        let database = Connection::open(self.get_database_path())?;
        let marks_json: String = database.query_row(query, [], |row| row.get(0))?;
        let marks_path = self.home_directory.join("marks.json");
        fs::write(&marks_path, marks_json)?;
        self.run_command(&["import", path_to_str(&marks_path)?])
    }

    pub fn run_command(&self, arguments: &[&str]) -> Result<ResourceUsage> {
        let river_directory = self.get_river_directory();
        let arguments = [&["-C", path_to_str(&river_directory)?], arguments].concat();
        measure_process(&self.binary_path, &arguments, &self.home_directory, &self.get_stdout_path())
    }

    pub fn run_json_command<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<JsonOutput<T>> {
        let usage = self.run_command(&[&["--json"], arguments].concat())?;
        let value = serde_json::from_reader(BufReader::new(File::open(self.get_stdout_path())?))
            .with_context(|| format!("cannot parse the JSON output of {arguments:?}"))?;
        Ok(JsonOutput { value, usage })
    }
}

impl Program for Riverlet {
    fn get_name(&self) -> &'static str {
        "Riverlet"
    }

    fn get_home_directory(&self) -> &Path {
        &self.home_directory
    }

    fn update_feeds(&self, publishers: &Publishers) -> Result<RunMeasurement> {
        let RunOutcome { measurement, failed_feed_count } = self.force_run(publishers)?;
        ensure!(failed_feed_count == 0, "{failed_feed_count} feeds failed in Riverlet; expected 0");
        Ok(measurement)
    }

    fn count_stored_items(&self) -> Result<usize> {
        count_rows(&self.get_database_path(), "items")
    }
}

fn format_feed_table(feed: &Feed) -> String {
    format!("[[feed]]\nid = \"{}\"\nurl = \"{}\"\nfolder = \"{}\"\n\n", feed.id, feed.get_url(), feed.folder)
}

/// Returns the TOML for rule `index`. Rules cycle through six typical forms, each with two of `words`.
fn format_rule_table(index: usize, words: &[&str]) -> String {
    let [first, second] = [0, 1].map(|offset| words[(2 * index + offset) % words.len()]);
    let (action, query) = match index % 6 {
        0 => ("tag", format!("{first} OR {second}")),
        1 => ("mute", format!("title:({first} OR {second})")),
        2 => ("alert", format!("folder:tech {first} -{second}")),
        3 => ("tag", format!("\"the {first}\" OR {second}*")),
        4 => ("mute", format!("{first} words:<100")),
        _ => ("tag", format!("title:/^({first}|{second})/")),
    };
    let tag_line = if action == "tag" { format!("tag = \"{first}\"\n") } else { String::new() };
    format!("[[rule]]\nname = \"rule-{index}\"\nwhen = '{query}'\naction = \"{action}\"\n{tag_line}\n")
}
