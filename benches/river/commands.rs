//! Measures Riverlet's commands other than `run`, and verifies their results.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::filesystem::path_to_str;
use crate::measurement::{ResourceUsage, find_median};
use crate::options::Options;
use crate::programs::{Program, Riverlet};
use crate::publishers::{Publishers, RARE_WORD};

/// Selects the performance target that applies to a command.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandKind {
    Interactive,
    /// Reads the text of every item.
    FullScan,
    Batch,
}

pub struct CommandMeasurement {
    pub label: String,
    pub kind: CommandKind,
    pub usage: ResourceUsage,
}

struct CommandBenchmark<'a> {
    /// Runs on a copy of the river, because some of the commands modify it.
    riverlet: Riverlet,
    publishers: &'a Publishers,
    work_directory: &'a Path,
    options: &'a Options,
    measurements: Vec<CommandMeasurement>,
}

/// Measures each command on a copy of the river of `riverlet`.
pub fn measure_commands(
    riverlet: &Riverlet,
    publishers: &Publishers,
    options: &Options,
    work_directory: &Path,
) -> Result<Vec<CommandMeasurement>> {
    let mut benchmark = CommandBenchmark {
        riverlet: riverlet.copy_to(&work_directory.join("copy"))?,
        publishers,
        work_directory,
        options,
        measurements: Vec::new(),
    };
    benchmark.measure_queries()?;
    benchmark.measure_rules_apply()?;
    benchmark.measure_export_and_import()?;
    benchmark.measure_backup_and_restore()?;
    benchmark.measure_builds()?;
    Ok(benchmark.measurements)
}

impl CommandBenchmark<'_> {
    fn measure_queries(&mut self) -> Result<()> {
        let feed_id = &self.publishers.feeds[0].id;
        let ordinary_word = self.publishers.vocabulary.list_ordinary_words()[0];
        let feed_log = format!("log {feed_id}");
        let feed_items = format!("items feed:{feed_id}");
        for command_line in
            ["list", "health", &feed_log, "digest", "items", "items is:starred", &feed_items, "read"]
        {
            self.measure_median(command_line, "", CommandKind::Interactive)?;
        }
        for word in [ordinary_word, RARE_WORD, "unfindable"] {
            self.measure_median(&format!("items {word}"), "", CommandKind::FullScan)?;
        }
        self.record_batch_command("`import`, a year of marks", self.riverlet.import_read_marks()?);
        for command_line in ["list", "items is:unread"] {
            self.measure_median(command_line, ", with those marks", CommandKind::Interactive)?;
        }
        Ok(())
    }

    /// Runs `command_line` `--runs` times and records the run with the median wall time.
    fn measure_median(&mut self, command_line: &str, label_suffix: &str, kind: CommandKind) -> Result<()> {
        let arguments: Vec<&str> = command_line.split(' ').collect();
        let mut samples = Vec::new();
        for _ in 0..self.options.runs {
            samples.push(self.riverlet.run_command(&arguments)?);
        }
        self.measurements.push(CommandMeasurement {
            label: format!("`{command_line}`{label_suffix}"),
            kind,
            usage: find_median(samples, |usage| usage.wall_seconds),
        });
        Ok(())
    }

    fn record_batch_command(&mut self, label: &str, usage: ResourceUsage) {
        eprintln!("{label} took {:.3} s", usage.wall_seconds);
        self.measurements.push(CommandMeasurement {
            label: label.to_owned(),
            kind: CommandKind::Batch,
            usage,
        });
    }

    fn measure_rules_apply(&mut self) -> Result<()> {
        let rule_count = self.options.rules;
        self.riverlet.write_rules(self.publishers, rule_count..2 * rule_count)?;
        let usage = self.riverlet.run_command(&["rules", "apply", "--yes"])?;
        self.record_batch_command("`rules apply --yes`, all rules new", usage);

        let preview: Value = self.riverlet.run_json_command(&["rules", "apply"])?.value;
        let untagged_count = &preview["tag"]["count"];
        ensure!(*untagged_count == 0, "`rules apply --yes` left {untagged_count} items to tag; expected 0");
        Ok(())
    }

    fn measure_export_and_import(&mut self) -> Result<()> {
        let expected_feed_count = self.publishers.feeds.len();
        for (format, expected_item_count) in [("opml", 0), ("json", self.publishers.count_items())] {
            let usage = self.riverlet.run_command(&["export", "--format", format])?;
            self.record_batch_command(&format!("`export --format {format}`"), usage);
            let export_path = self.work_directory.join(format!("export.{format}"));
            fs::rename(self.riverlet.get_stdout_path(), &export_path)?;

            let importer = Riverlet::set_up(&self.options.binary, &self.work_directory.join(format))?;
            let usage = importer.run_command(&["import", path_to_str(&export_path)?])?;
            self.record_batch_command(&format!("`import`, that {format}"), usage);

            let feed_count = importer.run_json_command::<Vec<Value>>(&["list"])?.value.len();
            ensure!(
                feed_count == expected_feed_count,
                "the {format} import has {feed_count} feeds; expected {expected_feed_count}"
            );
            let item_count = importer.count_stored_items()?;
            ensure!(
                item_count == expected_item_count,
                "the {format} import has {item_count} items; expected {expected_item_count}"
            );
        }
        Ok(())
    }

    fn measure_backup_and_restore(&mut self) -> Result<()> {
        let backup_path = self.work_directory.join("backup.age");
        let backup_path = path_to_str(&backup_path)?;
        self.record_batch_command("`backup`", self.riverlet.run_command(&["backup", backup_path])?);
        fs::remove_dir_all(self.riverlet.get_river_directory().join("data"))?;
        self.record_batch_command("`restore`", self.riverlet.run_command(&["restore", backup_path])?);

        let item_count = self.riverlet.count_stored_items()?;
        let expected_count = self.publishers.count_items();
        ensure!(
            item_count == expected_count,
            "the restored database has {item_count} items; expected {expected_count}"
        );
        Ok(())
    }

    fn measure_builds(&mut self) -> Result<()> {
        for access in ["link", "encrypted"] {
            self.riverlet.write_feeds(self.publishers, &format!("[site]\naccess = \"{access}\"\n"))?;
            fs::remove_dir_all(self.riverlet.get_site_directory())?;
            let clean_build = self.riverlet.run_json_command::<Value>(&["build", "--clean"])?;
            ensure!(
                clean_build.value["files_written"].as_u64().is_some_and(|count| count > 0),
                "`build --clean` with access = \"{access}\" wrote no files"
            );
            self.record_batch_command(&format!("`build --clean`, {access}"), clean_build.usage);
            let usage = self.riverlet.run_command(&["build"])?;
            self.record_batch_command(&format!("`build` again, {access}"), usage);
        }
        Ok(())
    }
}
