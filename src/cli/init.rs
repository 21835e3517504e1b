//! `init`.

use clap::Args;
use serde_json::json;

use super::CliContext;
use crate::commands::{CommandResult, init};
use crate::deploy::{DeploymentPlan, OverwritePolicy, github, systemd};

#[derive(Args)]
pub struct InitArguments {
    /// Begin with Hacker News, BBC News and The Verge
    #[arg(long)]
    starters: bool,
    /// Also write a workflow that runs the river on GitHub and deploys it to Pages
    #[arg(long, group = "host")]
    github: bool,
    /// Also write systemd units, a nightly backup and a Caddyfile into deploy/
    #[arg(long, group = "host")]
    systemd: bool,
    /// Replace those files where they differ
    #[arg(long, requires = "host")]
    force: bool,
}

impl InitArguments {
    fn has_host(&self) -> bool {
        self.github || self.systemd
    }

    fn format_next_step(&self) -> &'static str {
        match (self.starters, self.has_host()) {
            (true, true) => "",
            (true, false) => " Next: `riverlet run`.",
            (false, true) => " Give it feeds with `riverlet add URL` or `riverlet import FILE`.",
            (false, false) => " Next: `riverlet add URL` or `riverlet import FILE`, then `riverlet run`.",
        }
    }
}

pub fn initialize_river(cli: &CliContext<'_>, arguments: &InitArguments) -> CommandResult<()> {
    let directory = cli.command.directory;
    let is_new = !init::is_river_directory(directory);
    if !is_new && (arguments.starters || !arguments.has_host()) {
        return Err(init::existing_river_error(directory).into());
    }

    // No file is written until both the configuration and the host's files are known to be valid.
    let config = init::load_or_create_config(directory)?;
    let mut editor = init::prepare_files(&config)?;
    let plan = if arguments.github {
        github::plan_deployment(&config, &mut editor)?
    } else if arguments.systemd {
        systemd::plan_deployment(&config)?
    } else {
        DeploymentPlan::default()
    };
    if arguments.starters {
        init::add_starter_feeds(&mut editor);
    }
    editor.parse_edited()?;
    let policy = if arguments.force { OverwritePolicy::Replace } else { OverwritePolicy::Refuse };
    let written_paths = plan.write_files(directory, policy)?;
    init::save_files(&config, editor)?;

    for warning in &plan.warnings {
        cli.terminal.print_warning(warning);
    }
    let mut lines = Vec::new();
    if is_new {
        lines.push(format!(
            "Started a river in {}.{}",
            directory.canonicalize()?.display(),
            arguments.format_next_step()
        ));
    }
    if !written_paths.is_empty() {
        lines.push(format!("Wrote {}.", written_paths.join(", ")));
    } else if !is_new {
        lines.push("The files are up to date.".to_owned());
    }
    lines.extend(plan.instructions.iter().map(ToString::to_string));
    cli.terminal.print_outcome(&json!({ "folder": directory, "written": written_paths }), lines.join("\n"))
}
