//! `run`, `fetch`, `build`, `notify` and `summarize`.

use clap::Args;

use super::CliContext;
use crate::commands::{CommandResult, ExitStatus, run};
use crate::domain::item::ItemId;
use crate::feeds::schedule::FetchScope;
use crate::notify::DeliveryReport;
use crate::site::BuildMode;

#[derive(Args)]
pub struct ScheduleArguments {
    /// Ignore the schedule, though never a host's Retry-After
    #[arg(long)]
    force: bool,
}

impl ScheduleArguments {
    fn to_scope(&self) -> FetchScope {
        if self.force { FetchScope::AllFeeds } else { FetchScope::DueFeeds }
    }
}

#[derive(Args)]
pub struct FetchArguments {
    /// An id, or a unique part of a title [default: every feed]
    feed: Option<String>,
    #[command(flatten)]
    schedule: ScheduleArguments,
}

#[derive(Args)]
pub struct BuildArguments {
    /// Generate every file again, ignoring earlier builds
    #[arg(long)]
    clean: bool,
}

#[derive(Args)]
pub struct NotifyArguments {
    /// Send a sample on every channel
    #[arg(long)]
    test: bool,
}

#[derive(Args)]
pub struct SummarizeArguments {
    /// One item [default: every pending one]
    id: Option<ItemId>,
}

fn to_exit_status(report: &DeliveryReport) -> ExitStatus {
    if report.undelivered.is_empty() { ExitStatus::Success } else { ExitStatus::Undelivered }
}

pub fn run_river(cli: &CliContext<'_>, arguments: &ScheduleArguments) -> CommandResult<ExitStatus> {
    let report = run::run_river(cli.command, arguments.to_scope())?;
    cli.terminal.print_report(&report)?;
    Ok(to_exit_status(&report.delivery))
}

pub fn fetch_feeds(cli: &CliContext<'_>, arguments: &FetchArguments) -> CommandResult<()> {
    cli.terminal.print_report(&run::fetch_feeds(
        cli.command,
        arguments.feed.as_deref(),
        arguments.schedule.to_scope(),
    )?)
}

pub fn build_site(cli: &CliContext<'_>, arguments: &BuildArguments) -> CommandResult<()> {
    let mode = if arguments.clean { BuildMode::Clean } else { BuildMode::Incremental };
    cli.terminal.print_report(&run::build_site(cli.command, mode)?)
}

pub fn send_notifications(cli: &CliContext<'_>, arguments: &NotifyArguments) -> CommandResult<ExitStatus> {
    let report = if arguments.test {
        let report = run::send_test_messages(cli.command)?;
        for description in &report.undelivered {
            cli.terminal.print_error(&format!("not delivered to {description}"));
        }
        report
    } else {
        run::send_notifications(cli.command)?
    };
    cli.terminal.print_report(&report)?;
    Ok(to_exit_status(&report))
}

pub fn summarize_items(cli: &CliContext<'_>, arguments: &SummarizeArguments) -> CommandResult<()> {
    cli.terminal.print_report(&run::summarize_items(cli.command, arguments.id)?)
}
