//! Requests for a feed, and the handling of each kind of response.

use std::time::Duration;

use serde_json::json;

use crate::support::{
    DAY, HOUR, Response, River, Server, compress_gzip, generate_text, get_strings, iter_array, make_post,
    make_posts, render_rss, require_corpus,
};

#[test]
fn requests_have_a_user_agent_and_validators_and_each_fetch_is_logged() {
    const LAST_MODIFIED: &str = "Sun, 28 Feb 2027 10:00:00 GMT";
    let river = River::new("contact = 'https://me.test/'\n[[feed]]\nid = 'blog'\nurl = '@/blog'");
    let document = render_rss(&make_posts(1..=3));
    let full_response = Response::with_body(compress_gzip(document.as_bytes()))
        .with_header("content-encoding", "gzip")
        .with_header("etag", "W/\"v1\"")
        .with_header("last-modified", LAST_MODIFIED);
    river.server.set_response("/blog", full_response.clone());
    assert_eq!(river.run_scheduled()["new"], 3);
    let first_request = river.server.take_requests().remove(0);
    assert_eq!(
        first_request.get_header("user-agent").unwrap(),
        format!("Riverlet/{} (feed reader; +https://me.test/)", env!("CARGO_PKG_VERSION"))
    );
    assert!(first_request.get_header("accept-encoding").unwrap().contains("gzip"));
    assert_eq!(
        (first_request.get_header("referer"), first_request.get_header("if-none-match")),
        (None, None)
    );

    // The 304 response has no validators, and the 200 response ignores those in the request.
    for response in [Response::with_status(304), full_response] {
        river.server.set_response("/blog", response);
        let report = river.force_next_run();
        assert_eq!(
            (&report["fetched"], &report["unchanged"], &report["files_written"]),
            (&json!(0), &json!(1), &json!(1))
        );
        let request = river.server.take_requests().remove(0);
        assert_eq!(
            (request.get_header("if-none-match"), request.get_header("if-modified-since")),
            (Some("W/\"v1\""), Some(LAST_MODIFIED))
        );
    }
    let log = river.run_json(&["log", "blog"]);
    let rows: Vec<_> = iter_array(&log).map(|row| json!([row["status"], row["bytes"], row["new"]])).collect();
    assert_eq!(rows, [json!([200, document.len(), 0]), json!([304, 0, 0]), json!([200, document.len(), 3])]);
}

/// A feed's response, with the status that `list` and the message that `health` must report for it.
struct FailureCase {
    id: &'static str,
    response: Response,
    status: &'static str,
    message: &'static str,
}

#[test]
fn each_kind_of_failure_gets_its_own_status_and_affects_no_other_feed() {
    let river = River::new("timeout = '3s'");
    let deeply_nested =
        format!("<rss version='2.0'><channel><item>{}</item></channel></rss>", "<a:b>".repeat(100_000));
    let file_url = format!("file://{}", river.get_path("feeds.toml").display());
    let redirect_to = |location: &str| Response::with_status(302).with_header("location", location);
    let cases = [
        FailureCase {
            id: "good",
            response: Response::with_feed(&make_posts(1..=2)),
            status: "ok",
            message: "",
        },
        FailureCase {
            id: "error",
            response: Response::with_status(500),
            status: "failing",
            message: "HTTP 500",
        },
        FailureCase { id: "gone", response: Response::with_status(410), status: "gone", message: "resume" },
        FailureCase {
            id: "parked",
            response: Response::with_body("<!doctype html><html><body>For sale"),
            status: "broken",
            message: "web page",
        },
        FailureCase {
            id: "endless",
            response: Response::with_body(vec![b' '; 1 << 20]).repeat_body(200, Duration::ZERO),
            status: "broken",
            message: "64 MB",
        },
        FailureCase {
            id: "bomb",
            response: Response::with_body(compress_gzip(&vec![b' '; 70 << 20]))
                .with_header("content-encoding", "gzip"),
            status: "broken",
            message: "64 MB",
        },
        FailureCase {
            id: "slow",
            response: Response::with_body(" ").repeat_body(100, Duration::from_millis(100)),
            status: "unreachable",
            message: "timed out",
        },
        FailureCase {
            id: "deep",
            response: Response::with_body(deeply_nested),
            status: "broken",
            message: "nest",
        },
        FailureCase { id: "loop", response: redirect_to("/feed"), status: "failing", message: "redirects" },
        FailureCase {
            id: "file",
            response: redirect_to(&file_url),
            status: "failing",
            message: "not an HTTP URL",
        },
        FailureCase { id: "busy", response: Response::with_status(429), status: "limited", message: "429" },
    ];
    for FailureCase { id, response, .. } in &cases {
        let server = Server::new();
        server.set_response("/feed", response.clone());
        river.append_file(
            "feeds.toml",
            &format!("[[feed]]\nid = '{id}'\nurl = '{}'\n", server.get_url("/feed")),
        );
    }
    let report = river.run_scheduled();
    assert_eq!((&report["new"], &report["failed"]), (&json!(2), &json!(cases.len() - 1)));
    let health = river.run_json(&["health"]);
    for FailureCase { id, status, message, .. } in cases {
        let problem = iter_array(&health["feeds"])
            .find(|feed| feed["id"] == id)
            .map(ToString::to_string)
            .unwrap_or_default();
        // On a slow machine the timeout can expire before the size limit is reached.
        let has_timed_out = message == "64 MB" && problem.contains("timed out");
        assert!(
            has_timed_out || (river.get_feed(id)["status"] == status && problem.contains(message)),
            "{id}: {problem}"
        );
    }
    river.expect_failure(&["health", "--check"], 1, &[]);
}

