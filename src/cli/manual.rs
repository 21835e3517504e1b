//! `completions` and `man`, both generated from the argument definitions.

use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, CommandFactory};

use super::arguments::Arguments;
use super::terminal::print_bytes;
use crate::commands::CommandResult;

#[derive(Args)]
pub struct CompletionsArguments {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

#[derive(Args)]
pub struct ManArguments {
    /// Such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    output_directory: Option<PathBuf>,
}

pub fn print_completions(arguments: &CompletionsArguments) -> CommandResult<()> {
    // The generator panics on a write error, such as a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "riverlet", &mut script);
    print_bytes(&script)
}

pub fn write_man_pages(arguments: &ManArguments) -> CommandResult<()> {
    let command = Arguments::command().disable_help_subcommand(true);
    let Some(directory) = &arguments.output_directory else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        return print_bytes(&page);
    };
    let result =
        std::fs::create_dir_all(directory).and_then(|()| clap_mangen::generate_to(command, directory));
    Ok(result.with_context(|| format!("cannot write to {}", directory.display()))?)
}
