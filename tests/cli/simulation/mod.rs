//! Seeded simulations of unreliable publishers. Each post must be stored and alerted exactly once, and storage
//! must stay bounded. `RIVERLET_PUBLISHERS` and `RIVERLET_MONTHS` enlarge the daily simulation.

mod error_rates;
mod host;
mod publisher;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use self::host::Host;
use self::publisher::{Conditions, extract_marker};
use crate::support::{
    DAY, HOUR, Request, Response, River, Server, get_env_number, get_strings, iter_array, read_site_titles,
};

const DAYS_PER_MONTH: usize = 31;
const PUBLISHERS_PER_HOST: usize = 3;
/// The number of days that [`Simulation::check_storage_bounds`] simulates.
const STORAGE_CHECK_DAYS: usize = 3;

struct Simulation {
    river: River,
    webhook: Server,
    hosts: Vec<Host>,
    /// The number of alerts for each marker.
    alert_counts: BTreeMap<String, usize>,
    /// The markers of backlog and released items, which must not alert.
    silent_markers: BTreeSet<String>,
    request_count: usize,
    has_held_entries: bool,
}

impl Simulation {
    fn new(publisher_count: u64) -> Self {
        let webhook = Server::new();
        webhook.set_response("/hook", Response::with_body(""));
        // The budget is below the 60-second gap that follows a 429, so a run never sleeps for that gap.
        let river = River::new(&format!(
            "budget = '55s'\n[alerts]\nmax = 5000\n[[webhook]]\nurl = '{}'",
            webhook.get_url("/hook")
        ));
        let first_seed = get_env_number("RIVERLET_SEED", 0);
        let seeds: Vec<u64> = (first_seed..first_seed + publisher_count).collect();
        let hosts = seeds.chunks(PUBLISHERS_PER_HOST).map(|seeds| Host::new(&river, seeds)).collect();
        assert_eq!(river.run_scheduled()["fetched"], publisher_count);
        let silent_markers = query_markers(&river, "").into_iter().collect();
        Self {
            river,
            webhook,
            hosts,
            alert_counts: BTreeMap::new(),
            silent_markers,
            request_count: 0,
            has_held_entries: false,
        }
    }

    /// Advances the clock by `seconds`, runs the river once and counts its alerts.
    fn run_step(&mut self, seconds: i64, conditions: Conditions) {
        if self.has_held_entries {
            self.release_held_feeds();
        }
        self.river.advance_clock(seconds);
        for host in &self.hosts {
            host.advance_clock(seconds, conditions);
        }
        self.has_held_entries = self.river.run_scheduled()["held"] != 0;
        self.request_count += self.hosts.iter().map(|host| host.server.take_requests().len()).sum::<usize>();
        for message in self.webhook.take_requests().iter().map(Request::parse_json) {
            assert!(iter_array(&message["causes"]).all(|cause| cause["overflow"] == 0));
            for item in iter_array(&message["items"]) {
                *self.alert_counts.entry(find_alert_marker(&self.river, item)).or_default() += 1;
            }
        }
    }

    /// A held feed raises an alarm instead of alerts.
    fn release_held_feeds(&mut self) {
        for feed in iter_array(&self.river.run_json(&["list"])).filter(|feed| feed["status"] == "held") {
            let id = feed["id"].as_str().unwrap();
            let query_feed_markers =
                || BTreeSet::from_iter(query_markers(&self.river, &format!("feed:{id}")));
            let markers_before = query_feed_markers();
            self.river.run_command(&["release", id]);
            self.silent_markers.extend(&query_feed_markers() - &markers_before);
        }
    }

    /// Simulates enough days without faults that every listed post is fetched.
    fn run_stable_days(&mut self) {
        for _ in 0..8 {
            self.run_step(DAY, Conditions::Stable);
        }
    }

