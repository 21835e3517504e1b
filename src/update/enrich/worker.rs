//! Runs one feed's enrichment jobs, one at a time.

use anyhow::Result;
use foldhash::HashSet;

use super::{Enricher, image};
use crate::config::FeedConfig;
use crate::domain::entry::Entry;
use crate::domain::feed::Feed;
use crate::domain::feed_state::FeedStatus;
use crate::domain::html::extract_text;
use crate::domain::images::list_image_urls;
use crate::domain::item::{Item, LocalImage, Post, Sequence};
use crate::domain::link::canonicalize_url;
use crate::domain::redactor::Redactor;
use crate::domain::tokenizer::to_spaced_terms;
use crate::http::{FetchError, Request, Response};
use crate::parser::{self, article::extract_article};
use crate::store::{EnrichmentJob, ItemDetail, QueuedJob, SearchIndexEffect};
use crate::update::ingest::{IngestOrigin, Ingester};
use crate::update::mend::mend_full_text;
use crate::update::redact::{record_secrets, to_stored_entry};

const MAX_IMAGES_PER_ITEM: usize = 20;

/// A job is dropped after failing in this many runs.
const MAX_FAILED_RUNS: u32 = 3;

/// Why a download is tried again in a later run. A failure outranks a deferral.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RetryReason {
    /// The host's rate limit or the run's time budget did not allow the request.
    Deferred,
    Failed,
}

pub struct FeedWorker<'a> {
    enricher: &'a Enricher<'a>,
    pub feed: &'a Feed,
    settings: &'a FeedConfig,
    /// These are not requested again, since a timeout for each of their images would use up the run's budget.
    unreachable_origins: HashSet<url::Origin>,
    /// Those of `feed`, and those that this worker has found in full texts.
    stored_secrets: Redactor,
}

impl<'a> FeedWorker<'a> {
    pub fn new(enricher: &'a Enricher<'a>, feed: &'a Feed, settings: &'a FeedConfig) -> Self {
        let stored_secrets = feed.state.stored_secrets.clone();
        Self { enricher, feed, settings, unreachable_origins: HashSet::default(), stored_secrets }
    }

    /// Runs those of `jobs` that belong to this worker's feed.
    pub async fn run_jobs(mut self, jobs: &[QueuedJob]) -> Result<()> {
        for queued in jobs {
            if queued.feed == self.feed.number {
                self.run_job(*queued).await?;
            }
        }
        Ok(())
    }

    async fn run_job(&mut self, mut queued: QueuedJob) -> Result<()> {
        let mut text_retry = None;
        if queued.job.needs_full_text && self.settings.full_text {
            text_retry = self.fetch_full_text(queued.job).await?;
        }
        let retry = text_retry.max(self.fetch_images(queued.job.sequence).await?);

        queued.job.needs_full_text = text_retry.is_some();
        if retry == Some(RetryReason::Failed) {
            queued.failure_count += 1;
        }
        let store = self.enricher.store;
        if retry.is_some() && queued.failure_count < MAX_FAILED_RUNS {
            store.defer_job(&queued)
        } else {
            store.delete_job(queued.job.sequence)
        }
    }

    /// Returns `None` if the URL is invalid or the server has refused it permanently.
    async fn download_url(&mut self, url: &str, max_bytes: usize) -> Result<Option<Response>, RetryReason> {
        let Ok(request) = self.feed.state.build_onward_request(self.settings, url) else { return Ok(None) };
        let origin = request.url.origin();
        if self.unreachable_origins.contains(&origin) {
            return Err(RetryReason::Failed);
        }
        let failure = match self.enricher.client.send_request(Request { max_bytes, ..request }).await {
            Ok(response) => return Ok(Some(response)),
            Err(FetchError::Deferred(_)) => return Err(RetryReason::Deferred),
            Err(FetchError::Failed(failure)) => failure,
        };
        if failure.status == FeedStatus::Unreachable {
            self.unreachable_origins.insert(origin);
            Err(RetryReason::Failed)
        } else if failure.status == FeedStatus::Limited || matches!(failure.http_status, Some(500..)) {
            Err(RetryReason::Failed)
        } else {
            Ok(None)
        }
    }

