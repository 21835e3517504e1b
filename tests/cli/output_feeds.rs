//! Output feeds (`mirror`).

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Response, River, generate_text, get_strings, make_post, make_posts, require_program};

/// Returns the path of an output feed, relative to the river's directory.
fn get_feed_path(river: &River, id: &str, format: &str) -> String {
    let links = river.run_json(&["link", id]);
    format!("site/{}", links[format].as_str().unwrap().trim_start_matches("https://river.test/"))
}

fn read_feed_items(river: &River, id: &str) -> Value {
    serde_json::from_str::<Value>(&river.read_file(&get_feed_path(river, id, "json"))).unwrap()["items"]
        .take()
}

/// Validates RSS and Atom with Ruby's strict parser, and JSON Feed against its schema.
fn is_valid_feed(river: &River, file: &str) -> bool {
    let mut validator;
    if file.ends_with(".json") {
        validator = Command::new(require_program("node"));
        validator.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/validate-json-feed.js"));
    } else {
        validator = Command::new(require_program("ruby"));
        validator.args([
            "-rrss",
            "-e",
            "RSS::Parser.parse(File.read(ARGV[0], encoding: 'UTF-8'), true) or abort",
        ]);
    }
    validator.arg(river.get_path(file)).output().unwrap().status.success()
}

fn read_titles_with_sfeed(river: &River, file: &str) -> Vec<String> {
    let input = std::fs::File::open(river.get_path(file)).unwrap();
    let output = Command::new(require_program("sfeed")).stdin(input).output().unwrap();
    let rows = String::from_utf8(output.stdout).unwrap();
    rows.lines().map(|row| row.split('\t').nth(1).unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs ruby, node and sfeed"]
fn rss_atom_and_json_feeds_are_valid_and_parse_in_other_readers() {
    let post_with_markup = make_post(3).with_title("").with_extra_xml("<title><![CDATA[Tom & Jerry ]] &lt;3 é]]></title><author>Ada</author><enclosure url='http://blog.test/3.mp3?a=1&amp;b=2'/>");
    for (posts, settings) in [
        (
            vec![
                post_with_markup,
                make_post(2).with_link("").with_date(None).with_body("<img src='http://blog.test/a.png'>"),
                make_post(1),
            ],
            "[site]\nurl = 'https://river.test/'",
        ),
        (Vec::new(), ""),
    ] {
        let river = River::with_blog(&posts, "mirror = true", settings);
        for (format, required_name) in [("rss", "description>"), ("atom", "id>"), ("json", "\"version\"")] {
            let file = get_feed_path(&river, "blog", format);
            assert!(is_valid_feed(&river, &file), "{}", river.read_file(&file));
            assert_eq!(
                get_strings(&river.run_json(&["peek", &format!("./{file}")])["items"], "title"),
                river.query_titles("")
            );
            if format != "json" {
                assert_eq!(read_titles_with_sfeed(&river, &file), river.query_titles(""));
            }
            river.replace_in_file(&file, required_name, &required_name.replace('i', "x"));
            assert!(!is_valid_feed(&river, &file), "{format}");
        }
    }
}

#[test]
fn ids_are_stable_edits_are_dated_and_an_outage_rewrites_nothing() {
    let river = River::with_blog(&make_posts(1..=2), "mirror = true", "");
    let file = get_feed_path(&river, "blog", "atom");
    assert_eq!(format!("site/{}", river.get_feed("blog")["mirror"].as_str().unwrap()), file);
    assert!(file.starts_with("site/feeds/") && !river.read_file(&file).contains(&river.get_path_token()));
    let before = read_feed_items(&river, "blog");
    let get_modified_time = || river.get_path(&file).metadata().unwrap().modified().unwrap();
    let modified_time = get_modified_time();
    for response in
        [Response::with_status(500), Response::with_body("<html>Parked"), Response::with_feed(&[])]
    {
        river.server.set_response("/blog", response);
        river.force_next_run();
        river.run_command(&["build", "--clean"]);
    }
    assert_eq!(get_modified_time(), modified_time);

    river.update_blog(&[make_post(2).with_id("changed").with_title("Corrected"), make_post(1)]);
    let after = read_feed_items(&river, "blog");
    assert_eq!((get_strings(&after, "id"), &after[1]), (get_strings(&before, "id"), &before[1]));
    assert_eq!(json!([after[0]["title"], after[0]["date_modified"].is_string()]), json!(["Corrected", true]));

    river.run_command(&["set", "blog", "mirror", "false"]);
    river.run_command(&["build"]);
    assert!(!river.get_path("site/feeds").exists());
    river.expect_failure(&["link", "blog"], 2, &["mirror true"]);
}

#[test]
fn a_query_feed_excludes_muted_and_private_items() {
    let river = River::new(
        "[[mirror]]\nid = 'long'\nwhen = 'folder:tech words:>20'\n[[mirror]]\nid = 'stars'\nwhen = 'is:starred'",
    );
    let make_long_post = |number: i64| make_post(number).with_body(generate_text(number as u64, 30));
    river.add_rule("ads", "title:4", "mute");
    river.add_feed("blog", &[make_long_post(4), make_post(2), make_long_post(1)], "folder = 'Tech'");
    river.add_feed("diary", &[make_long_post(3)], "folder = 'Tech'\nprivate = true");
    river.run_scheduled();
    assert_eq!(get_strings(&read_feed_items(&river, "long"), "title"), ["Post 1"]);
    assert_ne!(
        get_feed_path(&river, "long", "rss").replace("long", ""),
        get_feed_path(&river, "stars", "rss").replace("stars", "")
    );

    assert!(river.run_command(&["list"]).stdout.contains("Mirror long: feeds/"));
    river.run_command(&["star", &river.find_item_id("title:2")]);
    river.update_blog(&(5..=220).rev().map(make_long_post).collect::<Vec<_>>());
    river.update_blog(&[make_post(220).with_body(generate_text(220, 19))]);
    let titles = get_strings(&read_feed_items(&river, "long"), "title");
    assert_eq!((titles.len(), titles[0].as_str(), titles[199].as_str()), (200, "Post 219", "Post 20"));
    assert_eq!(get_strings(&read_feed_items(&river, "stars"), "title"), ["Post 2"]);
}

#[test]
fn a_dormant_feed_stays_in_query_feeds_only_if_its_settings_allowed_it() {
    let river = River::new("[site]\naccess = 'link'\n[[mirror]]\nid = 'stars'\nwhen = 'is:starred'");
    let feeds =
        [("plain", ""), ("shared", "mirror = true"), ("diary", "private = true"), ("off", "mirror = false")];
    for ((id, settings), number) in feeds.into_iter().zip(1..) {
        river.add_feed(id, &[make_post(number)], settings);
    }
    river.run_scheduled();
    for (id, _) in feeds {
        river.run_command(&["star", &river.find_item_id(&format!("feed:{id}"))]);
        river.run_command(&["remove", id]);
    }
    river.run_command(&["build"]);
    assert_eq!(get_strings(&read_feed_items(&river, "stars"), "title"), ["Post 2", "Post 1"]);

    river.replace_in_file("feeds.toml", "'link'", "'encrypted'");
    river.run_command(&["build"]);
    assert_eq!(get_strings(&read_feed_items(&river, "stars"), "title"), ["Post 2"]);
}
