//! Stores the edits of published items.

use anyhow::Result;
use tracing::debug;

use super::Ingester;
use crate::domain::changes::ItemEdit;
use crate::domain::decision::Decision;
use crate::domain::entry::Entry;
use crate::domain::html::extract_text;
use crate::domain::identity::EntryField;
use crate::domain::item::{FeedNumber, Item, Post, Summary};
use crate::domain::revisions::{EditKind, Revision, add_revision, demote_counter_edits};
use crate::domain::tokenizer::count_words;
use crate::store::{EnrichmentJob, SearchIndexEffect};

/// A shorter text in the feed, such as "Read more", says nothing about the full text.
const MIN_LEDE_WORD_COUNT: u32 = 5;

struct EditedItem {
    item: Item,
    /// What the feed lists now.
    post: Post,
    equal_fields: Vec<EntryField>,
}

impl Ingester<'_> {
    /// Returns the number of items that changed, without the quiet edits. `forced_kind` replaces the
    /// classification of each edit.
    pub(super) fn apply_edits(
        &self,
        feed: FeedNumber,
        edits: Vec<ItemEdit>,
        forced_kind: Option<EditKind>,
    ) -> Result<u32> {
        let mut edited_items = Vec::new();
        for ItemEdit { seen_entry, post, equal_fields } in edits {
            self.store.upsert_seen_entry(feed, &seen_entry)?;
            if let Some(post) = post
                && let Some(item) = self.store.find_item_by_id(seen_entry.id)?
            {
                edited_items.push(EditedItem { item, post, equal_fields });
            } else {
                debug!(id = %seen_entry.id, status = ?seen_entry.status, ?equal_fields, "entry is known, with no visible change");
            }
        }

        let mut kinds: Vec<EditKind> = edited_items
            .iter()
            .map(|edited_item| forced_kind.unwrap_or_else(|| classify_edit(edited_item)))
            .collect();
        demote_counter_edits(&mut kinds);
        for (edited_item, &kind) in edited_items.into_iter().zip(&kinds) {
            self.apply_edit(edited_item, kind)?;
        }
        Ok(kinds.iter().filter(|kind| !kind.is_quiet()).count() as u32)
    }

    fn apply_edit(&self, edited_item: EditedItem, kind: EditKind) -> Result<()> {
        let EditedItem { mut item, mut post, equal_fields } = edited_item;
        debug!(id = %item.id, title = post.entry.title, ?kind, ?equal_fields, "entry is an edit");
        // A relative date such as "3 hours ago", or the date of the last edit, keeps its first value.
        post.entry.updated = item.post.entry.updated.or(post.entry.updated);

        let earlier_feed_content = item.feed_content.as_ref().unwrap_or(&item.post.entry.content);
        let is_placeholder =
            post.word_count.max(count_words(&extract_text(earlier_feed_content))) < MIN_LEDE_WORD_COUNT;
        let has_new_text = kind.changes_wording()
            && kind != EditKind::Truncation
            && *earlier_feed_content != post.entry.content;
        // The full text may say what the publisher has just retracted, so it is fetched again.
        let needs_full_text = item.feed_content.take_if(|_| has_new_text && !is_placeholder).is_some()
            && self.settings.is_some_and(|settings| settings.full_text);
        if item.feed_content.is_some() {
            item.feed_content =
                Some(std::mem::replace(&mut post.entry.content, item.post.entry.content.clone()));
            post.entry.image = post.entry.image.or_else(|| item.post.entry.image.clone());
            post.excerpt = item.post.excerpt.clone();
            post.word_count = item.post.word_count;
        }
        if has_new_text && item.feed_content.is_none() && item.summary.is_written() {
            item.summary = Summary::Pending;
        }

        let earlier_post = std::mem::replace(&mut item.post, post);
        let has_changed = earlier_post != item.post;
        let is_updated = kind.changes_wording() && has_changed;
        // That the publisher has changed no word is a guess, so the first version is kept.
        if is_updated
            || (matches!(kind, EditKind::Counters | EditKind::Selectors) && item.revisions.is_empty())
        {
            let was_truncated = kind == EditKind::Truncation;
            add_revision(
                &mut item.revisions,
                Revision { replaced_at: self.now, was_truncated, post: earlier_post },
            );
        }
        if is_updated {
            item.edited_at = Some(self.now);
        }
        if kind.is_quiet() {
            self.store.update_item(&item, SearchIndexEffect::Unaffected)?;
        } else {
            item.revised_at = Some(self.now);
            self.store.update_item(&item, SearchIndexEffect::Outdated)?;
            self.record_decision(item.sequence, Decision::Edited { change: kind, equal_fields })?;
        }
        if needs_full_text {
            self.store.enqueue_backfill_job(item.sequence)?;
        } else if item.images.is_some() {
            self.store.enqueue_job(&EnrichmentJob::for_images(item.sequence))?;
        }
        Ok(())
    }
}

/// Compares what the feed lists now with what it listed before, which is not the full text.
fn classify_edit(EditedItem { item, post, .. }: &EditedItem) -> EditKind {
    let Some(feed_content) = &item.feed_content else { return EditKind::from_posts(&item.post, post) };
    let entry = Entry { content: feed_content.clone(), ..item.post.entry.clone() };
    EditKind::from_posts(&Post { untitled: item.post.untitled, ..Post::from_entry(entry) }, post)
}
