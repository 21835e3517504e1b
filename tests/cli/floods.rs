//! Holding and releasing a flood of entries.

use serde_json::json;

use crate::support::{DAY, Post, River, START, SmtpServer, get_strings, make_post, make_posts};

/// Returns ten posts that are older than all others, which is what makes them a flood.
fn make_flood_posts() -> Vec<Post> {
    (101..=110).rev().map(|number| make_post(number).with_date(START - number * DAY)).collect()
}

#[test]
fn a_flood_is_held_with_one_alarm_until_released() {
    for (flags, unread) in [(&[][..], 11), (&["--as-seen"], 1)] {
        let smtp = SmtpServer::new();
        let river =
            River::with_blog(&make_posts(1..=10), "notify = true\nbacklog = 'read'", &smtp.format_settings());
        let flood = [vec![make_post(11).with_date(START + 60)], make_flood_posts()].concat();
        assert_eq!(river.update_blog(&flood)["new"], 1);
        river.update_blog(&[flood, vec![make_post(1)]].concat());
        assert_eq!((&river.get_feed("blog")["status"], river.query_titles("").len()), (&json!("held"), 11));
        assert!(
            smtp.take_single_message().text.contains("riverlet release blog")
                && !river.site_contains("Post 105")
        );

        river.run_command(&[&["release", "blog"], flags].concat());
        assert_eq!(river.update_blog(&make_flood_posts())["new"], 0);
        let feed = river.get_feed("blog");
        assert_eq!(json!([feed["status"], feed["total"], feed["unread"]]), json!(["ok", 21, unread]));
        assert!(smtp.take_messages().is_empty() && river.site_contains("Post 105"));
    }
}

#[test]
fn a_release_cancels_the_alarm_that_is_still_queued() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&make_posts(1..=10), "", &smtp.format_settings());
    river.server.publish_feed("/blog", &make_flood_posts());
    assert_eq!(river.run_command(&["--json", "fetch", "--force"]).parse_json()["held"], 10);
    river.run_command(&["release", "blog"]);
    river.run_command(&["notify"]);
    assert!(smtp.take_messages().is_empty());
}

#[test]
fn held_entries_fail_the_health_check_until_they_are_released_or_discarded() {
    for (flags, expected_count) in [(&[][..], 21), (&["--discard"], 11)] {
        let river = River::with_blog(&make_posts(1..=10), "", "");
        assert_eq!(river.update_blog(&make_flood_posts())["held"], 10);
        assert_eq!(river.update_blog(&make_posts(1..=11))["new"], 1);
        assert_eq!(river.get_feed("blog")["status"], "held");
        assert!(
            river.expect_failure(&["health", "--check"], 1, &[]).stdout.contains("10 entries are still held")
        );

        let held_items = river.run_json(&["release", "blog", "--list"]);
        assert_eq!(
            get_strings(&held_items, "title").first_chunk(),
            Some(&["Post 110", "Post 109"].map(String::from))
        );
        let id = held_items[0]["id"].as_str().unwrap();
        assert!(river.run_command(&["explain", id]).stdout.contains("Held: many of its entries look new"));

        river.run_command(&[&["release", "blog"], flags].concat());
        river.run_command(&["health", "--check"]);
        let report = river.update_blog(&make_flood_posts());
        assert_eq!(json!([report["new"], report["held"]]), json!([0, 0]));
        assert_eq!(river.query_titles("").len(), expected_count);
        assert_eq!(river.run_json(&["release", "blog", "--list"]), json!([]));
    }
}

#[test]
fn an_undated_feed_may_replace_all_entries_after_one_release() {
    let make_undated_posts = |first| {
        make_posts(first..=first + 9).into_iter().map(|post| post.with_date(None)).collect::<Vec<_>>()
    };
    let river = River::with_blog(&make_undated_posts(1), "", "");
    assert_eq!(river.update_blog(&make_undated_posts(11))["held"], 10);
    river.run_command(&["release", "blog"]);
    assert_eq!(river.update_blog(&make_undated_posts(21))["new"], 10);
}
