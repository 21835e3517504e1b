//! Undoes the decision that an entry was an edit, at the user's request.

use super::new_items::add_new_items;
use super::{Changes, DiffContext, PendingItem};
use crate::domain::decision::Decision;
use crate::domain::entry::Entry;
use crate::domain::identity::SeenEntry;
use crate::domain::item::{ItemId, Post};

/// Returns the changes that add `current_post` as a new item, and make `seen_entry` stand for `earlier_post` again.
pub fn split_edit(
    context: &DiffContext<'_>,
    seen_entry: &SeenEntry,
    earlier_post: &Post,
    current_post: Post,
) -> Changes {
    let title = if earlier_post.untitled { String::new() } else { earlier_post.entry.title.clone() };
    let mut earlier_entry = PendingItem::new(0, Entry { title, ..earlier_post.entry.clone() }).seen_entry;
    earlier_entry.id = seen_entry.id;
    earlier_entry.is_listed = false;
    if earlier_entry.keys.declared_id == seen_entry.keys.declared_id {
        earlier_entry.keys.declared_id = 0;
    }

    let id = ItemId::from_keys(&context.feed.key, seen_entry.content_hash);
    let new_item = PendingItem {
        has_stored_id: false,
        decision: Decision::EditSplit { other: seen_entry.id },
        ..PendingItem::from_stored_post(SeenEntry { id, ..seen_entry.clone() }, current_post)
    };
    let mut changes = Changes { seen_entries: vec![earlier_entry], ..Changes::from_context(context) };
    add_new_items(context, vec![new_item], &mut changes);
    changes
}
