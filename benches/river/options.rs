//! The benchmark's command-line options.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};

use crate::programs::Peer;
use crate::scenario::Scenario;

/// Benchmarks Riverlet against other feed readers. Requires Linux and GNU time.
#[derive(Parser)]
pub struct Options {
    #[arg(default_values = ["usual", "large"])]
    pub scenarios: Vec<Scenario>,
    /// The programs to compare with [default: depends on the scenario]
    #[arg(long, value_delimiter = ',')]
    pub peers: Option<Vec<Peer>>,
    /// The number of runs of each kind to take the median of; a long cold run is not repeated
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..))]
    pub runs: u8,
    /// Continue this scenario with a simulated month of hourly runs
    #[arg(long, value_name = "SCENARIO")]
    pub month: Option<Scenario>,
    /// Measure only `run`, and not Riverlet's other commands
    #[arg(long)]
    pub no_commands: bool,
    /// The random seed for the generated text
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The number of tag, mute and alert rules in the river
    #[arg(long, value_name = "N", default_value_t = 6)]
    pub rules: usize,
    /// The Riverlet binary to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_riverlet"))]
    pub binary: PathBuf,
    /// A directory of real pages: `articles/*/{source,expected}.html` and `listings/*.html`
    #[arg(long, value_name = "DIR", default_value = "../shared/corpus")]
    pub corpus: PathBuf,
    /// Copy the `usual` and `large` rivers to DIR/ITEMS, for the browser benchmark
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
    /// Passed by `cargo bench`, and ignored
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

impl Options {
    /// Returns the directory that `--keep` copies the river of `scenario` to, or `None` if it is not kept.
    pub fn get_keep_directory(&self, scenario: Scenario) -> Option<PathBuf> {
        if !matches!(scenario, Scenario::Usual | Scenario::Large) {
            return None;
        }
        Some(self.keep.as_ref()?.join(scenario.get_size().item_count.to_string()))
    }

    /// Returns an error if a required input is missing, or if `--keep` would overwrite a directory.
    pub fn validate(&self) -> Result<()> {
        ensure!(self.binary.is_file(), "--binary {} is not a file", self.binary.display());
        for &scenario in &self.scenarios {
            if let Some(directory) = self.get_keep_directory(scenario) {
                ensure!(
                    !directory.exists(),
                    "{} already exists; remove it or pass another --keep directory",
                    directory.display()
                );
            }
            if matches!(scenario, Scenario::Articles | Scenario::Scraping) {
                ensure!(
                    self.corpus.is_dir(),
                    "scenario {scenario:?} requires the corpus, but --corpus {} is not a directory",
                    self.corpus.display()
                );
            }
        }
        Ok(())
    }
}
