//! Rules, and the query terms that only rules and the terminal support.

use serde_json::json;

use crate::support::{
    Response, River, SmtpServer, generate_text, get_strings, iter_array, make_post, make_posts,
};

#[test]
fn tags_accumulate_and_the_first_mute_or_allow_rule_decides() {
    let river = River::new("");
    for (name, query, action) in [
        ("rust", "rust", "tag"),
        ("keep", "tag:rust", "allow"),
        ("ads", "sale", "mute"),
        ("cheap", "sale", "tag"),
    ] {
        river.add_rule(name, query, action);
    }
    river.add_feed(
        "blog",
        &[
            make_post(3).with_title("Rust sale"),
            make_post(2).with_title("Shoe sale"),
            make_post(1).with_title("Trusty wholesale"),
        ],
        "",
    );
    river.run_scheduled();
    let effects: Vec<_> = iter_array(&river.query_items(""))
        .map(|item| json!([item["tags"], item["rule"], item["muted"]]))
        .collect();
    assert_eq!(
        effects,
        [
            json!([["rust", "cheap"], "keep", false]),
            json!([["cheap"], "ads", true]),
            json!([[], null, false])
        ]
    );
    assert_eq!(
        (&river.get_feed("blog")["unread"], river.query_titles("shoe")),
        (&json!(2), vec!["Shoe sale".to_owned()])
    );
}

#[test]
fn queries_match_visible_text_and_item_fields() {
    let posts = [
        make_post(4)
            .with_title("Version v2.10 out")
            .with_body("<p class='secret'>un<b>break</b>able <a href='http://hidden.test/'>link</a></p>"),
        make_post(3).with_link("http://Shop.test/Deals/3").with_extra_xml("<category>Paid Post</category>"),
        make_post(2)
            .with_body(generate_text(1, 60))
            .with_extra_xml("<enclosure url='http://blog.test/2.mp3' type='audio/mpeg' length='1'/>"),
        make_post(1).with_link("").with_body("<img src='http://blog.test/a.png'> cat"),
    ];
    let river = River::with_blog(&posts, "", "");
    for (query, expected_numbers) in [
        ("unbreakable", &[4][..]),
        ("secret OR hidden OR href OR /<b>/", &[]),
        (r"title:/v\d+\.\d+/", &[4]),
        ("/(?-i)VERSION/", &[]),
        ("url:shop.test/deals", &[3]),
        ("url:/deals/3", &[3]),
        ("category:\"paid post\"", &[3]),
        ("has:audio", &[2]),
        ("has:image -has:link", &[1]),
        ("words:>=50", &[2]),
        ("words:<3", &[4, 1]),
        ("NOT post", &[4]),
    ] {
        let titles: Vec<_> = expected_numbers.iter().map(|number| posts[4 - number].title.clone()).collect();
        assert_eq!(river.query_titles(query), titles, "{query}");
    }
    river.expect_failure(&["items", "has:sound"], 2, &["use one of"]);
    river.expect_failure(&["items", &"(".repeat(50_000)], 2, &["nested"]);
}

#[test]
fn a_changed_rule_affects_stored_items_only_through_apply() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&make_posts(1..=3), "", &smtp.format_settings());
    river.add_rule("low", "title:(1 OR 2)", "mute");
    river.add_rule("all", "post", "tag");
    river.add_rule("loud", "title:3", "alert");
    river.force_next_run();
    let preview = river.run_command(&["rules", "apply"]).stdout;
    assert!(
        preview.contains("Tag 3 items") && preview.contains("Mute 2 items:\n  Post 2\n  Post 1"),
        "{preview}"
    );
    assert!(river.query_titles("is:muted OR tag:all").is_empty());

    river.run_command(&["rules", "apply", "--yes"]);
    river.force_next_run();
    assert_eq!(
        (
            river.query_titles("is:muted").len(),
            river.query_titles("tag:all").len(),
            smtp.take_messages().len()
        ),
        (2, 3, 0)
    );
    river.run_command(&["rules", "disable", "low"]);
    assert_eq!(river.run_json(&["rules", "apply", "--yes"])["restore"]["count"], 2);
    river.run_command(&["rules", "enable", "low"]);
    assert_eq!(river.run_json(&["rules", "apply"])["mute"]["count"], 2);
}

