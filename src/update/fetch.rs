//! Fetches many feeds: requests run on one thread, and responses are processed on a thread pool.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use foldhash::HashSet;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tracing::{Instrument, Span, debug, debug_span};

use super::shared_store::SharedStore;
use super::{FeedUpdate, FetchReport};
use crate::config::Config;
use crate::domain::feed_state::{FeedStatus, FetchFailure};
use crate::feeds::Subscription;
use crate::feeds::run_history::append_run_time;
use crate::http::{Deferral, FetchError, HttpClient};
use crate::store::Store;
use crate::util::clock::Clock;
use crate::util::runtime::build_runtime;

/// A commit blocks every thread, and takes longer as the indexes grow. So the interval until the next one is
/// a multiple of its duration, within bounds.
const COMMIT_INTERVAL_FACTOR: u32 = 30;
const MIN_COMMIT_INTERVAL: Duration = Duration::from_secs(1);
const MAX_COMMIT_INTERVAL: Duration = Duration::from_secs(5);

/// With fewer unreachable hosts, the fault may be theirs and not the local network's.
const MIN_UNREACHABLE_HOSTS_FOR_OFFLINE: usize = 3;

#[derive(Clone, Copy)]
pub struct FetchProgress {
    pub finished_feeds: usize,
    pub total_feeds: usize,
    pub new_items: u32,
}

pub struct FeedUpdater<'a> {
    pub config: &'a Config,
    pub client: &'a HttpClient<'a>,
    pub clock: Clock,
    pub on_progress: &'a dyn Fn(FetchProgress),
}

/// A request with no response. Whether it counts against the feed depends on how the other requests end.
struct UnreachableFetch<'a> {
    update: FeedUpdate<'a>,
    failure: FetchFailure,
}

enum FetchOutcome<'a> {
    Finished(FetchReport),
    Unreachable(Box<UnreachableFetch<'a>>),
}

