//! Imports a subscription list, a Riverlet export, a browser's marks or another reader's stars, without making
//! any request.

mod google_reader;
mod river;
mod stars;
mod subscriptions;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::export_format::{self, ExportHeader, ExportedItem};
use super::unsupported_version_error;
use crate::config::Config;
use crate::domain::marks::{self, Marks, MarksFile};
use crate::feeds::load_subscriptions;
use crate::items::marks::import_marks;
use crate::parser::decode_text;
use crate::parser::opml::{OpmlFeed, parse_opml};
use crate::store::Store;
use crate::util::clock::Clock;
use google_reader::GoogleReaderItem;

#[derive(Default, Serialize)]
pub struct ImportReport {
    pub feeds: usize,
    /// The number of feeds that were subscribed to already.
    pub present: usize,
    pub items: usize,
    pub stars: usize,
    pub marks: usize,
    /// Silences, saved searches and playback positions.
    pub settings: usize,
    /// Each part of the file that was not imported, with the reason.
    pub skipped: Vec<String>,
}

pub enum ImportFile {
    Opml(Vec<OpmlFeed>),
    Export { header: Box<ExportHeader>, items: Vec<ExportedItem> },
    Marks(Box<MarksFile>),
    Stars(Vec<GoogleReaderItem>),
}

/// The keys that identify the format of a JSON file.
#[derive(Deserialize)]
struct FormatProbe {
    format: Option<String>,
    #[serde(default)]
    version: Value,
    items: Option<IgnoredAny>,
}

impl FormatProbe {
    fn check_version(&self, max_version: u32) -> Result<()> {
        match self.version.as_u64() {
            Some(version) if version <= max_version.into() => Ok(()),
            _ => Err(unsupported_version_error(&self.version, max_version)),
        }
    }
}

impl ImportFile {
    /// Detects the format from the content. Anything that is not JSON is parsed as a subscription list.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes, None);
        if !text.trim_start().starts_with(['{', '[']) {
            return Ok(Self::Opml(parse_opml(bytes)?));
        }
        let probe: FormatProbe =
            serde_json::from_str(&text).context("the file is not JSON in a format that Riverlet imports")?;
        match probe.format.as_deref() {
            Some(export_format::FORMAT) => {
                probe.check_version(export_format::VERSION)?;
                Ok(Self::Export { header: serde_json::from_str(&text)?, items: parse_items(&text)? })
            }
            Some(marks::FORMAT) => {
                probe.check_version(marks::VERSION)?;
                Ok(Self::Marks(serde_json::from_str(&text)?))
            }
            None if probe.items.is_some() => Ok(Self::Stars(parse_items(&text)?)),
            _ => bail!("the file is not OPML, a Riverlet export, a marks file or a list of starred items"),
        }
    }

    /// Imports the file in one transaction. Every feed of `config` must have its row in `store`.
    pub fn import_into(self, config: &Config, store: &Store, clock: Clock) -> Result<ImportReport> {
        match self {
            Self::Opml(opml_feeds) => subscriptions::import_subscriptions(config, store, &opml_feeds),
            Self::Export { header, items } => {
                river::import_river(config, store, *header, items, clock.now_seconds())
            }
            Self::Marks(file) => merge_marks(config, store, file.marks),
            Self::Stars(items) => stars::import_stars(config, store, items, clock),
        }
    }
}

/// Parses the array `items` of a JSON object, and ignores the other keys.
fn parse_items<T: DeserializeOwned>(json: &str) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    struct ItemList<T> {
        items: Vec<T>,
    }
    Ok(serde_json::from_str::<ItemList<T>>(json)?.items)
}

fn merge_marks(config: &Config, store: &Store, marks: Marks) -> Result<ImportReport> {
    let report = ImportReport {
        stars: count_stars(&marks),
        marks: marks.read.len() + marks.ranges.len(),
        settings: marks.silenced.len() + marks.searches.len() + marks.positions.len(),
        ..ImportReport::default()
    };
    let subscriptions = load_subscriptions(config, store)?;
    store.in_transaction(|| import_marks(store, &subscriptions, marks))?;
    Ok(report)
}

fn count_stars(marks: &Marks) -> usize {
    marks.stars.values().filter(|mark| mark.value).count()
}
