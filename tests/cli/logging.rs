//! The diagnostic log that `-vv` writes to stderr.

use crate::support::{HOUR, Response, River, Server, make_post, make_posts};

/// Returns the number of lines in `log` that have `host` and, as a word of its own, `status`.
fn count_request_lines(log: &str, host: &str, status: &str) -> usize {
    let has_status =
        |line: &&str| line.split(|character: char| !character.is_alphanumeric()).any(|word| word == status);
    log.lines().filter(|line| line.contains(host)).filter(has_status).count()
}

#[test]
fn each_request_is_logged_with_its_host_and_status() {
    let river = River::new("");
    river.add_feed("blog", &make_posts(1..=1), "");
    let failing_server = Server::new();
    failing_server.set_response("/old", Response::with_status(302).with_header("location", "/feed"));
    failing_server.set_response("/feed", Response::with_status(503));
    river.append_file("feeds.toml", &format!("[[feed]]\nurl = '{}'\n", failing_server.get_url("/old")));
    let output = river.run_command(&["--json", "-vv", "run"]);
    assert_eq!(output.parse_json()["new"], 1);
    for status in ["200", "302", "503"] {
        assert!(count_request_lines(&output.stderr, "127.0.0.1", status) > 0, "{status}: {}", output.stderr);
    }
}

/// A line identifies its entry by the item id or the title.
#[test]
fn each_decision_on_an_entry_is_logged() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    let added = [make_post(4).with_title("Second addition"), make_post(3).with_title("First addition")];
    river
        .server
        .publish_feed("/blog", &[&added[..], &[make_post(2).with_title("An edit"), make_post(1)]].concat());
    let log = river.run_command(&["-vv", "run", "--force"]).stderr;
    for title in ["First addition", "Second addition", "An edit"] {
        let id = river.find_item_id(&format!("title:\"{title}\""));
        assert!(log.contains(&id) || log.contains(title), "{title} ({id}): {log}");
    }
}

#[test]
fn the_log_contains_no_secret() {
    let river = River::new(
        "[[webhook]]\nurl = '@/hook/${WEBHOOK_TOKEN}'\n\
         [[feed]]\nid = 'paid'\nurl = '@/paid?key=${URL_TOKEN}'\nnotify = true\n\
         headers = { Authorization = 'Bearer ${HEADER_TOKEN}' }\n\
         [[feed]]\nid = 'missing'\nurl = '@/missing/${URL_TOKEN}'",
    );
    river.write_file(
        ".env",
        "URL_TOKEN=canaryUrl1\nHEADER_TOKEN=canaryHeader2\nWEBHOOK_TOKEN=canaryWebhook3\nRIVERLET_SECRET=canarySecret4\n",
    );
    river
        .server
        .set_response("/paid", Response::with_status(302).with_header("location", "/current?key=canaryUrl1"));
    river.server.set_response("/hook/canaryWebhook3", Response::with_body(""));
    let mut log = String::new();
    for number in 1..=2 {
        let echoing_post = make_post(number)
            .with_id(format!("{number}-canaryUrl1"))
            .with_title(format!("Post {number} for canaryHeader2"))
            .with_link(format!("http://blog.test/{number}?key=canaryUrl1"));
        river.server.publish_feed("/current", &[echoing_post]);
        river.advance_clock(HOUR);
        log += &river.run_command(&["-vv", "run", "--force"]).stderr;
    }
    assert!(river.server.take_paths().contains(&"/hook/canaryWebhook3".to_owned()));
    assert!(count_request_lines(&log, "127.0.0.1", "200") > 0, "no request is logged: {log}");
    assert!(!log.to_lowercase().contains("canary"), "{log}");
    assert!(!log.contains(&river.get_path_token()), "{log}");
}
