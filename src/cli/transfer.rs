//! `import`, `export`, `backup` and `restore`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{CliContext, terminal};
use crate::commands::{CommandResult, transfer};
use crate::transfer::backup::MarksSource;
use crate::util::text::{format_byte_count, format_count};

#[derive(Args)]
pub struct FileArgument {
    pub file: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    /// The subscriptions, for another reader
    Opml,
    /// Feeds, rules, items, tags and marks
    Json,
}

#[derive(Args)]
pub struct ExportArguments {
    /// [default: opml; json with --json]
    #[arg(long, ignore_case = true)]
    format: Option<ExportFormat>,
}

pub fn import_file(cli: &CliContext<'_>, path: &Path) -> CommandResult<()> {
    let report = transfer::import_file(cli.command, path)?;
    for description in &report.skipped {
        cli.terminal.print_warning(&format!("left out {description}"));
    }
    cli.terminal.print_report(&report)
}

pub fn export_river(cli: &CliContext<'_>, arguments: &ExportArguments) -> CommandResult<()> {
    let prints_json = cli.terminal.prints_json;
    match arguments.format.unwrap_or(if prints_json { ExportFormat::Json } else { ExportFormat::Opml }) {
        ExportFormat::Opml if prints_json => {
            terminal::print_json(&json!({ "opml": transfer::export_opml(cli.command)? }))
        }
        ExportFormat::Opml => terminal::print_bytes(transfer::export_opml(cli.command)?.as_bytes()),
        ExportFormat::Json => {
            let mut output = terminal::lock_stdout();
            transfer::export_json(cli.command, &mut output)?;
            Ok(output.flush()?)
        }
    }
}

pub fn create_backup(cli: &CliContext<'_>, path: &Path) -> CommandResult<()> {
    let report = transfer::create_backup(cli.command, path)?;
    let message = format!(
        "Saved {} to {}, {}.",
        format_count(report.items, "item"),
        path.display(),
        format_byte_count(report.bytes)
    );
    cli.terminal.print_outcome(&report, message)
}

pub fn restore_backup(cli: &CliContext<'_>, path: &Path) -> CommandResult<()> {
    let report = transfer::restore_backup(cli.command, path)?;
    let mut lines =
        vec![format!("Restored {}; the next build shows them.", format_count(report.items, "item"))];
    if let Some(replaced_path) = &report.replaced {
        lines.push(format!("The database that was here is now {}.", replaced_path.display()));
    }
    match report.marks_source {
        Some(MarksSource::Database) => lines.push("Its marks were kept.".to_owned()),
        Some(MarksSource::Site) => {
            lines.push("The marks in the last build of the site were kept.".to_owned())
        }
        None if report.replaced.is_some() => {
            lines.push(
                "Its marks were not kept, because it is unreadable or belongs to another river.".to_owned(),
            );
        }
        None => {}
    }
    for settings_path in &report.other_settings {
        lines.push(format!(
            "The backup's settings differ from those here, and are in {}.",
            settings_path.display()
        ));
    }
    cli.terminal.print_outcome(&report, lines.join("\n"))
}
