//! Downloads the full text and the images of stored items.

pub mod image;
mod worker;

use anyhow::Result;
use futures_util::StreamExt;
use tracing::{Instrument, debug_span};

use super::ingest::MAX_BACKLOG_FULL_TEXTS;
use crate::config::{Config, FeedConfig};
use crate::domain::feed::Feed;
use crate::domain::feed_state::EnrichmentSettings;
use crate::feeds::Subscription;
use crate::http::HttpClient;
use crate::store::{EnrichmentJob, SearchIndexEffect, Store};
use crate::util::clock::Clock;
use crate::util::runtime::build_runtime;
use worker::FeedWorker;

const MAX_CONCURRENT_FEEDS: usize = 32;

pub struct Enricher<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub client: &'a HttpClient<'a>,
    pub clock: Clock,
}

impl Enricher<'_> {
    /// Runs the queued jobs of every active feed. A job that cannot finish stays queued for the next run.
    pub fn enrich_items(&self, subscriptions: &[Subscription<'_>]) -> Result<()> {
        let mut workers = Vec::new();
        for Subscription { feed, settings } in subscriptions {
            if let Some(settings) = settings.filter(|settings| !settings.paused) {
                self.apply_changed_settings(feed, settings)?;
                workers.push(FeedWorker::new(self, feed, settings));
            }
        }
        let jobs = self.store.list_jobs()?;
        if jobs.is_empty() {
            return Ok(());
        }

        let tasks = workers.into_iter().map(|worker| {
            let span = debug_span!("feed", id = worker.feed.id);
            worker.run_jobs(&jobs).instrument(span)
        });
        let results =
            futures_util::stream::iter(tasks).buffer_unordered(MAX_CONCURRENT_FEEDS).collect::<Vec<_>>();
        for result in build_runtime()?.block_on(results) {
            result?;
        }
        self.store.in_transaction(|| self.client.save_host_states(self.store))
    }

    /// Applies a change of `full_text` or `images` to the items that the feed has already.
    fn apply_changed_settings(&self, feed: &Feed, settings: &FeedConfig) -> Result<()> {
        let store = self.store;
        let applied = feed.state.enrichment;
        let current =
            EnrichmentSettings { full_text: settings.full_text, local_images: settings.local_images };
        if applied == current {
            return Ok(());
        }
        store.in_transaction(|| {
            if current.full_text && !applied.full_text {
                store.enqueue_full_text_jobs(feed.number, MAX_BACKLOG_FULL_TEXTS)?;
            }
            let changed_items = if current.local_images {
                store.enable_local_images(feed.number)?
            } else {
                store.disable_local_images(feed.number)?
            };
            for sequence in changed_items {
                store.record_item_change(sequence, SearchIndexEffect::Unaffected)?;
                store.enqueue_job(&EnrichmentJob::for_images(sequence))?;
            }
            let mut feed = feed.clone();
            feed.state.enrichment = current;
            store.save_feed_state(&feed)
        })
    }
}
