//! A recursive descent parser for [`Query`].

use jiff::tz::TimeZone;

use super::{ItemPart, ItemState, LabelKind, LabelPattern, Query, TextFields};
use crate::domain::tokenizer;
use crate::util::suggest;

const MAX_DEPTH: usize = 32;
/// Building the automaton for a repetitive phrase takes quadratic time.
const MAX_PHRASE_CHARS: usize = 500;

#[derive(Debug, thiserror::Error)]
#[error("{message}; {help}")]
pub struct QueryError {
    pub message: String,
    pub help: String,
}

impl QueryError {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

#[derive(Clone, Copy)]
enum Field {
    Text(TextFields),
    Label(LabelKind),
    Url,
    After,
    Before,
    Is,
    Has,
    WordCount,
}

const FIELDS: &[(&str, Field)] = &[
    ("title", Field::Text(TextFields::TITLE)),
    ("content", Field::Text(TextFields::CONTENT)),
    ("author", Field::Text(TextFields::AUTHOR)),
    ("feed", Field::Label(LabelKind::Feed)),
    ("folder", Field::Label(LabelKind::Folder)),
    ("tag", Field::Label(LabelKind::Tag)),
    ("rule", Field::Label(LabelKind::Rule)),
    ("category", Field::Label(LabelKind::Category)),
    ("url", Field::Url),
    ("after", Field::After),
    ("before", Field::Before),
    ("is", Field::Is),
    ("has", Field::Has),
    ("words", Field::WordCount),
];

const STATES: &[(&str, ItemState)] = &[
    ("unread", ItemState::Unread),
    ("read", ItemState::Read),
    ("starred", ItemState::Starred),
    ("muted", ItemState::Muted),
];

const PARTS: &[(&str, ItemPart)] = &[
    ("link", ItemPart::Link),
    ("image", ItemPart::Image),
    ("audio", ItemPart::Audio),
    ("video", ItemPart::Video),
    ("enclosure", ItemPart::Enclosure),
    ("content", ItemPart::Content),
    ("author", ItemPart::Author),
];

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub fn parse_query(text: &str, time_zone: &TimeZone) -> Result<Query, QueryError> {
    if text.trim().is_empty() {
        return Ok(Query::All(Vec::new()));
    }
    let mut parser = Parser { rest: text, time_zone, depth: 0 };
    let query = parser.parse_disjunction(Field::Text(TextFields::ALL))?;
    if !parser.rest.is_empty() {
        return Err(QueryError::new("a `)` has no `(`", "remove it, or add the `(`"));
    }
    Ok(query)
}

/// A word or a quoted phrase.
struct Literal<'a> {
    text: &'a str,
    /// A `*` follows the text.
    is_prefix: bool,
}