    /// Asserts that each post is stored and alerted the right number of times.
    fn check_posts(&mut self) {
        self.run_stable_days();
        let mut stored_counts: BTreeMap<String, usize> = BTreeMap::new();
        for marker in query_markers(&self.river, "") {
            *stored_counts.entry(marker).or_default() += 1;
        }
        let mut failures = Vec::new();
        let mut rejection_count = 0;
        let mut served_count = 0;
        for host in self.hosts.iter().map(Host::lock_state) {
            assert_eq!(host.violation_count, 0, "requests were made before Retry-After expired");
            rejection_count += host.rejection_count;
            for publisher in &host.publishers {
                served_count += publisher.served_markers.len();
                for marker in publisher.served_markers.iter().chain(&publisher.list_current_markers()) {
                    let stored_count = stored_counts.get(marker).copied().unwrap_or(0);
                    let alert_count = self.alert_counts.get(marker).copied().unwrap_or(0);
                    let is_stored_once = stored_count == 1 || (stored_count == 0 && publisher.is_pruned());
                    let expected_alert_count = usize::from(!self.silent_markers.contains(marker));
                    if !is_stored_once || alert_count != expected_alert_count {
                        failures.push(format!(
                            "{marker} ({:?} ids): {stored_count} items, {alert_count} alerts",
                            publisher.id_scheme
                        ));
                    }
                }
            }
        }
        println!(
            "{} requests, {rejection_count} rejected; {served_count} posts, {} alerted, {} stored",
            self.request_count,
            self.alert_counts.len(),
            stored_counts.len()
        );
        assert!(failures.is_empty(), "{failures:#?}");
        assert!(self.alert_counts.len() > 150 && rejection_count > 0, "the simulation is too small");
    }

    /// Simulates [`STORAGE_CHECK_DAYS`] days. Asserts that each remaining data file was referenced during them,
    /// and that logs and queues are within their limits.
    fn check_storage_bounds(&mut self) {
        let home = self.river.get_home_directory();
        let referenced_files = RefCell::new(BTreeSet::new());
        for _ in 0..STORAGE_CHECK_DAYS {
            self.run_step(DAY, Conditions::Faulty);
            read_site_titles(&|path| {
                referenced_files.borrow_mut().insert(format!("{home}/{path}"));
                std::fs::read(self.river.get_path(&home).join(path)).unwrap()
            });
        }
        let files = self.river.list_files();
        let stale_files =
            files.iter().filter(|path| path.ends_with(".bin") && !referenced_files.borrow().contains(*path));
        assert_eq!(stale_files.count(), 0);
        let days = files.iter().filter_map(|path| path.split_once("/day/")?.1.get(..10));
        assert!((1..=30).contains(&BTreeSet::from_iter(days).len()));

        let database = self.river.copy_database();
        let [max_fetches, max_snapshots] = ["fetches", "snapshots"].map(|table| {
            database.query_number(&format!(
                "SELECT max(row_count) FROM (SELECT count(*) AS row_count FROM {table} GROUP BY feed)"
            ))
        });
        assert!((1..=200).contains(&max_fetches), "{max_fetches}");
        assert!((1..=4).contains(&max_snapshots), "{max_snapshots}");
        for queue in ["alerts", "alarms", "outbox", "chores"] {
            assert_eq!(database.query_number(&format!("SELECT count(*) FROM {queue}")), 0, "{queue}");
        }
        let megabytes = self.river.get_path("data/riverlet.db").metadata().unwrap().len() as f64 / 1e6;
        println!(
            "{} files, {megabytes:.1} MB of database; at most {max_fetches} fetches and {max_snapshots} snapshots",
            files.len()
        );
    }
}

/// The excerpt of a recurring post lacks its marker, so the stored item is read.
fn find_alert_marker(river: &River, item: &Value) -> String {
    match item["excerpt"].as_str().filter(|excerpt| excerpt.contains("markp")) {
        Some(excerpt) => extract_marker(excerpt),
        None => extract_marker(
            river.run_json(&["explain", item["id"].as_str().unwrap()])["content"].as_str().unwrap(),
        ),
    }
}

fn query_markers(river: &River, query: &str) -> Vec<String> {
    get_strings(&river.query_items(query), "content").iter().map(|content| extract_marker(content)).collect()
}

#[test]
fn hourly_runs_alert_each_post_exactly_once() {
    let mut simulation = Simulation::new(36);
    for _ in 0..24 {
        simulation.run_step(HOUR, Conditions::Faulty);
    }
    simulation.check_posts();
}

#[test]
fn daily_runs_lose_no_post_and_keep_storage_bounded() {
    let mut simulation = Simulation::new(get_env_number("RIVERLET_PUBLISHERS", 18));
    for _ in 0..get_env_number("RIVERLET_MONTHS", 1) {
        for _ in 0..DAYS_PER_MONTH - STORAGE_CHECK_DAYS {
            simulation.run_step(DAY, Conditions::Faulty);
        }
        simulation.check_storage_bounds();
    }
    simulation.check_posts();
    simulation.river.check_consistency();
}
