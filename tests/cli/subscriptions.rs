//! Adding, changing and removing feeds.

use serde_json::json;

use crate::support::{DAY, Response, River, START, generate_text, get_strings, make_post, make_posts};

#[test]
fn add_discovers_the_feed_fetches_it_and_detects_duplicates() {
    let river = River::new("");
    let server = &river.server;
    server.publish_feed("/news.xml", &make_posts(1..=3));
    server.set_response(
        "/",
        Response::with_body("<html><head><link rel='alternate' type='application/rss+xml' href='/news.xml'>"),
    );
    let added = river.run_json(&["add", &server.address.to_string(), "--folder", "Tech/Linux"]);
    assert_eq!(
        json!([added["id"], added["url"], added["total"], added["folder"]]),
        json!(["a-blog", server.get_url("/news.xml"), 3, "Tech/Linux"])
    );
    river.run_scheduled();
    assert_eq!(server.take_paths(), ["/", "/news.xml"]);

    server.set_response("/old", Response::with_status(301).with_header("location", "/news.xml"));
    let before = river.read_file("feeds.toml");
    for duplicate_url in [
        server.get_url("/"),
        server.get_url("/old"),
        format!(" {}?utm_source=x ", server.get_url("/news.xml")),
        format!("feed://{}/news.xml", server.address),
    ] {
        let result = river.run_json(&["add", &duplicate_url]);
        assert_eq!(json!([result["id"], result["added"]]), json!(["a-blog", false]));
    }
    assert_eq!(river.read_file("feeds.toml"), before);
}

#[test]
fn add_probes_common_paths_only_where_robots_txt_allows_and_reports_failures() {
    let river = River::new("");
    let (server, before) = (&river.server, river.read_file("feeds.toml"));
    for page in ["/", "/@ada"] {
        server.set_response(page, Response::with_body("<html><body>Hello"));
    }
    server.publish_feed("/feed", &make_posts(1..=1));
    server.publish_feed("/@ada.rss", &make_posts(1..=1));
    server.set_response("/robots.txt", Response::with_body("User-agent: *\nDisallow: /"));
    river.expect_failure(&["add", &server.get_url("/")], 1, &["no feed there", "web page"]);
    assert_eq!(server.take_paths(), ["/", "/robots.txt"]);
    river.expect_failure(&["add", &server.get_url("/missing")], 1, &["HTTP 404"]);
    river.expect_failure(&["add", "ftp://files.test/feed"], 2, &[]);
    assert_eq!(river.read_file("feeds.toml"), before);

    server.set_response("/robots.txt", Response::with_status(404));
    river.advance_clock(2 * DAY);
    assert_eq!(river.run_json(&["add", &server.get_url("/")])["url"], server.get_url("/feed"));
    assert_eq!(river.run_json(&["add", &server.get_url("/@ada")])["url"], server.get_url("/@ada.rss"));
}

#[test]
fn peek_stores_nothing_and_needs_no_river() {
    let river = River::without_config();
    river.server.publish_feed("/feed", &make_posts(1..=2));
    assert_eq!(
        get_strings(&river.run_json(&["peek", &river.server.get_url("/feed")])["items"], "title"),
        ["Post 2", "Post 1"]
    );
    river.expect_failure(&["peek", "missing.xml"], 1, &["cannot read missing.xml"]);
    assert_eq!(std::fs::read_dir(river.get_path("")).unwrap().count(), 0);
}

#[test]
fn config_edits_preserve_comments_order_and_line_endings() {
    let river = River::without_config();
    let render_config = |feed_a_settings: &str, feed_b_table: &str| {
        format!("# My feeds\n\n[[feed]]\nid = 'a' # first\nurl = '@/a'\n{feed_a_settings}\n# Then\n{feed_b_table}[fetch] # last\nhost_gap = '0s'\n").replace('\n', "\r\n")
    };
    river.write_file(
        "feeds.toml",
        &render_config(
            "every = '2h' # slowly\n",
            "[[feed]]\nid = 'b'\nurl = '@/b'\n[feed.headers]\nx = 'y'\n\n",
        ),
    );
    for command in [
        &["pause", "a"][..],
        &["set", "a", "every", "3h"],
        &["set", "a", "title", "2600"],
        &["set", "a", "notify", "True"],
        &["resume", "a"],
        &["remove", "b"],
    ] {
        river.run_command(command);
    }
    let edited = river.read_file("feeds.toml");
    assert_eq!(
        edited,
        render_config("every = \"3h\" # slowly\ntitle = \"2600\"\nnotify = true\n", "")
            .replace("@/", &river.server.get_url("/"))
    );
    river.expect_failure(&["set", "a", "every", "often"], 2, &["not a duration"]);
    river.expect_failure(&["set", "a", "titel", "x"], 2, &["did you mean `title`?"]);
    river.expect_failure(&["pause", "zzz"], 2, &["no feed is called"]);
    assert_eq!(river.read_file("feeds.toml"), edited);
}

#[test]
fn a_paused_feed_is_not_fetched_and_defaults_apply() {
    let river = River::new("[defaults]\npaused = true\nfolder = 'All'");
    river.add_feed("blog", &make_posts(1..=1), "title = 'Ada writes'");
    river.force_next_run();
    assert!(!river.server.has_requests());
    assert_eq!(
        json!([river.get_feed("blog")["status"], river.get_feed("blog")["folder"]]),
        json!(["paused", "All"])
    );
    river.run_command(&["resume", "ada"]);
    assert_eq!(river.run_scheduled()["new"], 1);
}