#[test]
fn a_20_mb_podcast_feed_is_fetched_and_stored() {
    let notes = generate_text(1, 950);
    let episodes = make_posts(1..=3000).into_iter().map(|post| {
        let enclosure = format!("<enclosure url='{}.mp3' type='audio/mpeg' length='1'/>", post.link);
        post.with_body(&notes).with_extra_xml(enclosure)
    });
    let episodes: Vec<_> = episodes.collect();
    assert!(render_rss(&episodes).len() > 20_000_000);
    let river = River::new("");
    river.add_feed("show", &episodes, "");
    assert_eq!(river.run_json(&["fetch"])["new"], 3000);
    assert_eq!(river.run_json(&["items", "--limit", "1"])[0]["enclosures"][0]["type"], "audio/mpeg");
}

#[test]
fn a_non_feed_response_keeps_the_items_and_its_validators_are_discarded() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.server.set_response(
        "/blog",
        Response::with_body("<html><body>Please log in").with_header("etag", "\"login\""),
    );
    river.force_next_run();
    assert_eq!((&river.get_feed("blog")["status"], river.query_titles("").len()), (&json!("broken"), 2));
    river.server.clear_requests();
    assert_eq!(river.update_blog(&make_posts(1..=3))["new"], 1);
    assert_eq!(river.server.take_requests()[0].get_header("if-none-match"), None);
    assert_eq!(river.get_feed("blog")["status"], "ok");
}

