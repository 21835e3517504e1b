//! Writes the outcome of one fetch: items, alerts, validators, alarms, snapshots and the log.

use anyhow::Result;
use reqwest::StatusCode;
use tracing::debug;

use super::ingest::{IngestOrigin, Ingester};
use super::parse::DocumentError;
use super::{FeedUpdate, FetchReport, LoggedFetch};
use crate::domain::changes::Changes;
use crate::domain::feed::FetchRecord;
use crate::domain::feed_state::{FeedStatus, FetchFailure, NetworkPolicy, Validators};
use crate::feeds::health::FeedHealth;
use crate::http::{Response, headers};
use crate::parser::{decode_text, scrape};
use crate::store::{PageSnapshot, Store};
use crate::util::text::format_count;

impl FeedUpdate<'_> {
    /// `changes` is `None` for an unchanged document. `now` is the trusted time.
    pub(super) fn save_success(
        mut self,
        response: &Response,
        body_hash: u64,
        changes: Option<Changes>,
        now: i64,
    ) -> Result<FetchReport> {
        self.update_http_state(response, body_hash);
        self.feed.state.record_success(self.fetch_time, now);

        let mut record = self.create_record(response);
        if let Some(redirect) = &response.permanent_redirect {
            record.message = Some(if self.settings.private {
                "moved permanently".to_owned()
            } else {
                format!("moved permanently to {}", redirect.url)
            });
        }

        self.store.write_with(|store| {
            let Some(changes) = changes else {
                return self.save_state_and_log(
                    store,
                    record,
                    FetchReport { unchanged: 1, ..FetchReport::default() },
                    now,
                );
            };
            let ingester = Ingester {
                config: self.config,
                store,
                settings: Some(self.settings),
                origin: IngestOrigin::Fetch,
                now,
            };
            let result = ingester.apply_changes(&mut self.feed, changes)?;
            record.new_count = result.new_ids.len() as u32;
            record.updated_count = result.updated_count;
            if result.held_count > 0 {
                record.message = Some(format!("held {}", format_count(result.held_count, "new item")));
            }
            let report = FetchReport {
                fetched: 1,
                new: record.new_count,
                updated: record.updated_count,
                held: result.held_count,
                ..FetchReport::default()
            };
            self.save_state_and_log(store, record, report, now)
        })
    }

    fn create_record(&self, response: &Response) -> FetchRecord {
        let status = Some(response.status.as_u16());
        FetchRecord {
            time: self.fetch_time,
            status,
            byte_count: response.body.len(),
            ..FetchRecord::default()
        }
    }

    fn update_http_state(&mut self, response: &Response, body_hash: u64) {
        let http = &mut self.feed.state.http;
        // A document that ends at the same point twice is published that way.
        if body_hash == http.body_hash {
            http.is_truncated = false;
        }

        let etag = headers::get_header_text(&response.headers, "etag");
        let last_modified = headers::get_header_text(&response.headers, "last-modified");
        let max_age = headers::parse_max_age(&response.headers);
        if response.status == StatusCode::NOT_MODIFIED {
            // A 304 may omit headers that still apply.
            http.validators.etag = etag.or(http.validators.etag.take());
            http.validators.last_modified = last_modified.or(http.validators.last_modified.take());
            http.max_age = max_age.unwrap_or(http.max_age);
        } else {
            http.validators = Validators { etag, last_modified };
            http.max_age = max_age.unwrap_or(0);
            http.body_hash = body_hash;
            http.last_full_fetch = self.fetch_time;
        }

        if let Some(redirect) = &response.permanent_redirect {
            http.redirect = Some(redirect.clone());
        }
        http.is_on_private_network = response.onward_policy == NetworkPolicy::AnyAddress;
        http.is_rendered = response.is_rendered;
    }

    /// Marks the feed broken. The response's validators are not kept.
    pub(super) fn save_unusable_document(
        self,
        response: &Response,
        error: &DocumentError,
    ) -> Result<FetchReport> {
        let failure = FetchFailure {
            status: FeedStatus::Broken,
            http_status: Some(response.status.as_u16()),
            message: error.to_string(),
            retry_at: None,
        };
        self.save_failure(failure, response.body.len())
    }

    /// Logs the failure, and counts it against the feed's health and schedule.
    pub(super) fn save_failure(
        mut self,
        mut failure: FetchFailure,
        byte_count: usize,
    ) -> Result<FetchReport> {
        self.settings.redactor.redact_in_place(&mut failure.message);
        self.feed.state.record_failure(failure.clone(), self.fetch_time);
        self.log_failure(failure, byte_count)
    }

    /// Logs the failure, and leaves the feed's health and schedule unchanged.
    pub(super) fn log_failure(mut self, failure: FetchFailure, byte_count: usize) -> Result<FetchReport> {
        let message = self.settings.redactor.redact_text(failure.message);
        debug!(status = %failure.status, reason = message, "fetch failed");
        let record = FetchRecord {
            time: self.fetch_time,
            status: failure.http_status,
            byte_count,
            message: Some(message),
            ..FetchRecord::default()
        };
        let report = FetchReport { failed: 1, ..FetchReport::default() };
        self.store.write_with(|store| self.save_state_and_log(store, record, report, self.fetch_time))
    }

    /// Returns `report` with `record` added.
    fn save_state_and_log(
        &mut self,
        store: &Store,
        record: FetchRecord,
        mut report: FetchReport,
        now: i64,
    ) -> Result<FetchReport> {
        self.enqueue_alarm_if_due(store, now)?;
        store.save_feed_state(&self.feed)?;
        store.insert_fetch_record(self.feed.number, &record)?;
        report.fetches.push(LoggedFetch { feed_id: self.feed.id.clone(), record });
        Ok(report)
    }

    /// Queues an alarm when the feed turns held, broken or gone. The same alarm is repeated only after a recovery.
    fn enqueue_alarm_if_due(&mut self, store: &Store, now: i64) -> Result<()> {
        let feed = &mut self.feed;
        let FeedHealth { status, problem } =
            FeedHealth::assess_feed(feed, Some(self.settings), self.config, now);
        if matches!(status, FeedStatus::Ok | FeedStatus::Quiet) {
            feed.state.alarmed_status = None;
        } else if matches!(status, FeedStatus::Held | FeedStatus::Broken | FeedStatus::Gone)
            && feed.state.alarmed_status != Some(status)
            && let Some(problem) = problem
        {
            feed.state.alarmed_status = Some(status);
            let text =
                format!("{} is {status}: {}. {}", feed.display_title(), problem.message, problem.advice);
            let text = feed.state.stored_secrets.redact_text(text);
            for channel in self.config.select_channels(&self.settings.channels) {
                store.enqueue_alarm(&channel.name, feed.number, &text)?;
            }
        }
        Ok(())
    }

    fn create_snapshot(&self, response: &Response) -> PageSnapshot {
        let html = decode_text(&response.body, response.get_content_type()).into_owned();
        PageSnapshot { time: self.fetch_time, is_good: true, url: response.url.clone(), html }
    }

    /// Stores a snapshot of a page on which the selectors work.
    pub(super) fn save_good_page(&mut self, response: &Response) -> Result<()> {
        self.feed.state.proposed_selectors = None;
        let snapshot = self.create_snapshot(response);
        self.store.write_with(|store| store.insert_snapshot(self.feed.number, &snapshot))
    }

    /// Stores a snapshot of a page on which the selectors fail, and proposes selectors that find the feed's
    /// known items on it.
    pub(super) fn save_broken_page(&mut self, response: &Response) -> Result<()> {
        let known_links = self.store.read_with(|store| store.list_latest_links(self.feed.number))?;
        let proposal = scrape::propose_selectors(
            &response.body,
            response.get_content_type(),
            &response.url,
            &known_links,
        );
        let current_selectors = self.settings.scrape.as_ref().map(|scrape| &scrape.selectors);
        self.feed.state.proposed_selectors =
            proposal.filter(|selectors| Some(selectors) != current_selectors);

        let snapshot = PageSnapshot { is_good: false, ..self.create_snapshot(response) };
        self.store.write_with(|store| store.insert_snapshot(self.feed.number, &snapshot))
    }
}
