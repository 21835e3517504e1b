//! Schedules, rate limits and validators in a released database.

use serde_json::json;

use super::fixture::{FIXTURE_TIME, Fixture, read_expected};
use super::publishers::{BLOG_ETAG, LAST_MODIFIED, PAGE_ETAG};
use crate::support::HOUR;

#[test]
fn each_feed_is_first_requested_in_the_same_hour_as_by_the_released_binary() {
    let first_hours = Fixture::new().record_schedule();
    assert_eq!(json!(first_hours), read_expected("schedule"));
    assert!(first_hours.values().all(|&hour| hour > 0), "no feed is due at first: {first_hours:?}");
    for path in ["/failing", "/limited", "/quota", "/ttl", "/cached", "/skipping"] {
        assert!(first_hours[path] > first_hours["/blog"], "{path}: {first_hours:?}");
    }
    for path in ["/gone", "/app", "/dormant", "/diary"] {
        assert!(!first_hours.contains_key(path), "{path}");
    }
}

#[test]
fn stored_host_limits_apply_to_a_forced_fetch() {
    let fixture = Fixture::new();
    for (hours, expected_paths) in [(0, &[][..]), (3, &[]), (4, &["/quota"]), (5, &["/limited", "/quota"])] {
        fixture.river.now.set(FIXTURE_TIME + hours * HOUR);
        fixture.river.run_command(&["fetch", "--force"]);
        let paths =
            [fixture.publishers.rate_limited.take_paths(), fixture.publishers.quota_limited.take_paths()];
        assert_eq!(paths.concat(), expected_paths, "after {hours} hours");
    }
}

#[test]
fn requests_use_the_stored_validators_and_redirects() {
    let fixture = Fixture::new();
    fixture.river.run_command(&["fetch", "--force"]);
    let requests = fixture.publishers.main.take_requests();
    let find_request = |path: &str| requests.iter().find(|request| request.path == path);
    let get_header = |path: &str, name: &str| find_request(path).expect(path).get_header(name);
    assert_eq!(get_header("/blog", "if-none-match"), Some(BLOG_ETAG));
    assert_eq!(get_header("/blog", "if-modified-since"), Some(LAST_MODIFIED));
    assert_eq!(get_header("/town", "if-none-match"), Some(PAGE_ETAG), "the scraped feed was reset");
    assert_eq!(get_header("/truncated", "if-none-match"), None);
    assert_eq!(get_header("/paid?key=fixture-token-7Qz", "authorization"), Some("Bearer fixture-token-7Qz"));
    assert!(find_request("/moved").is_some());
    for path in ["/diary", "/robots.txt", "/article", "/image.png"] {
        assert!(find_request(path).is_none(), "{path} was requested again");
    }
}
