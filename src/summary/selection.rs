//! Chooses the stories that get a summary, and their order.

use anyhow::Result;
use foldhash::HashSet;
use tracing::debug;
use xxhash_rust::xxh3::xxh3_64;

use super::worker::SummaryJob;
use super::{MAX_ATTEMPTS, RetryScope};
use crate::config::Config;
use crate::domain::html::extract_text;
use crate::domain::item::{FeedNumber, Item, Sequence, Summary};
use crate::domain::redactor::Redactor;
use crate::feeds::Subscription;
use crate::items::{rank_digest, select_stories};
use crate::store::{ItemDetail, Store};
use crate::update::redact::redact_post;
use crate::util::time::DAY;

/// A shorter post needs no summary.
const MIN_POST_WORDS: u32 = 20;
const MAX_STORY_AGE_SECONDS: i64 = 3 * DAY;

/// About 2,000 tokens, so that a context of 4,000 also holds two responses.
const MAX_ARTICLE_BYTES: usize = 7000;

/// Marks the stories that need a summary as pending, and unmarks all others. Returns them in priority order.
pub fn update_pending_stories(
    config: &Config,
    store: &Store,
    subscriptions: &[Subscription<'_>],
    now: i64,
) -> Result<Vec<Sequence>> {
    let enabled_feeds: HashSet<FeedNumber> = subscriptions
        .iter()
        .filter(|subscription| subscription.settings.is_some_and(|settings| settings.summarize))
        .map(|subscription| subscription.feed.number)
        .collect();

    let mut pending_stories = Vec::new();
    for sequence in list_candidates(config, store, now)? {
        let item = store.get_item(sequence, ItemDetail::Card)?;
        if enabled_feeds.contains(&item.feed) && needs_summary(&item) {
            pending_stories.push(sequence);
            if item.summary == Summary::NotRequested {
                store.set_summary(sequence, &Summary::Pending)?;
            }
        }
    }

    let pending_set: HashSet<Sequence> = pending_stories.iter().copied().collect();
    for sequence in store.list_pending_summaries()? {
        if !pending_set.contains(&sequence) {
            store.set_summary(sequence, &Summary::NotRequested)?;
        }
    }
    Ok(pending_stories)
}

/// Returns the primary items of the stories with a queued alert, then those of the digest, then those of all
/// recent stories, without duplicates. Returns none if summaries are not configured.
fn list_candidates(config: &Config, store: &Store, now: i64) -> Result<Vec<Sequence>> {
    let mut candidates = Vec::new();
    if config.summaries.is_none() {
        return Ok(candidates);
    }
    for sequence in store.list_alerting_items()? {
        candidates.push(store.get_item(sequence, ItemDetail::Card)?.story_key());
    }
    candidates.extend(rank_digest(config, store, now)?);
    let recent_headers = store.list_headers_by_time(now - MAX_STORY_AGE_SECONDS..i64::MAX)?;
    candidates.extend(select_stories(recent_headers).iter().map(|header| header.sequence));

    let mut seen = HashSet::default();
    candidates.retain(|&sequence| seen.insert(sequence));
    Ok(candidates)
}

fn needs_summary(item: &Item) -> bool {
    // A summary would reveal what a content warning hides.
    item.post.word_count >= MIN_POST_WORDS && item.post.entry.warning.is_none() && !item.summary.is_written()
}

/// Returns at most `max_jobs` jobs, one for each distinct text. A story whose text has a cached summary gets
/// that summary instead of a job.
pub fn create_jobs(
    store: &Store,
    secrets: &Redactor,
    pending_stories: &[Sequence],
    retry_scope: RetryScope,
    max_jobs: usize,
) -> Result<Vec<SummaryJob>> {
    let mut jobs: Vec<SummaryJob> = Vec::new();
    for &sequence in pending_stories {
        let mut item = store.get_item(sequence, ItemDetail::Full)?;
        if matches!(retry_scope, RetryScope::Only(id) if id != item.id) {
            continue;
        }
        redact_post(secrets, &mut item.post);
        let article = extract_article(&item);
        let content_hash = xxh3_64(article.as_bytes());
        let cached = store.get_cached_summary(content_hash)?;
        let attempt_count = if retry_scope == RetryScope::None { cached.attempt_count } else { 0 };
        if cached.summary.is_written() {
            debug!(id = %item.id, "summary is cached");
            store.set_summary(sequence, &cached.summary)?;
        } else if attempt_count >= MAX_ATTEMPTS {
            debug!(id = %item.id, attempt_count, "summary skipped: no attempts remain");
        } else if jobs.iter().all(|job| job.content_hash != content_hash) {
            jobs.push(SummaryJob { sequence, item_id: item.id, article, content_hash, attempt_count });
        }
        if jobs.len() == max_jobs {
            break;
        }
    }
    Ok(jobs)
}

/// Returns the text that is sent to the model. Its hash is the key of the summary cache.
fn extract_article(item: &Item) -> String {
    let entry = &item.post.entry;
    let mut article = format!("{}\n\n{}", entry.title, extract_text(&entry.content));
    article.truncate(article.floor_char_boundary(MAX_ARTICLE_BYTES));
    article
}
