//! Webhooks and the selection of channels.

use serde_json::json;

use crate::support::{Response, River, Server, generate_text, get_strings, make_post, make_posts};

const KINDS: [&str; 4] = ["json", "slack", "discord", "ntfy"];

fn start_webhooks() -> [Server; 4] {
    KINDS.map(|_| Server::new())
}

/// Returns a river that alerts to one webhook of each of `KINDS`, after its first run.
fn create_river_with_webhooks(webhooks: &[Server; 4]) -> River {
    let river = River::new("[site]\nurl = 'https://river.test/'");
    for (kind, webhook) in KINDS.iter().zip(webhooks) {
        webhook.set_response("/", Response::with_body(""));
        webhook.set_response("/topic", Response::with_body(""));
        river.append_file(
            "feeds.toml",
            &format!("[[webhook]]\nkind = '{kind}'\nurl = '{}'\n", webhook.get_url("/topic")),
        );
    }
    river.add_feed("blog", &make_posts(1..=1), "notify = true");
    river.run_scheduled();
    river
}

#[test]
fn each_service_gets_its_own_payload_within_its_size_limit_and_without_mentions() {
    let webhooks = start_webhooks();
    let river = create_river_with_webhooks(&webhooks);
    let hostile_post = make_post(30)
        .with_title("")
        .with_extra_xml("<title><![CDATA[@everyone &lt;!channel&gt; [x](http://evil.test) & co]]></title>");
    let long_posts = (2..30).rev().map(|number| {
        make_post(number).with_title(format!("{} 日本語の題名", generate_text(number as u64, 20)))
    });
    river.update_blog(&[hostile_post].into_iter().chain(long_posts).collect::<Vec<_>>());
    let [json, slack, discord, ntfy] = webhooks.map(|webhook| webhook.take_requests().remove(0));
    assert!(
        [&json, &slack, &discord, &ntfy]
            .iter()
            .all(|request| !request.body.contains(&river.get_path_token()))
    );

    assert_eq!(
        (
            get_strings(&json.parse_json()["items"], "title").len(),
            &json.parse_json()["causes"][0]["overflow"]
        ),
        (20, &json!(9))
    );
    let text = slack.parse_json()["text"].as_str().unwrap().to_owned();
    assert!(
        text.contains("<http://blog.test/30|@everyone &lt;!channel&gt;") && text.contains("&amp; co"),
        "{text}"
    );
    let content = discord.parse_json()["content"].as_str().unwrap().to_owned();
    assert!(
        content.chars().count() <= 2000 && !content.contains("@everyone") && content.contains(r"\[x\]"),
        "{content}"
    );
    assert!(content.contains(&format!("{} more from feed blog", 29 - content.matches('•').count())));
    assert_eq!(
        (discord.path.as_str(), &discord.parse_json()["allowed_mentions"]),
        ("/topic?wait=true", &json!({ "parse": [] }))
    );
    assert_eq!((ntfy.path.as_str(), &ntfy.parse_json()["topic"]), ("/", &json!("topic")));
    assert!(ntfy.body.len() <= 4096 && ntfy.body.contains("http://blog.test/30"));
}

#[test]
fn a_failing_channel_is_retried_without_repeating_the_others() {
    let webhooks = start_webhooks();
    let river = create_river_with_webhooks(&webhooks);
    webhooks[1].set_response("/topic", Response::with_status(429).with_header("retry-after", 600));
    river.server.publish_feed("/blog", &make_posts(1..=2));
    assert!(!river.expect_failure(&["run", "--force"], 3, &["slack: HTTP 429"]).stderr.contains("/topic"));
    assert_eq!(webhooks.each_ref().map(|webhook| webhook.take_requests().len()), [1; 4]);
    webhooks[1].set_response("/topic", Response::with_body(""));
    river.expect_failure(&["notify"], 3, &["Retry-After expires in"]);
    river.expect_failure(&["health", "--check"], 1, &[]);
    river.advance_clock(700);
    river.run_command(&["notify"]);
    assert_eq!(webhooks.each_ref().map(|webhook| webhook.take_requests().len()), [0, 1, 0, 0]);
    river.run_command(&["notify", "--test"]);
    assert!(webhooks.iter().all(|webhook| webhook.take_requests()[0].body.contains("This is a test")));
}

#[test]
fn a_rule_or_a_feed_selects_its_channels() {
    let webhooks = start_webhooks();
    let river = create_river_with_webhooks(&webhooks);
    river.run_command(&["set", "blog", "channel", "json"]);
    river.add_rule("urgent", "title:3", "alert");
    river.append_file("rules.toml", "channel = ['ntfy', 'slack']\n");
    river.update_blog(&make_posts(1..=3));
    let delivered = webhooks.map(|webhook| {
        webhook
            .take_requests()
            .first()
            .map(|request| ["Post 2", "Post 3"].map(|title| request.body.contains(title)))
    });
    assert_eq!(delivered, [Some([true, false]), Some([false, true]), None, Some([false, true])]);
}
