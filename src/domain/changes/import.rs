//! Adds entries that were exported from another reader.

use super::new_items::add_new_items;
use super::{Changes, DiffContext, PendingItem};
use crate::domain::decision::Decision;
use crate::domain::entry::Entry;
use crate::domain::identity::{EntryStatus, IncomingEntry, MatchOutcome, SeenEntry, match_entries};
use crate::domain::item::ItemId;

pub struct ImportChanges {
    /// The entries that are already published, and stay as they are.
    pub published_ids: Vec<ItemId>,
    /// Adds the others as backlog.
    pub changes: Changes,
}

/// An entry that was held or pruned is published under its stored id.
pub fn import_entries(context: &DiffContext<'_>, entries: Vec<Entry>) -> ImportChanges {
    let pending_items: Vec<PendingItem> =
        entries.into_iter().map(|entry| PendingItem::new(0, entry)).collect();
    let incoming_entries: Vec<IncomingEntry> = pending_items
        .iter()
        .map(|item| IncomingEntry {
            keys: item.seen_entry.keys,
            is_newer: true,
            is_imported: true,
            ..IncomingEntry::default()
        })
        .collect();
    let match_result = match_entries(context.seen_entries, &[], &incoming_entries, &context.history.strategy);

    let mut published_ids = Vec::new();
    let mut new_items = Vec::new();
    for (mut item, outcome) in pending_items.into_iter().zip(match_result.outcomes) {
        item.decision = Decision::Imported;
        item.seen_entry.is_listed = false;
        match outcome {
            MatchOutcome::Duplicate => {}
            MatchOutcome::New { item_key, .. } => {
                item.seen_entry.id = ItemId::from_keys(&context.feed.key, item_key);
                new_items.push(item);
            }
            MatchOutcome::Seen { seen_index, .. } => {
                let seen_entry = &context.seen_entries[seen_index];
                if seen_entry.status == EntryStatus::Published {
                    published_ids.push(seen_entry.id);
                } else {
                    item.seen_entry = SeenEntry { status: EntryStatus::Published, ..seen_entry.clone() };
                    item.has_stored_id = true;
                    new_items.push(item);
                }
            }
        }
    }
    let mut changes = Changes { is_backlog: true, ..Changes::from_context(context) };
    add_new_items(context, new_items, &mut changes);
    ImportChanges { published_ids, changes }
}
