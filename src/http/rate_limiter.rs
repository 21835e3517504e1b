//! Allows one request at a time to each host, with a gap between requests that the host can lengthen.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tracing::debug;
use url::{Position, Url};

use super::host_state::{SECOND_MILLIS, SHORT_WAIT_MILLIS};
use super::log::format_host;
use crate::config::FetchConfig;
use crate::domain::host_state::HostState;
use crate::store::Store;
use crate::util::clock::Clock;

/// Domains whose subdomains share one rate limit, with the gap that each is known to need.
const KNOWN_DOMAIN_GAPS: &[(&str, Duration)] = &[
    ("reddit.com", Duration::from_secs(61)),
    ("substack.com", Duration::from_secs(2)),
    ("tumblr.com", Duration::from_secs(1)),
    ("medium.com", Duration::from_secs(1)),
];

/// The rate limit that applies to a URL.
#[derive(Debug, PartialEq)]
struct HostLimit<'a> {
    /// URLs with the same name share one queue and one stored state.
    name: &'a str,
    min_gap: Duration,
}

/// Returns the limit of the most specific `[[host]]` table, else of a known domain, else of the URL's own host.
fn find_host_limit<'a>(settings: &'a FetchConfig, url: &'a Url) -> HostLimit<'a> {
    let host = url.host_str().unwrap_or_default();
    let host_and_port = &url[Position::BeforeHost..Position::AfterPort];
    let matches_url = |name: &str| {
        name == host_and_port
            || host.strip_suffix(name).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
    };
    let configured_hosts = settings.hosts.iter().filter(|configured| matches_url(&configured.name));
    if let Some(configured) = configured_hosts.max_by_key(|configured| configured.name.len()) {
        return HostLimit { name: &configured.name, min_gap: configured.gap };
    }
    match KNOWN_DOMAIN_GAPS.iter().find(|(name, _)| matches_url(name)) {
        Some(&(name, gap)) => HostLimit { name, min_gap: gap.max(settings.host_gap) },
        None => HostLimit { name: host_and_port, min_gap: settings.host_gap },
    }
}

#[derive(Default)]
struct Host {
    /// Tokio's mutex is FIFO, so the most overdue feed, which is queued first, is requested first.
    queue: Arc<Mutex<()>>,
    state: Cell<HostState>,
    /// Whether this process has sent a request to the host.
    was_requested: Cell<bool>,
    is_unsaved: Cell<bool>,
}

impl Host {
    /// Returns the milliseconds until the gap after the last request ends. It is not positive if the gap is over.
    fn compute_gap_wait(&self, min_gap: Duration, now: i64) -> i64 {
        let state = self.state.get();
        let gap = to_millis(min_gap).max(state.get_learned_gap(now));
        // A gap of up to a second is not enforced between two processes, such as consecutive commands.
        let max_ignored_gap = if self.was_requested.get() { 0 } else { SECOND_MILLIS };
        if gap <= max_ignored_gap {
            return 0;
        }
        (state.last_request + gap + 1 - now).min(gap)
    }
}

/// Why a request was not sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deferral {
    /// The wait is long but ends within the run's budget, and `wait_for_slow_hosts` is false.
    SlowHost,
    /// The host has blocked requests, or the wait would exceed the run's budget.
    NextRun,
}

pub struct RateLimiter<'a> {
    settings: &'a FetchConfig,
    clock: Clock,
    /// By [`HostLimit::name`].
    hosts: RefCell<HashMap<String, Rc<Host>>>,
    deadline: Instant,
    /// If false, a long wait results in [`Deferral::SlowHost`].
    pub wait_for_slow_hosts: bool,
    has_deferred_slow_host: Cell<bool>,
}

impl<'a> RateLimiter<'a> {
    /// Starts the run's time budget.
    pub fn new(settings: &'a FetchConfig, saved_states: Vec<(String, HostState)>, clock: Clock) -> Self {
        let mut hosts = HashMap::default();
        for (name, saved_state) in saved_states {
            let mut state = saved_state;
            state.correct_clock_skew(clock.now_millis());
            let host = Host {
                state: Cell::new(state),
                is_unsaved: Cell::new(state != saved_state),
                ..Host::default()
            };
            hosts.insert(name, Rc::new(host));
        }
        Self {
            settings,
            clock,
            hosts: RefCell::new(hosts),
            deadline: Instant::now() + settings.budget,
            wait_for_slow_hosts: true,
            has_deferred_slow_host: Cell::new(false),
        }
    }

    /// Saves the states that have changed since the last call.
    pub(super) fn save(&self, store: &Store) -> anyhow::Result<()> {
        for (name, host) in self.hosts.borrow().iter() {
            if host.is_unsaved.take() {
                store.save_host_state(name, &host.state.get())?;
            }
        }
        Ok(())
    }

    pub fn has_deferred_slow_host(&self) -> bool {
        self.has_deferred_slow_host.get()
    }

    /// Returns true if the run's time budget is spent.
    pub fn is_out_of_time(&self) -> bool {
        self.exceeds_budget(0)
    }

