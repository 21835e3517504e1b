//! The workflow's `command` input: a Riverlet command that runs before the regular run.

use std::process::Stdio;

use anyhow::{Context, Result, bail};

use super::{WorkflowJob, run_to_completion, runner};
use crate::commands::ExitStatus;
use crate::config::env::ENV_FILE;
use crate::config::secrets::has_credentials;
use crate::config::{ConfigError, FEEDS_FILE, RULES_FILE, read_optional_file};

/// Allowed in every repository. Their output is discarded if the log is public.
const MUTATING_COMMANDS: &[&str] = &[
    "add",
    "build",
    "fetch",
    "import",
    "notify",
    "pause",
    "prune",
    "read",
    "release",
    "remove",
    "rename",
    "repair",
    "resume",
    "rules",
    "run",
    "set",
    "star",
    "summarize",
];

/// Allowed only in a private repository. The commands in neither list print secrets or have no use in a workflow.
const QUERY_COMMANDS: &[&str] = &["digest", "health", "items", "list", "log", "peek"];

impl WorkflowJob {
    /// Returns the arguments in the `command` input, without a leading `riverlet`, or `None` if it has none.
    /// Fails if the command is not allowed or contains a credential.
    pub fn read_manual_command(&self) -> Result<Option<Vec<String>>> {
        let Some(mut arguments) = shlex::split(&runner::read_input("command")?) else {
            bail!(ConfigError::new("the command has an unclosed quote", "quote its arguments as in a shell"));
        };
        if arguments.first().is_some_and(|argument| argument == "riverlet") {
            arguments.remove(0);
        }
        let Some(subcommand) = arguments.first() else { return Ok(None) };

        let mut allowed_commands = MUTATING_COMMANDS.to_vec();
        if !self.is_public {
            allowed_commands.extend(QUERY_COMMANDS);
        }
        if !allowed_commands.contains(&subcommand.as_str()) {
            bail!(ConfigError::new(
                "that command is not run here, because the workflow's log is stored and others may read it",
                format!(
                    "start with one of {}; run the others on your own machine",
                    allowed_commands.join(", ")
                ),
            ));
        }
        if arguments.iter().any(|argument| has_credentials(argument)) {
            bail!(credential_error());
        }
        Ok(Some(arguments))
    }

    /// Runs the command, and returns `Success` or `Undelivered`. Its configuration edits are pushed before any
    /// backup is saved, so it takes effect completely or not at all.
    pub(super) fn run_manual_command(&self, arguments: &[String]) -> Result<ExitStatus> {
        let (subcommand, subcommand_arguments) = arguments.split_first().context("the command is empty")?;
        let original_env_file = read_optional_file(&self.directory, ENV_FILE)?;
        let mut command = self.create_command(&[subcommand])?;
        if self.is_public {
            command.arg("--quiet").stdout(Stdio::null());
        }
        let status = run_to_completion(command.args(subcommand_arguments))?;
        if status == ExitStatus::Failure {
            bail!("the command failed, so nothing was saved");
        }
        if read_optional_file(&self.directory, ENV_FILE)? != original_env_file {
            bail!(credential_error());
        }
        self.load_valid_config()?;
        self.push_config_edits(subcommand)?;
        Ok(status)
    }

    fn push_config_edits(&self, subcommand: &str) -> Result<()> {
        for file_name in [FEEDS_FILE, RULES_FILE] {
            if self.directory.join(file_name).exists() {
                self.run_git(&["add", "--", file_name])?;
            }
        }
        if self.run_git(&["diff", "--cached", "--name-only"])?.is_empty() {
            return Ok(());
        }
        self.commit_and_push(&format!("Run `riverlet {subcommand}`"))
            .context("cannot push the edit, so nothing was saved")
    }
}

fn credential_error() -> ConfigError {
    ConfigError::new(
        "a URL has a credential, which a workflow cannot store, so nothing was saved",
        "run the command on your own machine, then `gh secret set -f .env` and `riverlet init --github --force`",
    )
}
