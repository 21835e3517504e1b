//! `import` and `export`.

use serde_json::{Value, json};

use crate::support::{River, START, get_strings, make_post, make_posts};

#[test]
fn opml_round_trips_with_nested_folders_and_makes_no_request() {
    let river = River::new("");
    let render_outline = |name: &str| format!("<outline text='{name} &amp; co' xmlUrl='@/{name}'/>");
    let (a, b) = (render_outline("a"), render_outline("b"));
    river.write_file("in.opml", &format!("<opml><body><outline text='Tech'><outline text='Linux'>{a}</outline></outline><outline text='Best'>{a}</outline>{b}</body></opml>"));
    assert_eq!(river.run_json(&["import", "in.opml"])["feeds"], 2);
    assert_eq!(river.run_json(&["import", "in.opml"])["present"], 2);
    assert!(!river.server.has_requests());

    let other_river = River::new("");
    other_river.write_file("out.opml", &river.run_command(&["export", "--format", "opml"]).stdout);
    assert_eq!(river.run_json(&["export", "--format", "opml"])["opml"], other_river.read_file("out.opml"));
    other_river.run_command(&["import", "out.opml"]);
    let mut folders = other_river.get_feed("a-co")["folders"].as_array().unwrap().clone();
    folders.sort_by_key(Value::to_string);
    assert_eq!(
        (&other_river.get_feed("a-co")["title"], folders),
        (&json!("a & co"), vec![json!("Best"), json!("Tech/Linux")])
    );
    assert_eq!(other_river.get_feed("b-co")["url"], river.server.get_url("/b"));
}

#[test]
fn a_json_export_round_trips_into_an_empty_river() {
    let river = River::new("[[feed]]\nid = 'paid'\nurl = '@/paid?key=${KEY}' # mine\nkeep = 2");
    river.write_file(".env", "KEY=opensesame");
    river.server.publish_feed("/paid", &make_posts(1..=4));
    river.add_feed(
        "blog",
        &[
            make_post(4),
            make_post(5).with_body("<p id='n'>See <a href='#n'>this</a><img src='/i.png'></p>"),
            make_post(6),
        ],
        "",
    );
    river.add_rule("five", "title:5", "tag");
    river.add_rule("six", "title:6", "mute");
    river.run_scheduled();
    river.run_command(&["read", "title:3"]);
    river.run_command(&["star", &river.find_item_id("title:5")]);
    let export = river.run_command(&["export", "--format", "json"]).stdout;

    let other_river = River::without_config();
    other_river.run_command(&["init"]);
    other_river.write_file("all.json", &export);
    other_river.run_command(&["import", "all.json"]);
    for command in [&["items"][..], &["list"]] {
        assert_eq!(other_river.run_json(command), river.run_json(command));
    }
    assert_eq!(other_river.run_command(&["export", "--format", "json"]).stdout, export);
    river.server.publish_feed("/paid", &make_posts(1..=3));
    assert_eq!(
        json!([other_river.force_next_run()["new"], other_river.read_manifest()["river"]]),
        json!([0, river.read_manifest()["river"]])
    );
    other_river.expect_failure(&["import", "all.json"], 1, &["empty river"]);
}

#[test]
fn stars_import_from_inoreader_and_freshrss_without_duplicates() {
    let river = River::new("");
    river.add_feed("blog", &make_posts(1..=3), "");
    let inoreader = json!({ "title": "Post 2", "published": make_post(2).date, "canonical": [{ "href": "http://blog.test/2" }],
        "summary": { "content": "Body of 2" }, "categories": ["user/1/state/com.google/starred"],
        "origin": { "streamId": format!("feed/{}", river.server.get_url("/blog")), "title": "A Blog" } });
    let freshrss = json!({ "title": "Old &amp; gold", "published": START - 99_999_999, "alternate": [{ "href": "http://old.test/1" }],
        "content": { "content": "<p onclick='x()'>Kept<script>x()</script></p>" }, "categories": ["user/-/state/com.google/starred"],
        "origin": { "streamId": "feed/7", "feedUrl": "http://old.test/feed", "title": "Old Site" } });
    river.write_file(
        "starred.json",
        &json!({ "id": "user/-/state/com.google/starred", "items": [inoreader, freshrss] }).to_string(),
    );
    assert_eq!(river.run_json(&["import", "starred.json"])["items"], 2);
    assert_eq!(river.run_scheduled()["new"], 2);
    assert_eq!(river.run_json(&["import", "starred.json"])["items"], 0);
    let starred = river.query_items("is:starred");
    assert_eq!(
        (get_strings(&starred, "title"), &starred[1]["content"]),
        (vec!["Post 2".to_owned(), "Old & gold".to_owned()], &json!("<p>Kept</p>"))
    );
    assert_eq!(
        (river.query_titles("feed:blog"), &river.get_feed("old-site")["status"]),
        (["Post 3", "Post 2", "Post 1"].map(String::from).into(), &json!("dormant"))
    );
}

#[test]
fn a_marks_file_merges_and_an_invalid_file_changes_nothing() {
    let river = River::with_blog(&make_posts(1..=3), "", "");
    let marks = json!({ "format": "riverlet-marks", "version": 1,
        "ranges": { "001000000000000-a": { "blog": make_post(2).date }, "001000000000005-a": { "blog": START } }, "cancelled": ["001000000000005-a"],
        "read": { river.find_item_id("title:1"): [false, "001000000000001-a"] }, "stars": { river.find_item_id("title:3"): [true, "001000000000002-a"] } });
    river.write_file("marks.json", &marks.to_string());
    river.run_command(&["import", "marks.json"]);
    let before = river.query_items("");
    assert_eq!(
        (river.query_titles("is:read"), river.query_titles("is:starred")),
        (vec!["Post 2".to_owned()], vec!["Post 3".to_owned()])
    );
    for (text, message) in [
        (marks.to_string().replace("\"version\":1", "\"version\":2"), "version 2"),
        (marks.to_string().replace("001000000000002-a", "zzz"), "invalid stamp"),
        ("{\"items\": [".to_owned(), "not JSON"),
        ("a,b\n1,2".to_owned(), "OPML"),
        ("{\"items\": [{\"id\": 1}]}".to_owned(), "Google Reader"),
    ] {
        river.write_file("bad", &text);
        river.expect_failure(&["import", "bad"], 1, &["nothing was imported", message]);
    }
    assert_eq!(river.query_items(""), before);
}
