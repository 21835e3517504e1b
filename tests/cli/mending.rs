//! Items that an earlier release stored with placeholders are corrected at the next fetch.

use rusqlite::Connection;
use serde_json::json;

use crate::support::{Post, Response, River, Server, SmtpServer, get_strings, make_article_page, make_post};

const TOKEN: &str = "x9Qk2LmZ7pRt4VwB8sNd";

/// `word` and `token` occur in the id, the link and the content.
fn make_posts_with(word: &str, token: &str) -> Vec<Post> {
    let make_post_with = |number| {
        make_post(number)
            .with_id(format!("re{word}-{number}"))
            .with_title(format!("Courts re{word} {number}"))
            .with_link(format!("http://blog.test/?p=re{word}-{number}"))
            .with_body(format!("Doors {word} at {number}"))
            .with_extra_xml(format!(
                "<enclosure url='http://cdn.test/{number}.mp3?t={token}' type='audio/mpeg'/>"
            ))
    };
    vec![make_post_with(2), make_post_with(1)]
}

/// Publishes `posts` with an entity tag, and answers every conditional request with 304.
fn publish_with_etag(river: &River, posts: &[Post]) {
    let response = Response::with_feed(posts).with_header("etag", "\"1\"");
    river.server.set_handler("/blog", move |request| match request.get_header("if-none-match") {
        Some(_) => Response::with_status(304),
        None => response.clone(),
    });
}

/// Returns a river that has fetched `published` and stored it as `damaged`, as an earlier release did.
fn create_damaged_river(settings: &str, published: &[Post], damaged: &[Post]) -> River {
    let (river, reference) = (River::new(settings), River::new(settings));
    for (river, posts) in [(&river, damaged), (&reference, published)] {
        river.set_env("TOKEN", TOKEN);
        publish_with_etag(river, posts);
        river.run_scheduled();
    }
    let connection = Connection::open(river.get_path("data/riverlet.db")).unwrap();
    connection.execute("ATTACH ? AS reference", [reference.get_path("data/riverlet.db").to_str()]).unwrap();
    let sql = "
        UPDATE main.known AS entry SET fingerprint = (SELECT fingerprint FROM reference.known WHERE date = entry.date);
        UPDATE main.feeds SET state = json_set(
            json_remove(state, '$.mended_secrets_hash'),
            '$.body_hash', json((SELECT state -> 'body_hash' FROM reference.feeds))
        );";
    connection.execute_batch(sql).unwrap();
    publish_with_etag(&river, published);
    river
}

fn create_default_river(smtp: &SmtpServer) -> River {
    let feed =
        "[[feed]]\nid = 'blog'\nurl = '@/blog?access=open&token=${TOKEN}'\nnotify = true\nmirror = true";
    let damaged_posts = make_posts_with("${SECRET}", "${TOKEN}");
    create_damaged_river(&(smtp.format_settings() + feed), &make_posts_with("open", TOKEN), &damaged_posts)
}

#[test]
fn an_unchanged_feed_is_mended_once_with_its_ids_and_marks() {
    let smtp = SmtpServer::new();
    let river = create_default_river(&smtp);
    let ids = get_strings(&river.query_items(""), "id");
    river.run_command(&["star", &ids[0]]);
    river.run_command(&["read", "title:1"]);

    let report = river.force_next_run();
    assert_eq!((&report["new"], &report["updated"]), (&json!(0), &json!(0)));
    let items = river.query_items("");
    assert_eq!(get_strings(&items, "id"), ids);
    assert_eq!(get_strings(&items, "title"), ["Courts reopen 2", "Courts reopen 1"]);
    assert_eq!(items[0]["url"], "http://blog.test/?p=reopen-2");
    assert_eq!(items[0]["enclosures"][0]["url"], format!("http://cdn.test/2.mp3?t={TOKEN}"));
    assert_eq!((&items[0]["starred"], &items[1]["read"]), (&json!(true), &json!(true)));
    assert!(!river.run_json(&["export", "--format", "json"])["marks"].to_string().contains("${"));
    let mirror = river.list_files().into_iter().find(|name| name.ends_with("blog.rss")).unwrap();
    assert!(
        river.read_file(&mirror).contains("Courts reopen 2") && !river.read_file(&mirror).contains(TOKEN)
    );

    river.server.clear_requests();
    river.force_next_run();
    assert!(river.server.take_requests()[0].get_header("if-none-match").is_some());

    let mut posts = make_posts_with("open", TOKEN);
    posts[0].body = "Corrected".to_owned();
    assert_eq!(river.update_blog(&posts)["new"], 0);
    assert!(smtp.take_messages().is_empty());
}

#[test]
fn an_entry_that_changed_since_it_was_damaged_does_not_repeat() {
    let smtp = SmtpServer::new();
    let river = create_default_river(&smtp);
    let ids = get_strings(&river.query_items(""), "id");
    let mut posts = make_posts_with("open", TOKEN);
    posts[0].title = "Another headline".to_owned();
    posts[0].body = "Rewritten".to_owned();
    posts[1].extra_xml += "<comments>3</comments>";

    let report = river.update_blog(&posts);
    assert_eq!((&report["new"], &report["updated"]), (&json!(0), &json!(1)));
    let items = river.query_items("");
    assert_eq!(get_strings(&items, "id"), ids);
    assert_eq!(get_strings(&items, "title"), ["Another headline", "Courts reopen 1"]);
    assert!(smtp.take_messages().is_empty());
}

#[test]
fn after_the_url_has_changed_words_are_mended_and_a_former_token_is_not() {
    let settings = "[[feed]]\nid = 'blog'\nurl = '@/blog'";
    let published =
        [make_post(2).with_title("Courts reopen"), make_post(1).with_title(format!("Key {TOKEN}"))];
    let damaged = [make_post(2).with_title("Courts re${SECRET}"), make_post(1).with_title("Key ${TOKEN}")];
    let river = create_damaged_river(settings, &published, &damaged);
    assert_eq!(river.force_next_run()["new"], 0);
    assert_eq!(river.query_titles(""), ["Courts reopen", "Key ${TOKEN}"]);
}

#[test]
fn damaged_full_text_is_fetched_again() {
    let settings = "[[feed]]\nid = 'blog'\nurl = '@/blog?access=open'\nfull_text = true";
    let publisher = Server::new();
    publisher.set_response("/article", make_article_page("re${SECRET}"));
    let posts = [make_post(1).with_link(publisher.get_url("/article"))];
    let river = create_damaged_river(settings, &posts, &posts);
    assert!(river.site_contains("re${SECRET}"));

    publisher.set_response("/article", make_article_page("reopen"));
    river.force_next_run();
    assert_eq!(river.query_titles("reopen"), ["Post 1"]);
}
