//! Merging the sync file during a run, and the sync endpoint of `serve`. `tests/browser` tests the client.

use serde_json::{Value, json};

use crate::support::{
    Cipher, DAY, Response, River, START, ServeProcess, SmtpServer, decode_key, make_post, make_posts,
};

const STAMP: &str = "001803902400000-phone";

/// Returns a marks file that has `sections`.
fn render_marks_file(mut sections: Value) -> String {
    sections["format"] = "riverlet-marks".into();
    sections["version"] = 1.into();
    sections.to_string()
}

/// Returns a sync file that has `sections`, encrypted as a browser encrypts it.
fn render_sync_file(river: &River, sections: Value) -> String {
    let manifest = river.read_manifest();
    let cipher = Cipher::new(decode_key(manifest["sync"]["key"].as_str().unwrap()));
    let ciphertext = cipher.encrypt_base64(render_marks_file(sections).as_bytes());
    json!({ "format": "riverlet-sync", "version": 1, "river": manifest["river"], "sealed": ciphertext })
        .to_string()
}

fn make_star_section(river: &River, query: &str) -> Value {
    json!({ "stars": { river.find_item_id(query): [true, STAMP] } })
}

#[test]
fn a_synced_star_is_merged_before_pruning() {
    let settings = "[sync]\nurl = '@/dav/'\nuser = 'me'\npassword = 'p:w'";
    let river =
        River::with_blog(&[make_post(2), make_post(1).with_body("Worth keeping")], "keep = 2", settings);
    river.server.set_response("/dav/riverlet-sync.json", Response::with_status(503));
    river.server.publish_feed("/blog", &make_posts(3..=4));
    assert!(river.run_command(&["run", "--force"]).stderr.contains("HTTP 503"));
    river.expect_failure(&["remove", "blog", "--purge"], 1, &["nothing was deleted"]);
    assert_eq!(river.query_titles("").len(), 4);

    river.server.set_response(
        "/dav/riverlet-sync.json",
        Response::with_body(render_sync_file(&river, make_star_section(&river, "keeping"))),
    );
    river.run_scheduled();
    assert_eq!(river.query_titles(""), ["Post 4", "Post 3", "Post 1"]);
    assert_eq!(
        river.server.take_requests().pop().unwrap().get_header("authorization"),
        Some("Basic bWU6cDp3")
    );
    let export = river.run_command(&["export", "--format", "json"]).parse_json();
    assert_eq!(export["marks"]["copies"][river.find_item_id("is:starred")]["content"], "Worth keeping");
    assert!(river.site_contains(STAMP) && river.run_scheduled()["files_written"].as_u64().unwrap() <= 1);
}

#[test]
fn a_gist_is_merged_and_an_invalid_sync_file_is_reported() {
    let river =
        River::with_blog(&make_posts(1..=2), "", "[sync]\nkind = 'gist'\nurl = '@/gists/1'\ntoken = 'abc'");
    let make_gist = |content: &str| {
        Response::with_body(json!({ "files": { "riverlet-sync.json": { "content": content } } }).to_string())
    };
    let other_river = River::with_blog(&make_posts(1..=1), "", "");
    for (response, message) in [
        (Response::with_status(404), "HTTP 404"),
        (Response::with_status(401), "check the credentials"),
        (Response::with_body("<html>"), "not a gist"),
        (make_gist("My notes"), "not Riverlet's sync file"),
        (make_gist(&render_sync_file(&other_river, json!({}))), "another secret"),
        (
            make_gist(&render_sync_file(
                &river,
                json!({ "read": { river.find_item_id(""): [true, "soon"] } }),
            )),
            "invalid stamp",
        ),
    ] {
        river.server.set_response("/gists/1", response);
        assert!(river.run_command(&["run"]).stderr.contains(message), "{message}");
    }
    // A file that was encrypted before a rotation is still merged.
    river.server.set_response("/gists/1", Response::with_status(500));
    let old_sync_file = render_sync_file(&river, make_star_section(&river, "title:1"));
    river.run_command(&["rotate"]);
    river.server.set_response("/gists/1", make_gist(&old_sync_file));
    assert_eq!(
        (&*river.run_command(&["run"]).stderr, river.query_titles("is:starred")),
        ("", vec!["Post 1".to_owned()])
    );
}

