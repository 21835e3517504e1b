//! Secrets stay in the environment and out of every output.

use crate::support::{Response, River, Server, make_post, make_posts};

const TOKEN: &str = "s3cr3tCanary";

#[test]
fn the_river_secret_is_never_silently_replaced() {
    let river = River::new("");
    river.set_env("CI", "true");
    river.expect_failure(&["run"], 2, &["RIVERLET_SECRET is not set", "CI secret"]);
    river.set_env("RIVERLET_SECRET", "a long random value");
    let output = river.run_command(&["--json", "-v", "run"]);
    assert!(output.parse_json()["site"].is_null());
    assert!(!(output.stdout + &output.stderr).contains(&river.get_path_token()));

    river.clear_env();
    river.set_env("RIVERLET_SECRET", "another");
    river.expect_failure(&["run"], 2, &["not the secret"]);
    river.clear_env();
    river.expect_failure(&["run"], 2, &["put it back"]);
    assert!(!river.get_path(".env").exists());
}

#[test]
fn a_token_is_sent_only_to_its_host_and_redacted_in_output() {
    let river = River::new(
        "[[feed]]\nid = 'paid'\nurl = '@/paid?key=${TOKEN}'\nheaders = { Authorization = 'Bearer ${TOKEN}' }",
    );
    river.write_file(".env", &format!("TOKEN={TOKEN}"));
    let echoing_post = make_post(1)
        .with_link(format!("http://blog.test/1?key={TOKEN}"))
        .with_body(format!("<a href='/a?k={TOKEN}'>Your key is {TOKEN}</a>"));
    river.server.publish_feed("/paid", &[echoing_post]);
    let mut printed = river.run_command(&["-v", "run"]).stderr;
    let request = river.server.take_requests().remove(0);
    assert_eq!(
        (request.path.as_str(), request.get_header("authorization")),
        (&*format!("/paid?key={TOKEN}"), Some(&*format!("Bearer {TOKEN}")))
    );

    let other_server = Server::new();
    other_server.publish_feed("/new", &make_posts(1..=2));
    river.server.set_response(
        "/paid",
        Response::with_status(301)
            .with_header("location", other_server.get_url(&format!("/new?key={TOKEN}"))),
    );
    for _ in 0..2 {
        printed += &river.run_command(&["-v", "run", "--force"]).stderr;
        assert_eq!(other_server.take_requests()[0].get_header("authorization"), None);
        other_server.set_response("/new", Response::with_body(format!("<html><title>{TOKEN} expired")));
    }
    for command in [&["list"][..], &["--json", "list"], &["health"], &["log", "paid"], &["--json", "items"]] {
        printed += &river.run_command(command).stdout;
    }
    assert!(printed.contains("${TOKEN}") && !printed.contains(TOKEN), "{printed}");
    assert!(
        river.site_contains("Your key is") && !river.site_contains(TOKEN) && !river.site_contains("/paid?")
    );
    assert!(river.run_command(&["export"]).stdout.contains(TOKEN));
}

#[test]
fn add_and_import_move_credentials_to_the_env_file() {
    const PATH_TOKEN: &str = "x9Qk2LmZ7pRt4VwB8sNd";
    let river = River::new("");
    for path in ["/a", "/b", &format!("/c/{PATH_TOKEN}.xml")] {
        river.server.publish_feed(path, &make_posts(1..=1));
    }
    river.run_command(&["add", &river.server.get_url(&format!("/a?page=2&access_token={TOKEN}"))]);
    river.run_command(&["add", &river.server.get_url("/b").replace("//", &format!("//me:{TOKEN}@"))]);
    river.write_file("list.opml", &format!("<opml><body><outline xmlUrl='@/c/{PATH_TOKEN}.xml'/><outline xmlUrl='@/d?k=${{RIVERLET_SECRET}}'/></body></opml>"));
    assert!(river.run_command(&["import", "list.opml"]).stderr.contains("names a variable"));
    assert_eq!(river.run_json(&["import", "list.opml"])["feeds"], 0);

    let (feeds, env) = (river.read_file("feeds.toml"), river.read_file(".env"));
    assert!(
        feeds.contains("page=2&access_token=${FEED_")
            && !feeds.contains(TOKEN)
            && !feeds.contains(PATH_TOKEN),
        "{feeds}"
    );
    assert!(env.contains(TOKEN) && env.contains(PATH_TOKEN));
    river.server.clear_requests();
    assert_eq!(river.force_next_run()["failed"], 0);
    assert!(
        river
            .server
            .take_requests()
            .iter()
            .any(|request| request.path == "/b" && request.get_header("authorization").is_some())
    );
}

#[test]
fn a_token_inside_a_variable_is_redacted_and_an_ordinary_word_is_not() {
    let river =
        River::new("[[feed]]\nid = 'blog'\nurl = '@/blog?tag=${TAG}'\nheaders = { Cookie = '${COOKIE}' }");
    river.write_file(".env", &format!("TAG=rust\rCOOKIE='sid={TOKEN}; a=b'"));
    river.update_blog(&[make_post(1)
        .with_title("Why we trust rust")
        .with_link(format!("http://blog.test/1?k={TOKEN}"))]);
    assert!(river.site_contains("Why we trust rust") && !river.site_contains(TOKEN));
}

#[test]
fn relative_links_do_not_expose_a_feed_url_that_is_a_variable() {
    let river = River::new("[[feed]]\nid = 'blog'\nurl = '${ADDRESS}'\nmirror = true");
    river.write_file(".env", &format!("ADDRESS=@/u/{TOKEN}/feed"));
    river.server.publish_feed(&format!("/u/{TOKEN}/feed"), &[make_post(1).with_link("posts/1")]);
    assert_eq!(river.run_scheduled()["new"], 1);
    assert!(!river.site_contains(TOKEN));
}

#[test]
fn control_characters_in_feed_text_are_not_printed() {
    let river = River::new("[[feed]]\nid = 'blog'\nurl = '@/blog'");
    let item = r#"{"id":"1","title":"a\u001b[2Jb\u009b1m","content_text":"c\u001b]0;d\u0007\u009b","authors":[{"name":"\u001b[31m"}]}"#;
    river.server.set_response(
        "/blog",
        Response::with_body(format!(
            r#"{{"version":"https://jsonfeed.org/version/1.1","title":"t\u001b[1m","items":[{item}]}}"#
        )),
    );
    assert_eq!(river.run_scheduled()["new"], 1);
    for command in [&["items"][..], &["--json", "items"], &["list"], &["digest"]] {
        assert!(
            !river
                .run_command(command)
                .stdout
                .contains(|character: char| character.is_control() && character != '\n'),
            "{command:?}"
        );
    }
}
