//! The rate of requests to each host.

use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::support::{Response, River, START, Server, make_post};

#[test]
fn the_host_gap_applies_per_host_and_hosts_are_fetched_concurrently() {
    let river = River::new("");
    river.replace_in_file("feeds.toml", "'0s'", "'300ms'");
    for number in 0..3 {
        river.add_feed(&format!("f{number}"), &[make_post(number)], "");
    }
    // Neither of these servers responds until both have received a request.
    let barrier = Arc::new(std::sync::Barrier::new(2));
    for _ in 0..2 {
        let (server, barrier) = (Server::new(), barrier.clone());
        server.set_handler("/feed", move |_| {
            barrier.wait();
            Response::with_feed(&[])
        });
        river.append_file("feeds.toml", &format!("[[feed]]\nurl = '{}'\n", server.get_url("/feed")));
    }
    assert_eq!(river.run_scheduled()["fetched"], 5);
    assert!(
        river
            .server
            .take_requests()
            .windows(2)
            .all(|pair| pair[1].received_at - pair[0].received_at >= Duration::from_millis(300))
    );
}

#[test]
fn a_rate_limit_defers_every_feed_on_the_host_even_with_force() {
    for (limit_response, wait_seconds) in [
        (Response::with_status(429).with_header("retry-after", 7200), 7200),
        (Response::with_status(503).with_header("retry-after", "Mon, 01 Mar 2027 14:00:00 GMT"), 7200),
        (Response::with_status(429).with_header("x-ratelimit-reset", START + 600), 600),
        (Response::with_status(429).with_header("retry-after", "Monday, 01-Mar-27 14:00:00 GMT"), 7200),
        (Response::with_status(429), 60),
        (
            Response::with_feed(&[])
                .with_header("x-ratelimit-remaining", "0.0")
                .with_header("x-ratelimit-reset", 600),
            600,
        ),
    ] {
        let river = River::new("budget = '5s'");
        river.add_feed("a", &[make_post(1)], "");
        river.add_feed("b", &[make_post(1)], "");
        river.server.set_response("/a", limit_response);
        assert_eq!(river.run_scheduled()["deferred"], 1);
        river.advance_clock(wait_seconds - 20);
        assert_eq!(river.run_json(&["run", "--force"])["deferred"], 2);
        assert_eq!(river.server.take_paths(), ["/a"]);
        river.advance_clock(60);
        river.run_scheduled();
        assert_eq!(river.server.take_paths()[0], "/b");
    }
}

#[test]
fn a_redirect_is_followed_when_the_host_gap_exceeds_the_budget() {
    let river = River::new("");
    river.append_file("feeds.toml", &format!("[[host]]\nname = '{}'\ngap = '10m'\n", river.server.address));
    river.add_feed("a", &[make_post(1)], "");
    river.add_feed("b", &[make_post(1)], "");
    river.server.set_response("/a", Response::with_status(302).with_header("location", "/c"));
    river.server.publish_feed("/c", &[make_post(2)]);
    assert_eq!([(); 2].map(|()| river.force_next_run()["new"].clone()), [1, 1]);
    assert_eq!(river.server.take_paths(), ["/a", "/c", "/b"]);
}

#[test]
fn twelve_feeds_on_a_rate_limited_host_cause_one_429_and_are_all_fetched() {
    let river = River::new("budget = '2s'");
    let clock = Arc::new(AtomicI64::new(START));
    let last_served = Arc::new(AtomicI64::new(0));
    let rejection_count = Arc::new(AtomicI64::new(0));
    for number in 0..12 {
        river.add_feed(&format!("f{number}"), &[], "");
        let (clock, last_served, rejection_count) =
            (clock.clone(), last_served.clone(), rejection_count.clone());
        river.server.set_handler(&format!("/f{number}"), move |_| {
            if clock.load(SeqCst) - last_served.load(SeqCst) < 60 {
                rejection_count.fetch_add(1, SeqCst);
                return Response::with_status(429);
            }
            last_served.store(clock.load(SeqCst), SeqCst);
            Response::with_feed(&[make_post(number)])
        });
    }
    for _ in 0..26 {
        river.run_command(&["fetch"]);
        river.advance_clock(35);
        clock.store(river.now.get(), SeqCst);
    }
    assert_eq!((rejection_count.load(SeqCst), river.query_titles("").len()), (1, 12));
}

#[test]
fn the_site_is_built_before_waiting_for_a_slow_host() {
    let slow_server = Server::new();
    let river = River::new(&format!("[[host]]\nname = '{}'\ngap = '11s'", slow_server.address));
    river.add_feed("quick", &[make_post(1).with_title("Quick news")], "");
    river.run_command(&["build"]);
    let front_page_path = river.get_path(&format!("{}/index.html", river.get_home_directory()));
    let front_pages = Arc::new(Mutex::new(Vec::new()));
    for number in 2..4 {
        let (front_page_path, front_pages) = (front_page_path.clone(), front_pages.clone());
        slow_server.set_handler(&format!("/{number}"), move |_| {
            front_pages.lock().unwrap().push(std::fs::read_to_string(&front_page_path).unwrap());
            Response::with_feed(&[make_post(number)])
        });
        river.append_file(
            "feeds.toml",
            &format!("[[feed]]\nurl = '{}'\n", slow_server.get_url(&format!("/{number}"))),
        );
    }
    let report = river.run_scheduled();
    assert_eq!(json!([report["new"], report["deferred"]]), json!([3, 0]));
    assert!(front_pages.lock().unwrap()[1].contains("Quick news") && river.site_contains("Post 3"));
}