/// The `field` parameter of each method is the field that applies to a value that names none.
struct Parser<'a> {
    /// The input that has not been consumed.
    rest: &'a str,
    time_zone: &'a TimeZone,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Consumes `symbol` and returns true if it is next.
    fn consume_symbol(&mut self, symbol: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(symbol) else { return false };
        self.rest = rest;
        true
    }

    fn peek_word(&self) -> &'a str {
        self.rest.split(is_word_delimiter).next().unwrap_or_default()
    }

    /// Skips whitespace, then consumes `keyword` and returns true if it is the next word.
    fn consume_keyword(&mut self, keyword: &str) -> bool {
        self.rest = self.rest.trim_start();
        if self.peek_word() != keyword {
            return false;
        }
        self.rest = self.rest[keyword.len()..].trim_start();
        true
    }

    fn parse_disjunction(&mut self, field: Field) -> Result<Query, QueryError> {
        let mut operands = vec![self.parse_conjunction(field)?];
        while self.consume_keyword("OR") {
            operands.push(self.parse_conjunction(field)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { Query::Any(operands) })
    }

    fn parse_conjunction(&mut self, field: Field) -> Result<Query, QueryError> {
        let mut operands = Vec::new();
        loop {
            self.consume_keyword("AND");
            if self.rest.is_empty() || self.rest.starts_with(')') || self.peek_word() == "OR" {
                break;
            }
            operands.push(self.parse_term(field)?);
        }
        match operands.len() {
            0 => Err(QueryError::new(
                "something to match is missing",
                "put a word on each side of `OR` and inside `( )`",
            )),
            1 => Ok(operands.remove(0)),
            _ => Ok(Query::All(operands)),
        }
    }

    fn parse_term(&mut self, field: Field) -> Result<Query, QueryError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(QueryError::new(
                format!("the query is nested more than {MAX_DEPTH} deep"),
                "flatten it",
            ));
        }
        let query = if self.consume_symbol('-') || (self.peek_word() == "NOT" && self.consume_keyword("NOT"))
        {
            Query::Not(Box::new(self.parse_term(field)?))
        } else if self.consume_symbol('(') {
            let group = self.parse_disjunction(field)?;
            if !self.consume_symbol(')') {
                return Err(QueryError::new("a `(` is never closed", "add the `)`"));
            }
            group
        } else if let Some(named_field) = self.parse_field_prefix(field)? {
            self.parse_term(named_field)?
        } else {
            self.parse_value(field)?
        };
        self.depth -= 1;
        Ok(query)
    }

    /// Consumes a prefix such as `title:`, or returns `None` if the next word has none.
    fn parse_field_prefix(&mut self, field: Field) -> Result<Option<Field>, QueryError> {
        let Some((name, value)) = self.peek_word().split_once(':') else { return Ok(None) };
        let is_field_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        // As in `https://example.com` and `std::fs`.
        let is_url_or_path = value.starts_with("//") || value.starts_with(':');
        if !is_field_name || is_url_or_path || !matches!(field, Field::Text(_)) {
            return Ok(None);
        }
        let named_field = look_up_name(name, "field", FIELDS)?;
        self.rest = self.rest[name.len() + 1..].trim_start();
        Ok(Some(named_field))
    }

    fn parse_value(&mut self, field: Field) -> Result<Query, QueryError> {
        if let Some(regex) = self.parse_regex(field)? {
            return match field {
                Field::Text(fields) => Ok(Query::Regex { fields, regex }),
                Field::Label(kind) => Ok(Query::Label { kind, pattern: LabelPattern::Regex(regex) }),
                Field::Url => Ok(Query::UrlRegex(regex)),
                _ => Err(QueryError::new("this field takes no regular expression", "give it a plain value")),
            };
        }
        let literal = self.parse_literal()?;
        let text = literal.text;
        if text.trim().is_empty() {
            return Err(QueryError::new(
                "a value is missing",
                "put a word straight after `-` or a field's `:`",
            ));
        }
        Ok(match field {
            Field::Text(fields) => Query::Phrase { fields, needle: literal.to_needle()? },
            Field::Label(kind) => Query::Label { kind, pattern: literal.to_label_pattern() },
            Field::Url => Query::Url(text.to_lowercase()),
            Field::After => Query::After(parse_day_start(text, self.time_zone)?),
            Field::Before => Query::Before(parse_day_start(text, self.time_zone)?),
            Field::Is => Query::Is(look_up_name(text, "state", STATES)?),
            Field::Has => Query::Has(look_up_name(text, "part", PARTS)?),
            Field::WordCount => Query::WordCount(parse_word_count_range(text)?),
        })
    }

    fn parse_literal(&mut self) -> Result<Literal<'a>, QueryError> {
        let text = if let Some(after_quote) = self.rest.strip_prefix(QUOTES) {
            let Some((phrase, rest)) = after_quote.split_once(QUOTES) else {
                return Err(QueryError::new("a quotation mark is never closed", "add the closing `\"`"));
            };
            self.rest = rest;
            if self.consume_symbol('*') {
                return Ok(Literal { text: phrase, is_prefix: true });
            }
            phrase
        } else {
            let word = self.peek_word();
            self.rest = &self.rest[word.len()..];
            word
        };
        Ok(match text.strip_suffix('*') {
            Some(prefix) => Literal { text: prefix, is_prefix: true },
            None => Literal { text, is_prefix: false },
        })
    }

    /// Consumes `/pattern/`, or returns `None` if the next value is not a regular expression.
    fn parse_regex(&mut self, field: Field) -> Result<Option<regex::Regex>, QueryError> {
        let Some(after_slash) = self.rest.strip_prefix('/') else { return Ok(None) };
        let Some((pattern, rest)) = split_regex(after_slash) else {
            return match field {
                // The value is a URL path.
                Field::Url => Ok(None),
                _ => Err(QueryError::new(
                    "a regular expression is never closed",
                    "end it with `/` and write `\\/` inside it",
                )),
            };
        };
        self.rest = rest;
        match regex::RegexBuilder::new(pattern).case_insensitive(true).build() {
            Ok(regex) => Ok(Some(regex)),
            Err(error) => {
                let description = error.to_string();
                let reason = description.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(QueryError::new(
                    format!("bad regular expression /{pattern}/: {reason}"),
                    "put `\\` before a symbol that is meant literally",
                ))
            }
        }
    }
}

