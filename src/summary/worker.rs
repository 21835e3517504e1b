//! Runs summary jobs concurrently within the time budget, and stores their results.

use std::cell::Cell;
use std::future;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};
use tracing::debug;

use super::model::{ModelClient, ModelError};
use super::prompt::Correction;
use super::validate::validate_response;
use super::{MAX_ATTEMPTS, SummaryReport};
use crate::config::SummariesConfig;
use crate::domain::item::{ItemId, Sequence, Summary};
use crate::store::Store;

const MAX_CONCURRENT_JOBS: usize = 2;

/// The first request, and one that lists the violations of its response.
const MAX_ATTEMPTS_PER_RUN: u32 = 2;

pub struct SummaryJob {
    pub sequence: Sequence,
    pub item_id: ItemId,
    pub article: String,
    /// The hash of `article`.
    pub content_hash: u64,
    pub attempt_count: u32,
}

enum JobOutcome {
    Written(Summary),
    /// Every response failed validation, or the article is too long for the model.
    Refused,
    /// The request that failed does not count as an attempt.
    ModelUnavailable {
        reason: String,
    },
}

/// Runs `jobs` in order until all have finished, `settings.budget` has elapsed, or the model is unavailable.
pub async fn run_jobs(
    settings: &SummariesConfig,
    store: &Store,
    jobs: Vec<SummaryJob>,
    report: &mut SummaryReport,
) -> Result<()> {
    let client = ModelClient::new(settings)?;
    let deadline = Instant::now() + settings.budget;
    let is_model_available = Cell::new(true);
    let mut finished_jobs = stream::iter(jobs)
        .take_while(|_| future::ready(is_model_available.get()))
        .map(async |mut job| {
            let outcome = run_job(&client, &mut job).await;
            (job, outcome)
        })
        .buffer_unordered(MAX_CONCURRENT_JOBS);

    while let Ok(finished_job) = timeout_at(deadline, finished_jobs.next()).await {
        let Some((job, outcome)) = finished_job else { return Ok(()) };
        let summary = match outcome {
            JobOutcome::Written(summary) => {
                report.written += 1;
                summary
            }
            JobOutcome::Refused => {
                report.refused += 1;
                Summary::Pending
            }
            JobOutcome::ModelUnavailable { reason } => {
                is_model_available.set(false);
                report.model_error = Some(reason);
                Summary::NotRequested
            }
        };
        store.in_transaction(|| save_result(store, &job, &summary))?;
    }

    debug!("summaries stopped: the budget has elapsed");
    report.model_error = if report.written + report.refused == 0 {
        Some(format!("no response within the `budget` of {}", humantime::format_duration(settings.budget)))
    } else {
        None
    };
    Ok(())
}

/// Requests a summary until one is valid or no attempt remains in this run. Updates `job.attempt_count`.
async fn run_job(client: &ModelClient<'_>, job: &mut SummaryJob) -> JobOutcome {
    let mut correction = None;
    for _ in 0..MAX_ATTEMPTS_PER_RUN.min(MAX_ATTEMPTS - job.attempt_count) {
        let response = match client.request_summary(&job.article, correction.as_ref()).await {
            Ok(response) => response,
            Err(ModelError::Unavailable { reason }) => return JobOutcome::ModelUnavailable { reason },
            Err(ModelError::ContextTooLong) => {
                debug!(id = %job.item_id, "summary refused: the article exceeds the model's context");
                job.attempt_count = MAX_ATTEMPTS;
                return JobOutcome::Refused;
            }
        };
        job.attempt_count += 1;
        match validate_response(&response, &job.article) {
            Ok(summary) => {
                debug!(id = %job.item_id, "summary accepted");
                return JobOutcome::Written(summary);
            }
            Err(violations) => {
                debug!(id = %job.item_id, violations = violations.join("; ").as_str(), "summary refused");
                correction = Some(Correction { response, violations });
            }
        }
    }
    JobOutcome::Refused
}

fn save_result(store: &Store, job: &SummaryJob, summary: &Summary) -> Result<()> {
    store.cache_summary(job.content_hash, job.sequence, job.attempt_count, summary)?;
    if summary.is_written() {
        store.set_summary(job.sequence, summary)?;
    }
    Ok(())
}
