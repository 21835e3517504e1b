//! Standard output and standard error. Text from feeds passes through here, so it can carry no escape sequence.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use serde::Serialize;

use crate::commands::CommandResult;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
    /// Also logs requests and decisions.
    Trace,
}

pub struct Terminal {
    pub prints_json: bool,
    pub verbosity: Verbosity,
}

fn replace_control_characters(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{FFFD}")
}

/// Escapes DEL and the C1 control characters. serde_json escapes only C0.
struct ControlEscapingFormatter;

impl serde_json::ser::Formatter for ControlEscapingFormatter {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, output: &mut W, fragment: &str) -> io::Result<()> {
        // In UTF-8 every C1 character starts with 0xC2.
        if memchr::memchr2(0x7F, 0xC2, fragment.as_bytes()).is_none() {
            return output.write_all(fragment.as_bytes());
        }
        for character in fragment.chars() {
            if character.is_control() {
                write!(output, "\\u{:04x}", u32::from(character))?;
            } else {
                write!(output, "{character}")?;
            }
        }
        Ok(())
    }
}

pub fn lock_stdout() -> BufWriter<io::StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Writes `bytes` to standard output unchanged.
pub fn print_bytes(bytes: &[u8]) -> CommandResult<()> {
    let mut output = lock_stdout();
    output.write_all(bytes)?;
    Ok(output.flush()?)
}

pub fn print_json(value: &impl Serialize) -> CommandResult<()> {
    let mut output = lock_stdout();
    let mut serializer = serde_json::Serializer::with_formatter(&mut output, ControlEscapingFormatter);
    value.serialize(&mut serializer).map_err(io::Error::from)?;
    writeln!(output)?;
    Ok(output.flush()?)
}

pub fn print_lines(lines: &[String]) -> CommandResult<()> {
    let mut output = lock_stdout();
    for line in lines {
        writeln!(output, "{}", replace_control_characters(line))?;
    }
    Ok(output.flush()?)
}

fn print_to_stderr(text: &str) {
    // A failure to write to standard error cannot be reported anywhere.
    let _ = writeln!(io::stderr(), "{}", replace_control_characters(text));
}

/// Asks whether to go on after `description`. Returns false if no user is at a terminal.
pub fn ask_confirmation(description: &str) -> bool {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return false;
    }
    print_to_stderr(&format!("{description}. Continue? [y/N]"));
    let mut input = String::new();
    io::stdin().read_line(&mut input).is_ok() && matches!(input.trim().to_lowercase().as_str(), "y" | "yes")
}

impl Terminal {
    /// Prints what the user asked for: `value` with `--json`, and otherwise `lines`.
    pub fn print_output(&self, value: &impl Serialize, lines: &[String]) -> CommandResult<()> {
        if self.prints_json { print_json(value) } else { print_lines(lines) }
    }

    /// Prints what a command did: `value` with `--json`, and otherwise `message`, which `-q` omits.
    pub fn print_outcome(&self, value: &impl Serialize, message: impl Display) -> CommandResult<()> {
        if self.verbosity == Verbosity::Quiet && !self.prints_json {
            return Ok(());
        }
        self.print_output(value, &[message.to_string()])
    }

    /// Like [`Self::print_outcome`], for a report that describes itself.
    pub fn print_report(&self, report: &(impl Serialize + Display)) -> CommandResult<()> {
        self.print_outcome(report, report)
    }

    /// `-q` omits it.
    pub fn print_hint(&self, text: &str) {
        if self.verbosity > Verbosity::Quiet {
            print_to_stderr(text);
        }
    }

    /// Only `-v` shows it.
    pub fn print_detail(&self, text: &str) {
        if self.verbosity >= Verbosity::Verbose {
            print_to_stderr(text);
        }
    }

    pub fn print_warning(&self, text: &str) {
        print_to_stderr(&format!("warning: {text}"));
    }

    pub fn print_error(&self, text: &str) {
        print_to_stderr(&format!("error: {text}"));
    }

    /// A progress bar would garble the log of `-vv`.
    pub fn shows_progress(&self) -> bool {
        matches!(self.verbosity, Verbosity::Normal | Verbosity::Verbose) && io::stderr().is_terminal()
    }
}
