//! Parses the text of `.env`. No error message quotes a value, since it may be a secret.

use std::ops::Range;

use super::is_variable_name;
use crate::config::error::ValidationError;

/// Word processors replace straight quotes with these.
const CURLY_QUOTES: [[char; 2]; 2] = [['“', '”'], ['‘', '’']];
/// The characters that a backslash escapes outside single quotes.
const ESCAPABLE_CHARACTERS: [char; 5] = ['\\', '\'', '"', '$', ' '];

pub struct Assignment {
    pub name: String,
    pub value: String,
    /// The byte range of the value in the text, with its quotes.
    pub value_range: Range<usize>,
}

pub struct SyntaxError {
    /// Starts at 1.
    pub line: usize,
    pub cause: ValidationError,
}

/// Returns the assignments in file order.
pub fn parse_assignments(text: &str) -> Result<Vec<Assignment>, SyntaxError> {
    let mut parser = Parser { text, rest: text, assignments: Vec::new() };
    loop {
        parser.rest = parser
            .rest
            .trim_start_matches(|character: char| character.is_whitespace() || character == '\u{FEFF}');
        if parser.rest.is_empty() {
            return Ok(parser.assignments);
        }
        let line_offset = parser.get_offset();
        if !parser.rest.starts_with('#') {
            parser.parse_assignment().map_err(|cause| SyntaxError {
                line: text[..line_offset].matches('\n').count() + 1,
                cause,
            })?;
        }
        parser.consume_bytes(parser.peek_line().len());
    }
}

struct Parser<'a> {
    text: &'a str,
    /// The input that has not been consumed.
    rest: &'a str,
    assignments: Vec<Assignment>,
}

impl<'a> Parser<'a> {
    fn get_offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn peek_line(&self) -> &'a str {
        self.rest.lines().next().unwrap_or_default()
    }

    fn consume_bytes(&mut self, byte_count: usize) -> &'a str {
        let (consumed, rest) = self.rest.split_at(byte_count);
        self.rest = rest;
        consumed
    }

    fn parse_assignment(&mut self) -> Result<(), ValidationError> {
        let Some((target, line_value)) = self.peek_line().split_once('=') else {
            return Err(ValidationError::new(
                "this line has no `=`",
                "write NAME=value, or start a comment with #",
            ));
        };
        let name = match target.split_whitespace().collect::<Vec<_>>()[..] {
            [name] | ["export", name] if name.split('.').all(is_variable_name) => name.to_owned(),
            _ => {
                let message = "the text before `=` is not a variable name";
                return Err(ValidationError::new(
                    message,
                    "use only ASCII letters, digits and `_` in a name",
                ));
            }
        };

        self.consume_bytes(target.len() + "=".len());
        let line_value = strip_comment(line_value);
        let bare_value = line_value.trim();
        if !bare_value.is_empty() {
            self.consume_bytes(line_value.len() - line_value.trim_start().len());
        }
        let start = self.get_offset();
        let value = if bare_value.starts_with(['\'', '"']) || has_quote_after_plain_prefix(self.peek_line()) {
            self.parse_quoted_value()?
        } else if let Some(value) = strip_curly_quotes(self.consume_bytes(bare_value.len())) {
            value.to_owned()
        } else {
            self.expand_text(bare_value, Quoting::None)?
        };
        self.assignments.push(Assignment { name, value, value_range: start..self.get_offset() });
        Ok(())
    }

    /// Parses adjacent quoted and unquoted parts as a shell does. A quoted part may span lines.
    fn parse_quoted_value(&mut self) -> Result<String, ValidationError> {
        let mut value = String::new();
        while let Some(first) = self.rest.chars().next().filter(|character| !character.is_whitespace()) {
            if first != '\'' && first != '"' {
                let length =
                    find_unescaped(self.rest, |next| next.is_whitespace() || next == '\'' || next == '"');
                let part = self.consume_bytes(length.unwrap_or(self.rest.len()));
                value += &self.expand_text(part, Quoting::None)?;
                continue;
            }
            self.consume_bytes(1);
            let length = if first == '"' {
                find_unescaped(self.rest, |next| next == '"')
            } else {
                self.rest.find('\'')
            };
            let length = length.ok_or_else(|| {
                ValidationError::new(
                    format!("the quote {first} is never closed"),
                    format!("end the value with {first}"),
                )
            })?;
            let part = self.consume_bytes(length);
            self.consume_bytes(1);
            if first == '"' {
                value += &self.expand_text(part, Quoting::Double)?;
            } else {
                value += part;
            }
        }
        if !strip_comment(self.peek_line()).trim().is_empty() {
            let help = "put the whole value between one pair of quotes, and start a comment with #";
            return Err(ValidationError::new("there is text after the closing quote", help));
        }
        Ok(value)
    }

    /// Resolves the escapes and variable references in `text`. Any other `\` or `$` is literal.
    fn expand_text(&self, mut text: &str, quoting: Quoting) -> Result<String, ValidationError> {
        let mut expanded = String::new();
        while let Some(index) = text.find(['\\', '$']) {
            expanded += &text[..index];
            let (symbol, rest) = text[index..].split_at(1);
            text = rest;
            if symbol == "\\" && rest.starts_with(ESCAPABLE_CHARACTERS) {
                expanded += &rest[..1];
                text = &rest[1..];
            } else if symbol == "\\" && quoting == Quoting::Double && rest.starts_with('n') {
                expanded.push('\n');
                text = &rest[1..];
            } else if symbol == "$"
                && let Some((value, after_reference)) = self.resolve_reference(rest)?
            {
                expanded += &value;
                text = after_reference;
            } else {
                expanded += symbol;
            }
        }
        Ok(expanded + text)
    }

    /// Returns the value of the variable that `after_dollar` starts with, and the remaining text.
    ///
    /// `$NAME` is a reference only if an earlier line sets `NAME`, because passwords often contain `$`.
    fn resolve_reference<'t>(
        &self,
        after_dollar: &'t str,
    ) -> Result<Option<(String, &'t str)>, ValidationError> {
        let find_in_file = |name: &str| self.assignments.iter().rfind(|assignment| assignment.name == name);
        let get_value =
            |name: &str| std::env::var(name).ok().or_else(|| Some(find_in_file(name)?.value.clone()));

        if let Some((name, rest)) = after_dollar.strip_prefix('{').and_then(|braced| braced.split_once('}'))
            && is_variable_name(name)
        {
            let value = get_value(name).ok_or_else(|| {
                ValidationError::new(
                    "the value has a `${…}` whose variable is not set",
                    "set it on an earlier line, or put the value in single quotes to keep the `$`",
                )
            })?;
            return Ok(Some((value, rest)));
        }
        let rest = after_dollar
            .trim_start_matches(|character: char| character.is_ascii_alphanumeric() || character == '_');
        let name = &after_dollar[..after_dollar.len() - rest.len()];
        Ok(find_in_file(name).and_then(|_| get_value(name)).map(|value| (value, rest)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Double,
}

/// Returns `text` up to the first `#` that follows whitespace.
fn strip_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|&(index, _)| text[..index].ends_with(char::is_whitespace));
    comment.map_or(text, |(index, _)| &text[..index])
}