#[test]
fn a_truncated_document_is_requested_again_once_without_validators() {
    let items: Vec<_> =
        (1..=3).map(|number| format!(r#"{{"id": "{number}", "title": "Post {number}"}}"#)).collect();
    let json = format!(r#"{{"title": "A Blog", "items": [{}]}}"#, items.join(","));
    for complete in [render_rss(&make_posts(1..=3)), json] {
        let river = River::new("[[feed]]\nid = 'blog'\nurl = '@/blog'");
        let truncated = &complete[..complete.len() - 30];
        let was_conditional =
            [truncated, &complete, &complete, truncated, truncated, truncated].map(|body| {
                river.server.set_response("/blog", Response::with_body(body).with_header("etag", "\"same\""));
                river.force_next_run();
                river.server.take_requests()[0].get_header("if-none-match").is_some()
            });
        assert_eq!(
            (was_conditional, river.query_titles("").len()),
            ([false, false, true, true, false, true], 3)
        );
    }
}

#[test]
fn a_server_that_always_responds_304_gets_an_unconditional_request_within_eight_days() {
    let river = River::new("[[feed]]\nid = 'blog'\nurl = '@/blog'");
    let publish_posts = |count| {
        river.server.set_handler("/blog", move |request| match request.get_header("if-modified-since") {
            Some(_) => Response::with_status(304),
            None => Response::with_feed(&make_posts(1..=count))
                .with_header("last-modified", "Tue, 01 Jan 2041 00:00:00 GMT"),
        });
    };
    publish_posts(1);
    river.run_scheduled();
    publish_posts(2);
    let mut new_counts = Vec::new();
    for _ in 0..16 {
        river.advance_clock(12 * HOUR);
        new_counts.push(river.run_json(&["fetch"])["new"].as_i64().unwrap());
    }
    assert_eq!((new_counts[0], new_counts.iter().sum::<i64>()), (0, 1));
}

#[test]
fn only_a_permanent_redirect_to_a_feed_is_stored() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.run_command(&["read"]);
    river.server.publish_feed("/new", &make_posts(1..=2));
    river.server.set_response("/parked", Response::with_body("<html>For sale"));
    for (status, target, expected_next_path) in
        [(302, "/new", "/blog"), (301, "/parked", "/blog"), (308, "/new", "/new")]
    {
        river.server.set_response("/blog", Response::with_status(status).with_header("location", target));
        river.force_next_run();
        river.server.clear_requests();
        river.force_next_run();
        assert_eq!(river.server.take_paths()[0], expected_next_path, "{status}");
    }
    let feed = river.get_feed("blog");
    assert_eq!(
        (&feed["url"], &feed["total"], &feed["unread"]),
        (&json!(river.server.get_url("/new")), &json!(2), &json!(0))
    );
}

#[test]
fn a_gone_feed_stays_stopped_until_resumed() {
    for (status, days) in [(410, 1), (500, 32)] {
        let river = River::with_blog(&make_posts(1..=1), "", "");
        river.server.set_response("/blog", Response::with_status(status));
        for day in 0..days {
            assert!(day > 29 || river.get_feed("blog")["status"] != "gone");
            river.advance_clock(DAY);
            river.run_command(&["fetch"]);
        }
        assert_eq!(
            (&river.get_feed("blog")["status"], &river.get_feed("blog")["next_fetch"]),
            (&json!("gone"), &json!(null))
        );
        river.server.clear_requests();
        assert_eq!(river.update_blog(&make_posts(1..=2))["new"], 0);
        assert!(!river.server.has_requests());
        river.run_command(&["resume", "blog"]);
        assert_eq!(river.run_scheduled()["new"], 1);
    }
}

#[test]
fn no_feed_is_marked_as_failing_when_all_hosts_are_unreachable() {
    let river = River::new("");
    for host in 2..6 {
        river.append_file(
            "feeds.toml",
            &format!("[[feed]]\nurl = 'http://127.0.0.{host}:{}/'\n", river.server.address.port()),
        );
    }
    assert!(river.run_command(&["run"]).stderr.contains("network is probably down"));
    assert_eq!(get_strings(&river.run_json(&["list"]), "status"), ["new"; 4]);
    river.add_feed("blog", &[make_post(1)], "");
    river.run_scheduled();
    assert_eq!(
        get_strings(&river.run_json(&["list"]), "status"),
        ["unreachable", "unreachable", "unreachable", "unreachable", "ok"]
    );
}

#[test]
fn health_reports_quiet_feeds_and_a_stopped_timer() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    river.run_command(&["health", "--check"]);
    river.advance_clock(130 * DAY);
    let report = river.expect_failure(&["health", "--check"], 1, &[]).stdout;
    assert!(
        report.contains("blog: quiet")
            && report.contains("Last success: 130d ago")
            && report.contains("Most overdue: blog"),
        "{report}"
    );
    river.run_scheduled();
    river.run_command(&["health", "--check"]);
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn every_corpus_feed_is_fetched_and_a_refetch_repeats_no_item() {
    let directory = require_corpus("feeds");
    let river = River::new("");
    let files = std::fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("expected.json"));
    let documents: Vec<_> = files.map(|path| std::fs::read(path).unwrap()).collect();
    for (number, document) in documents.iter().enumerate() {
        river.add_feed(&format!("f{number}"), &[], "");
        river.server.set_response(&format!("/f{number}"), Response::with_body(document.clone()));
    }
    assert_eq!(river.run_scheduled()["fetched"], documents.len());

    let end_tag = regex::bytes::Regex::new("</(item|entry)>").unwrap();
    // With different white space between the tags, every entry is parsed and identified again.
    for (number, document) in documents.iter().enumerate() {
        let reformatted = end_tag.replace_all(document, &b" </$1>"[..]);
        river.server.set_response(&format!("/f{number}"), Response::with_body(reformatted));
    }
    let report = river.force_next_run();
    assert!(report["fetched"].as_u64().unwrap() > 200);
    assert_eq!(json!([report["new"], report["held"], report["failed"]]), json!([0, 0, 0]));
}
