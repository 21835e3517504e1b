//! Summaries from a language model: `selection` chooses the stories, `worker` requests and stores their
//! summaries, and `validate` checks each response.

mod model;
mod prompt;
mod selection;
mod validate;
mod worker;

use anyhow::Result;
use serde::Serialize;

use crate::config::Config;
use crate::domain::item::ItemId;
use crate::feeds::{Subscription, collect_stored_secrets};
use crate::store::Store;
use crate::util::runtime::build_runtime;

/// How many responses for one text may fail validation, over all runs.
const MAX_ATTEMPTS: u32 = 3;

#[derive(Default, Serialize)]
pub struct SummaryReport {
    pub written: u32,
    pub refused: u32,
    pub pending: u32,
    /// Why the model was unavailable, if it was.
    pub model_error: Option<String>,
}

/// The stories whose attempt count is reset.
#[derive(Clone, Copy, PartialEq)]
pub enum RetryScope {
    None,
    All,
    /// No other story is summarised.
    Only(ItemId),
}

/// Updates which stories await a summary, and requests summaries within the configured limits.
/// An unavailable model is reported in `model_error`, and is not an error.
pub fn summarize_stories(
    config: &Config,
    store: &Store,
    subscriptions: &[Subscription<'_>],
    retry_scope: RetryScope,
    now: i64,
) -> Result<SummaryReport> {
    let mut report = SummaryReport::default();
    let pending_stories =
        store.in_transaction(|| selection::update_pending_stories(config, store, subscriptions, now))?;
    let Some(settings) = &config.summaries else { return Ok(report) };

    let jobs = store.in_transaction(|| {
        selection::create_jobs(
            store,
            &collect_stored_secrets(subscriptions),
            &pending_stories,
            retry_scope,
            settings.max_stories,
        )
    })?;
    if !jobs.is_empty() {
        build_runtime()?.block_on(worker::run_jobs(settings, store, jobs, &mut report))?;
    }
    report.pending = store.list_pending_summaries()?.len() as u32;
    Ok(report)
}
