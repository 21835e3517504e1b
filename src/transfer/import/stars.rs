//! Imports the starred items of another reader.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use foldhash::HashMap;

use super::ImportReport;
use super::google_reader::GoogleReaderItem;
use crate::config::env::ExpandedValue;
use crate::config::secrets::{FeedSecrets, extract_credentials};
use crate::config::{Config, FeedConfig};
use crate::domain::changes::{ImportChanges, import_entries};
use crate::domain::entry::Entry;
use crate::domain::feed::Feed;
use crate::domain::html::{extract_text, to_single_line};
use crate::feeds::id_allocator::FeedIdAllocator;
use crate::feeds::load_subscriptions;
use crate::items::MarkAction;
use crate::store::Store;
use crate::update::ingest::{IngestOrigin, Ingester, create_diff_context};
use crate::update::redact::StoredPosts;
use crate::util::clock::Clock;

/// The starred entries of one feed.
struct StarGroup<'a> {
    /// See [`GoogleReaderItem::get_origin`].
    origin: &'a str,
    feed_title: Option<&'a str>,
    entries: Vec<Entry>,
}

struct StarImporter<'a> {
    config: &'a Config,
    store: &'a Store,
    clock: Clock,
    id_allocator: FeedIdAllocator,
    report: ImportReport,
}

/// Stars each item in its feed, or in a new dormant feed if there is none. A new item is also marked read.
pub fn import_stars(
    config: &Config,
    store: &Store,
    mut items: Vec<GoogleReaderItem>,
    clock: Clock,
) -> Result<ImportReport> {
    let mut report = ImportReport::default();
    remove_unstarred_items(&mut items, &mut report);
    ensure!(
        items.is_empty() || items.iter().any(GoogleReaderItem::has_format_fields),
        "`items` is not in Google Reader's format: no item has `origin`, `canonical` or `alternate`"
    );
    let groups = group_by_origin(&items, &mut report);

    let id_allocator = FeedIdAllocator::new(config, &load_subscriptions(config, store)?);
    let mut importer = StarImporter { config, store, clock, id_allocator, report };
    store.in_transaction(|| {
        for group in groups {
            importer.import_group(group)?;
        }
        Ok(())
    })?;
    Ok(importer.report)
}

/// An export of a whole stream gives its stars a category. If no item has it, the file contains only stars.
fn remove_unstarred_items(items: &mut Vec<GoogleReaderItem>, report: &mut ImportReport) {
    if !items.iter().any(GoogleReaderItem::has_star_category) {
        return;
    }
    let unstarred_count = items.extract_if(.., |item| !item.has_star_category()).count();
    if unstarred_count > 0 {
        report.skipped.push(format!("{unstarred_count} items that have no star"));
    }
}

/// Returns the groups, sorted by origin. An empty item is reported as skipped.
fn group_by_origin<'a>(items: &'a [GoogleReaderItem], report: &mut ImportReport) -> Vec<StarGroup<'a>> {
    let mut groups = BTreeMap::new();
    for (index, item) in items.iter().enumerate() {
        let entry = item.to_entry();
        if entry.url.is_none() && entry.title.is_empty() && extract_text(&entry.content).is_empty() {
            report.skipped.push(format!("item {}: it has no title, link or text", index + 1));
            continue;
        }
        let origin = item.get_origin();
        let create_group = || StarGroup { origin, feed_title: item.get_feed_title(), entries: Vec::new() };
        groups.entry(origin).or_insert_with(create_group).entries.push(entry);
    }
    groups.into_values().collect()
}

impl StarImporter<'_> {
    fn import_group(&mut self, mut group: StarGroup<'_>) -> Result<()> {
        // The feed's row must exist before the rows that refer to it.
        let mut feed = self.find_or_insert_feed(&group)?;
        let Self { config, store, clock, .. } = *self;
        let settings = config.feeds.iter().find(|settings| settings.id == feed.id);
        let secrets = find_secrets(group.origin, settings);
        let stored_posts =
            StoredPosts::extract_from(&mut group.entries, &secrets, &mut feed.state.stored_secrets);

        let now = clock.now_seconds();
        let label = feed.to_label();
        let seen_entries = store.list_seen_entries(feed.number)?;
        let context = create_diff_context(config, &feed, &label, &seen_entries, now);
        let ImportChanges { published_ids: existing_ids, mut changes } =
            import_entries(&context, group.entries);
        stored_posts.restore_in(&mut changes, &context);
        let ingester = Ingester { config, store, settings, origin: IngestOrigin::UserCommand, now };
        let new_ids = ingester.apply_changes(&mut feed, changes)?.new_ids;
        store.save_feed_state(&feed)?;

        let mut items = store.find_items_by_id(&new_ids)?;
        MarkAction::Read.apply_to_items(store, &items, clock.now_millis())?;
        items.extend(store.find_items_by_id(&existing_ids)?);
        let labels = HashMap::from_iter([(feed.number, label)]);
        MarkAction::Star(&labels).apply_to_items(store, &items, clock.now_millis())?;

        self.report.items += new_ids.len();
        self.report.stars += items.len();
        Ok(())
    }

    /// Returns the stored feed of `group.origin`, or inserts a dormant feed whose URL has no credentials.
    fn find_or_insert_feed(&mut self, group: &StarGroup<'_>) -> Result<Feed> {
        let id = match self.id_allocator.find_subscribed_id(group.origin) {
            Some(id) => id.to_owned(),
            None => self.id_allocator.allocate_id(group.origin, group.feed_title, None)?.id,
        };
        if let Some(feed) = self.store.list_feeds()?.into_iter().find(|feed| feed.id == id) {
            return Ok(feed);
        }
        let (url, _) = extract_credentials(group.origin, &id, &mut self.config.env.clone());
        let title = group.feed_title.map(to_single_line);
        let mut feed = Feed { key: id.clone(), id, url, title, dormant: true, ..Feed::default() };
        self.store.upsert_feed(&mut feed)?;
        Ok(feed)
    }
}

/// A dormant feed has only the secrets in its `origin`.
fn find_secrets(origin: &str, settings: Option<&FeedConfig>) -> FeedSecrets {
    match settings {
        Some(settings) => settings.secrets.clone(),
        None => {
            FeedSecrets::new(&ExpandedValue { value: origin.to_owned(), ..ExpandedValue::default() }, &[])
        }
    }
}
