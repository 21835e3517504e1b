//! The commands that mark items, and marks on stories with several items.

use serde_json::{Value, json};

use crate::support::{Post, River, START, generate_text, get_strings, iter_array, make_post, make_posts};

fn make_shared_post() -> Post {
    make_post(1)
        .with_title("Harbour bridge reopens after three years of repairs")
        .with_body(generate_text(1, 80))
}

/// Returns a river with one story, whose primary item is in the feed `blog` and whose other item is in `wire`.
fn create_shared_story(blog_settings: &str) -> River {
    let river = River::with_blog(&[make_shared_post()], blog_settings, "");
    river.add_feed("wire", &[make_shared_post()], "");
    river.force_next_run();
    assert_eq!(river.query_items("feed:wire")[0]["same_as"], river.find_item_id("feed:blog"));
    river
}

fn list_feeds(river: &River, query: &str) -> Vec<String> {
    get_strings(&river.query_items(query), "feed")
}

fn format_stamp(seconds: i64) -> String {
    format!("{:015}-phone", seconds * 1000)
}

#[test]
fn read_marks_only_the_items_that_it_prints() {
    let river = River::with_blog(&make_posts(1..=25), "", "");
    let printed = river.run_command(&["read"]).stdout;
    assert!(printed.contains("Post 6\n") && !printed.contains("Post 5\n"));
    assert_eq!(
        get_strings(&river.run_json(&["read", "-title:1", "--limit", "3"]), "title"),
        ["Post 5", "Post 4", "Post 3"]
    );
    assert_eq!(river.query_titles("is:unread"), ["Post 2", "Post 1"]);
    river.expect_failure(&["star", "000000000000"], 2, &["no item"]);
}

#[cfg(unix)]
#[test]
fn open_passes_at_most_ten_urls_to_the_browser() {
    let river = River::with_blog(&make_posts(1..=12), "", "");
    river.set_env("BROWSER", "false");
    river.expect_failure(&["open"], 1, &["cannot start a browser"]);
    assert_eq!(river.query_titles("is:unread").len(), 12);
    river.set_env("BROWSER", "touch-link");
    river.write_file("bin/source", "#!/bin/sh\necho \"$1\" >> opened\n");
    // A child process copies the script, because executing a file that is open for writing fails with ETXTBSY.
    assert!(
        std::process::Command::new("install")
            .args([river.get_path("bin/source"), river.get_path("bin/touch-link")])
            .status()
            .unwrap()
            .success()
    );
    river.set_env("PATH", river.get_path("bin").to_str().unwrap());
    river.run_command(&["open", "--limit", "50"]);
    assert_eq!(
        river.read_file("opened").lines().collect::<Vec<_>>(),
        get_strings(&river.query_items("is:read"), "url")
    );
    assert_eq!(river.query_titles("is:unread"), ["Post 2", "Post 1"]);
}

#[test]
fn a_star_applies_to_the_story_and_is_listed_once() {
    let river = create_shared_story("");
    let [blog_id, wire_id] = ["feed:blog", "feed:wire"].map(|query| river.find_item_id(query));
    river.run_command(&["star", &wire_id]);
    assert!(iter_array(&river.query_items("")).all(|item| item["starred"] == true));
    assert_eq!(list_feeds(&river, "is:starred"), ["wire"]);
    assert_eq!(list_feeds(&river, "is:starred feed:blog"), ["blog"]);
    assert_eq!(list_feeds(&river, "-is:starred"), [""; 0]);

    river.run_command(&["star", &blog_id]);
    assert_eq!(list_feeds(&river, "is:starred"), ["blog"]);
    assert_eq!(river.run_json(&["star", "--remove", &blog_id])["starred"], false);
    assert_eq!(list_feeds(&river, "is:starred"), [""; 0]);
}

#[test]
fn no_item_of_a_starred_story_is_pruned() {
    let river = create_shared_story("keep = 1");
    river.run_command(&["star", &river.find_item_id("feed:wire")]);
    river.update_blog(&make_posts(2..=3));
    assert_eq!(list_feeds(&river, "harbour").len(), 2);
}

#[test]
fn marks_that_arrive_after_their_item_was_pruned_apply_to_its_story() {
    let time = make_shared_post().date;
    let stamp = format_stamp(START);
    let check_import = |create_marks: &dyn Fn(&str) -> Value, query: &str, expected_count: usize| {
        let river = create_shared_story("keep = 1");
        let pruned_id = river.find_item_id("feed:blog");
        river.update_blog(&make_posts(2..=2));
        assert_eq!(list_feeds(&river, "harbour"), ["wire"]);
        let marks = create_marks(&pruned_id);
        river.import_marks(marks.clone());
        assert_eq!(list_feeds(&river, &format!("harbour {query}")).len(), expected_count, "{marks}");
        river
    };
    check_import(&|id| json!({ "read": { id: [true, stamp] } }), "is:read", 1);
    check_import(&|_| json!({ "ranges": { &stamp: { "blog": time } } }), "is:read", 1);
    // A mark-all after the pruning did not show the story.
    check_import(&|_| json!({ "ranges": { format_stamp(START * 2): { "blog": time } } }), "is:read", 0);

    let river = check_import(&|id| json!({ "stars": { id: [true, stamp] } }), "is:starred", 1);
    river.run_command(&["star", "--remove", &river.find_item_id("harbour")]);
    assert_eq!(list_feeds(&river, "is:starred"), [""; 0]);
}
