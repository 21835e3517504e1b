//! Sent, queued and silenced notifications in a released database.

use super::fixture::{Fixture, LAST_RUN_TIME, assert_json_includes, read_expected};
use super::publishers::{LAST_REVISION, make_blog_posts, make_feed_posts, make_news_post};
use crate::support::{DAY, HOUR, get_strings};

/// Asserts that the webhook receives its queued message, then its pending alert, and that nothing else is sent.
#[track_caller]
pub fn check_queue_is_delivered_once(fixture: &Fixture) {
    fixture.publishers.publish_reformatted();
    for _ in 0..4 {
        fixture.river.force_next_run();
    }
    let messages = fixture.take_webhook_messages();
    assert_eq!(messages.len(), 2, "{messages:#?}");
    assert_json_includes(&messages[0], &read_expected("queued-message"), "message");
    assert_eq!(get_strings(&messages[0]["items"], "title"), ["Volcano 2"]);
    assert_eq!(get_strings(&messages[1]["items"], "title"), ["Volcano 3"]);
    assert!(messages[1]["alarms"].as_array().unwrap().is_empty(), "{}", messages[1]);
    let mails = fixture.smtp.take_messages();
    assert!(mails.is_empty(), "{mails:#?}");
}

#[test]
fn the_queued_message_is_sent_once_and_no_alert_alarm_or_digest_is_repeated() {
    check_queue_is_delivered_once(&Fixture::new());
}

#[test]
fn the_digest_resumes_on_the_next_day() {
    let fixture = Fixture::new();
    fixture.river.server.publish_feed("/wire", &[make_news_post(20).with_title("Next day")]);
    fixture.river.advance_clock(DAY - HOUR);
    fixture.river.run_command(&["run", "--force"]);
    assert!(fixture.smtp.take_single_message().text.contains("Next day"));
}

#[test]
fn the_stored_retry_after_of_a_webhook_applies() {
    let fixture = Fixture::new();
    fixture.river.now.set(LAST_RUN_TIME + 120);
    fixture.river.expect_failure(&["notify"], 3, &[]);
    assert!(!fixture.publishers.webhook.has_requests());
}

#[test]
fn a_new_alert_waits_for_the_interval_since_the_last_stored_message() {
    let fixture = Fixture::new();
    fixture.river.server.publish_feed("/blog", &make_blog_posts(LAST_REVISION + 1));
    fixture.river.run_command(&["run", "--force"]);
    assert!(fixture.smtp.take_messages().is_empty());
    fixture.river.force_next_run();
    assert!(fixture.smtp.take_single_message().subject.contains("Volcano 4"));
}

#[test]
fn a_silenced_rule_stays_silenced_until_it_is_enabled() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    river.server.publish_feed("/aged", &make_feed_posts("noise", 3..=3));
    assert_eq!(river.force_next_run()["new"], 1);
    assert!(fixture.smtp.take_messages().is_empty());
    river.run_command(&["rules", "enable", "noisy"]);
    river.server.publish_feed("/aged", &make_feed_posts("noise", 3..=4));
    river.force_next_run();
    assert!(fixture.smtp.take_single_message().subject.contains("noise 4"));
}
