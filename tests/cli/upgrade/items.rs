//! Items, marks and held entries in a released database.

use serde_json::json;

use super::fixture::{FIXTURE_TIME, Fixture, assert_json_includes, read_expected};
use super::publishers::{
    PURGED_ITEM_COUNT, STORY_TITLE, make_feed_posts, make_report_post, render_listing_page,
};
use crate::support::{COMPLETIONS_PATH, Response, get_strings, make_post};

#[test]
fn read_only_commands_have_the_released_output_before_and_after_a_write() {
    let fixture = Fixture::new();
    for _ in 0..2 {
        fixture.check_items_and_feeds();
        assert_json_includes(&fixture.read_health(), &read_expected("health"), "health");
        assert_json_includes(&fixture.river.run_json(&["log", "blog"]), &read_expected("log"), "log");
        fixture.river.run_command(&["build"]);
    }
    assert_eq!(fixture.river.check_consistency().len(), read_expected("items").as_array().unwrap().len());
    assert_eq!(
        fixture.river.copy_database().query_number("SELECT count(*) FROM pragma_foreign_key_check"),
        0
    );
}

#[test]
fn refetching_repeats_no_item_and_restores_no_pruned_item() {
    let fixture = Fixture::new();
    // Without `keep`, a restored item would not be pruned again.
    fixture.river.replace_in_file("feeds.toml", "keep = 2\n", "");
    fixture.check_refetch_changes_nothing();
    assert_eq!(fixture.river.query_titles("feed:pruned"), ["pruned 5", "pruned 4"]);
}

#[test]
fn items_get_the_released_ids_when_the_database_is_lost() {
    let fixture = Fixture::without_database();
    fixture.river.run_command(&["fetch"]);
    let expected_ids = get_strings(&read_expected("items"), "id");
    for feed in ["blog", "journal", "paid", "town", "positional", "undated"] {
        let ids = get_strings(&fixture.river.query_items(&format!("feed:{feed}")), "id");
        assert!(!ids.is_empty() && ids.iter().all(|id| expected_ids.contains(id)), "{feed}: {ids:?}");
    }
}

#[test]
fn held_entries_stay_held_until_released() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    fixture.publishers.publish_reformatted();
    river.run_command(&["fetch", "--force"]);
    assert_eq!(river.get_feed("flood")["status"], "held");
    assert_eq!(river.query_titles("feed:flood"), ["flood 2", "flood 1"]);
    river.run_command(&["release", "flood"]);
    assert_eq!(river.get_feed("flood")["status"], "ok");
    assert_eq!(river.query_titles("feed:flood").len(), 12);
}

#[test]
fn held_entries_are_released_with_their_stored_ids_and_content() {
    let fixture = Fixture::new();
    fixture.river.run_command(&["release", "flood"]);
    let items = fixture.river.query_items("feed:flood");
    for field in ["id", "title", "url", "content", "published"] {
        assert_eq!(get_strings(&items, field), get_strings(&read_expected("items-after-release"), field));
    }
}

#[test]
fn a_stored_selector_proposal_can_be_accepted() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    let ids = get_strings(&river.query_items("feed:redesigned"), "id");
    assert_eq!(river.run_json(&["repair", "redesigned", "--accept"])["new"], 0);
    assert!(river.read_file("feeds.toml").contains("teaser"));
    assert_eq!(river.get_feed("redesigned")["status"], "ok");
    assert_eq!(get_strings(&river.query_items("feed:redesigned"), "id"), ids);
}

#[test]
fn stored_history_decides_whether_new_entries_are_held() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    let undated: Vec<_> =
        make_feed_posts("undated", 21..=30).into_iter().map(|post| post.with_date(None)).collect();
    river.server.publish_feed("/undated", &undated);
    river.server.set_response("/town", Response::with_body(render_listing_page("town", 1..=30)));
    river.run_command(&["fetch", "--force"]);
    assert_eq!(river.get_feed("undated")["total"], 30);
    assert_json_includes(&river.get_feed("town"), &json!({ "status": "held", "total": 4 }), "town");
}

#[test]
fn a_new_feed_joins_a_stored_story() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    river.add_feed("third", &[make_post(6).with_title(STORY_TITLE).with_link("http://third.test/6")], "");
    river.run_command(&["fetch"]);
    let story_items = river.query_items("title:harbour");
    let primary_ids: Vec<_> =
        get_strings(&story_items, "same_as").into_iter().filter(|id| !id.is_empty()).collect();
    assert!(primary_ids.len() == 2 && primary_ids[0] == primary_ids[1], "{story_items}");
}

#[test]
fn the_arrival_numbers_of_purged_items_are_not_reused() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    let query_last_arrival = || river.copy_database().query_number("SELECT max(n) FROM items");
    let last_arrival = query_last_arrival();
    river.add_feed("added", &make_feed_posts("added", 1..=1), "");
    assert_eq!(river.run_json(&["fetch"])["new"], 1);
    assert_eq!(query_last_arrival(), last_arrival + PURGED_ITEM_COUNT + 1);
}

#[test]
fn a_stored_summary_is_reused_for_the_same_text() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    let stored_item = river.query_items("feed:summarised")[0].take();
    assert!(stored_item["summary"].is_string(), "{stored_item}");
    let repost =
        make_report_post().with_id("repost").with_link("http://summarised.test/2").with_date(FIXTURE_TIME);
    river.server.publish_feed("/summarised", &[repost, make_report_post()]);
    assert_eq!(river.force_next_run()["new"], 1);
    assert_eq!(river.query_items("feed:summarised")[0]["summary"], stored_item["summary"]);
    assert!(!river.server.take_paths().iter().any(|path| path == COMPLETIONS_PATH));
}
