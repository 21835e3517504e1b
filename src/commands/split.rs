//! `split`: undoes the merge of an item into a story, or of a post into an item.

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::items::create_unknown_id_error;
use super::{CommandContext, CommandResult};
use crate::config::{Config, ConfigError};
use crate::domain::changes::split_edit;
use crate::domain::decision::{Decision, TimedDecision};
use crate::domain::item::{Item, ItemId, Summary};
use crate::items::stories::detach_from_story;
use crate::project::LockedProject;
use crate::store::{EnrichmentJob, SearchIndexEffect, Store};
use crate::update::ingest::{IngestOrigin, Ingester, create_diff_context};

#[derive(Clone, Copy)]
pub enum SplitTarget {
    Story,
    LastEdit,
}

#[derive(Serialize)]
pub struct SplitReport {
    pub id: ItemId,
    /// The item that the last edit has become.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_id: Option<ItemId>,
}

pub fn split_item(
    context: CommandContext<'_>,
    id: ItemId,
    target: SplitTarget,
) -> CommandResult<SplitReport> {
    let config = context.load_config()?;
    let project = LockedProject::open_or_create(&config)?;
    let store = &project.store;
    let now = context.clock.now_seconds();
    let item = store.find_item_by_id(id)?.ok_or_else(|| create_unknown_id_error(id))?;
    let new_id = store.in_transaction(|| match target {
        SplitTarget::Story => split_from_story(store, &item, now).map(|()| None),
        SplitTarget::LastEdit => split_last_edit(&config, store, item, now).map(Some),
    })?;
    Ok(SplitReport { id, new_id })
}

fn split_from_story(store: &Store, item: &Item, now: i64) -> Result<()> {
    if store.list_story_members(item.sequence)?.len() < 2 {
        let help = if item.revisions.is_empty() {
            format!("`riverlet explain {}` shows what was decided about it", item.id)
        } else {
            format!("`riverlet split {} --edit` makes its last edit an item of its own", item.id)
        };
        bail!(ConfigError::new(format!("item {} shares its story with no other item", item.id), help));
    }
    detach_from_story(store, item.sequence)?;
    store.insert_decision(item.sequence, &TimedDecision { time: now, decision: Decision::Split })
}

/// Restores the item's previous version, and returns the id of the new item that has the current one.
fn split_last_edit(config: &Config, store: &Store, mut item: Item, now: i64) -> Result<ItemId> {
    let Some(revision) = item.revisions.pop() else {
        bail!(ConfigError::new(
            format!("item {} has no earlier version", item.id),
            "omit --edit to take it out of its story"
        ));
    };
    let current_post = std::mem::replace(&mut item.post, revision.post);
    item.feed_content = None;
    item.revised_at = Some(now);
    item.edited_at = item.revisions.last().map(|revision| revision.replaced_at);
    if item.summary.is_written() {
        item.summary = Summary::Pending;
    }
    store.update_item(&item, SearchIndexEffect::Outdated)?;
    if item.images.is_some() {
        store.enqueue_job(&EnrichmentJob::for_images(item.sequence))?;
    }

    let mut feed = store
        .list_feeds()?
        .into_iter()
        .find(|feed| feed.number == item.feed)
        .context("its feed is missing from the database")?;
    let label = feed.to_label();
    let seen_entries = store.list_seen_entries(feed.number)?;
    let seen_entry = seen_entries
        .iter()
        .find(|entry| entry.id == item.id)
        .context("its entry is missing from the database")?;
    let changes = split_edit(
        &create_diff_context(config, &feed, &label, &seen_entries, now),
        seen_entry,
        &item.post,
        current_post,
    );
    let settings = config.feeds.iter().find(|settings| settings.key == feed.key);
    let ingester = Ingester { config, store, settings, origin: IngestOrigin::UserCommand, now };
    let new_id = ingester.apply_changes(&mut feed, changes)?.new_ids[0];
    store.save_feed_state(&feed)?;
    store.insert_decision(
        item.sequence,
        &TimedDecision { time: now, decision: Decision::EditSplit { other: new_id } },
    )?;
    Ok(new_id)
}
