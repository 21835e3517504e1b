//! When each feed is due.

use std::collections::HashSet;

use crate::support::{
    DAY, HOUR, Post, Response, River, START, get_strings, make_post, make_posts, render_rss,
};

/// Returns ten posts that are dated `interval` seconds apart, up to `now`.
fn make_periodic_posts(interval: i64, now: i64) -> Vec<Post> {
    (0..10)
        .map(|age| now / interval - age)
        .map(|number| make_post(number).with_date(number * interval))
        .collect()
}

/// Runs `fetch` on an hourly timer with a few minutes of drift, calling `before_fetch` with the hour each time.
/// Returns the hours, counted from now, in which a request was made.
fn record_fetch_hours(river: &River, hour_count: i64, mut before_fetch: impl FnMut(i64)) -> Vec<i64> {
    const DRIFT_SECONDS: [i64; 3] = [-240, 200, 0];
    let start = river.now.get();
    let mut fetch_hours = Vec::new();
    for hour in 1..=hour_count {
        river.now.set(start + hour * HOUR + DRIFT_SECONDS[hour as usize % 3]);
        before_fetch(hour);
        river.server.clear_requests();
        river.run_command(&["fetch"]);
        if river.server.has_requests() {
            fetch_hours.push(hour);
        }
    }
    fetch_hours
}

#[test]
fn an_immediate_second_run_makes_no_request() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.server.clear_requests();
    assert!(river.run_command(&["run"]).stdout.starts_with("No feed is due."));
    assert!(!river.server.has_requests());
}

#[test]
fn the_fetch_interval_adapts_to_the_posting_rate() {
    let busy = River::with_blog(&make_periodic_posts(HOUR, START), "", "");
    let fetch_hours = record_fetch_hours(&busy, 12, |_| {
        busy.server.publish_feed("/blog", &make_periodic_posts(HOUR, busy.now.get()))
    });
    assert_eq!(fetch_hours.len(), 12);

    let slow = River::with_blog(&make_periodic_posts(30 * DAY, START), "", "");
    assert_eq!(record_fetch_hours(&slow, 24, |_| ()).len(), 2);
    let exact = River::with_blog(&make_periodic_posts(30 * DAY, START), "every = '2h'", "");
    assert_eq!(record_fetch_hours(&exact, 6, |_| ()), [2, 4, 6]);
}

#[test]
fn jitter_spreads_feeds_that_were_added_together() {
    let river = River::new("");
    for number in 0..6 {
        river.add_feed(&format!("f{number}"), &make_periodic_posts(DAY, START), "");
    }
    river.run_scheduled();
    let minutes: HashSet<_> = get_strings(&river.run_json(&["list"]), "next_fetch")
        .iter()
        .map(|time| time[..16].to_owned())
        .collect();
    assert!(minutes.len() > 3, "{minutes:?}");
}

#[test]
fn max_age_ttl_and_skip_hours_delay_a_fetch_up_to_a_limit() {
    let make_response = |element: &str| {
        Response::with_body(
            render_rss(&make_periodic_posts(60, START)).replace("</title>\n", &format!("</title>{element}")),
        )
    };
    let every_hour: String = (0..24).map(|hour| format!("<hour>{hour}</hour>")).collect();
    for (response, first_fetch_hour) in [
        (make_response("").with_header("cache-control", "public, max-age=14400"), 4),
        (make_response("").with_header("cache-control", "max-age=315360000"), 10),
        (make_response("<ttl>180</ttl>"), 3),
        (make_response("<skipHours><hour>12</hour><hour>13</hour><hour>14</hour></skipHours>"), 4),
        (make_response(&format!("<skipHours>{every_hour}</skipHours>")), 25),
    ] {
        let river = River::new("[[feed]]\nid = 'blog'\nurl = '@/blog'");
        river.server.set_response("/blog", response);
        river.run_scheduled();
        assert_eq!(record_fetch_hours(&river, first_fetch_hour, |_| ()), [first_fetch_hour]);
    }
}

#[test]
fn failures_cause_back_off_and_recovery_is_automatic() {
    let river = River::with_blog(&make_periodic_posts(HOUR, START), "", "");
    let fetch_hours = record_fetch_hours(&river, 30, |hour| match hour % 24 {
        1..=6 => river.server.set_response("/blog", Response::with_status(404)),
        _ => river.server.publish_feed("/blog", &make_periodic_posts(HOUR, river.now.get())),
    });
    assert_eq!(fetch_hours[..3], [1, 2, 4]);
    assert!(
        !fetch_hours.contains(&6) && (10..=26).all(|hour| fetch_hours.contains(&hour)),
        "{fetch_hours:?}"
    );
    assert!(river.query_titles("").len() > 30);
}