#[test]
fn the_report_identifies_unmatched_shadowed_and_capped_rules() {
    let smtp = SmtpServer::new();
    let river = River::new(&format!("[alerts]\nmax = 1\n{}", smtp.format_settings()));
    for (name, query, action) in
        [("noisy", "post", "alert"), ("late", "body", "mute"), ("idle", "zebra", "tag")]
    {
        river.add_rule(name, query, action);
    }
    river.add_feed("blog", &make_posts(1..=1), "");
    river.run_scheduled();
    river.update_blog(&make_posts(1..=4));
    let report = river.run_json(&["rules", "report"]);
    let remarks = ["hit the alert cap: 2 left out", "shadowed by noisy", "never matched"];
    assert_eq!(
        (get_strings(&report, "remark"), &report[0]["matched"]),
        (remarks.map(String::from).into(), &json!(4))
    );
    river.run_command(&["build"]);
    assert!(remarks.iter().all(|remark| {
        river.read_file(&format!("{}/rules.html", river.get_home_directory())).contains(remark)
    }));
}

#[test]
fn a_query_combines_marks_feeds_and_text() {
    let river = River::with_blog(&make_posts(1..=3), "", "");
    river.run_command(&["star", &river.find_item_id("title:1")]);
    for (query, expected) in [
        ("is:starred OR title:3", &["Post 3", "Post 1"][..]),
        ("-(feed:blog title:2)", &["Post 3", "Post 1"]),
        ("-is:starred (feed:blog OR is:muted) -title:3", &["Post 2"]),
        ("post -feed:blog", &[]),
    ] {
        assert_eq!(river.query_titles(query), expected, "{query}");
    }
}

#[test]
fn check_reports_rules_that_cannot_work_and_run_accepts_them() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&make_posts(1..=1), "folder = 'Tech'", &smtp.format_settings());
    for (query, action, exit_code, message) in [
        ("is:starred", "alert", 2, "never alerts"),
        ("feed:blgo", "mute", 2, "did you mean `blog`?"),
        ("post -folder:news", "tag", 2, "names no folder"),
        ("tag:later", "alert", 2, "names no tag"),
        ("is:starred", "tag", 0, "only `rules apply`"),
        ("url:/shorts/", "mute", 0, "write url:\"/shorts/\""),
    ] {
        river.write_file("rules.toml", "");
        river.add_rule("first", query, action);
        river.add_rule("later", "feed:\"a blog\" folder:tech", "tag");
        let output =
            river.expect_failure(&["rules", "check"], exit_code, &["rules.toml:1: rule `first`", message]);
        assert!(!output.stdout.contains("no errors") && !output.stderr.contains("rule `later`"), "{query}");
        river.force_next_run();
        river.run_command(&["rules", "disable", "first"]);
        assert_eq!(river.run_command(&["rules", "check"]).stdout, "2 rules, no errors.\n");
    }
}

#[test]
fn check_warns_of_a_missing_channel_an_unfetched_title_and_a_mirror_query() {
    let river = River::new("[[mirror]]\nid = 'out'\nwhen = 'folder:none'");
    river.add_feed("blog", &make_posts(1..=1), "");
    river.add_rule("loud", "feed:\"A Blog\"", "alert");
    let messages = ["has not been fetched", "no channel is configured", "mirror `out`: `folder:none`"];
    assert_eq!(river.expect_failure(&["rules", "check"], 0, &messages).stdout, "1 rule, 3 warnings.\n");
}

