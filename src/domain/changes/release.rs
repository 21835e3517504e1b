//! Publishes held entries at the user's request.

use super::flood::MAX_RECENT_AGE_SECONDS;
use super::new_items::add_new_items;
use super::{Changes, DiffContext, PendingItem};
use crate::domain::decision::Decision;
use crate::domain::identity::EntryStatus;

#[derive(Clone, Copy, PartialEq)]
pub enum ReleaseMode {
    AsUnread,
    AsRead,
}

/// Returns the changes that publish `held_items` and end the hold. Releasing only undated or recent entries
/// as unread records that the feed has high turnover.
pub fn release_held_entries(
    context: &DiffContext<'_>,
    mut held_items: Vec<PendingItem>,
    mode: ReleaseMode,
) -> Changes {
    let mut changes = Changes::from_context(context);
    changes.history.hold_reason = None;
    changes.history.page_item_count = None;
    let are_all_recent = held_items
        .iter()
        .filter_map(PendingItem::get_date)
        .all(|date| context.now - date < MAX_RECENT_AGE_SECONDS);
    if mode == ReleaseMode::AsUnread && are_all_recent {
        changes.history.has_high_turnover = true;
    }
    for item in &mut held_items {
        item.seen_entry.status = EntryStatus::Published;
        item.decision = Decision::Released;
    }
    add_new_items(context, held_items, &mut changes);
    changes
}
