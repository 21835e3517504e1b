//! Exports a river as OPML or JSON. Both contain expanded URLs, secrets included, for use in another program.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use foldhash::HashMap;

use super::export_format::{
    ExportHeader, ExportedFeed, ExportedHeldPost, ExportedImage, ExportedItem, FORMAT, VERSION,
};
use crate::config::{Config, FEEDS_FILE, RULES_FILE, read_optional_file};
use crate::domain::item::{Item, ItemId, LocalImage, Sequence};
use crate::feeds::Subscription;
use crate::items::ItemIndex;
use crate::parser::opml::{OpmlFeed, write_opml};
use crate::store::{HeldPost, ItemDetail, Store};
use crate::util::time::to_timestamp;

const ITEM_BATCH_SIZE: u32 = 256;

/// Returns the feeds of `feeds.toml` as OPML. Dormant feeds are omitted.
pub fn to_opml(config: &Config, subscriptions: &[Subscription<'_>]) -> String {
    let opml_feeds: Vec<OpmlFeed> = subscriptions
        .iter()
        .filter(|subscription| subscription.settings.is_some())
        .map(|subscription| OpmlFeed {
            url: get_expanded_url(subscription).to_owned(),
            title: Some(subscription.feed.display_title().to_owned()),
            site_url: subscription.feed.state.site_url.clone(),
            folders: subscription.feed.folders.clone(),
        })
        .collect();
    write_opml(&config.site.title, &opml_feeds)
}

/// Writes the whole river to `output`, one item on each line. Only one batch of bodies is in memory at a time.
pub fn write_json(
    config: &Config,
    store: &Store,
    subscriptions: &[Subscription<'_>],
    output: &mut impl Write,
) -> Result<()> {
    let index = ItemIndex::load(store, subscriptions)?;
    let mut header_json = serde_json::to_vec(&create_header(config, store, subscriptions)?)?;
    // The closing brace is removed, so that `items` becomes the last key of the same object.
    header_json.pop();
    output.write_all(&header_json)?;
    output.write_all(b",\"items\":[")?;
    write_items(store, &index, output)?;
    Ok(output.write_all(b"\n]}\n")?)
}

/// Returns the URL that the feed is fetched from. That of a dormant feed keeps its variables unexpanded.
fn get_expanded_url<'a>(subscription: &'a Subscription<'_>) -> &'a str {
    let configured_url = subscription.settings.map_or(&subscription.feed.url, |settings| &settings.url.value);
    subscription.get_redirected_url().unwrap_or(configured_url)
}

fn create_header(config: &Config, store: &Store, subscriptions: &[Subscription<'_>]) -> Result<ExportHeader> {
    Ok(ExportHeader {
        format: FORMAT.to_owned(),
        version: VERSION,
        river_id: store.get_river_id()?,
        feeds_toml: read_optional_file(&config.directory, FEEDS_FILE)?.unwrap_or_default(),
        rules_toml: read_optional_file(&config.directory, RULES_FILE)?.unwrap_or_default(),
        variables: collect_feed_variables(config),
        feeds: subscriptions
            .iter()
            .map(|subscription| export_feed(store, subscription))
            .collect::<Result<_>>()?,
        marks: store.load_marks_with_copies()?,
    })
}

fn collect_feed_variables(config: &Config) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for feed in &config.feeds {
        for (_, header_value) in &feed.headers {
            variables.extend(header_value.variables.clone());
        }
        variables.extend(feed.url.variables.clone());
    }
    variables
}

fn export_feed(store: &Store, subscription: &Subscription<'_>) -> Result<ExportedFeed> {
    let feed = &subscription.feed;
    let held_posts = store.list_held_posts(feed.number)?;
    Ok(ExportedFeed {
        url: get_expanded_url(subscription).to_owned(),
        feed: feed.clone(),
        seen_entries: store.list_seen_entries(feed.number)?,
        held_posts: held_posts
            .into_iter()
            .map(|HeldPost { id, post, .. }| ExportedHeldPost { id, post })
            .collect(),
    })
}

fn write_items(store: &Store, index: &ItemIndex, output: &mut impl Write) -> Result<()> {
    let ids_by_sequence: HashMap<Sequence, ItemId> =
        index.items.iter().map(|header| (header.sequence, header.id)).collect();
    let mut separator = "\n";
    for batch_start in (0..store.get_next_sequence()?).step_by(ITEM_BATCH_SIZE as usize) {
        for item in store.list_items(batch_start..batch_start + ITEM_BATCH_SIZE, ItemDetail::Full)? {
            let primary_id = item.story.and_then(|primary| ids_by_sequence.get(&primary).copied());
            let exported_item = export_item(store, index, item, primary_id)?;
            output.write_all(separator.as_bytes())?;
            // As an `io::Error`, a broken pipe can be recognised by the caller.
            serde_json::to_writer(&mut *output, &exported_item).map_err(io::Error::from)?;
            separator = ",\n";
        }
    }
    Ok(())
}

fn export_item(
    store: &Store,
    index: &ItemIndex,
    item: Item,
    primary_id: Option<ItemId>,
) -> Result<ExportedItem> {
    Ok(ExportedItem {
        id: item.id,
        feed_id: index.get_feed_label(item.feed).id.clone(),
        time: to_timestamp(item.time),
        read: index.is_read(&item.to_header()),
        starred: index.is_starred(&item.to_header()),
        post: item.post,
        rule_effects: item.rule_effects,
        alerted: item.alerted,
        primary_id,
        summary: item.summary,
        revised: item.revised_at,
        edited_at: item.edited_at,
        revisions: item.revisions,
        decisions: store.list_decisions(item.sequence)?,
        feed_content: item.feed_content,
        images: item.images.map(|images| export_images(store, images)).transpose()?,
    })
}

fn export_images(store: &Store, images: Vec<LocalImage>) -> Result<Vec<ExportedImage>> {
    let mut exported_images = Vec::new();
    for LocalImage { url, name } in images {
        let base64 = BASE64.encode(store.load_image(&name)?);
        exported_images.push(ExportedImage { url, name, base64 });
    }
    Ok(exported_images)
}
