//! What is redacted from a feed's items, inside and outside the private river.

use std::fs;

use serde_json::json;

use crate::support::{
    COMPLETIONS_PATH, HOUR, Post, Response, River, Server, SmtpServer, contains_text, generate_text,
    get_strings, make_completion, make_post, render_rss,
};

const TOKEN: &str = "x9Qk2LmZ7pRt4VwB8sNd";
const NEW_TOKEN: &str = "h3Jw8YcF5uKe2TgA6nMq";

fn format_enclosure_url(number: i64, token: &str) -> String {
    format!("http://cdn.test/{token}/{number}.mp3")
}

fn make_episode(number: i64, token: &str) -> Post {
    make_post(number)
        .with_id(format!("{token}-{number}"))
        .with_title(format!("Episode {number} for {token}"))
        .with_link(format!("http://blog.test/{number}?t={token}"))
        .with_body(format!("Your key is {token}. {}", generate_text(number as u64, 40)))
        .with_extra_xml(format!(
            "<enclosure url='{}' type='audio/mpeg'/>",
            format_enclosure_url(number, token)
        ))
}

fn read_output_feeds(river: &River) -> String {
    let names = river.list_files().into_iter().filter(|name| name.starts_with("site/feeds/"));
    names.map(|name| river.read_file(&name)).collect()
}

#[test]
fn ordinary_values_of_a_feed_url_are_left_in_items_mail_and_output_feeds() {
    for (query, value) in [
        ("access=open", "open"),
        ("session=2027", "2027"),
        ("code=7203", "7203"),
        ("key=budget-2027", "budget-2027"),
        ("since=${VALUE}", "2027-01-08"),
        ("channel_id=${VALUE}", "UCx9Qk2LmZ7pRt4VwB8sNd1a"),
    ] {
        let smtp = SmtpServer::new();
        let feed = format!("[[feed]]\nid = 'blog'\nurl = '@/blog?{query}'\nnotify = true\nmirror = true");
        let river = River::new(&(smtp.format_settings() + &feed));
        river.set_env("VALUE", value);
        river.update_blog(&[make_post(1)]);
        let title = format!("Courts re{value}");
        let link = format!("http://blog.test/{value}/2?{}", query.replace("${VALUE}", value));
        river.update_blog(&[make_post(2).with_title(&title).with_link(&link).with_body(value), make_post(1)]);

        let item = &river.query_items("")[0];
        assert_eq!((&item["title"], &item["url"]), (&json!(title), &json!(link)));
        assert!(item["content"].as_str().unwrap().contains(value));
        for text in [smtp.take_single_message().text, read_output_feeds(&river)] {
            assert!(text.contains(&title) && text.contains(&link) && !text.contains("${"), "{text}");
        }
    }
}

#[test]
fn add_stores_items_as_published_when_it_moves_an_ordinary_value_to_the_env_file() {
    let river = River::new("");
    river
        .server
        .publish_feed("/quotes", &[make_post(1).with_title("2330 rises").with_link("http://blog.test/2330")]);
    river.run_command(&["add", &river.server.get_url("/quotes?code=2330")]);
    let item = &river.query_items("")[0];
    assert_eq!((&item["title"], &item["url"]), (&json!("2330 rises"), &json!("http://blog.test/2330")));
}

#[test]
fn an_enclosure_keeps_its_token_only_in_the_private_river() {
    for (query, access) in
        [("token=${TOKEN}", "link"), (&format!("token={TOKEN}"), "link"), ("u=${PAID}", "encrypted")]
    {
        let (smtp, services) = (SmtpServer::new(), Server::new());
        services.set_response("/hook", Response::with_body(""));
        services.set_response(COMPLETIONS_PATH, make_completion("An episode is out. It has a guest."));
        let river = River::new(&format!(
            "{}[site]\naccess = '{access}'\n[summaries]\nendpoint = '{}'\nmodel = 'small'\n[[webhook]]\nurl = '{}'\n\
             [[feed]]\nid = 'blog'\nurl = '@/blog?{query}'\nnotify = true\nmirror = true\nsummarize = true",
            smtp.format_settings(),
            services.get_url("/v1"),
            services.get_url("/hook"),
        ));
        river.set_env("TOKEN", TOKEN);
        river.set_env("PAID", TOKEN);
        river.update_blog(&[make_episode(1, TOKEN)]);
        let document = render_rss(&[make_episode(2, TOKEN), make_episode(1, TOKEN)]);
        river
            .server
            .set_response("/blog", Response::with_body(document.replace("A Blog", &format!("For {TOKEN}"))));
        river.advance_clock(HOUR);
        let log = river.run_command(&["-vv", "run", "--force"]).stderr;

        let site = if access == "link" {
            Some(river.read_site_files())
        } else {
            river.decrypt_site_files(&river.get_link())
        };
        assert!(contains_text(&site.unwrap(), &format_enclosure_url(2, TOKEN)), "{query}");
        let requests = services.take_requests();
        let join_bodies = |path: &str| -> String {
            requests
                .iter()
                .filter(|request| request.path == path)
                .map(|request| request.body.as_str())
                .collect()
        };
        let mail = smtp.take_single_message();
        for text in [
            mail.subject + &mail.text + &mail.html,
            join_bodies("/hook"),
            join_bodies(COMPLETIONS_PATH),
            read_output_feeds(&river),
            log,
        ] {
            assert!(text.contains("Episode 2 for") && !text.contains(TOKEN), "{query}: {text}");
        }
    }
}

