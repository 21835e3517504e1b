//! How a command fails, and the exit statuses.

use std::{fmt, io};

use crate::config::ConfigError;
use crate::project::AlreadyLockedError;
use crate::store::is_corruption_error;

pub type CommandResult<T> = Result<T, CommandError>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    /// An argument or a configuration file is invalid.
    InvalidInput,
    /// Another command holds the river's lock.
    Locked,
    /// Only a backup can repair the database.
    CorruptDatabase,
    /// The program that reads the output has exited.
    OutputClosed,
    Other,
}

/// An error with its causes, classified by their types. It displays the whole chain of causes.
#[derive(Debug)]
pub struct CommandError {
    pub kind: ErrorKind,
    cause: anyhow::Error,
}

impl CommandError {
    /// Returns an error of the kind `Other`, whatever caused it.
    pub(super) fn without_classification(cause: anyhow::Error) -> Self {
        Self { kind: ErrorKind::Other, cause }
    }
}

impl<E: Into<anyhow::Error>> From<E> for CommandError {
    fn from(error: E) -> Self {
        let cause = error.into();
        let kind = if cause.is::<ConfigError>() {
            ErrorKind::InvalidInput
        } else if cause.is::<AlreadyLockedError>() {
            ErrorKind::Locked
        } else if is_corruption_error(&cause) {
            ErrorKind::CorruptDatabase
        } else if cause
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            ErrorKind::OutputClosed
        } else {
            ErrorKind::Other
        };
        Self { kind, cause }
    }
}

impl fmt::Display for CommandError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.cause)?;
        if self.kind == ErrorKind::CorruptDatabase {
            write!(
                formatter,
                "\n  help: the database is corrupt; `riverlet restore FILE` replaces it with a backup"
            )?;
        }
        Ok(())
    }
}

/// The exit statuses of `docs/commands.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExitStatus {
    Success = 0,
    Failure = 1,
    InvalidInput = 2,
    /// The command did its work, but a message is still undelivered.
    Undelivered = 3,
}