#[test]
fn a_quoted_url_path_matches_only_that_segment() {
    let posts = [
        make_post(2).with_link("http://blog.test/shorts/2"),
        make_post(1).with_link("http://blog.test/best-running-shorts"),
    ];
    assert_eq!(River::with_blog(&posts, "", "").query_titles("url:\"/shorts/\""), ["Post 2"]);
}

#[test]
fn the_preview_of_apply_accounts_for_every_changed_item() {
    let river = River::new("");
    river.add_rule("old", "title:1", "mute");
    river.add_feed("blog", &make_posts(1..=3), "");
    river.run_scheduled();
    river.write_file("rules.toml", "");
    river.add_rule("new", "title:(1 OR 2)", "mute");
    river.add_rule("second", "title:2", "tag");
    assert_eq!(
        river.run_command(&["rules", "apply"]).stdout,
        "Tag 1 item:\n  Post 2\nMute 1 item:\n  Post 2\nChange the deciding rule of 1 item:\n  Post 1\n\
         That is 3 changes to 2 items.\nNothing was changed. Add --yes to change 2 items.\n"
    );
}

#[test]
fn the_report_counts_only_the_alerts_that_were_delivered() {
    let smtp = SmtpServer::new();
    let river = River::new("[alerts]\nmax = 2");
    let check_counts = |matched: u32, sent: u32, over_cap: u32| {
        let report = &river.run_json(&["rules", "report"])[0];
        assert_eq!(
            json!([report["matched"], report["acted"], report["over_cap"]]),
            json!([matched, sent, over_cap])
        );
        river.run_command(&["build"]);
        let page = river.read_file(&format!("{}/rules.html", river.get_home_directory()));
        assert!(page.contains(&format!("{matched} matched, {sent} sent")), "{page}");
    };
    river.add_rule("loud", "post", "alert");
    river.add_feed("blog", &make_posts(1..=2), "");
    river.add_feed("copy", &[make_post(100).with_title("Other")], "");
    river.run_scheduled();
    // Neither a backlog nor an alert without a channel is sent.
    river.update_blog(&make_posts(1..=3));
    check_counts(3, 0, 0);

    river.append_file("feeds.toml", &smtp.format_settings());
    smtp.reject_messages();
    river.server.publish_feed("/blog", &make_posts(1..=4));
    river.expect_failure(&["run", "--force"], 3, &[]);
    check_counts(4, 0, 0);
    smtp.accept_messages();
    river.force_next_run();
    check_counts(4, 1, 0);

    // A second channel gets the same items, and a story is sent once.
    river.server.set_response("/hook", Response::with_status(200));
    river.append_file("feeds.toml", "\n[[webhook]]\nkind = 'json'\nurl = '@/hook'\n");
    river.update_blog(&make_posts(1..=7));
    check_counts(7, 3, 1);
    river.server.publish_feed("/copy", &[make_post(7), make_post(100).with_title("Other")]);
    river.force_next_run();
    check_counts(8, 3, 1);

    river.run_command(&["rules", "apply", "--yes"]);
    check_counts(8, 3, 1);
}

#[test]
fn the_report_omits_the_alerts_that_did_not_fit_a_webhook() {
    let river = River::with_blog(&make_posts(1..=1), "", "[[webhook]]\nkind = 'discord'\nurl = '@/hook'");
    river.server.set_response("/hook", Response::with_status(200));
    river.add_rule("loud", "body", "alert");
    let posts = make_posts(2..=20).into_iter().zip(0..);
    river
        .update_blog(&posts.map(|(post, seed)| post.with_title(generate_text(seed, 20))).collect::<Vec<_>>());
    let request = river.server.take_requests().pop().unwrap();
    let posted_count = request.parse_json()["content"].as_str().unwrap().matches('•').count();
    assert!((1..19).contains(&posted_count));
    assert_eq!(river.run_json(&["rules", "report"])[0]["acted"], posted_count);
}