fn strip_curly_quotes(text: &str) -> Option<&str> {
    CURLY_QUOTES.iter().find_map(|&[opening, closing]| text.strip_prefix(opening)?.strip_suffix(closing))
}

/// Returns true for a value such as `a'^b'`. `shlex` opens a quote in the middle of a value before a `^`.
fn has_quote_after_plain_prefix(line: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "+-./:@]_".contains(character);
    line.trim_start_matches(is_plain).starts_with("'^")
}

/// Returns the offset of the first character that satisfies `is_delimiter` and does not follow a backslash.
fn find_unescaped(text: &str, is_delimiter: impl Fn(char) -> bool) -> Option<usize> {
    let mut is_escaped = false;
    for (offset, character) in text.char_indices() {
        if !is_escaped && is_delimiter(character) {
            return Some(offset);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_as_it_was_typed() {
        for (line, expected) in [
            ("A=pa$$w0rd$x", "pa$$w0rd$x"),
            ("A=$2b$10$PATH$", "$2b$10$PATH$"),
            ("A=\"pa$word\"", "pa$word"),
            ("A=Bearer abc def", "Bearer abc def"),
            ("export A = two words  # comment", "two words"),
            ("A=it's \"so\"", "it's \"so\""),
            ("A=a#b", "a#b"),
            ("A=#b", "#b"),
            ("A= # comment", ""),
            ("A=", ""),
            ("A='a #b' # it's", "a #b"),
            ("A=“a b”", "a b"),
            (r"A=C:\new\x", r"C:\new\x"),
            (r"A=a\$b\ c", "a$b c"),
            (r#"A="a\n\"b\"""#, "a\n\"b\""),
            ("A=${FIRST}-$FIRST-$FIRSTx", "1-1-$FIRSTx"),
            ("A='${FIRST}'", "${FIRST}"),
        ] {
            let Ok(assignments) = parse_assignments(&format!("FIRST=1\r\n# it's\r\n{line}\r\nLAST=2")) else {
                panic!("{line} is rejected");
            };
            let values: Vec<&str> = assignments.iter().map(|assignment| assignment.value.as_str()).collect();
            assert_eq!(values, ["1", expected, "2"], "{line}");
        }
    }

    #[test]
    fn an_error_names_the_line_and_the_cause_but_not_the_value() {
        for (line, expected) in [
            ("A: hunter2", "no `=`"),
            ("MY TOKEN=hunter2", "not a variable name"),
            ("A='hunter2", "never closed"),
            ("A='hunter2' x", "after the closing quote"),
            ("A=${hunter2}", "not set"),
        ] {
            let error = parse_assignments(&format!("FIRST=1\n\n{line}\n")).err().unwrap();
            assert_eq!(error.line, 3, "{line}");
            assert!(
                error.cause.message.contains(expected) && !error.cause.message.contains("hunter2"),
                "{line}"
            );
        }
    }
}
