//! Following a page that has no feed, and handling its redesigns.

use serde_json::json;

use crate::support::{
    HOUR, Response, River, Server, generate_text, get_strings, make_app_shell, require_chromium,
};

fn make_title(number: i64) -> String {
    format!("Story {}", generate_text(number as u64, 4))
}

/// Returns a page with one `card` for each of `numbers`, with `{number}` and `{title}` replaced.
fn make_listing_page(card: &str, numbers: std::ops::RangeInclusive<i64>) -> Response {
    let cards: String = numbers
        .rev()
        .map(|number| card.replace("{number}", &number.to_string()).replace("{title}", &make_title(number)))
        .collect();
    Response::with_body(format!(
        "<!doctype html><title>Town News</title><nav><a href='/'>Home</a> <a href='/about'>About</a></nav><main>{cards}</main>"
    ))
}

const ORIGINAL_CARD: &str = "<article class='post'><h2><a href='/s/{number}'>{title}</a></h2><time>3 hours ago</time><p>About number {number}.</p></article>";
const REDESIGNED_CARD: &str = "<div class='teaser'><a class='go' href='/s/{number}'><b>{title}</b></a></div>";

fn create_scraping_river(selectors: &str) -> River {
    let river = River::new(&format!(
        "[[feed]]\nid = 'town'\nurl = '@/news'\n[feed.scrape]\nrender = 'never'\n{selectors}"
    ));
    river.server.set_response("/news", make_listing_page(ORIGINAL_CARD, 1..=8));
    assert_eq!(river.run_scheduled()["new"], 8);
    river
}

#[test]
fn add_writes_selectors_for_a_page_with_no_feed() {
    let river = River::new("");
    river.server.set_response("/news", make_listing_page(ORIGINAL_CARD, 1..=8));
    let output = river.run_command(&["add", &river.server.get_url("/news")]);
    assert!(output.stderr.contains(&make_title(8)) && output.stdout.contains("8 items"), "{}", output.stderr);
    assert!(river.read_file("feeds.toml").contains("[feed.scrape]\nitem = ["));
    let first_item = river.query_items("")[0].clone();
    river.server.set_response("/news", make_listing_page(&ORIGINAL_CARD.replace("About", "More on"), 2..=9));
    river.server.clear_requests();
    assert_eq!(river.force_next_run()["new"], 1);
    assert_eq!(river.server.take_paths(), ["/news"]);
    assert_eq!(
        json!([river.query_items("")[1]["id"], river.query_items("")[1]["published"]]),
        json!([first_item["id"], "2027-03-01T09:00:00Z"])
    );
}

#[test]
fn robots_txt_applies_to_pages_and_is_fetched_once_a_day() {
    let river = create_scraping_river("");
    river.server.set_response("/robots.txt", Response::with_body("User-agent: riverlet\nDisallow: /news"));
    river.server.clear_requests();
    river.force_next_run();
    assert_eq!(river.server.take_paths(), ["/news"]);
    for robots in [None, Some(Response::with_status(500))] {
        if let Some(response) = robots {
            river.server.set_response("/robots.txt", response);
        }
        river.advance_clock(25 * HOUR);
        assert!(river.run_command(&["run", "--force"]).stderr.contains("robots.txt"));
        assert_eq!(river.server.take_paths(), ["/robots.txt"]);
    }
}

#[test]
fn a_broken_page_holds_the_feed_with_one_alarm_until_it_recovers() {
    let tag_link_card = ORIGINAL_CARD.replace("/s/", "/tag/").replace("<time>3 hours ago</time>", "");
    for broken_page in [
        make_listing_page(REDESIGNED_CARD, 1..=8),
        make_listing_page(ORIGINAL_CARD, 1..=40),
        make_listing_page(ORIGINAL_CARD, 9..=9),
        make_listing_page(&tag_link_card, 1..=8),
        make_listing_page(&ORIGINAL_CARD.replace("{title}", "Read on, number {number}"), 1..=8),
        Response::with_body("<!doctype html><title>Just a moment</title><p>Wait"),
    ] {
        let river = create_scraping_river("item = 'article.post'");
        let webhook = Server::new();
        webhook.set_response("/", Response::with_body(""));
        river.append_file("feeds.toml", &format!("[[webhook]]\nurl = '{}'\n", webhook.get_url("/")));
        let before = river.query_items("");
        river.server.set_response("/news", broken_page);
        river.force_next_run();
        river.force_next_run();
        assert_eq!(
            (&river.get_feed("town")["status"], river.query_items(""), webhook.take_requests().len()),
            (&json!("held"), before, 1)
        );
        assert_eq!(river.get_feed("town")["title"], "Town News");
        river.server.set_response("/news", make_listing_page(ORIGINAL_CARD, 2..=9));
        assert_eq!(river.force_next_run()["new"], 1);
        if river.run_json(&["release", "town", "--list"]) != json!([]) {
            assert_eq!(river.get_feed("town")["status"], "held");
            river.run_command(&["release", "town", "--discard"]);
        }
        assert_eq!(river.get_feed("town")["status"], "ok");
    }
}

