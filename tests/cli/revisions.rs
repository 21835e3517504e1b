//! Edited items: their earlier versions, `explain` and `split --edit`.

use serde_json::{Value, json};

use crate::support::{
    COMPLETIONS_PATH, DAY, Post, Response, River, Server, SmtpServer, generate_text, get_strings,
    make_completion, make_post,
};

const RETRACTION: &str = "This order was sent in error and is cancelled.";

fn make_order() -> Post {
    make_post(1).with_body(format!("Evacuate now. {}", generate_text(1, 58)))
}

fn explain_newest_item(river: &River) -> Value {
    river.run_json(&["explain", &river.find_item_id("")])
}

#[test]
fn a_retraction_replaces_the_text_and_the_earlier_text_is_kept() {
    let river = River::with_blog(&[make_order()], "", "");
    assert!(river.query_items("")[0]["revised"].is_null());
    assert_eq!(river.update_blog(&[make_order().with_body(RETRACTION)])["updated"], 1);
    let item = &river.query_items("")[0];
    assert_eq!((&item["content"], item["revised"].is_string()), (&json!(RETRACTION), true));
    assert!(river.query_titles("evacuate").is_empty() && river.read_front_page().contains(">Updated<"));

    let explanation = explain_newest_item(&river);
    assert_eq!(get_strings(&explanation["decisions"], "kind"), ["backlog", "edited"]);
    assert_eq!(get_strings(&explanation["revisions"], "content"), [make_order().body]);
    let text = river.run_command(&["explain", item["id"].as_str().unwrap()]).stdout;
    assert!(text.contains("unchanged: id, link, title, date") && text.contains("Evacuate now."), "{text}");

    let copy = River::new("");
    copy.write_file("river.json", &river.run_command(&["export", "--format", "json"]).stdout);
    copy.run_command(&["import", "river.json"]);
    assert_eq!(explain_newest_item(&copy), explanation);
}

#[test]
fn a_public_site_and_output_feeds_omit_earlier_versions() {
    let river = River::with_blog(&[make_order()], "mirror = true", "[site]\naccess = 'public'");
    river.update_blog(&[make_order().with_body(RETRACTION)]);
    // Superseded files stay for a day.
    river.advance_clock(2 * DAY);
    river.force_next_run();
    assert!(river.site_contains(RETRACTION) && !river.site_contains("Evacuate"));
}

#[test]
fn a_retraction_replaces_the_full_text_even_if_the_page_is_unchanged() {
    let river = River::new("");
    let page = format!("<article><p>{} {}</p></article>", make_order().body, generate_text(2, 300));
    river.server.set_response("/order", Response::with_body(page));
    let order = make_order().with_link(river.server.get_url("/order"));
    river.add_feed("blog", std::slice::from_ref(&order), "full_text = true");
    river.run_scheduled();
    river.add_rule("later", "evacuate", "mute");
    river.update_blog(&[order.clone().with_body(format!("{} Corrected.", order.body))]);
    assert!(river.query_titles("is:muted").is_empty());
    assert!(explain_newest_item(&river)["content"].as_str().unwrap().contains(&generate_text(2, 300)));
    river.update_blog(&[order.with_body(RETRACTION)]);
    let explanation = explain_newest_item(&river);
    assert_eq!(explanation["content"], RETRACTION);
    assert!(explanation["revisions"][0]["content"].as_str().unwrap().contains(&generate_text(2, 300)));
}

#[test]
fn changing_counters_are_stored_quietly() {
    let variants: [fn(i64) -> Post; 3] = [
        |hour| make_order().with_body(format!("{} Points: {hour}, {hour} comments", make_order().body)),
        |hour| make_order().with_title(format!("Post 1 ({hour} points)")),
        |hour| make_order().with_extra_xml(format!("<enclosure url='http://blog.test/1.mp3?t={hour}'/>")),
    ];
    for make_variant in variants {
        let model = Server::new();
        model.set_response(
            COMPLETIONS_PATH,
            make_completion("People must evacuate now. The order applies to all."),
        );
        let settings = format!("[summaries]\nendpoint = '{}'\nmodel = 'small'", model.get_url("/v1"));
        let river = River::with_blog(&[make_variant(1)], "", &settings);
        assert_eq!(model.take_requests().len(), 1);
        for hour in [2, 777] {
            assert_eq!(river.update_blog(&[make_variant(hour)])["updated"], 0);
        }
        let explanation = explain_newest_item(&river);
        let stored_text =
            format!("{}{}{}", explanation["title"], explanation["content"], explanation["enclosures"]);
        assert!(stored_text.contains("777"), "{stored_text}");
        assert!(explanation["revised"].is_null() && explanation["revisions"][1].is_null());
        assert!(model.take_requests().is_empty() && river.read_manifest()["patch"].is_null());
    }
}

#[test]
fn revisions_and_decisions_are_bounded() {
    let river = River::with_blog(&[make_order()], "", "");
    for seed in 0..20 {
        river.server.publish_feed("/blog", &[make_order().with_body(generate_text(seed, 9))]);
        river.run_command(&["fetch", "--force"]);
    }
    let explanation = explain_newest_item(&river);
    let (revisions, kinds) =
        (get_strings(&explanation["revisions"], "content"), get_strings(&explanation["decisions"], "kind"));
    assert_eq!((revisions.len(), &revisions[0]), (5, &make_order().body));
    assert_eq!((kinds.len(), kinds[0].as_str()), (16, "backlog"));
}

#[test]
fn each_monthly_release_is_a_new_item_that_alerts() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&[], "notify = true", &smtp.format_settings());
    for patch in 0..4 {
        river.advance_clock(30 * DAY);
        let title = format!("openssl 3.4.{patch}");
        river.update_blog(&[make_order().with_id(&title).with_title(&title).with_date(river.now.get())]);
        assert!(smtp.take_single_message().subject.contains(&title));
        assert_eq!(get_strings(&river.run_json(&["read"]), "title"), [title]);
    }
}

#[test]
fn split_makes_the_last_edit_an_item_of_its_own() {
    let river = River::with_blog(&[make_order()], "", "");
    let id = river.find_item_id("");
    river.expect_failure(&["split", &id, "--edit"], 2, &["no earlier version"]);
    river.run_command(&["read"]);
    let later_post = make_order().with_title("Another post").with_body(RETRACTION);
    river.update_blog(std::slice::from_ref(&later_post));
    river.expect_failure(&["split", &id], 2, &["no other item", "--edit"]);

    let new_id = river.run_json(&["split", &id, "--edit"])["new_id"].clone();
    let report = river.update_blog(&[later_post.with_body("Edited again")]);
    assert_eq!(json!([report["new"], report["updated"]]), json!([0, 1]));
    let items = river.query_items("");
    let summarize_item = |index: usize| json!(["id", "content", "read"].map(|key| &items[index][key]));
    assert_eq!(summarize_item(0), json!([new_id, "Edited again", false]));
    assert_eq!(summarize_item(1), json!([id, make_order().body, true]));
}
