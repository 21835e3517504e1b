//! Redacts the feeds' credentials from the `-vv` log, whose lines quote the titles of items.

use std::io::{self, Write};
use std::sync::{PoisonError, RwLock};

use tracing::Level;

use crate::domain::redactor::Redactor;

/// It is global because the log is.
static LOG_REDACTOR: RwLock<Redactor> = RwLock::new(Redactor::new());

pub(super) fn register_secrets(secrets: &Redactor) {
    if tracing::enabled!(Level::DEBUG) {
        LOG_REDACTOR.write().unwrap_or_else(PoisonError::into_inner).add_secrets_of(secrets);
    }
}

/// Writes to standard error. Each call of `write` must pass whole lines, as `tracing` does.
pub struct RedactingLogWriter;

impl Write for RedactingLogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let redactor = LOG_REDACTOR.read().unwrap_or_else(PoisonError::into_inner);
        let lines = redactor.redact_text(String::from_utf8_lossy(bytes).into_owned());
        io::stderr().write_all(lines.as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