#[test]
fn a_removed_feed_becomes_dormant_and_keeps_its_items_when_added_again() {
    let river = River::with_blog(&make_posts(1..=3), "", "");
    river.run_command(&["read", "--limit", "2"]);
    let original_config = river.read_file("feeds.toml");
    river.write_file("feeds.toml", "");
    assert!(river.run_command(&["run"]).stderr.contains("dormant"));
    assert_eq!(river.get_feed("blog")["status"], "dormant");
    river.write_file("feeds.toml", &original_config);
    assert_eq!(river.force_next_run()["new"], 0);
    river.run_command(&["remove", "blog"]);
    let restored_feed = river.run_json(&["add", &river.server.get_url("/blog")]);
    assert_eq!(
        json!([restored_feed["id"], restored_feed["total"], restored_feed["unread"]]),
        json!(["blog", 3, 1])
    );
}

#[test]
fn changing_an_id_requires_rename_which_keeps_items_and_marks() {
    let river = River::with_blog(&make_posts(1..=2), "backlog = 'read'", "");
    let ids = get_strings(&river.query_items(""), "id");
    river.replace_in_file("feeds.toml", "id = 'blog'", "id = 'diary'");
    river.expect_failure(&["run"], 2, &["feeds.toml:4", "riverlet rename blog diary"]);
    river.run_command(&["rename", "blog", "diary"]);
    river.run_command(&["rename", "diary", "journal"]);
    assert_eq!(river.force_next_run()["new"], 0);
    assert_eq!(
        (
            get_strings(&river.query_items("feed:journal is:read"), "id"),
            river.run_json(&["list"]).as_array().unwrap().len()
        ),
        (ids.clone(), 1)
    );
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    river.run_scheduled();
    assert_eq!(get_strings(&river.query_items(""), "id"), ids);
}

#[test]
fn purge_deletes_all_but_starred_items_from_the_database_and_the_site() {
    let river = River::with_blog(&[make_post(1).with_body("ephemeral"), make_post(2)], "", "");
    river.run_command(&["star", &river.find_item_id("title:2")]);
    river.run_command(&["remove", "blog", "--purge"]);
    river.run_command(&["build"]);
    assert_eq!(river.query_titles(""), ["Post 2"]);
    assert!(!river.site_contains("ephemeral"));
}

#[test]
fn the_backlog_setting_marks_initial_items_as_read() {
    let aged_posts = [make_post(1).with_date(START - 2 * DAY), make_post(2).with_date(START - 9 * DAY)];
    for (backlog, unread_count) in [("unread", 2), ("7d", 1), ("read", 0)] {
        let river = River::with_blog(&aged_posts, &format!("backlog = '{backlog}'"), "");
        assert_eq!(river.get_feed("blog")["unread"], unread_count);
        river.update_blog(&[make_post(3).with_date(START - 30 * DAY)]);
        assert_eq!(river.get_feed("blog")["unread"], unread_count + 1);
    }
}

#[test]
fn a_deletion_by_a_part_of_a_title_needs_confirmation() {
    let river = River::new("");
    river.add_feed("wire", &make_posts(1..=3), "title = 'Reuters World'");
    river.run_scheduled();
    let before = river.read_file("feeds.toml");
    for command in [
        &["remove", "o", "--purge"][..],
        &["remove", "reuters", "--purge"],
        &["remove", "orl"],
        &["set", "world", "keep", "1"],
    ] {
        river.expect_failure(command, 2, &["Reuters World", "`wire`", "--yes"]);
        assert_eq!((&river.read_file("feeds.toml"), river.query_titles("").len()), (&before, 3));
    }
    river.run_command(&["set", "reuters world", "keep", "2"]);
    river.run_command(&["remove", "reuters"]);
    assert_eq!(river.query_titles("").len(), 2);
    river.run_command(&["remove", "o", "--purge", "--yes"]);
    assert!(river.query_titles("").is_empty());
}

#[test]
fn add_writes_selectors_to_its_own_feed_when_the_file_changes_during_the_request() {
    let river = River::new("");
    let config_path = river.get_path("feeds.toml");
    let edited_config = format!(
        "{}[[feed]]\nid = 'other' # mine\nurl = '{}'\n",
        river.read_file("feeds.toml"),
        river.server.get_url("/other")
    );
    let page: String = (1..=6)
        .map(|day| {
            format!(
                "<article><h2><a href='/posts/{day}'>Notice number {day} from the town hall</a></h2>\
                 <time datetime='2027-02-0{day}'>{day} February 2027</time><p>{}</p></article>",
                generate_text(day, 20)
            )
        })
        .collect();
    let config_during_request = edited_config.clone();
    river.server.set_handler("/news", move |_| {
        std::fs::write(&config_path, &config_during_request).unwrap();
        Response::with_body(format!("<html><body><main>{page}</main>"))
            .with_header("content-type", "text/html")
    });
    let report = river.run_json(&["add", "--scrape", "--id", "news", &river.server.get_url("/news")]);
    assert_eq!(report["total"], 6);
    let config = river.read_file("feeds.toml");
    let added_text = config.strip_prefix(&edited_config).unwrap();
    assert!(
        added_text.starts_with("\n[[feed]]\nid = \"news\"") && added_text.contains("[feed.scrape]"),
        "{config}"
    );
}

#[test]
fn resume_and_clearing_a_key_keep_the_comments_of_the_key() {
    let river = River::new("");
    river.add_feed("blog", &[], "# Until spring\npaused = true # noisy\n# Be polite\nevery = '2h' # slow");
    river.run_command(&["resume", "blog"]);
    river.run_command(&["set", "blog", "every", ""]);
    assert!(
        river.read_file("feeds.toml").ends_with("/blog'\n# Until spring\n# noisy\n# Be polite\n# slow\n")
    );
}
