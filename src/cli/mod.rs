//! Parses the arguments, calls `commands`, and prints the results.

mod arguments;
mod events;
mod explain;
mod feeds;
mod format;
mod health;
mod init;
mod items;
mod link;
mod list;
mod manual;
mod peek;
mod rules;
mod run;
mod serve;
mod terminal;
mod transfer;
mod workflow;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::commands::{self, CommandContext, CommandResult, ErrorKind, Event, ExitStatus};
use crate::config::secrets::RedactingLogWriter;
use crate::util::clock::Clock;
use arguments::{Arguments, Command};
use events::EventPrinter;
use terminal::{Terminal, Verbosity};

/// What the global arguments resolve to.
struct CliContext<'a> {
    /// The value of `-C`.
    explicit_directory: Option<PathBuf>,
    command: CommandContext<'a>,
    terminal: &'a Terminal,
}

pub fn main() -> ExitCode {
    let Arguments { directory, json, now, quiet, verbose, command } = Arguments::parse();
    let verbosity = match verbose {
        _ if quiet => Verbosity::Quiet,
        0 => Verbosity::Normal,
        1 => Verbosity::Verbose,
        _ => Verbosity::Trace,
    };
    if verbosity == Verbosity::Trace {
        enable_tracing();
    }

    let terminal = Terminal { prints_json: json, verbosity };
    let event_printer = EventPrinter::new(&terminal);
    let on_event = |event: Event<'_>| event_printer.print_event(event);
    let context = CommandContext {
        directory: directory.as_deref().unwrap_or(Path::new(".")),
        clock: Clock::starting_at(now.unwrap_or_else(jiff::Timestamp::now)),
        on_event: &on_event,
    };
    let cli = CliContext { explicit_directory: directory.clone(), command: context, terminal: &terminal };

    let status = match dispatch_command(command, &cli) {
        Ok(status) => status,
        Err(error) if error.kind == ErrorKind::OutputClosed => ExitStatus::Success,
        Err(error) => {
            terminal.print_error(&error.to_string());
            if error.kind == ErrorKind::InvalidInput { ExitStatus::InvalidInput } else { ExitStatus::Failure }
        }
    };
    ExitCode::from(status as u8)
}

/// Logs this crate's events to standard error. Those of libraries stay off, because they contain URLs and headers.
fn enable_tracing() {
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(|| RedactingLogWriter)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .with_level(false)
        .log_internal_errors(false);
    let filter = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    tracing_subscriber::registry().with(layer).with(filter).init();
}

fn dispatch_command(command: Command, cli: &CliContext<'_>) -> CommandResult<ExitStatus> {
    match command {
        Command::Run(arguments) => return run::run_river(cli, &arguments),
        Command::Notify(arguments) => return run::send_notifications(cli, &arguments),
        Command::Health(arguments) => return health::print_health(cli, &arguments),
        Command::Workflow(step) => return workflow::run_step(cli, &step),

        Command::Fetch(arguments) => run::fetch_feeds(cli, &arguments)?,
        Command::Build(arguments) => run::build_site(cli, &arguments)?,
        Command::Summarize(arguments) => run::summarize_items(cli, &arguments)?,
        Command::Init(arguments) => init::initialize_river(cli, &arguments)?,
        Command::Demo(arguments) => serve::run_demo(cli, &arguments)?,
        Command::Serve(arguments) => serve::serve_page(cli, &arguments, "")?,
        Command::Link(arguments) => link::print_links(cli, &arguments)?,
        Command::Rotate => link::rotate_secret(cli)?,

        Command::Add(arguments) => feeds::add_feed(cli, arguments)?,
        Command::Remove(arguments) => feeds::remove_feed(cli, &arguments)?,
        Command::Rename(arguments) => feeds::rename_feed(cli, &arguments)?,
        Command::Pause(name) => {
            feeds::print_change(cli, &commands::edit::pause_feed(cli.command, &name.feed)?)?
        }
        Command::Resume(name) => {
            feeds::print_change(cli, &commands::edit::resume_feed(cli.command, &name.feed)?)?
        }
        Command::Set(arguments) => feeds::set_feed_key(cli, &arguments)?,
        Command::Prune(arguments) => feeds::prune_feeds(cli, &arguments)?,
        Command::Release(arguments) => feeds::release_feed(cli, &arguments)?,
        Command::Repair(arguments) => feeds::repair_feed(cli, &arguments)?,
        Command::List => list::print_feeds(cli)?,
        Command::Log(name) => health::print_fetch_log(cli, &name.feed)?,
        Command::Peek(arguments) => peek::print_source(cli, &arguments)?,

        Command::Items(arguments) => items::list_items(cli, &arguments)?,
        Command::Read(arguments) => items::read_items(cli, &arguments)?,
        Command::Open(arguments) => items::open_items(cli, &arguments)?,
        Command::Star(arguments) => items::star_item(cli, &arguments)?,
        Command::Explain(arguments) => explain::print_explanation(cli, &arguments)?,
        Command::Split(arguments) => explain::split_item(cli, &arguments)?,
        Command::Digest => items::print_digest(cli)?,
        Command::Rules(subcommand) => rules::run_subcommand(cli, subcommand)?,

        Command::Import(arguments) => transfer::import_file(cli, &arguments.file)?,
        Command::Export(arguments) => transfer::export_river(cli, &arguments)?,
        Command::Backup(arguments) => transfer::create_backup(cli, &arguments.file)?,
        Command::Restore(arguments) => transfer::restore_backup(cli, &arguments.file)?,
        Command::Completions(arguments) => manual::print_completions(&arguments)?,
        Command::Man(arguments) => manual::write_man_pages(&arguments)?,
    }
    Ok(ExitStatus::Success)
}
