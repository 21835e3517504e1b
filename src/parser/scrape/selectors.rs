//! The fields of a scraped item, and the compilation of their CSS selectors.

use dom_query::Matcher;

use crate::domain::selectors::Selectors;

// Parsing and matching a selector are recursive, so its size is limited.
const MAX_SELECTOR_BYTES: usize = 2000;
const MAX_PARENTHESES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Title,
    Link,
    Date,
    Author,
    Summary,
    Image,
}

impl Field {
    pub const COUNT: usize = 6;

    /// In declaration order, so that `field as usize` indexes an array mapped from this one.
    pub const ALL: [Self; Self::COUNT] =
        [Self::Title, Self::Link, Self::Date, Self::Author, Self::Summary, Self::Image];

    /// Returns the field's key in the configuration.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Link => "link",
            Self::Date => "date",
            Self::Author => "author",
            Self::Summary => "summary",
            Self::Image => "image",
        }
    }

    /// Returns true if the field is detected heuristically when it has no selectors.
    pub fn is_detected_by_default(self) -> bool {
        !matches!(self, Self::Author | Self::Summary)
    }
}

pub struct SelectorError {
    /// The key in `[feed.scrape]`.
    pub field: &'static str,
    pub message: String,
}

impl Selectors {
    /// Returns the field name and the error message for the first selector that does not compile.
    pub fn validate_syntax(&self) -> Result<(), SelectorError> {
        let fields = Field::ALL.map(|field| (field.as_str(), self.get_field(field)));
        for (name, selectors) in [("item", self.item.as_slice())].into_iter().chain(fields) {
            for selector in selectors {
                compile_selector(selector).map_err(|message| SelectorError { field: name, message })?;
            }
        }
        Ok(())
    }

    pub(super) fn from_fields(item: Vec<String>, get_selectors: impl FnMut(Field) -> Vec<String>) -> Self {
        let [title, link, date, author, summary, image] = Field::ALL.map(get_selectors);
        Self { item, title, link, date, author, summary, image }
    }

    pub(super) fn get_field(&self, field: Field) -> &[String] {
        match field {
            Field::Title => &self.title,
            Field::Link => &self.link,
            Field::Date => &self.date,
            Field::Author => &self.author,
            Field::Summary => &self.summary,
            Field::Image => &self.image,
        }
    }

    /// Returns a copy in which each field, other than `item`, is replaced if `overrides` has selectors for it.
    pub(super) fn with_overrides(&self, overrides: &Self) -> Self {
        Self::from_fields(self.item.clone(), |field| match overrides.get_field(field) {
            [] => self.get_field(field).to_vec(),
            selectors => selectors.to_vec(),
        })
    }
}

/// Returns a message for the user if `selector` is too large or is not valid CSS.
pub fn compile_selector(selector: &str) -> Result<Matcher, String> {
    if selector.len() > MAX_SELECTOR_BYTES || selector.matches('(').count() > MAX_PARENTHESES {
        return Err(format!(
            "the selector is too long: the limit is {MAX_SELECTOR_BYTES} bytes and {MAX_PARENTHESES} pairs of \
             parentheses"
        ));
    }
    Matcher::new(selector).map_err(|_| format!("`{selector}` is not a CSS selector"))
}