#[test]
fn a_redesign_gives_a_selector_proposal_that_repair_accepts() {
    let river = create_scraping_river("item = 'article.post' # by hand");
    let ids = get_strings(&river.query_items(""), "id");
    river.expect_failure(&["repair", "town", "--accept"], 2, &["no proposal"]);
    for last in 9..=13 {
        river.server.set_response("/news", make_listing_page(REDESIGNED_CARD, last - 7..=last));
        river.force_next_run();
    }
    let database = river.copy_database();
    assert_eq!(database.query_number("SELECT count(*) FROM snapshots"), 4);
    assert_eq!(database.query_number("SELECT sum(good) FROM snapshots"), 1);
    assert!(river.run_command(&["health"]).stdout.contains("riverlet repair town --accept"));

    assert_eq!(river.run_json(&["repair", "town", "--accept"])["new"], 5);
    assert!(
        river.read_file("feeds.toml").contains("teaser")
            && river.read_file("feeds.toml").contains("# by hand")
    );
    assert_eq!(
        (&river.get_feed("town")["status"], &get_strings(&river.query_items(""), "id")[5..]),
        (&json!("ok"), &ids[..])
    );
}

#[test]
fn release_accepts_a_larger_item_count() {
    let river = create_scraping_river("");
    river.server.set_response("/news", make_listing_page(ORIGINAL_CARD, 1..=40));
    river.force_next_run();
    river.run_command(&["release", "town"]);
    river.force_next_run();
    assert_eq!(json!([river.get_feed("town")["status"], river.get_feed("town")["total"]]), json!(["ok", 40]));
}

#[test]
fn a_page_that_replaces_all_items_is_held_only_until_it_adds_more() {
    let river = create_scraping_river("");
    river.server.set_response("/news", make_listing_page(ORIGINAL_CARD, 11..=18));
    assert_eq!(river.force_next_run()["new"], 8);
    let undated_card = ORIGINAL_CARD.replace("<time>3 hours ago</time>", "");
    river.server.set_response("/news", make_listing_page(&undated_card, 21..=28));
    assert_eq!(river.force_next_run()["held"], 8);
    river.server.set_response("/news", make_listing_page(&undated_card, 21..=30));
    assert_eq!(json!([river.force_next_run()["new"], river.get_feed("town")["status"]]), json!([10, "ok"]));
}

/// Returns a river whose one page loads six items with a script, and for which no browser is found.
fn create_app_river_without_browser() -> River {
    let river = River::new("[[feed]]\nid = 'app'\nurl = '@/app'\n[feed.scrape]");
    river.server.set_response("/app", make_app_shell("/cards").with_header("etag", "\"same\""));
    river.server.set_response("/cards", make_listing_page(ORIGINAL_CARD, 1..=6));
    river.set_env("CHROMIUM", "no-such-browser");
    river
}

#[test]
fn a_page_that_needs_a_missing_browser_reports_it() {
    assert!(create_app_river_without_browser().run_command(&["run"]).stderr.contains("install Chromium"));
}

#[test]
#[ignore = "needs chromium"]
fn chromium_renders_only_a_page_that_needs_it() {
    let chromium = require_chromium();
    let river = create_app_river_without_browser();
    assert_eq!(river.run_scheduled()["failed"], 1);
    river.set_env("CHROMIUM", &chromium);
    assert_eq!(river.force_next_run()["new"], 6);
    river.server.set_response("/cards", make_listing_page(ORIGINAL_CARD, 1..=7));
    assert_eq!(river.force_next_run()["new"], 1);
    river.server.set_response("/app", make_listing_page(ORIGINAL_CARD, 1..=8));
    river.server.clear_requests();
    assert_eq!(river.force_next_run()["new"], 1);
    assert_eq!(river.server.take_paths(), ["/app"]);
}

#[test]
fn new_selectors_drop_the_entries_that_the_old_ones_held() {
    let tag_links = (1..=8).map(|number| {
        format!("<article class='post'><h2><a href='/tag/{number}'>Tag {number}</a></h2></article>")
    });
    let cards = (2..=9).rev().map(|number| {
        REDESIGNED_CARD.replace("{number}", &number.to_string()).replace("{title}", &make_title(number))
    });
    let page = format!(
        "<!doctype html><title>Town News</title><main>{}</main>",
        cards.chain(tag_links).collect::<String>()
    );
    for is_edited_by_hand in [false, true] {
        let river = create_scraping_river("item = 'article.post'");
        river.server.set_response("/news", Response::with_body(page.clone()));
        assert_eq!(river.force_next_run()["held"], 8);
        if is_edited_by_hand {
            river.replace_in_file("feeds.toml", "article.post", "div.teaser");
            river.force_next_run();
        } else {
            river.run_command(&["repair", "town", "--selectors", r#"{"item": ["div.teaser"]}"#]);
        }
        assert_eq!(river.run_json(&["release", "town", "--list"]), json!([]));
        assert_eq!((&river.get_feed("town")["status"], river.query_titles("").len()), (&json!("ok"), 9));
    }
}
