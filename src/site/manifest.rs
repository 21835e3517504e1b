//! `manifest.json`, which names every data file and describes the feeds.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::data::{ItemData, PublishedSegment};
use super::data_file::DataFile;
use super::marks::PublishedMarks;
use super::pages::Document;
use super::theme::Assets;
use super::{SiteBuilder, paths};
use crate::config::{Access, Config, SyncKind};
use crate::domain::item::Sequence;
use crate::feeds::Subscription;
use crate::feeds::health::FeedHealth;
use crate::feeds::run_history::get_last_run;
use crate::items;
use crate::project::secret::Secret;
use crate::util::cipher::Cipher;

const FORMAT_VERSION: u32 = 1;

pub struct Manifest<'a> {
    pub assets: &'a Assets,
    pub item_data: &'a ItemData,
    pub marks: &'a PublishedMarks,
    pub documents: &'a [Document],
    pub next_sequence: Sequence,
}

impl Manifest<'_> {
    /// Returns the content of the file. With a `cipher`, only the version and the access mode are in plaintext.
    pub fn to_json(&self, builder: &SiteBuilder<'_>, cipher: Option<&Cipher>) -> Result<Vec<u8>> {
        let plaintext = serde_json::to_vec(&self.to_value(builder)?)?;
        let Some(cipher) = cipher else { return Ok(plaintext) };
        let envelope = json!({
            "version": FORMAT_VERSION,
            "access": builder.config.site.access,
            "sealed": cipher.encrypt_to_base64(&plaintext)?,
        });
        Ok(serde_json::to_vec(&envelope)?)
    }

    /// The digest and the feeds' health are evaluated at the time of the last run rather than of the build, so that
    /// a repeated build gives the same manifest.
    fn to_value(&self, builder: &SiteBuilder<'_>) -> Result<Value> {
        let SiteBuilder { config, store, secret, feeds, .. } = *builder;
        let last_run = get_last_run(store, config)?;
        let last_run_time = last_run.as_ref().map(|run| run.time);
        let digest = match last_run_time {
            Some(time) => items::rank_digest(config, store, time)?,
            None => Vec::new(),
        };
        let feeds: Vec<Value> = feeds
            .iter()
            .map(|subscription| describe_feed(config, subscription, last_run_time.unwrap_or(0)))
            .collect();
        let copy_shards: BTreeMap<_, _> =
            self.marks.copy_shards.iter().map(|(digit, file)| (digit, file.get_name())).collect();
        Ok(json!({
            "version": FORMAT_VERSION,
            "access": config.site.access,
            "river": store.get_river_id()?,
            "title": config.site.title,
            "timezone": config.site.get_timezone_name(),
            "assets": self.assets.directory,
            "assetFiles": self.assets.files,
            "lastRun": last_run_time,
            "overdueAt": last_run.map(|run| run.overdue_at),
            "arrivals": self.next_sequence,
            "catalog": list_names(&self.item_data.catalog_blocks),
            "search": self.item_data.segments.iter().map(describe_segment).collect::<Vec<_>>(),
            "patch": self.item_data.patch_segment.get_name(),
            "marks": list_names(&self.marks.mark_shards),
            "copies": copy_shards,
            "sync": describe_sync(config, secret),
            "documents": self.documents.iter().map(describe_document).collect::<Vec<_>>(),
            "digest": digest,
            "feeds": feeds,
        }))
    }
}

fn list_names(files: &[DataFile]) -> Vec<Option<String>> {
    files.iter().map(|file| file.get_name()).collect()
}

fn describe_segment(segment: &PublishedSegment) -> Value {
    json!({
        "first": segment.sequences.start,
        "count": segment.sequences.len(),
        "name": segment.file.get_name(),
    })
}

fn describe_document(document: &Document) -> Value {
    json!({ "title": document.title, "path": document.url, "name": document.file.get_name() })
}

fn describe_feed(config: &Config, subscription: &Subscription<'_>, last_run_time: i64) -> Value {
    let feed = &subscription.feed;
    let health = FeedHealth::assess_feed(feed, subscription.settings, config, last_run_time);
    // The description of a problem may contain the feed's URL.
    let problem = if config.site.access == Access::Public { None } else { health.problem.as_ref() };
    json!({
        "number": feed.number,
        "id": feed.id,
        "key": feed.key,
        "title": feed.display_title(),
        "folders": feed.folders,
        "site": feed.state.site_url,
        "page": paths::format_feed_page_url(&feed.id),
        "status": health.status,
        "message": problem.map(|problem| &problem.message),
        "advice": problem.map(|problem| &problem.advice),
        "lastSuccess": feed.state.last_success,
    })
}

/// Returns the reader's sync settings, without credentials. A public site has none.
fn describe_sync(config: &Config, secret: &Secret) -> Option<Value> {
    if config.site.access == Access::Public {
        return None;
    }
    let sync_config = config.sync.as_ref();
    Some(json!({
        "kind": sync_config.map_or(SyncKind::Serve, |sync| sync.kind),
        "url": sync_config.filter(|sync| sync.may_be_published).map(|sync| &sync.url),
        "key": secret.derive_sync_key().to_base64(),
    }))
}
