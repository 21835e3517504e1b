//! `health` and `log`.

use clap::Args;
use serde_json::json;

use super::CliContext;
use super::format::{format_fetch_record, format_local_time, format_relative_time, format_table};
use crate::commands::health::{FetchLog, HealthReport, ProblemRow, check_health, get_fetch_log};
use crate::commands::{CommandResult, ExitStatus};
use crate::util::text::format_count;
use crate::util::time::{format_rounded_duration, to_timestamp};

#[derive(Args)]
pub struct HealthArguments {
    /// Exit 1 if a feed is failing or long overdue, or a message is undelivered
    #[arg(long)]
    check: bool,
}

pub fn print_health(cli: &CliContext<'_>, arguments: &HealthArguments) -> CommandResult<ExitStatus> {
    let report = check_health(cli.command)?;
    cli.terminal.print_output(&report, &format_health(&report, cli.command.clock.now_seconds()))?;
    Ok(if arguments.check && !report.ok { ExitStatus::Failure } else { ExitStatus::Success })
}

fn format_health(report: &HealthReport, now: i64) -> Vec<String> {
    let mut lines = Vec::new();
    for ProblemRow { id, status, message, advice, last_success } in &report.problems {
        let last_success =
            last_success.map_or("never".to_owned(), |time| format_relative_time(time.as_second(), now));
        lines.push(format!("{id}: {status}: {message}\n  Last success: {last_success}. {advice}\n"));
    }
    lines.push(format!(
        "{}, {} with something to report.",
        format_count(report.feed_count, "feed"),
        report.problems.len()
    ));
    for channel in &report.undelivered {
        lines.push(format!(
            "A message to {channel} is undelivered; `riverlet notify` tries again and says why."
        ));
    }
    if let Some(feed) = &report.most_overdue {
        let question = if feed.suggests_stopped_timer { " Is the timer running?" } else { "" };
        lines.push(format!(
            "Most overdue: {}, by {}.{question}",
            feed.id,
            format_rounded_duration(feed.seconds)
        ));
    }
    lines
}

pub fn print_fetch_log(cli: &CliContext<'_>, feed_name: &str) -> CommandResult<()> {
    let FetchLog { records, timezone } = get_fetch_log(cli.command, feed_name)?;
    let mut values = Vec::new();
    let mut rows = Vec::new();
    for record in &records {
        let time = to_timestamp(record.time);
        let mut value = json!(record);
        value["time"] = json!(time);
        values.push(value);

        let [status, size, item_counts, message] = format_fetch_record(record);
        rows.push([format_local_time(time, &timezone), status, size, item_counts, message]);
    }
    cli.terminal.print_output(&values, &format_table(&rows))
}