impl Literal<'_> {
    /// Returns the substring to search for in the spaced terms of a field.
    fn to_needle(&self) -> Result<String, QueryError> {
        let mut needle = tokenizer::to_spaced_terms(self.text);
        if needle == " " {
            let message = format!("`{}` has no word in it", self.text);
            return Err(QueryError::new(message, "match symbols with a /regular expression/"));
        }
        if self.text.chars().count() > MAX_PHRASE_CHARS {
            let message = format!("a phrase is longer than {MAX_PHRASE_CHARS} characters");
            return Err(QueryError::new(message, "quote a part of it"));
        }
        // The last character of an unspaced run can be the first of a two-character term in the field.
        if self.is_prefix || needle.trim_end().ends_with(tokenizer::is_unspaced) {
            needle.pop();
        }
        Ok(needle)
    }

    fn to_label_pattern(&self) -> LabelPattern {
        let name = tokenizer::fold_text(self.text.trim().trim_matches('/'));
        if self.is_prefix { LabelPattern::Prefix(name) } else { LabelPattern::Exact(name) }
    }
}

fn is_word_delimiter(character: char) -> bool {
    character.is_whitespace() || matches!(character, '(' | ')') || QUOTES.contains(&character)
}

/// Splits `text` at its first unescaped `/` or `/i`, into the pattern and the remaining input. Returns `None`
/// if there is no such delimiter, or if it does not end a word.
fn split_regex(text: &str) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    for (index, character) in text.char_indices() {
        if character == '/' && !is_escaped {
            let after_slash = &text[index + 1..];
            let rest = after_slash.strip_prefix('i').unwrap_or(after_slash);
            let ends_word = rest.chars().next().is_none_or(is_word_delimiter);
            return if ends_word { Some((&text[..index], rest)) } else { None };
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

/// Returns the Unix time at which the date `text` starts in `time_zone`.
fn parse_day_start(text: &str, time_zone: &TimeZone) -> Result<i64, QueryError> {
    match text.parse::<jiff::civil::Date>().and_then(|date| date.to_zoned_datetime(time_zone.clone())) {
        Ok(day_start) => Ok(day_start.timestamp().as_second()),
        Err(_) => Err(QueryError::new(format!("`{text}` is not a date"), "write it like 2026-03-31")),
    }
}

/// Returns the value for `name` in `table`, ignoring case. `noun` describes the name in the error.
fn look_up_name<T: Copy>(name: &str, noun: &str, table: &[(&str, T)]) -> Result<T, QueryError> {
    if let Some(&(_, value)) = table.iter().find(|(valid_name, _)| valid_name.eq_ignore_ascii_case(name)) {
        return Ok(value);
    }
    let valid_names: Vec<&str> = table.iter().map(|(valid_name, _)| *valid_name).collect();
    Err(QueryError::new(format!("unknown {noun} `{name}`"), suggest::suggest_choices(name, &valid_names)))
}

fn parse_word_count_range(text: &str) -> Result<std::ops::RangeInclusive<u32>, QueryError> {
    let digits = text.trim_start_matches(['<', '>', '=']);
    let operator = &text[..text.len() - digits.len()];
    match (operator, digits.parse::<u32>()) {
        ("<", Ok(limit @ 1..)) => Ok(0..=limit - 1),
        ("<=", Ok(limit)) => Ok(0..=limit),
        (">", Ok(limit)) => Ok(limit.saturating_add(1)..=u32::MAX),
        (">=", Ok(limit)) => Ok(limit..=u32::MAX),
        ("" | "=", Ok(limit)) => Ok(limit..=limit),
        _ => Err(QueryError::new(
            format!("`words:{text}` is not a length"),
            "write it like words:<50 or words:>=1000",
        )),
    }
}
