//! Imports a Riverlet export into an empty river. The file is untrusted, so its HTML, URLs, images and
//! references are validated.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{ImportReport, count_stars};
use crate::config::Config;
use crate::config::edit::ConfigEditor;
use crate::config::value::{is_feed_id, parse_http_url};
use crate::domain::html::extract_text;
use crate::domain::item::{FeedNumber, Item, ItemId, LocalImage, Post, Sequence};
use crate::domain::stories::StoryKeys;
use crate::items::marks::import_marks;
use crate::parser::clean_html;
use crate::store::{HeldPost, Store};
use crate::transfer::export_format::{
    ExportHeader, ExportedFeed, ExportedHeldPost, ExportedImage, ExportedItem,
};
use crate::update::enrich::image::has_valid_name;
use crate::util::time::DAY;

/// An older item can be matched to a story only by its link, so it gets no keys for its title and text.
const MAX_TEXT_KEY_AGE_SECONDS: i64 = 7 * DAY;

/// Replaces the configuration files and fills the database. Fails unless the river has no feeds and no items.
pub fn import_river(
    config: &Config,
    store: &Store,
    header: ExportHeader,
    mut items: Vec<ExportedItem>,
    now: i64,
) -> Result<ImportReport> {
    ensure!(
        store.get_next_sequence()? == 0 && config.feeds.is_empty(),
        "a JSON export can be imported only into an empty river, which `riverlet init` creates; to add its feeds \
         to this river, export them as OPML"
    );
    let mut editor = ConfigEditor::load_files(config)?;
    editor.feeds_toml = header.feeds_toml;
    editor.rules_toml = header.rules_toml;
    for (name, value) in &header.variables {
        editor.add_variable(name, value);
    }

    let mut report = ImportReport {
        feeds: header.feeds.len(),
        items: items.len(),
        stars: count_stars(&header.marks),
        ..ImportReport::default()
    };
    if let Err(error) = editor.parse_edited()?.require_variables() {
        report.skipped.push(error.to_string());
    }
    items.par_iter_mut().for_each(|item| {
        sanitize_post(&mut item.post);
        for revision in &mut item.revisions {
            sanitize_post(&mut revision.post);
        }
    });

    store.in_transaction(|| {
        // The foreign keys require this order: a feed before its rows, and a primary item before its story.
        let feed_numbers = insert_feeds(store, header.feeds)?;
        insert_items(store, items, &feed_numbers, now)?;
        import_marks(store, &[], header.marks)?;
        if !header.river_id.is_empty() {
            store.set_river_id(&header.river_id)?;
        }
        // The files are written last, so that a failure to write them rolls back the transaction.
        editor.save_with_backup()?;
        Ok(())
    })?;
    Ok(report)
}

/// Returns the number of each inserted feed, by id.
fn insert_feeds(store: &Store, feeds: Vec<ExportedFeed>) -> Result<HashMap<String, FeedNumber>> {
    let mut feed_numbers = HashMap::default();
    for ExportedFeed { mut feed, seen_entries, held_posts, .. } in feeds {
        ensure!(is_feed_id(&feed.id), "`{}` is not a valid feed id", feed.id);
        remove_invalid_url(&mut feed.state.site_url);
        store.upsert_feed(&mut feed)?;
        store.save_feed_state(&feed)?;
        for seen_entry in &seen_entries {
            store.upsert_seen_entry(feed.number, seen_entry)?;
        }
        for ExportedHeldPost { id, mut post } in held_posts {
            sanitize_post(&mut post);
            store.upsert_held_post(feed.number, &HeldPost { id, post, decision: None })?;
        }
        feed_numbers.insert(feed.id, feed.number);
    }
    Ok(feed_numbers)
}

/// Numbers `items` from 0. An item whose primary item does not precede it is not part of a story.
fn insert_items(
    store: &Store,
    items: Vec<ExportedItem>,
    feed_numbers: &HashMap<String, FeedNumber>,
    now: i64,
) -> Result<()> {
    let mut sequences_by_id: HashMap<ItemId, Sequence> = HashMap::default();
    for (sequence, exported) in (0..).zip(items) {
        let ExportedItem { id, feed_id, .. } = &exported;
        ensure!(!sequences_by_id.contains_key(id), "item {id} occurs twice in `items`");
        let feed_number = feed_numbers
            .get(feed_id)
            .with_context(|| format!("item {id} has the feed `{feed_id}`, which is not in `feeds`"))?;
        let item = Item {
            sequence,
            id: exported.id,
            feed: *feed_number,
            time: exported.time.as_second(),
            post: exported.post,
            rule_effects: exported.rule_effects,
            alerted: exported.alerted,
            story: exported.primary_id.and_then(|primary_id| sequences_by_id.get(&primary_id).copied()),
            summary: exported.summary,
            revised_at: exported.revised,
            edited_at: exported.edited_at,
            revisions: exported.revisions,
            feed_content: exported.feed_content,
            images: exported.images.map(|images| insert_images(store, images)).transpose()?,
        };
        store.insert_item(&item)?;
        for decision in &exported.decisions {
            store.insert_decision(sequence, decision)?;
        }
        store.insert_story_keys(&compute_story_keys(&item, now), sequence, item.time)?;
        sequences_by_id.insert(item.id, sequence);
    }
    Ok(())
}

fn compute_story_keys(item: &Item, now: i64) -> StoryKeys {
    let post = &item.post;
    let mut keys = StoryKeys::from_link(post);
    if now - item.time < MAX_TEXT_KEY_AGE_SECONDS {
        keys.add_title(post);
        keys.add_text(post, &extract_text(&post.entry.content));
    }
    keys
}

fn insert_images(store: &Store, images: Vec<ExportedImage>) -> Result<Vec<LocalImage>> {
    let mut local_images = Vec::new();
    for ExportedImage { url, name, base64 } in images {
        let bytes = BASE64.decode(base64).with_context(|| format!("the image {name} is not valid base64"))?;
        ensure!(has_valid_name(&name, &bytes), "the name of the image {name} does not match its content");
        store.insert_image(&url, &name, &bytes)?;
        local_images.push(LocalImage { url, name });
    }
    Ok(local_images)
}

/// Applies the checks that a fetched entry gets.
fn sanitize_post(post: &mut Post) {
    let entry = &mut post.entry;
    entry.content = clean_html(&entry.content, None);
    remove_invalid_url(&mut entry.url);
    remove_invalid_url(&mut entry.image);
    entry.enclosures.retain(|enclosure| parse_http_url(&enclosure.url).is_ok());
}

fn remove_invalid_url(url: &mut Option<String>) {
    url.take_if(|url| parse_http_url(url).is_err());
}
