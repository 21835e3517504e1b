//! Shows a command's events on standard error, as progress bars, details and warnings.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::format::format_fetch_record;
use super::terminal::Terminal;
use crate::commands::{Event, Stage};
use crate::items::retention::UnconfirmedDeletion;
use crate::site::{BuildReport, StepDuration};
use crate::update::{FetchReport, LoggedFetch};

const SPINNER_INTERVAL: Duration = Duration::from_millis(120);

pub struct EventPrinter<'a> {
    terminal: &'a Terminal,
    /// Dropping the bar clears it.
    progress_bar: RefCell<Option<ProgressBar>>,
}

impl<'a> EventPrinter<'a> {
    pub fn new(terminal: &'a Terminal) -> Self {
        Self { terminal, progress_bar: RefCell::default() }
    }

    pub fn print_event(&self, event: Event<'_>) {
        let terminal = self.terminal;
        match event {
            Event::StageStarted(stage) => {
                if terminal.shows_progress() {
                    self.progress_bar.replace(Some(create_progress_bar(stage)));
                }
            }
            Event::StageFinished => drop(self.progress_bar.take()),
            Event::FetchProgressed(progress) => {
                if let Some(bar) = &*self.progress_bar.borrow() {
                    bar.set_length(progress.total_feeds as u64);
                    bar.set_position(progress.finished_feeds as u64);
                    bar.set_message(format!("{} new", progress.new_items));
                }
            }
            Event::FetchFinished(report) => self.print_fetches(report),
            Event::BuildFinished(report) => self.print_build(report),
            Event::ConfigWarning(warning) => terminal.print_warning(warning),
            Event::DatabaseRecreated => terminal.print_warning(
                "site/ has no database, so the river starts again; `riverlet restore FILE` brings back a backup",
            ),
            Event::FeedBecameDormant { id } => {
                terminal.print_warning(&format!("{id}: no longer in feeds.toml, so it is dormant; its items stay"));
            }
            Event::FeedNotFetched { id } => {
                terminal.print_warning(&format!("{id} is paused, gone or dormant, so it is not fetched"));
            }
            Event::SyncFailed(error) => {
                terminal.print_warning(&format!("{error:#}; no item is pruned until they can be read"));
            }
            Event::PruningUnconfirmed(UnconfirmedDeletion { feed_id, item_count }) => terminal.print_warning(&format!(
                "{feed_id}: `keep` would delete {item_count} items after a change to it or a gap of over a week, so \
                 they stay; `riverlet prune --yes` confirms it"
            )),
            Event::SummaryModelUnavailable { reason } => {
                terminal.print_warning(&format!("the summary model cannot be used: {reason}"));
            }
            Event::DeliveryFailed { description } => {
                terminal.print_error(&format!("not delivered to {description}; it stays queued"));
            }
        }
    }

    fn print_fetches(&self, report: &FetchReport) {
        if report.offline {
            self.terminal.print_warning(
                "no host could be reached, so the network is probably down; no feed was penalised",
            );
        }
        for LoggedFetch { feed_id, record } in &report.fetches {
            match &record.message {
                Some(message) if !report.offline => {
                    self.terminal.print_hint(&format!("{feed_id}: {message}"))
                }
                _ => self
                    .terminal
                    .print_detail(&format!("{feed_id}: {}", format_fetch_record(record).join(" "))),
            }
        }
    }

    fn print_build(&self, report: &BuildReport) {
        for StepDuration { name, duration } in &report.steps {
            self.terminal.print_detail(&format!("{name}: {duration:.1?}"));
        }
        if report.bodies_left_out > 0 {
            self.terminal.print_warning(&format!(
                "to fit max_files and max_bytes the site leaves out the {} oldest items and {} more bodies; the \
                 database has them all",
                report.items_left_out,
                report.bodies_left_out - report.items_left_out
            ));
        }
    }
}

fn create_progress_bar(stage: Stage) -> ProgressBar {
    let template = match stage {
        Stage::Discover => "{spinner} Looking",
        Stage::Fetch => "Fetching {bar:30.cyan} {pos}/{len}  {msg}",
        Stage::Enrich => "{spinner} Fetching full text and images",
        Stage::Summarize => "{spinner} Summarising",
        Stage::Build => "{spinner} Building the site",
        Stage::Backup => "{spinner} Backing up",
        Stage::Restore => "{spinner} Restoring",
    };
    let style =
        ProgressStyle::with_template(template).expect("the template is a constant").progress_chars("━╸ ");
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(SPINNER_INTERVAL);
    bar
}
