//! Every use case. A command takes the lock if it changes the river, acts, and returns a typed result.
//! The terminal and the server both call these functions, and neither prints from here.

pub mod add;
pub mod demo;
pub mod edit;
mod error;
mod event;
pub mod explain;
pub mod health;
pub mod init;
pub mod item_view;
pub mod items;
pub mod links;
pub mod list;
mod messages;
pub mod overview;
pub mod peek;
pub mod prune;
pub mod release;
pub mod repair;
pub mod rule_check;
pub mod rules;
pub mod run;
pub mod split;
pub mod transfer;
mod user_url;

use std::path::Path;

pub use error::{CommandError, CommandResult, ErrorKind, ExitStatus};
pub use event::{Event, Stage};

use crate::config::Config;
use crate::util::clock::Clock;

/// What a command needs from its caller.
#[derive(Clone, Copy)]
pub struct CommandContext<'a> {
    /// The river's directory.
    pub directory: &'a Path,
    pub clock: Clock,
    /// Receives progress and warnings while the command runs.
    pub on_event: &'a dyn Fn(Event<'_>),
}

impl CommandContext<'_> {
    /// Reads the configuration files, and reports their warnings.
    pub fn load_config(&self) -> CommandResult<Config> {
        let config = Config::load(self.directory)?;
        for warning in &config.warnings {
            self.emit_event(Event::ConfigWarning(warning));
        }
        Ok(config)
    }

    fn emit_event(&self, event: Event<'_>) {
        (self.on_event)(event);
    }

    /// Runs `operation` between the events that start and finish `stage`.
    fn run_stage<T>(&self, stage: Stage, operation: impl FnOnce() -> T) -> T {
        self.emit_event(Event::StageStarted(stage));
        let result = operation();
        self.emit_event(Event::StageFinished);
        result
    }
}