    fn exceeds_budget(&self, wait_millis: i64) -> bool {
        Instant::now() + to_duration(wait_millis) > self.deadline
    }

    fn get_host(&self, name: &str) -> Rc<Host> {
        Rc::clone(self.hosts.borrow_mut().entry(name.to_owned()).or_default())
    }

    /// Returns the Unix time in seconds until which the host of `url` is blocked, or `None` if it is not.
    pub(super) fn get_retry_time(&self, url: &Url) -> Option<i64> {
        let blocked_until = self.get_host(find_host_limit(self.settings, url).name).state.get().blocked_until;
        if blocked_until <= self.clock.now_millis() {
            return None;
        }
        Some((blocked_until + SECOND_MILLIS - 1) / SECOND_MILLIS)
    }

    /// Waits until a request to `url` is allowed, or defers it.
    ///
    /// `previous_url` is what the same fetch has just requested: a redirect, robots.txt, or a page to render.
    pub(super) async fn acquire_permit(
        &self,
        url: &Url,
        previous_url: Option<&Url>,
    ) -> Result<HostPermit, Deferral> {
        let limit = find_host_limit(self.settings, url);
        let host = self.get_host(limit.name);
        let queue_guard = Arc::clone(&host.queue).lock_owned().await;

        let state = host.state.get();
        let now = self.clock.now_millis();
        let mut gap_wait = host.compute_gap_wait(limit.min_gap, now);
        // If the follow-up request were deferred, every run would repeat the first request and none would finish.
        if self.exceeds_budget(gap_wait)
            && previous_url
                .is_some_and(|previous_url| find_host_limit(self.settings, previous_url).name == limit.name)
        {
            gap_wait = gap_wait.min(to_millis(self.settings.host_gap));
        }
        let blocked_wait = state.blocked_until - now;
        let wait_millis = gap_wait.max(blocked_wait).max(state.quota_reset_at - now).max(0);

        self.check_deferral(url, wait_millis, blocked_wait)?;
        if wait_millis > 0 {
            debug!(
                host = format_host(url).as_str(),
                wait_ms = wait_millis,
                "waiting for the host's rate limit"
            );
            tokio::time::sleep(to_duration(wait_millis)).await;
        }
        Ok(HostPermit { host, clock: self.clock, _queue_guard: queue_guard })
    }

    /// Returns an error if a request that must wait `wait_millis` is deferred. `blocked_millis` is the part of the
    /// wait that the host has demanded with an error response.
    fn check_deferral(&self, url: &Url, wait_millis: i64, blocked_millis: i64) -> Result<(), Deferral> {
        let (deferral, reason) = if blocked_millis > SHORT_WAIT_MILLIS {
            (Deferral::NextRun, "the host has blocked requests")
        } else if self.exceeds_budget(wait_millis) {
            (Deferral::NextRun, "the wait would exceed `fetch.budget`")
        } else if wait_millis > SHORT_WAIT_MILLIS && !self.wait_for_slow_hosts {
            self.has_deferred_slow_host.set(true);
            (Deferral::SlowHost, "slow hosts are requested last")
        } else {
            return Ok(());
        };
        debug!(host = format_host(url).as_str(), wait_ms = wait_millis, "request deferred: {reason}");
        Err(deferral)
    }
}

/// Exclusive access to a host for one request. Dropping it admits the next request in the host's queue.
pub struct HostPermit {
    host: Rc<Host>,
    clock: Clock,
    _queue_guard: OwnedMutexGuard<()>,
}

impl HostPermit {
    /// Starts the host's next gap. `response` is `None` if there was none, or if a browser received it.
    pub fn record_request(&self, response: Option<&reqwest::Response>) {
        let now = self.clock.now_millis();
        let mut state = self.host.state.get();
        state.last_request = now;
        if let Some(response) = response {
            state.record_response(response.status(), response.headers(), now);
        }
        self.host.state.set(state);
        self.host.was_requested.set(true);
        self.host.is_unsaved.set(true);
    }
}

fn to_millis(duration: Duration) -> i64 {
    duration.as_millis() as i64
}

/// Returns zero if `millis` is negative.
fn to_duration(millis: i64) -> Duration {
    Duration::from_millis(millis.max(0).cast_unsigned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::config::env::Env;

    #[track_caller]
    fn assert_host_limit(feeds_toml: &str, url: &str, name: &str, gap_seconds: u64) {
        let config = Config::parse(".".as_ref(), feeds_toml, "", Env::default()).unwrap();
        let expected = HostLimit { name, min_gap: Duration::from_secs(gap_seconds) };
        assert_eq!(find_host_limit(&config.fetch, &url.parse().unwrap()), expected);
    }

    #[test]
    fn a_known_domain_has_its_own_gap_unless_the_user_sets_one() {
        assert_host_limit("", "https://old.reddit.com/r/rust.rss", "reddit.com", 61);
        assert_host_limit("", "https://notreddit.com/feed", "notreddit.com", 1);
        let feeds_toml = "[[host]]\nname = 'Reddit.com'\ngap = '2m'";
        assert_host_limit(feeds_toml, "https://www.reddit.com/.rss", "reddit.com", 120);
    }
}
