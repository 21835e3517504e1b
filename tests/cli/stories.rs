//! Grouping the items of several feeds into one story.

use crate::support::{DAY, Post, River, START, SmtpServer, generate_text, get_strings, make_post};

const HEADLINE: &str = "Harbour bridge closes after storm damage";

fn are_merged(first: Post, second: Post) -> bool {
    let river = River::new("");
    river.add_feed("a", &[first], "");
    river.add_feed("b", &[second], "");
    river.run_command(&["fetch"]);
    let primary_ids = get_strings(&river.query_items(""), "same_as");
    assert_eq!(primary_ids.len(), 2);
    primary_ids.iter().any(|id| !id.is_empty())
}

fn make_first_post() -> Post {
    make_post(1)
}

fn make_second_post() -> Post {
    make_post(2).with_link("http://other.test/2")
}

fn is_merged_by_title(title: &str) -> bool {
    are_merged(make_first_post().with_title(title), make_second_post().with_title(title))
}

#[test]
fn items_with_the_same_link_headline_or_text_are_merged() {
    let text = generate_text(1, 200);
    for (case, first, second) in [
        (
            "same link",
            make_first_post(),
            make_second_post().with_link("https://www.blog.test/1/?utm_source=b").with_date(START - 90 * DAY),
        ),
        (
            "same headline",
            make_first_post().with_title(HEADLINE),
            make_second_post().with_title(HEADLINE.to_uppercase() + "!"),
        ),
        (
            "mirror",
            make_first_post().with_title("Learning Rust slowly"),
            make_first_post().with_title("Learning Rust slowly").with_link("http://mirror.test/1"),
        ),
        (
            "syndicated",
            make_first_post().with_body(&text),
            make_second_post().with_body(format!("From the wire: {text} Read more with us.")),
        ),
    ] {
        assert!(are_merged(first, second), "{case}");
    }
    assert!(is_merged_by_title("東京の橋が台風の被害で閉鎖"));
}

#[test]
fn items_with_the_same_generic_title_are_not_merged() {
    for title in
        ["Scheduled database maintenance", "Weekly update", "v1.2.0", "Release notes for version 1.2.0"]
    {
        assert!(!is_merged_by_title(title), "{title}");
    }
}

#[test]
fn items_with_only_a_partial_match_are_not_merged() {
    let text = generate_text(1, 200);
    for (case, first, second) in [
        (
            "eight days apart",
            make_first_post().with_title(HEADLINE),
            make_second_post().with_title(HEADLINE).with_date(START - 8 * DAY),
        ),
        (
            "same link a year apart",
            make_first_post(),
            make_second_post().with_link("http://blog.test/1").with_date(START - 400 * DAY),
        ),
        (
            "same footer",
            make_first_post().with_body(format!("{} {text}", generate_text(3, 15))),
            make_second_post().with_body(format!("{} {text}", generate_text(4, 15))),
        ),
        (
            "different text",
            make_first_post().with_title("Learning Rust slowly").with_body(&text),
            make_second_post().with_title("Learning Rust slowly").with_body(generate_text(2, 200)),
        ),
        (
            "different pages of one site",
            make_first_post().with_title(HEADLINE).with_link("http://x.test/p?id=1"),
            make_second_post().with_title(HEADLINE).with_link("http://x.test/p?id=2"),
        ),
        (
            "home page link",
            make_first_post().with_link("http://x.test/"),
            make_second_post().with_link("http://x.test/"),
        ),
        (
            "long quotation",
            make_first_post().with_body(&text),
            make_second_post().with_body(format!("{text} {}", generate_text(2, 200))),
        ),
    ] {
        assert!(!are_merged(first, second), "{case}");
    }
}

#[test]
fn repeated_titles_within_one_feed_are_not_merged() {
    let river =
        River::with_blog(&[make_post(2).with_title(HEADLINE), make_post(1).with_title(HEADLINE)], "", "");
    river.add_feed("other", &[make_post(3).with_title(HEADLINE).with_link("http://other.test/3")], "");
    river.run_scheduled();
    assert_eq!(get_strings(&river.query_items(""), "same_as"), ["", "", ""]);
}

#[test]
fn a_story_is_shown_alerted_and_read_once() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&[], "notify = true", &smtp.format_settings());
    river.add_feed("other", &[], "notify = true\ntitle = 'The Other'");
    river.run_scheduled();
    let story = make_post(1).with_title(HEADLINE).with_date(START + 60);
    river.update_blog(std::slice::from_ref(&story));
    river.server.publish_feed("/other", &[story]);
    river.force_next_run();
    assert!(smtp.take_single_message().subject.contains(HEADLINE));
    let front_page = river.read_front_page();
    assert!(front_page.matches(HEADLINE).count() == 1 && front_page.contains("The Other"));
    assert_eq!(river.query_items("feed:other")[0]["same_as"], river.find_item_id("feed:blog"));
    river.run_command(&["read", "feed:other"]);
    assert!(river.query_titles("is:unread").is_empty());

    // Muting the story's primary item must not hide the other members.
    river.add_rule("not blog", "feed:blog", "mute");
    river.run_command(&["rules", "apply", "--yes"]);
    assert!(river.query_items("feed:other")[0]["same_as"].is_null());
    assert_eq!(get_strings(&river.run_json(&["digest"]), "feed"), ["other"]);
}

#[test]
fn a_story_keeps_its_read_state_when_feeds_are_added_and_removed() {
    let river = River::with_blog(&[make_post(1)], "", "");
    river.add_feed("archive", &[make_post(1)], "backlog = 'read'");
    river.add_feed("other", &[make_post(1)], "");
    river.run_scheduled();
    assert_eq!(river.query_titles("is:unread").len(), 2);
    river.run_command(&["read", "feed:blog"]);
    river.run_command(&["remove", "blog", "--purge"]);
    assert!(river.query_titles("is:unread").is_empty());
}

#[test]
fn split_takes_an_item_out_of_its_story_for_good() {
    for split_feed in ["blog", "other"] {
        let river = River::with_blog(&[make_post(1)], "", "");
        river.run_command(&["read"]);
        river.add_feed("other", &[make_post(1).with_title("Another subject")], "");
        river.run_scheduled();
        let explanation = river.run_command(&["explain", &river.find_item_id("feed:other")]).stdout;
        let expected = format!("story of item {}: both have the same link", river.find_item_id("feed:blog"));
        assert!(
            explanation.contains(&expected) && river.query_titles("is:unread").is_empty(),
            "{explanation}"
        );

        river.run_command(&["split", &river.find_item_id(&format!("feed:{split_feed}"))]);
        river.update_blog(&[make_post(1).with_body("Edited")]);
        assert_eq!(get_strings(&river.query_items(""), "same_as"), ["", ""]);
        assert_eq!(river.query_titles("is:unread"), ["Another subject"]);
    }
}
