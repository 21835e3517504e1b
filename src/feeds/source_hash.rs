//! Detects that a feed's URL, headers or selectors changed, which makes its HTTP state obsolete.
//!
//! The hash is stored. Changing its input resets the validators and the back-off of every affected feed.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::config::{FeedConfig, RenderMode, ScrapeConfig};
use crate::domain::feed_state::HttpState;
use crate::domain::selectors::Selectors;

/// Resets `state` if it was recorded for other settings. Does nothing while a variable in them is unset.
pub fn reset_if_source_changed(state: &mut HttpState, settings: &FeedConfig) {
    let has_unset_variable = settings.url.unset_variable.is_some()
        || settings.headers.iter().any(|(_, value)| value.unset_variable.is_some());
    if has_unset_variable {
        return;
    }
    let source_hash = compute_source_hash(settings);
    if state.source_hash != source_hash {
        *state = HttpState { source_hash, ..HttpState::default() };
    }
}

fn compute_source_hash(settings: &FeedConfig) -> u64 {
    let mut hash = 0;
    let mut add_text = |text: &str| hash = xxh3_64_with_seed(text.as_bytes(), hash);
    for (name, value) in &settings.headers {
        add_text(name);
        add_text(&value.value);
    }
    add_text(&settings.url.value);
    if let Some(scrape) = &settings.scrape {
        add_text(&format_scrape_settings(scrape));
    }
    hash
}

/// The text is spelled out, so that renaming a type or a field cannot change the hash.
fn format_scrape_settings(scrape: &ScrapeConfig) -> String {
    let Selectors { item, title, link, date, author, summary, image } = &scrape.selectors;
    let render = match scrape.render {
        RenderMode::Auto => "Auto",
        RenderMode::Never => "Never",
        RenderMode::Always => "Always",
    };
    format!(
        "Some(Scrape {{ selectors: Selectors {{ item: {item:?}, title: {title:?}, link: {link:?}, date: {date:?}, \
         author: {author:?}, summary: {summary:?}, image: {image:?} }}, render: {render} }})"
    )
}
