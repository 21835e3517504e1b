//! `workflow run` and `workflow archive`.

use clap::{Parser, Subcommand};
use serde_json::json;

use super::CliContext;
use super::arguments::{Arguments, Command};
use crate::commands::{CommandResult, ExitStatus};
use crate::config::ConfigError;
use crate::deploy::job::WorkflowJob;

#[derive(Subcommand)]
pub enum WorkflowStep {
    /// Restore the newest backup, do the manual command, run, and back up
    Run,
    /// Release the day's backup, prune old ones, and keep the schedule running
    Archive,
}

pub fn run_step(cli: &CliContext<'_>, step: &WorkflowStep) -> CommandResult<ExitStatus> {
    let job = WorkflowJob::load(cli.command.directory, cli.command.clock)?;
    match step {
        WorkflowStep::Run => {
            let manual_command = job.read_manual_command()?;
            if let Some(words) = &manual_command {
                validate_manual_command(words)?;
            }
            Ok(job.run_river(manual_command.as_deref(), |message| cli.terminal.print_hint(message))?)
        }
        WorkflowStep::Archive => {
            let is_released = job.archive_backup()?;
            let location = if is_released { "a release" } else { "the cache" };
            cli.terminal.print_outcome(
                &json!({ "released": is_released }),
                format!("The backup is in {location}."),
            )?;
            Ok(ExitStatus::Success)
        }
    }
}

fn validate_manual_command(words: &[String]) -> Result<(), ConfigError> {
    // Only the error's kind is reported, because clap's message would quote the input into a public log.
    let arguments = Arguments::try_parse_from(
        ["riverlet"].into_iter().chain(words.iter().map(String::as_str)),
    )
    .map_err(|error| {
        ConfigError::new(
            format!("the command is not valid: {}", error.kind()),
            format!("see `riverlet {} --help`", words[0]),
        )
    })?;
    if let Command::Repair(repair) = &arguments.command
        && repair.opens_editor()
    {
        return Err(ConfigError::new("the selector editor cannot open here", "add --accept or --selectors"));
    }
    if arguments.directory.is_some() || arguments.now.is_some() || arguments.quiet || arguments.verbose > 0 {
        return Err(ConfigError::new("the workflow sets -C, --now, -q and -v itself", "leave them out"));
    }
    Ok(())
}
