//! Ranking of the top stories, and the daily digest mail.

use crate::support::{HOUR, Post, River, START, SmtpServer, get_strings, make_post};

fn make_aged_post(number: i64, age_hours: i64) -> Post {
    make_post(number).with_date(START - age_hours * HOUR)
}

#[test]
fn recency_diversity_and_boosts_rank_the_stories() {
    let river = River::new("[digest]\nboost_tags = {}\nboost_sources = 0");
    river.add_rule("loved", "title:7", "tag");
    river.add_rule("ads", "title:9", "mute");
    river.add_feed(
        "a",
        &[
            make_aged_post(9, 0),
            make_aged_post(1, 1),
            make_aged_post(2, 2),
            make_aged_post(3, 3),
            make_aged_post(4, 4),
        ],
        "",
    );
    river.add_feed("b", &[make_aged_post(5, 4), make_aged_post(6, 20), make_aged_post(8, 25)], "");
    river.add_feed("c", &[make_aged_post(7, 22)], "");
    river.run_scheduled();
    river.add_feed("d", &[make_aged_post(6, 20)], "");
    river.run_scheduled();
    let get_ranking = || get_strings(&river.run_json(&["digest"]), "title").join(" ").replace("Post ", "");
    // Post 5 is older than post 2, but is the first of its feed: 20/24 + 0.25 exceeds 22/24 + 0.125.
    assert_eq!(get_ranking(), "1 5 2 3 7 6");
    assert!(river.run_command(&["digest"]).stdout.starts_with("Only 6 stories"));
    assert_eq!(river.read_manifest()["digest"].as_array().unwrap().len(), 6);
    river.replace_in_file("feeds.toml", "{}\nboost_sources = 0", "{ loved = 2 }\nboost_sources = 1.0");
    assert_eq!(get_ranking(), "7 6 1 2 3 5");
}

/// Runs a timer `run_count` times from `start`, and returns the UTC day and time of each digest.
fn record_digest_times(local_time: &str, start: &str, interval_minutes: i64, run_count: i64) -> Vec<String> {
    let smtp = SmtpServer::new();
    let river = River::new(&format!(
        "[site]\ntimezone = 'Europe/Berlin'\n[digest]\nat = '{local_time}'\n{}",
        smtp.format_settings()
    ));
    river.add_feed("blog", &[], "");
    river.now.set(start.parse::<jiff::Timestamp>().unwrap().as_second());
    let mut times = Vec::new();
    for number in 0..run_count {
        river.server.publish_feed("/blog", &[make_post(number).with_date(river.now.get())]);
        river.run_command(&["fetch", "--force"]);
        river.run_command(&["notify"]);
        if !smtp.take_messages().is_empty() {
            times.push(jiff::Timestamp::from_second(river.now.get()).unwrap().strftime("%d %R").to_string());
        }
        river.advance_clock(interval_minutes * 60);
    }
    times
}

#[test]
fn the_digest_is_mailed_once_a_day_at_the_local_time() {
    // Clocks go forward on 28 March, skipping 02:30, and back on 31 October, repeating it.
    assert_eq!(
        record_digest_times("02:30", "2027-03-27T00:00:00Z", 60, 51),
        ["27 02:00", "28 02:00", "29 01:00"]
    );
    assert_eq!(record_digest_times("02:30", "2027-10-30T23:30:00Z", 30, 8), ["31 00:30"]);
    // A timer that first fires after midnight still sends the evening's digest.
    assert_eq!(record_digest_times("23:30", "2027-03-01T12:00:00Z", 12 * 60, 5), ["02 00:00", "03 00:00"]);
}
