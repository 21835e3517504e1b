//! `release`: lists, publishes or discards the held entries of a feed.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::edit::{FeedChange, FeedChangeKind, change_feed};
use super::item_view::ItemView;
use super::{CommandContext, CommandResult};
use crate::domain::changes::{PendingItem, ReleaseMode, release_held_entries};
use crate::domain::feed::Feed;
use crate::domain::feed_state::FeedStatus;
use crate::domain::identity::SeenEntry;
use crate::domain::item::FeedNumber;
use crate::feeds::{find_subscription, load_subscriptions};
use crate::items::MarkAction;
use crate::project;
use crate::store::{HeldPost, Store};
use crate::update::ingest::{IngestOrigin, Ingester, create_diff_context};

/// Publishes a feed's held entries, and ends its hold.
pub fn release_feed(
    context: CommandContext<'_>,
    feed_name: &str,
    mode: ReleaseMode,
) -> CommandResult<FeedChange> {
    change_feed(context, feed_name, |config, project, subscription| {
        let store = &project.store;
        let mut feed = subscription.feed.clone();
        let now = context.clock.now_seconds();
        store.in_transaction(|| {
            let seen_entries = store.list_seen_entries(feed.number)?;
            let held_entries = load_held_entries(store, feed.number, &seen_entries)?;
            ensure_feed_is_held(&feed)?;

            let label = feed.to_label();
            let changes = release_held_entries(
                &create_diff_context(config, &feed, &label, &seen_entries, now),
                held_entries,
                mode,
            );
            let ingester = Ingester {
                config,
                store,
                settings: subscription.settings,
                origin: IngestOrigin::UserCommand,
                now,
            };
            let released_ids = ingester.apply_changes(&mut feed, changes)?.new_ids;
            if mode == ReleaseMode::AsRead {
                MarkAction::Read.apply_to_items(
                    store,
                    &store.find_items_by_id(&released_ids)?,
                    context.clock.now_millis(),
                )?;
            }

            finish_hold(store, feed)?;
            Ok(FeedChangeKind::Released { item_count: released_ids.len() })
        })
    })
}

/// Drops a feed's held entries, and ends its hold. They leave tombstones, so they are not held again.
pub fn discard_held_items(context: CommandContext<'_>, feed_name: &str) -> CommandResult<FeedChange> {
    change_feed(context, feed_name, |_, project, subscription| {
        let store = &project.store;
        let mut feed = subscription.feed.clone();
        ensure_feed_is_held(&feed)?;
        store.in_transaction(|| {
            let item_count = feed.held_count as usize;
            store.discard_held_posts(feed.number)?;
            feed.state.history.hold_reason = None;
            finish_hold(store, feed)?;
            Ok(FeedChangeKind::Discarded { item_count })
        })
    })
}

pub struct HeldItemList {
    /// In the order in which the feed listed them.
    pub items: Vec<ItemView>,
    pub timezone: TimeZone,
}

pub fn list_held_items(context: CommandContext<'_>, feed_name: &str) -> CommandResult<HeldItemList> {
    let config = context.load_config()?;
    let store = project::open_store_read_only(&config)?;
    let feed = find_subscription(&load_subscriptions(&config, &store)?, feed_name)?.feed.clone();
    let items = store
        .list_held_posts(feed.number)?
        .into_iter()
        .map(|held| ItemView::from_held_post(held, &feed))
        .collect();
    Ok(HeldItemList { items, timezone: config.site.timezone })
}

fn ensure_feed_is_held(feed: &Feed) -> Result<()> {
    ensure!(
        feed.held_count > 0 || feed.state.history.hold_reason.is_some(),
        "nothing of `{}` is held",
        feed.id
    );
    Ok(())
}

/// Cancels the alarm about the hold, and saves `feed` so that its document is examined again.
fn finish_hold(store: &Store, mut feed: Feed) -> Result<()> {
    if feed.state.alarmed_status == Some(FeedStatus::Held) {
        store.delete_queued_alarms(feed.number)?;
    }
    feed.state.alarmed_status = None;
    feed.state.proposed_selectors = None;
    feed.state.http.invalidate_cache();
    store.save_feed_state(&feed)
}

fn load_held_entries(
    store: &Store,
    feed: FeedNumber,
    seen_entries: &[SeenEntry],
) -> Result<Vec<PendingItem>> {
    let entries_by_id: HashMap<_, _> = seen_entries.iter().map(|entry| (entry.id, entry)).collect();
    let mut held_entries = Vec::new();
    for HeldPost { id, post, .. } in store.list_held_posts(feed)? {
        if let Some(&seen_entry) = entries_by_id.get(&id) {
            held_entries.push(PendingItem::from_stored_post(seen_entry.clone(), post));
        }
    }
    Ok(held_entries)
}