#[test]
fn the_sync_credential_is_in_the_pairing_link_and_never_in_the_site() {
    let read_sync_urls = |settings: &str| {
        let river = River::new(settings);
        river.write_file(".env", "PLACE=hidden\nTOKEN=t0ken\n");
        river.run_command(&["build"]);
        assert!(!river.site_contains("hidden/") && !river.site_contains("t0ken"));
        let link = river.get_link();
        let fragment = percent_encoding::percent_decode_str(link.split_once('#').unwrap_or_default().1);
        (fragment.decode_utf8().unwrap().into_owned(), river.read_manifest()["sync"]["url"].clone())
    };
    let gist_url = "https://api.github.com/gists/0123456789abcdef0123456789abcdef";
    assert_eq!(
        read_sync_urls(
            "[sync]\nurl = 'https://gist.github.com/me/0123456789abcdef0123456789abcdef'\ntoken = '${TOKEN}'"
        ),
        (format!("sync={gist_url}&auth=Bearer t0ken"), gist_url.into())
    );
    assert_eq!(
        read_sync_urls("[sync]\nurl = 'https://me:${TOKEN}@dav.test/${PLACE}/marks'"),
        ("sync=https://dav.test/hidden/marks&auth=Basic bWU6dDBrZW4=".to_owned(), Value::Null)
    );
    assert_eq!(read_sync_urls(""), (String::new(), Value::Null));
    River::new("[sync]\nurl = '@/x'\nuser = 'me'").expect_failure(
        &["run"],
        2,
        &["feeds.toml:4", "`password`"],
    );
}

#[test]
fn a_rule_silenced_on_a_device_sends_no_alert_until_it_is_enabled() {
    let smtp = SmtpServer::new();
    let settings = format!(
        "[site]\nurl = 'https://river.test/'\n[sync]\nurl = '@/dav'\ntoken = 't0ken'\n{}",
        smtp.format_settings()
    );
    let river = River::with_blog(&make_posts(1..=1), "", &settings);
    river.add_rule("all posts", "post", "alert");
    river.update_blog(&make_posts(1..=2));
    let mail = smtp.take_single_message();
    assert!(mail.text.contains("/#/silence/rule%3Aall%20posts") && !mail.text.contains("t0ken"));

    river.server.set_response(
        "/dav",
        Response::with_body(render_sync_file(
            &river,
            json!({ "silenced": { "rule:all posts": [true, STAMP] } }),
        )),
    );
    river.update_blog(&make_posts(1..=3));
    assert!(
        smtp.take_messages().is_empty()
            && river.run_command(&["rules", "report"]).stdout.contains("silenced")
    );
    river.run_command(&["rules", "enable", "all posts"]);
    river.update_blog(&make_posts(1..=4));
    assert_eq!(smtp.take_single_message().subject, "Riverlet: Post 4");
}

#[test]
fn silencing_a_rule_does_not_silence_the_alerts_of_a_feed() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&make_posts(1..=1), "notify = true", &smtp.format_settings());
    river.add_rule("all", "post", "alert");
    river.write_file("marks.json", &render_marks_file(json!({ "silenced": { "rule:all": [true, STAMP] } })));
    river.run_command(&["import", "marks.json"]);
    river.update_blog(&make_posts(1..=2));
    assert_eq!(smtp.take_single_message().subject, "Riverlet: Post 2");
}

