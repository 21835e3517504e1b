//! Generates CSS selectors for given elements, with those most likely to survive a redesign first.

mod candidates;
mod fields;
mod items;

pub use fields::{FieldExample, generate_field_candidates};
pub use items::generate_item_selectors;

use super::item::{ListItem, contains_item, select_items};
use super::page_index::PageIndex;
use crate::domain::selectors::Selectors;

/// The number of selectors to keep for one element: the preferred one and its fallbacks.
pub const MAX_ALTERNATIVES: usize = 3;

/// Returns selectors that match the sorted `items` and the fields that are detected in them.
pub fn generate_selectors(page: &PageIndex, items: &[ListItem]) -> Selectors {
    let item_selectors = generate_item_selectors(page, items);
    // The range of an item depends on what else the selector matches, so the items are selected again.
    let mut selected_items = match item_selectors.first() {
        Some(selector) => select_items(page, selector),
        None => Vec::new(),
    };
    selected_items.retain(|item| contains_item(items, item));
    Selectors::from_fields(item_selectors, |field| {
        fields::generate_field_selectors(page, &selected_items, field)
    })
}
