//! Summaries, with a loopback server in the role of the model.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::json;

use crate::support::{
    COMPLETIONS_PATH, HOUR, Post, Response, River, START, Server, SmtpServer, generate_text, iter_array,
    make_completion, make_post,
};

const VALID_SUMMARY: &str = "The bridge <b>closed</b> on Monday after a storm. Repairs will take 6 weeks.";

fn make_long_post(number: i64) -> Post {
    make_post(number).with_body(format!("Repairs will take 6 weeks. {}", generate_text(number as u64, 40)))
}

/// Makes `model` return a valid summary, and returns a river that uses it.
fn create_river_with_model(model: &Server, settings: &str) -> River {
    model.set_response(COMPLETIONS_PATH, make_completion(VALID_SUMMARY));
    River::new(&format!("[summaries]\nendpoint = '{}'\nmodel = 'small'\n{settings}", model.get_url("/v1")))
}

#[test]
fn each_story_is_summarised_once_and_private_feeds_only_when_enabled() {
    let model = Server::new();
    let river = create_river_with_model(&model, "key = 'sesame'");
    river.add_feed("blog", &[make_long_post(1)], "");
    river.add_feed("copy", &[make_long_post(1)], "");
    river.add_feed("diary", &[make_long_post(2)], "private = true");
    river.run_scheduled();
    river.force_next_run();
    let requests = model.take_requests();
    assert_eq!((requests.len(), requests[0].get_header("authorization")), (1, Some("Bearer sesame")));
    assert!(
        requests[0].parse_json()["response_format"]["json_schema"]["schema"].is_object()
            && requests[0].body.contains("Post 1")
    );
    let front_page = river.read_front_page();
    assert!(
        front_page.contains("The bridge &lt;b&gt;closed")
            && front_page.to_lowercase().contains("machine-written")
    );

    river.run_command(&["set", "diary", "summarize", "true"]);
    river.run_scheduled();
    assert_eq!(
        (model.take_requests().len(), &river.query_items("feed:diary")[0]["summary"]),
        (1, &json!(VALID_SUMMARY))
    );
    // The same text under another link comes from the cache.
    river.server.publish_feed(
        "/diary",
        &[
            make_long_post(2),
            make_long_post(2).with_id("again").with_link("http://blog.test/again").with_date(START),
        ],
    );
    assert_eq!(river.force_next_run()["new"], 1);
    assert_eq!(
        (model.take_requests().len(), &river.query_items("feed:diary")[0]["summary"]),
        (0, &json!(VALID_SUMMARY))
    );
}

#[test]
fn an_invalid_summary_is_retried_with_its_errors_up_to_three_attempts() {
    let model = Server::new();
    let river = create_river_with_model(&model, "");
    model.set_response(
        COMPLETIONS_PATH,
        make_completion("The bridge closed on Monday after a storm. Repairs will take 9 weeks."),
    );
    river.add_feed("blog", &[make_long_post(1)], "");
    river.run_scheduled();
    let requests = model.take_requests();
    assert!(requests.len() == 2 && requests[1].body.contains("the number 9 is not in the article"));
    river.force_next_run();
    river.force_next_run();
    assert_eq!(model.take_requests().len(), 1);
    assert!(river.site_contains("\"summaryPending\":true") && !river.site_contains("9 weeks"));
    model.set_response(COMPLETIONS_PATH, make_completion(VALID_SUMMARY));
    assert_eq!(river.run_json(&["summarize"])["written"], 1);
}

#[test]
fn a_slow_or_failing_model_blocks_neither_the_site_nor_mail() {
    let smtp = SmtpServer::new();
    let model = Server::new();
    let river = create_river_with_model(&model, &format!("budget = '1s'\n{}", smtp.format_settings()));
    river.add_feed("blog", &[], "notify = true");
    river.run_scheduled();
    for (number, response) in (1..).zip([
        Response::with_status(503),
        Response::with_body("<html>"),
        Response::with_body(" ").repeat_body(50, Duration::from_millis(100)),
        Response::with_status(401),
    ]) {
        model.set_response(COMPLETIONS_PATH, response);
        river.server.publish_feed("/blog", &[make_long_post(number)]);
        river.advance_clock(HOUR);
        assert!(river.run_command(&["run", "--force"]).stderr.contains("the summary model cannot be used"));
        assert!(
            smtp.take_single_message().text.contains("Repairs will take")
                && river.site_contains(&format!("Post {number}"))
        );
    }
    // Those failures do not count as attempts.
    model.set_response(COMPLETIONS_PATH, make_completion(VALID_SUMMARY));
    river.force_next_run();
    assert!(iter_array(&river.query_items("")).all(|item| item["summary"] == VALID_SUMMARY));
}

#[test]
fn alerted_items_are_summarised_first_with_two_concurrent_requests_up_to_max() {
    let smtp = SmtpServer::new();
    let model = Server::new();
    let river = create_river_with_model(&model, &format!("max = 4\n{}", smtp.format_settings()));
    let active_count = AtomicUsize::new(0);
    let peak_count = Arc::new(AtomicUsize::new(0));
    let shared_peak_count = peak_count.clone();
    model.set_handler(COMPLETIONS_PATH, move |_| {
        shared_peak_count.fetch_max(active_count.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(300));
        active_count.fetch_sub(1, SeqCst);
        make_completion(VALID_SUMMARY)
    });
    river.add_rule("oldest", "title:1", "alert");
    river.add_feed("blog", &[], "");
    river.run_scheduled();
    river.update_blog(
        &(1..=9).map(|number| make_long_post(number).with_date(START + 60 * number)).collect::<Vec<_>>(),
    );
    assert_eq!((model.take_requests().len(), peak_count.load(SeqCst)), (4, 2));
    assert!(smtp.take_single_message().text.contains("Machine-written summary: The bridge"));
}

#[test]
fn purging_an_item_deletes_its_cached_summary() {
    let model = Server::new();
    let river = create_river_with_model(&model, "");
    river.add_feed("blog", &[make_long_post(1)], "");
    river.run_scheduled();
    let count_summaries = || river.copy_database().query_number("SELECT count(*) FROM summaries");
    assert_eq!(count_summaries(), 1);
    river.run_command(&["remove", "blog", "--purge"]);
    assert_eq!(count_summaries(), 0);
}