#[test]
fn serve_replaces_the_sync_file_only_with_the_token_and_a_matching_etag() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    let server = ServeProcess::new(&river);
    let authorization = format!("authorization: Bearer {}\r\n", river.get_path_token());
    let send_authorised = |line: &str, condition: &str, body: &str| {
        server.send_request(line, &format!("{authorization}{condition}"), body)
    };
    let parse_status = |response: String| response[9..12].parse::<u16>().unwrap();
    let (first, if_absent) =
        (render_sync_file(&river, make_star_section(&river, "title:1")), "if-none-match: *\r\n");
    assert_eq!(parse_status(server.send_request("PUT ~/sync", if_absent, &first)), 401);
    assert_eq!(parse_status(send_authorised("GET ~/sync", "", "")), 404);
    assert_eq!(parse_status(send_authorised("PUT ~/sync", if_absent, "{}")), 400);
    assert_eq!([(); 2].map(|()| parse_status(send_authorised("PUT ~/sync", if_absent, &first))), [204, 412]);
    assert_eq!(parse_status(send_authorised("PUT ~/sync", "", &first)), 412);

    let stored = send_authorised("GET ~/sync", "", "");
    let etag = stored.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    assert!(stored.ends_with(&first) && send_authorised("GET ~/sync?plain", "", "").contains(STAMP));
    assert_eq!(parse_status(send_authorised("GET ~/sync", &format!("if-none-match: {etag}\r\n"), "")), 304);
    let (second, if_unchanged) =
        (render_marks_file(make_star_section(&river, "title:2")), format!("if-match: {etag}\r\n"));
    assert_eq!(
        [(); 2].map(|()| parse_status(send_authorised("PUT ~/sync?plain", &if_unchanged, &second))),
        [204, 412]
    );
    assert!(!river.read_file("data/sync.bin").contains(STAMP));
    river.run_scheduled();
    assert_eq!(river.query_titles("is:starred"), ["Post 2"]);
}

#[test]
fn marks_are_published_in_shards_and_a_new_mark_leaves_full_shards_unchanged() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    let read: serde_json::Map<_, _> =
        (0..2500).map(|number| (format!("{number:012x}"), json!([true, STAMP]))).collect();
    river.write_file("marks.json", &render_marks_file(json!({ "read": read })));
    let build_shards = || {
        river.run_command(&["build"]);
        river.read_manifest()["marks"].as_array().unwrap().clone()
    };
    river.run_command(&["import", "marks.json"]);
    let first = build_shards();
    river.run_command(&["import", "marks.json"]);
    river.run_command(&["read"]);
    let second = build_shards();
    assert_eq!((first.len(), second.len(), &second[0]), (1, 2, &first[0]));
    assert!(river.query_titles("is:unread").is_empty());
}

#[test]
fn compacting_months_of_marks_preserves_read_state() {
    let river = River::with_blog(&make_posts(1..=6), "", "");
    let format_stamp = |day: i64| format!("{:015}-phone", (START + day * DAY) * 1000);
    let make_read_mark = |number: i64, is_read: bool, day: i64| {
        (river.find_item_id(&format!("title:{number}")), json!([is_read, format_stamp(day)]))
    };
    let import_marks = |sections: Value| {
        river.write_file("marks.json", &render_marks_file(sections));
        river.run_command(&["import", "marks.json"]);
    };
    // The ranges override the mark of post 1 and are older than that of post 2. No range covers post 6, and
    // only the last range, which is then cancelled, covers post 4.
    let read: serde_json::Map<_, _> = [
        make_read_mark(1, false, 0),
        make_read_mark(2, false, 200),
        make_read_mark(6, true, 0),
        make_read_mark(4, true, 0),
    ]
    .into_iter()
    .collect();
    import_marks(json!({ "read": read }));
    for week in 1..=13 {
        let mut range: serde_json::Map<_, _> =
            (0..2000).map(|feed| (format!("feed-{feed}"), week.into())).collect();
        range.insert("blog".to_owned(), make_post(if week == 13 { 5 } else { 3 }).date.into());
        import_marks(json!({ "ranges": { format_stamp(if week == 13 { 201 } else { 7 * week }): range } }));
    }
    assert_eq!(river.query_titles("is:unread"), [""; 0]);
    import_marks(json!({ "cancelled": [format_stamp(201)] }));
    assert_eq!(river.query_titles("is:unread"), ["Post 5", "Post 2"]);
    let stored_marks = &river.run_command(&["export", "--format", "json"]).parse_json()["marks"];
    assert_eq!(["ranges", "read"].map(|section| stored_marks[section].as_object().unwrap().len()), [2, 3]);
}
