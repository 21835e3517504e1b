//! A simulated host that serves several publishers and rate-limits requests at random.

use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;

use super::publisher::{Conditions, Publisher};
use crate::support::{HOUR, Request, Response, River, Server, format_http_date};

const SCRAPE_TABLE: &str =
    "[feed.scrape]\nrender = 'never'\nitem = 'article'\ntitle = 'h2'\nlink = 'a'\nsummary = 'p'";

pub struct HostState {
    pub publishers: Vec<Publisher>,
    pub rejection_count: usize,
    /// The number of requests that arrived before a `Retry-After` had expired.
    pub violation_count: usize,
    rng: Rng,
    now: i64,
    rejection_status: u16,
    /// `None` while the host rejects no request.
    max_retry_after_seconds: Option<i64>,
    blocked_until: i64,
}

impl HostState {
    fn handle_request(&mut self, publisher_index: usize, request: &Request) -> Response {
        if self.now < self.blocked_until {
            self.violation_count += 1;
        }
        if let Some(max_seconds) = self.max_retry_after_seconds
            && self.rng.u8(..40) == 0
        {
            return self.reject_request(max_seconds);
        }
        self.publishers[publisher_index].handle_request(request)
    }

    fn reject_request(&mut self, max_seconds: i64) -> Response {
        let seconds = self.rng.i64(HOUR / 2..max_seconds);
        self.blocked_until = self.now + seconds;
        self.rejection_count += 1;
        let retry_after =
            if self.rng.bool() { seconds.to_string() } else { format_http_date(self.blocked_until) };
        Response::with_status(self.rejection_status).with_header("retry-after", retry_after)
    }
}

pub struct Host {
    pub server: Server,
    state: Arc<Mutex<HostState>>,
}

impl Host {
    /// Starts one publisher for each of `seeds`, and subscribes `river` to each.
    pub fn new(river: &River, seeds: &[u64]) -> Self {
        let state = HostState {
            publishers: seeds.iter().copied().map(Publisher::new).collect(),
            rejection_count: 0,
            violation_count: 0,
            rng: Rng::with_seed(seeds[0]),
            now: river.now.get(),
            rejection_status: if seeds[0].is_multiple_of(5) { 429 } else { 503 },
            max_retry_after_seconds: None,
            blocked_until: 0,
        };
        let host = Self { server: Server::new(), state: Arc::new(Mutex::new(state)) };
        for (index, publisher) in host.lock_state().publishers.iter().enumerate() {
            let name = &publisher.name;
            for path in [format!("/{name}"), format!("/{name}/new")] {
                let state = Arc::clone(&host.state);
                host.server
                    .set_handler(&path, move |request| state.lock().unwrap().handle_request(index, request));
            }
            let url = host.server.get_url(&format!("/{name}"));
            let keep = if publisher.is_pruned() { "10d" } else { "forever" };
            let scrape = if publisher.is_page { SCRAPE_TABLE } else { "" };
            river.append_file(
                "feeds.toml",
                &format!(
                    "[[feed]]\nid = '{name}'\nurl = '{url}'\nnotify = true\nkeep = '{keep}'\n{scrape}\n"
                ),
            );
        }
        host
    }

    pub fn lock_state(&self) -> MutexGuard<'_, HostState> {
        self.state.lock().unwrap()
    }

    pub fn advance_clock(&self, seconds: i64, conditions: Conditions) {
        let state = &mut *self.lock_state();
        state.now += seconds;
        state.max_retry_after_seconds = match conditions {
            Conditions::Stable => None,
            Conditions::Faulty => Some(3 * seconds),
        };
        for publisher in &mut state.publishers {
            publisher.advance_to(state.now, conditions);
        }
    }
}
