//! The responses of `serve`, and the authorisation of changes.

use crate::support::{HOUR, Response, River, ServeProcess, make_posts};

#[test]
fn serve_supports_conditional_requests_and_lists_no_directory() {
    let river =
        River::with_blog(&make_posts(1..=1), "mirror = true", "[site]\nurl = 'https://river.test/news'");
    assert_eq!(
        river.run_json(&["link"])["url"],
        format!("https://river.test/news{}/", &river.get_home_directory()["site".len()..])
    );
    let server = ServeProcess::new(&river);
    let front_page = server.send_request("GET ~/", "", "");
    assert!(front_page.contains("Post 1") && front_page.contains("referrer-policy: no-referrer"));
    let etag = front_page.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    let send_conditional_request =
        || server.send_request("GET ~/", &format!("if-none-match: {etag}\r\n"), "");
    assert!(send_conditional_request().starts_with("HTTP/1.0 304"));
    river.update_blog(&make_posts(1..=2));
    assert!(send_conditional_request().contains("Post 2"));
    for path in ["/", "/../.env", "/%2e%2e/feeds.toml", "~/data/", "/feeds/", "/manage/api/state"] {
        assert!(server.send_request(&format!("GET {path}"), "", "").contains("Nothing here"), "{path}");
    }
}

#[test]
fn healthz_counts_failures_without_naming_feeds() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    river.server.set_response("/blog", Response::with_status(500));
    river.force_next_run();
    river.advance_clock(3 * HOUR);
    let response = ServeProcess::new(&river).send_request("GET /healthz", "", "");
    let metrics: serde_json::Value = serde_json::from_str(response.lines().last().unwrap()).unwrap();
    assert_eq!(
        (
            metrics["failing"].as_i64(),
            metrics["most_overdue_seconds"].as_f64().map(|seconds| (seconds / 3600.0).round())
        ),
        (Some(1), Some(2.0))
    );
    assert!(!response.contains("blog"));
}

#[test]
fn a_change_requires_the_path_token_and_a_local_host_and_matching_origin() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let server = ServeProcess::new(&river);
    let before = river.read_file("feeds.toml");
    let same_origin_headers = "host: localhost:1\r\norigin: http://localhost:1\r\n";
    let pause = r#"{"action": "pause", "feed": "blog"}"#;
    for (path, headers, body, status) in [
        ("/0123/manage/api/do", same_origin_headers, pause, "405"),
        ("~/manage/api/do", "host: localhost:1\r\n", pause, "403"),
        ("~/manage/api/do", "host: localhost:1\r\norigin: http://localhost:2\r\n", pause, "403"),
        ("~/manage/api/do", "host: localhost:1\r\norigin: null\r\n", pause, "403"),
        ("~/manage/api/do", "host: evil.test\r\norigin: http://evil.test\r\n", pause, "403"),
        ("~/manage/api/do", same_origin_headers, r#"{"action": "remove", "feed": "--purge"}"#, "400"),
        (
            "~/manage/api/do",
            same_origin_headers,
            r#"{"action": "add", "url": "http://127.0.0.1:1/${RIVERLET_SECRET}"}"#,
            "400",
        ),
    ] {
        let response = server.send_request(&format!("POST {path}"), headers, body);
        assert!(
            response.starts_with(&format!("HTTP/1.0 {status}")) && river.read_file("feeds.toml") == before,
            "{headers}{response}"
        );
    }
    assert!(server.send_request("POST ~/manage/api/do", same_origin_headers, pause).contains("Paused blog"));
    assert_eq!(river.read_manifest()["feeds"][0]["status"], "paused");
}
