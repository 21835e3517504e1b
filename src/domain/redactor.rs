//! Replaces secrets in text with placeholders such as `${TOKEN}`.

use std::cmp::Reverse;
use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A text that was truncated inside a secret is redacted if it has at least this much of the secret.
const MIN_TRUNCATED_SECRET_BYTES: usize = 4;

/// Returns true if `text` has the start of a placeholder, which may be percent-encoded.
pub fn contains_placeholder(text: &str) -> bool {
    text.contains("${") || text.contains("$%7B")
}

/// What must follow an occurrence of a secret for it to be replaced.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Boundary {
    Any,
    EndOfWord,
    EndOfUrl,
}

impl Boundary {
    fn accepts_suffix(self, suffix: &str) -> bool {
        let Some(next) = suffix.chars().next() else { return true };
        match self {
            Self::Any => true,
            Self::EndOfWord => !next.is_alphanumeric() && !matches!(next, '-' | '_'),
            Self::EndOfUrl => !next.is_alphanumeric() && !matches!(next, '-' | '_' | '/'),
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    pub secret: String,
    pub placeholder: String,
    pub boundary: Boundary,
}

impl Replacement {
    /// Returns `None` if the secret does not occur in `text`.
    fn replace_in(&self, text: &str) -> Option<String> {
        let mut redacted = String::new();
        let mut offset = 0;
        for (start, _) in text.match_indices(&self.secret) {
            let end = start + self.secret.len();
            if self.boundary.accepts_suffix(&text[end..]) {
                redacted.extend([&text[offset..start], &self.placeholder]);
                offset = end;
            }
        }
        if offset == 0 { None } else { Some(redacted + &text[offset..]) }
    }

    /// Returns `None` unless `line` ends with the start of the secret and an ellipsis.
    fn replace_truncated_in(&self, line: &str) -> Option<String> {
        let line = line.strip_suffix('…').filter(|_| self.boundary == Boundary::Any)?;
        let prefix = (MIN_TRUNCATED_SECRET_BYTES..self.secret.len())
            .rev()
            .find_map(|length| line.strip_suffix(self.secret.get(..length)?))?;
        Some(format!("{prefix}{}…", self.placeholder))
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Redactor {
    /// Longest secret first, so that a secret is replaced before any of its substrings.
    replacements: Vec<Replacement>,
}

impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Redactor({} secrets)", self.replacements.len())
    }
}

impl Redactor {
    pub const fn new() -> Self {
        Self { replacements: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty()
    }

    /// Returns a hash of the secrets and their placeholders.
    pub fn compute_hash(&self) -> u64 {
        let texts =
            self.replacements.iter().flat_map(|replacement| [&replacement.secret, &replacement.placeholder]);
        texts.fold(0, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed))
    }

    /// A known secret keeps its first placeholder.
    pub fn add_replacement(&mut self, replacement: Replacement) {
        if self.replacements.iter().all(|known| known.secret != replacement.secret) {
            self.replacements.push(replacement);
            self.replacements.sort_by_key(|replacement| Reverse(replacement.secret.len()));
        }
    }

    pub fn add_secrets_of(&mut self, other: &Self) {
        for replacement in &other.replacements {
            self.add_replacement(replacement.clone());
        }
    }

    /// Returns a redactor for the secrets that satisfy `predicate`.
    #[must_use]
    pub fn filter_secrets(&self, predicate: impl Fn(&str) -> bool) -> Self {
        let matches = self.replacements.iter().filter(|replacement| predicate(&replacement.secret));
        Self { replacements: matches.cloned().collect() }
    }

    pub fn redact_in_place(&self, text: &mut String) {
        for replacement in &self.replacements {
            if let Some(redacted) = replacement.replace_in(text) {
                *text = redacted;
            }
        }
    }

    pub fn redact_text(&self, mut text: String) -> String {
        self.redact_in_place(&mut text);
        text
    }

    /// Redacts a stored title or excerpt, which may have been truncated inside a secret.
    pub fn redact_truncated_line(&self, line: String) -> String {
        let line = self.redact_text(line);
        self.replacements
            .iter()
            .find_map(|replacement| replacement.replace_truncated_in(&line))
            .unwrap_or(line)
    }
}
