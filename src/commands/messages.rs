//! The sentence that describes each result. The terminal and the management screens show the same text.

use std::fmt::{Display, Formatter, Result};

use super::add::AddReport;
use super::edit::{FeedChange, FeedChangeKind};
use super::repair::RepairReport;
use super::rules::RuleSwitch;
use super::run::RunReport;
use crate::notify::DeliveryReport;
use crate::site::BuildReport;
use crate::summary::SummaryReport;
use crate::transfer::import::ImportReport;
use crate::update::FetchReport;
use crate::util::text::{format_byte_count, format_count};

impl Display for AddReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        let verb = if self.added { "Added" } else { "Already subscribed to" };
        let feed = &self.feed;
        write!(output, "{verb} {} as `{}`, with {}.", feed.title, feed.id, format_count(feed.total, "item"))
    }
}

impl Display for FeedChange {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        let id = &self.id;
        match &self.kind {
            FeedChangeKind::Removed => {
                write!(output, "Removed {id}. Its items stay; `riverlet remove {id} --purge` deletes them.")
            }
            FeedChangeKind::Purged { item_count } => {
                write!(output, "Removed {id} and {}.", format_count(item_count, "item"))
            }
            FeedChangeKind::Renamed { old_id } => write!(output, "Renamed {old_id} to {id}."),
            FeedChangeKind::Paused => write!(output, "Paused {id}."),
            FeedChangeKind::Resumed => write!(output, "Resumed {id}."),
            FeedChangeKind::KeySet { key, pruned_count: 0 } => write!(output, "Set {key} of {id}."),
            FeedChangeKind::KeySet { key, pruned_count } => {
                write!(output, "Set {key} of {id}, and deleted {}.", format_count(pruned_count, "item"))
            }
            FeedChangeKind::Discarded { item_count } => {
                write!(output, "Discarded {} of {id}.", format_count(item_count, "held item"))
            }
            FeedChangeKind::Released { item_count } => {
                write!(output, "Released {} of {id}.", format_count(item_count, "item"))
            }
        }
    }
}

impl Display for RuleSwitch {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        write!(output, "{} {}.", if self.enabled { "Enabled" } else { "Disabled" }, self.name)
    }
}

impl Display for RepairReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        write!(output, "Saved the selectors of {}. {}", self.id, self.fetch)
    }
}

/// Returns `3 fetched` and the like for each count that is not zero.
fn format_nonzero_counts(counts: &[(u32, &str)]) -> Vec<String> {
    counts.iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}")).collect()
}

impl Display for FetchReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        let feed_counts = format_nonzero_counts(&[
            (self.fetched, "fetched"),
            (self.unchanged, "unchanged"),
            (self.failed, "failed"),
            (self.deferred, "deferred"),
        ]);
        if feed_counts.is_empty() {
            return write!(output, "No feed is due.");
        }
        let mut item_counts = vec![format!("{} new", self.new)];
        item_counts.extend(format_nonzero_counts(&[(self.updated, "updated"), (self.held, "held")]));
        write!(output, "Feeds: {}. Items: {}.", feed_counts.join(", "), item_counts.join(", "))
    }
}

impl Display for BuildReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        let file_count = format_count(self.files_written, "file");
        write!(output, "Site: {file_count} written, {}.", format_byte_count(self.bytes_written))
    }
}

impl Display for DeliveryReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        write!(output, "Sent {}.", format_count(self.sent, "message"))
    }
}

impl Display for RunReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        write!(output, "{}\n{}", self.fetch, self.build)?;
        if self.delivery.sent > 0 {
            write!(output, "\n{}", self.delivery)?;
        }
        Ok(())
    }
}

impl Display for SummaryReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        write!(
            output,
            "Summaries: {} written, {} refused, {} pending.",
            self.written, self.refused, self.pending
        )
    }
}

impl Display for ImportReport {
    fn fmt(&self, output: &mut Formatter<'_>) -> Result {
        let counts = [
            (self.feeds, "feed"),
            (self.items, "item"),
            (self.stars, "star"),
            (self.marks, "read mark"),
            (self.settings, "reader setting"),
        ];
        let parts: Vec<String> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| format_count(count, noun))
            .collect();
        if parts.is_empty() {
            write!(output, "Imported nothing new.")?;
        } else {
            write!(output, "Imported {}.", parts.join(", "))?;
        }
        if self.present > 0 {
            write!(output, " {} already here.", format_count(self.present, "feed"))?;
        }
        Ok(())
    }
}
