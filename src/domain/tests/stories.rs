//! Which posts of different feeds are one story.

use super::support::generate_text;
use crate::domain::entry::Entry;
use crate::domain::item::Post;
use crate::domain::stories::{STORY_WINDOW_SECONDS, StoryKeys, find_story_evidence};
use crate::util::time::{DAY, HOUR};

/// Has three keywords, so one body must be the start of the other.
const SHORT_HEADLINE: &str = "Volcano erupts in Iceland";
const LONG_HEADLINE: &str = "Volcano erupts near Icelandic fishing town";

struct Case {
    name: &'static str,
    posts: [Post; 2],
    seconds_apart: i64,
}

fn create_post(url: &str, title: &str, content: &str) -> Post {
    Post::from_entry(Entry {
        url: Some(format!("https://{url}")),
        title: title.to_owned(),
        content: content.to_owned(),
        ..Entry::default()
    })
}

/// Returns posts with the links `urls`, with `titles` and without bodies.
fn create_link_case(name: &'static str, urls: [&str; 2], titles: [&str; 2], seconds_apart: i64) -> Case {
    Case { name, posts: [0, 1].map(|index| create_post(urls[index], titles[index], "")), seconds_apart }
}

/// Returns posts on different hosts, an hour apart.
fn create_content_case(name: &'static str, titles: [&str; 2], contents: [&str; 2]) -> Case {
    let posts =
        [create_post("a.test/1", titles[0], contents[0]), create_post("b.test/2", titles[1], contents[1])];
    Case { name, posts, seconds_apart: HOUR }
}

fn compute_story_keys(post: &Post) -> Vec<u64> {
    let mut keys = StoryKeys::from_link(post);
    keys.add_title(post);
    keys.add_text(post, &post.entry.content);
    keys.windowed.into_iter().chain(keys.link).collect()
}

#[test]
fn posts_of_one_story_match_and_share_a_key() {
    let text = generate_text(1, 100);
    let other_text = generate_text(2, 100);
    let related_text = format!("{other_text} {}", generate_text(1, 50));
    let teaser = format!("{} […]", &text[..100]);
    let cases = [
        create_link_case("one link", ["a.test/1", "a.test/1"], ["First", "Second"], DAY),
        create_link_case(
            "one canonical link",
            ["a.test/1", "www.a.test/1/?utm_source=b"],
            ["First", "Second"],
            DAY,
        ),
        create_link_case(
            "one link and title, a year apart",
            ["a.test/1", "a.test/1"],
            ["First"; 2],
            365 * DAY,
        ),
        create_link_case(
            "one headline, at the end of the window",
            ["a.test/1", "b.test/2"],
            [LONG_HEADLINE; 2],
            STORY_WINDOW_SECONDS,
        ),
        create_content_case(
            "a headline in another case",
            [LONG_HEADLINE, "VOLCANO ERUPTS NEAR ICELANDIC FISHING TOWN!"],
            ["", ""],
        ),
        create_content_case("a Japanese headline", ["アイスランドで火山が噴火"; 2], ["", ""]),
        create_content_case("a short headline and a teaser", [SHORT_HEADLINE; 2], [&text, &teaser]),
        create_content_case("a long headline and related bodies", [LONG_HEADLINE; 2], [&text, &related_text]),
        create_content_case("a long headline and a link", [LONG_HEADLINE; 2], [&text, "Read more"]),
        create_content_case(
            "a syndicated text",
            ["First", "Second"],
            [&text, &format!("{text} Republished here.")],
        ),
    ];
    for Case { name, posts: [left, right], seconds_apart } in cases {
        assert!(find_story_evidence(&left, &right, seconds_apart).is_some(), "{name}");
        assert!(find_story_evidence(&right, &left, seconds_apart).is_some(), "{name}, reversed");
        let right_keys = compute_story_keys(&right);
        assert!(
            compute_story_keys(&left).iter().any(|key| right_keys.contains(key)),
            "{name}: no shared key"
        );
    }
}

#[test]
fn posts_of_different_stories_do_not_match() {
    let text = generate_text(1, 100);
    let other_text = generate_text(2, 100);
    let short_text = generate_text(3, 59);
    let [first_note, second_note] = [4, 5].map(|seed| format!("{} {text}", generate_text(seed, 20)));
    let cases = [
        create_link_case("a home page link", ["a.test/", "a.test/"], ["First", "Second"], HOUR),
        create_link_case("one link, a year apart", ["a.test/download"; 2], ["First", "Second"], 365 * DAY),
        create_link_case(
            "links that differ in the query",
            ["a.test/p?id=1", "a.test/p?id=2"],
            [LONG_HEADLINE; 2],
            HOUR,
        ),
        create_link_case(
            "one headline, after the window",
            ["a.test/1", "b.test/2"],
            [LONG_HEADLINE; 2],
            STORY_WINDOW_SECONDS + 1,
        ),
        create_content_case("a title of stop words", ["Weekly release notes for March 2027"; 2], ["", ""]),
        create_content_case(
            "a short headline and unrelated bodies",
            [SHORT_HEADLINE; 2],
            [&text, &other_text],
        ),
        create_content_case("a long headline and unrelated bodies", [LONG_HEADLINE; 2], [&text, &other_text]),
        create_content_case("a job title without bodies", ["Senior Software Engineer"; 2], ["", ""]),
        create_content_case(
            "a job title and short bodies",
            ["Senior Software Engineer"; 2],
            ["Acme is hiring in Berlin.", "Join Globex, remotely."],
        ),
        create_content_case(
            "two warnings from one template",
            ["Severe Thunderstorm Warning"; 2],
            [
                "The weather service has issued a severe thunderstorm warning for Cook County until this evening.",
                "The weather service has issued a severe thunderstorm warning for Lake County until this evening.",
            ],
        ),
        create_link_case(
            "one link, unrelated titles",
            ["a.test/tool"; 2],
            ["Show: my tool", "Why I left"],
            20 * DAY,
        ),
        create_link_case(
            "two releases of one project",
            ["a.test/tool"; 2],
            ["openssl 3.4.0", "openssl 3.4.1"],
            DAY,
        ),
        create_content_case(
            "two long warnings from one template",
            ["Severe Thunderstorm Warning"; 2],
            [&format!("{text} until 5 PM"), &format!("{text} until 9 PM")],
        ),
        create_content_case("untitled posts", ["", ""], [LONG_HEADLINE; 2]),
        create_content_case(
            "a text too short to be syndicated",
            ["First", "Second"],
            [&short_text, &short_text],
        ),
        create_content_case(
            "two notes with one long footer",
            ["First", "Second"],
            [&first_note, &second_note],
        ),
        Case {
            name: "one text on two pages of one host",
            posts: [create_post("a.test/1", "First", &text), create_post("a.test/2", "Second", &text)],
            seconds_apart: HOUR,
        },
    ];
    for Case { name, posts: [left, right], seconds_apart } in cases {
        assert!(find_story_evidence(&left, &right, seconds_apart).is_none(), "{name}");
        assert!(find_story_evidence(&right, &left, seconds_apart).is_none(), "{name}, reversed");
    }
}
