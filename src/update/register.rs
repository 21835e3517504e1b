//! Brings the database's feed rows up to date with `feeds.toml`.

use anyhow::Result;
use foldhash::HashMap;

use crate::config::Config;
use crate::domain::feed::Feed;
use crate::domain::mirror::MirrorPermission;
use crate::feeds::{Subscription, load_subscriptions};
use crate::project::LockedProject;
use crate::store::Store;

pub struct Registration<'a> {
    /// Each has its feed number.
    pub subscriptions: Vec<Subscription<'a>>,
    /// The feeds that were removed from `feeds.toml` since the last registration.
    pub newly_dormant_ids: Vec<String>,
}

fn has_same_settings(left: &Feed, right: &Feed) -> bool {
    left.id == right.id
        && left.url == right.url
        && left.title == right.title
        && left.folders == right.folders
        && left.dormant == right.dormant
}

/// Inserts new feeds, updates changed ones, and deletes those that were removed before their first fetch.
/// It needs the lock, because a fetch in progress refers to its feed's row.
pub fn register_subscriptions<'a>(config: &'a Config, project: &LockedProject) -> Result<Registration<'a>> {
    let store = &project.store;
    let mut subscriptions = load_subscriptions(config, store)?;
    let mut stored_feeds: HashMap<String, Feed> =
        store.list_feeds()?.into_iter().map(|feed| (feed.key.clone(), feed)).collect();

    let mut outdated_feeds = Vec::new();
    let mut newly_dormant_ids = Vec::new();
    for Subscription { feed, .. } in &mut subscriptions {
        if stored_feeds.remove(&feed.key).is_some_and(|stored_feed| has_same_settings(&stored_feed, feed)) {
            continue;
        }
        if feed.dormant {
            newly_dormant_ids.push(feed.id.clone());
        }
        outdated_feeds.push(feed);
    }

    let unused_feeds = stored_feeds;
    if !outdated_feeds.is_empty() || !unused_feeds.is_empty() {
        store.in_transaction(|| {
            for feed in unused_feeds.values() {
                store.delete_feed(feed.number)?;
            }
            for feed in outdated_feeds {
                store.upsert_feed(feed)?;
            }
            Ok(())
        })?;
    }
    record_mirror_permissions(store, &subscriptions)?;
    Ok(Registration { subscriptions, newly_dormant_ids })
}

fn record_mirror_permissions(store: &Store, subscriptions: &[Subscription<'_>]) -> Result<()> {
    let stored_permissions = store.list_mirror_permissions()?;
    let mut changed_permissions = Vec::new();
    for Subscription { feed, settings } in subscriptions {
        let Some(settings) = settings else { continue };
        let permission = MirrorPermission::from_settings(settings.mirror, settings.private);
        if stored_permissions.get(&feed.number) != Some(&permission) {
            changed_permissions.push((feed.number, permission));
        }
    }
    if changed_permissions.is_empty() {
        return Ok(());
    }
    store.in_transaction(|| {
        for (feed, permission) in changed_permissions {
            store.set_mirror_permission(feed, permission)?;
        }
        Ok(())
    })
}