    async fn fetch_full_text(&mut self, job: EnrichmentJob) -> Result<Option<RetryReason>> {
        let Enricher { config, store, clock, .. } = *self.enricher;
        let item = store.get_item(job.sequence, ItemDetail::Card)?;
        let Some(url) = &item.post.entry.url else { return Ok(None) };
        if item.rule_effects.muted {
            return Ok(None);
        }
        let response = match self.download_url(url, parser::MAX_DOCUMENT_BYTES).await {
            Ok(Some(response)) => response,
            Ok(None) => return Ok(None),
            Err(reason) => return Ok(Some(reason)),
        };
        let Some(article) = extract_matching_article(&response, url, &item.post.entry.title) else {
            return Ok(None);
        };

        let article = to_stored_entry(&self.settings.secrets, &article);
        let ingester = Ingester {
            config,
            store,
            settings: Some(self.settings),
            origin: IngestOrigin::Fetch,
            now: clock.now_seconds(),
        };
        store.in_transaction(|| {
            self.save_secrets_of(&article)?;
            let item = store.get_item(job.sequence, ItemDetail::Full)?;
            // Only a mend queues an item that has its full text already.
            if item.feed_content.is_some() {
                mend_full_text(store, self.feed, item, Post::from_entry(article))
            } else {
                ingester.apply_full_text(item, &self.feed.to_label(), article, job)
            }
        })?;
        Ok(None)
    }

    fn save_secrets_of(&mut self, article: &Entry) -> Result<()> {
        let secrets = &self.settings.secrets;
        if secrets.credentials.is_empty() {
            return Ok(());
        }
        record_secrets(secrets, &Post::from_entry(article.clone()), &mut self.stored_secrets);
        self.enricher.store.set_stored_secrets(self.feed.number, &self.stored_secrets)
    }

    async fn fetch_images(&mut self, sequence: Sequence) -> Result<Option<RetryReason>> {
        let store = self.enricher.store;
        let item = store.get_item(sequence, ItemDetail::Full)?;
        let Some(earlier_images) = &item.images else { return Ok(None) };

        let mut images = Vec::new();
        let mut retry = None;
        for url in list_image_urls(&item).into_iter().take(MAX_IMAGES_PER_ITEM) {
            if store.find_image_name(&url)?.is_none() {
                retry = retry.max(self.fetch_image(&url).await?);
            }
            if let Some(name) = store.find_image_name(&url)? {
                images.push(LocalImage { url, name });
            }
        }

        if images != *earlier_images {
            store.in_transaction(|| {
                // Read again, because another feed's job may have changed the item's story during the downloads.
                let item = Item { images: Some(images), ..store.get_item(sequence, ItemDetail::Full)? };
                store.update_item(&item, SearchIndexEffect::Unaffected)
            })?;
        }
        Ok(retry)
    }

    async fn fetch_image(&mut self, url: &str) -> Result<Option<RetryReason>> {
        let response = match self.download_url(url, image::MAX_DOWNLOAD_BYTES).await {
            Ok(response) => response,
            Err(reason) => return Ok(Some(reason)),
        };
        if let Some(image) = response.and_then(|response| image::prepare_image(response.body)) {
            let store = self.enricher.store;
            store.in_transaction(|| store.insert_image(url, &image.name, &image.bytes))?;
        }
        Ok(None)
    }
}

/// Returns `None` if the response is not an HTML article, or if a redirect led to a page about something else.
fn extract_matching_article(response: &Response, requested_url: &str, title: &str) -> Option<Entry> {
    if response.get_content_type().is_some_and(|content_type| !content_type.contains("html")) {
        return None;
    }
    let article = extract_article(&response.body, response.get_content_type(), Some(&response.url)).ok()?;
    let was_redirected = canonicalize_url(response.url.as_str()) != canonicalize_url(requested_url);
    if was_redirected && !contains_most_title_terms(&article, title) { None } else { Some(article) }
}

/// Returns true if the article has three quarters of the title's terms, which a login or home page has not.
fn contains_most_title_terms(article: &Entry, title: &str) -> bool {
    let article_terms = to_spaced_terms(&format!("{} {}", article.title, extract_text(&article.content)));
    let title_terms = to_spaced_terms(title);
    let found_count =
        title_terms.split_whitespace().filter(|term| article_terms.contains(&format!(" {term} "))).count();
    found_count * 4 >= title_terms.split_whitespace().count() * 3
}
