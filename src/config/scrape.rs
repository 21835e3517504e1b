//! The `[feed.scrape]` table of a feed.

use super::error::ConfigError;
use super::table::Table;
use super::value;
use crate::domain::selectors::Selectors;

pub const SELECTOR_KEYS: [&str; 7] = ["item", "title", "link", "date", "author", "summary", "image"];

#[derive(Clone, Debug, Default)]
pub struct ScrapeConfig {
    pub selectors: Selectors,
    pub render: RenderMode,
}

/// When a page is rendered in a browser before it is scraped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RenderMode {
    /// Only if the HTML that the server sends has no items.
    #[default]
    Auto,
    Never,
    Always,
}

const RENDER_MODES: [(&str, RenderMode); 3] =
    [("auto", RenderMode::Auto), ("never", RenderMode::Never), ("always", RenderMode::Always)];

impl ScrapeConfig {
    /// Returns `None` if `feed_table` has no `scrape` table.
    pub(super) fn parse(feed_table: &Table<'_>) -> Result<Option<Self>, ConfigError> {
        let table = feed_table.get_table("scrape", &[&SELECTOR_KEYS[..], &["render"]].concat())?;
        if !table.is_present() {
            return Ok(None);
        }
        let get_selectors =
            |key| table.get_optional(key, value::parse_string_list).map(Option::unwrap_or_default);
        let selectors = Selectors {
            item: get_selectors("item")?,
            title: get_selectors("title")?,
            link: get_selectors("link")?,
            date: get_selectors("date")?,
            author: get_selectors("author")?,
            summary: get_selectors("summary")?,
            image: get_selectors("image")?,
        };
        selectors.validate_syntax().map_err(|error| {
            table.create_error(error.field, error.message, "write a CSS selector, such as \"article h2 a\"")
        })?;
        let render = table.get_optional("render", |field| value::parse_choice(field, &RENDER_MODES))?;
        Ok(Some(Self { selectors, render: render.unwrap_or_default() }))
    }
}
