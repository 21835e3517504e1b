//! The query language of `docs/queries.md`.

pub mod analysis;
mod matcher;
mod parse;

pub use matcher::{ItemMatcher, Matcher, QuerySubject};
pub use parse::QueryError;

#[derive(Clone, Debug)]
pub enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    /// Matches if `needle` is a substring of the [spaced terms](super::tokenizer::to_spaced_terms) of a
    /// field.
    Phrase {
        fields: TextFields,
        needle: String,
    },
    Regex {
        fields: TextFields,
        regex: regex::Regex,
    },
    Label {
        kind: LabelKind,
        pattern: LabelPattern,
    },
    /// Matches a substring of the lower-case URL.
    Url(String),
    UrlRegex(regex::Regex),
    /// Matches a river time at or after this one.
    After(i64),
    Before(i64),
    Is(ItemState),
    Has(ItemPart),
    WordCount(std::ops::RangeInclusive<u32>),
}

impl Query {
    /// Parses `text`, whose dates are days in `time_zone`. An empty query matches every item.
    pub fn parse(text: &str, time_zone: &jiff::tz::TimeZone) -> Result<Self, QueryError> {
        parse::parse_query(text, time_zone)
    }

    /// Returns a query that matches a superset of this one's items, and needs only their feed, time and
    /// state.
    pub fn to_header_filter(&self) -> Self {
        match self {
            Self::All(operands) => Self::All(operands.iter().map(Self::to_header_filter).collect()),
            _ if self.needs_only_header() => self.clone(),
            _ => Self::All(Vec::new()),
        }
    }

    fn needs_only_header(&self) -> bool {
        match self {
            Self::All(operands) | Self::Any(operands) => operands.iter().all(Self::needs_only_header),
            Self::Not(operand) => operand.needs_only_header(),
            Self::Label { kind, .. } => matches!(kind, LabelKind::Feed | LabelKind::Folder),
            _ => matches!(self, Self::After(_) | Self::Before(_) | Self::Is(_)),
        }
    }
}

/// A bit set of text fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TextFields(u8);

impl TextFields {
    const TITLE: Self = Self(1);
    const AUTHOR: Self = Self(2);
    const CONTENT: Self = Self(4);
    const ALL: Self = Self(7);
    const SINGLE_FIELDS: [Self; 3] = [Self::TITLE, Self::AUTHOR, Self::CONTENT];

    fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelKind {
    Feed,
    Folder,
    Tag,
    Category,
    Rule,
}

impl LabelKind {
    const COUNT: usize = 5;
}

/// Matched against folded labels.
#[derive(Clone, Debug)]
pub enum LabelPattern {
    Exact(String),
    Prefix(String),
    Regex(regex::Regex),
}

impl LabelPattern {
    fn is_match(&self, label: &str) -> bool {
        match self {
            Self::Exact(name) => label == name,
            Self::Prefix(prefix) => label.starts_with(prefix),
            Self::Regex(regex) => regex.is_match(label),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ItemState {
    Unread,
    Read,
    Starred,
    Muted,
}

#[derive(Clone, Copy, Debug)]
pub enum ItemPart {
    Link,
    Image,
    Audio,
    Video,
    Enclosure,
    Content,
    Author,
}