impl FeedUpdater<'_> {
    /// Requests `subscriptions` in order, as far as their hosts' rate limits allow, and stores the results.
    pub fn update_feeds(
        &self,
        store: &mut Store,
        subscriptions: Vec<Subscription<'_>>,
    ) -> Result<FetchReport> {
        let store = SharedStore::new(store);
        // One thread more than there are cores, because one is often waiting for the database.
        let workers =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads() + 1).build()?;
        let runtime = build_runtime()?;
        let result =
            workers.in_place_scope(|scope| runtime.block_on(self.fetch_all(&store, subscriptions, scope)));
        // Dropping the runtime would wait for a DNS lookup that hangs.
        runtime.shutdown_background();
        let report = result?;

        self.commit_results(&store)?;
        store.write_with(|store| {
            if !report.offline {
                store.set_run_times(&append_run_time(store.get_run_times()?, self.clock.now_seconds()))?;
            }
            store.commit_transaction()?;
            store.flush_to_disk()
        })?;
        Ok(report)
    }

    fn commit_results(&self, store: &SharedStore<'_>) -> Result<()> {
        store.write_with(|store| {
            self.client.save_host_states(store)?;
            store.commit_transaction()?;
            store.resize_cache()
        })
    }

    async fn fetch_all<'scope>(
        &'scope self,
        store: &'scope SharedStore<'scope>,
        subscriptions: Vec<Subscription<'scope>>,
        scope: &rayon::Scope<'scope>,
    ) -> Result<FetchReport> {
        let mut pending = FuturesUnordered::new();
        for Subscription { feed, settings } in subscriptions {
            let Some(settings) = settings else { continue };
            let span = debug_span!("feed", id = feed.id);
            let update = FeedUpdate {
                config: self.config,
                store,
                settings,
                feed,
                fetch_time: self.clock.now_seconds(),
            };
            pending.push(self.fetch_feed(update, scope).instrument(span));
        }

        let total_feeds = pending.len();
        let mut report = FetchReport::default();
        let mut unreachable_fetches = Vec::new();
        let mut commit_timer = std::pin::pin!(tokio::time::sleep(MIN_COMMIT_INTERVAL));
        loop {
            let finished_feeds = total_feeds - pending.len();
            (self.on_progress)(FetchProgress { finished_feeds, total_feeds, new_items: report.new });
            tokio::select! {
                outcome = pending.next() => match outcome.transpose()? {
                    Some(FetchOutcome::Finished(feed_report)) => report.add_report(feed_report),
                    Some(FetchOutcome::Unreachable(fetch)) => unreachable_fetches.push(*fetch),
                    None => break,
                },
                () = &mut commit_timer => {
                    let start = Instant::now();
                    self.commit_results(store)?;
                    let interval = start.elapsed() * COMMIT_INTERVAL_FACTOR;
                    commit_timer.set(tokio::time::sleep(interval.clamp(MIN_COMMIT_INTERVAL, MAX_COMMIT_INTERVAL)));
                }
            }
        }

        report.offline = report.fetches.is_empty()
            && count_newly_unreachable_hosts(&unreachable_fetches) >= MIN_UNREACHABLE_HOSTS_FOR_OFFLINE;
        for UnreachableFetch { update, failure } in unreachable_fetches {
            let _span = debug_span!("feed", id = update.feed.id).entered();
            let feed_report = if report.offline {
                update.log_failure(failure, 0)?
            } else {
                update.save_failure(failure, 0)?
            };
            report.add_report(feed_report);
        }
        Ok(report)
    }

    async fn fetch_feed<'scope>(
        &self,
        mut update: FeedUpdate<'scope>,
        scope: &rayon::Scope<'scope>,
    ) -> Result<FetchOutcome<'scope>> {
        update.prepare_mending()?;
        let state = &update.feed.state;
        let request = state.build_feed_request(update.settings, update.fetch_time)?;
        let result = match (self.client.send_request(request).await, &update.settings.scrape) {
            (Ok(response), Some(scrape)) => {
                self.client.render_if_needed(response, scrape, state, update.fetch_time).await
            }
            (result, _) => result,
        };
        let result = match result {
            Ok(response) => Ok(response),
            Err(FetchError::Failed(failure))
                if failure.status == FeedStatus::Unreachable && failure.http_status.is_none() =>
            {
                return Ok(FetchOutcome::Unreachable(Box::new(UnreachableFetch { update, failure })));
            }
            Err(FetchError::Failed(failure)) => Err(failure),
            Err(FetchError::Deferred(deferral)) => {
                debug!(?deferral, "fetch deferred");
                let mut report = FetchReport { deferred: 1, ..FetchReport::default() };
                if deferral == Deferral::SlowHost {
                    report.slow_host_feeds.push(update.feed.number);
                }
                return Ok(FetchOutcome::Finished(report));
            }
        };

        update.fetch_time = self.clock.now_seconds();
        let span = Span::current();
        let (sender, receiver) = tokio::sync::oneshot::channel();
        scope.spawn(move |_| {
            let _span = span.entered();
            let report = match result {
                Ok(response) => update.process_response(&response),
                Err(failure) => update.save_failure(failure, 0),
            };
            // The receiver is gone if another feed's write has failed.
            let _ = sender.send(report);
        });
        Ok(FetchOutcome::Finished(receiver.await.context("a feed could not be stored")??))
    }
}

/// Hosts that were already failing are not counted, because they say nothing about the local network.
fn count_newly_unreachable_hosts(unreachable_fetches: &[UnreachableFetch<'_>]) -> usize {
    let mut origins = HashSet::default();
    for UnreachableFetch { update, .. } in unreachable_fetches {
        if update.feed.state.http.failure.is_none()
            && let Ok(url) = url::Url::parse(&update.settings.url.value)
        {
            origins.insert(url.origin());
        }
    }
    origins.len()
}