#[test]
fn a_former_token_stays_out_of_a_public_site_and_the_digest() {
    let smtp = SmtpServer::new();
    let feed = format!("[[feed]]\nid = 'blog'\nurl = '@/blog?token={TOKEN}'\nmirror = true\n");
    let river = River::new(&format!("{}[site]\naccess = 'public'\n{feed}", smtp.format_settings()));
    river.update_blog(&[make_episode(1, TOKEN).with_date(river.now.get())]);
    river.run_command(&["star", &river.find_item_id("")]);
    assert!(!river.site_contains("Episode 1"));

    river.replace_in_file("feeds.toml", &format!("?token={TOKEN}"), "");
    river.update_blog(&[make_post(2)]);
    assert!(river.site_contains("Episode 1 for") && !river.site_contains(TOKEN));

    river.run_command(&["remove", "blog"]);
    river.append_file("feeds.toml", "[digest]\nat = '14:30'\n");
    river.force_next_run();
    let digest = smtp.take_single_message().text;
    assert!(digest.contains("Episode 1 for") && !digest.contains(TOKEN), "{digest}");
}

#[test]
fn a_new_token_updates_the_enclosures_and_keeps_the_ids() {
    let river = River::new("[[feed]]\nid = 'blog'\nurl = '@/blog?token=${TOKEN}'\nmirror = true");
    river.set_env("TOKEN", TOKEN);
    river.update_blog(&[make_episode(2, TOKEN), make_episode(1, TOKEN)]);
    let ids = get_strings(&river.query_items(""), "id");

    river.set_env("TOKEN", NEW_TOKEN);
    let report = river.update_blog(&[make_episode(2, NEW_TOKEN)]);
    assert_eq!((&report["new"], &report["updated"]), (&json!(0), &json!(0)));
    let items = river.query_items("");
    assert_eq!(get_strings(&items, "id"), ids);
    assert_eq!(items[0]["enclosures"][0]["url"], format_enclosure_url(2, NEW_TOKEN));
    let output_feeds = read_output_feeds(&river);
    assert!(
        output_feeds.contains("Episode 1")
            && !output_feeds.contains(TOKEN)
            && !output_feeds.contains(NEW_TOKEN)
    );

    fs::remove_dir_all(river.get_path("data")).unwrap();
    river.force_next_run();
    assert_eq!(get_strings(&river.query_items(""), "id"), ids[..1]);
}

#[test]
fn a_value_that_is_later_declared_a_token_is_redacted_from_the_listed_items() {
    let river = River::new("[[feed]]\nid = 'blog'\nurl = '@/blog?u=plain-words'\nmirror = true");
    river.update_blog(&[make_episode(1, "plain-words")]);
    assert!(read_output_feeds(&river).contains("plain-words"));

    river.set_env("TOKEN", "plain-words");
    river.replace_in_file("feeds.toml", "plain-words", "${TOKEN}");
    assert_eq!(river.force_next_run()["new"], 0);
    let output_feeds = read_output_feeds(&river);
    assert!(output_feeds.contains("Episode 1 for") && !output_feeds.contains("plain-words"));
}

#[test]
fn a_short_path_token_that_an_enclosure_repeats_stays_out_of_a_public_site() {
    for (segment, is_published) in
        [("WZvMWxJnfq3I5CrW", false), ("nAbnBEoonCrb", false), ("MyGreatShow", true)]
    {
        let river =
            River::new(&format!("[site]\naccess = 'public'\n[[feed]]\nid = 'show'\nurl = '@/{segment}/rss'"));
        let enclosure_url = format_enclosure_url(1, segment);
        let episode =
            make_post(1).with_extra_xml(format!("<enclosure url='{enclosure_url}' type='audio/mpeg'/>"));
        river.server.publish_feed(&format!("/{segment}/rss"), &[episode]);
        river.run_scheduled();
        assert_eq!(river.query_items("")[0]["enclosures"][0]["url"], enclosure_url);
        assert_eq!(river.site_contains(segment), is_published, "{segment}");
    }
}
