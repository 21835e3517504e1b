//! Full-text extraction and local copies of images.

use serde_json::json;

use crate::support::{Post, Response, River, SmtpServer, make_article_page, make_png, make_post};

fn make_teaser_post(river: &River, number: i64) -> Post {
    make_post(number).with_link(river.server.get_url(&format!("/p/{number}"))).with_body("Only a teaser")
}

#[test]
fn full_text_is_fetched_once_and_used_by_rules_and_search() {
    let smtp = SmtpServer::new();
    let river = River::new(&smtp.format_settings());
    river.add_rule("ads", "sponsorship", "mute");
    river.add_rule("volcano", "magma OR title:2", "alert");
    river.server.set_response("/robots.txt", Response::with_body("User-agent: *\nDisallow: /p/4"));
    river.server.set_response("/p/1", make_article_page("magma"));
    river.server.set_response("/p/2", make_article_page("sponsorship"));
    river.add_feed("blog", &[], "full_text = true");
    river.run_scheduled();
    let mut posts: Vec<Post> = (1..=4).map(|number| make_teaser_post(&river, number)).collect();
    river.update_blog(&posts);
    assert_eq!(
        (river.query_titles("magma"), river.query_titles("is:muted")),
        (vec!["Post 1".to_owned()], vec!["Post 2".to_owned()])
    );
    assert_eq!(
        (river.query_titles("teaser").len(), smtp.take_single_message().subject),
        (2, "Riverlet: Post 1".to_owned())
    );
    assert!(
        river.site_contains("magma")
            && !river.site_contains("Sitemenu")
            && !river.server.take_paths().contains(&"/p/4".to_owned())
    );

    posts[0].body = "A better teaser".to_owned();
    river.update_blog(&posts);
    assert_eq!((river.server.take_paths(), river.query_titles("magma").len()), (vec!["/blog".to_owned()], 1));
    assert!(river.run_command(&["export", "--format", "json"]).stdout.contains("A better teaser"));
}

#[test]
fn pages_on_a_rate_limited_host_are_deferred_to_a_later_run() {
    let river = River::new("");
    river.server.set_response("/p/2", Response::with_status(429).with_header("retry-after", 600));
    river.server.set_response("/p/1", make_article_page("magma"));
    river.add_feed("blog", &[make_teaser_post(&river, 2), make_teaser_post(&river, 1)], "full_text = true");
    river.run_scheduled();
    assert!(
        river.query_titles("magma").is_empty() && !river.server.take_paths().contains(&"/p/1".to_owned())
    );
    river.run_command(&["set", "blog", "every", "9d"]);
    river.server.set_response("/p/2", make_article_page("magma"));
    river.replace_in_file("feeds.toml", "[fetch]", "[fetch]\nbudget = '5s'");
    for _ in 0..2 {
        river.advance_clock(3600);
        river.run_scheduled();
    }
    assert_eq!(river.query_titles("magma").len(), 2);
}

#[test]
fn enabling_full_text_applies_to_stored_items_retries_a_transient_error_and_ignores_a_login_page() {
    let river = River::new("");
    river.server.set_response("/p/1", Response::with_status(502));
    river.server.set_response("/p/2", Response::with_status(302).with_header("location", "/login"));
    river.server.set_response("/login", make_article_page("password"));
    river.add_feed(
        "blog",
        &[
            make_teaser_post(&river, 2).with_title("Lava reaches town"),
            make_teaser_post(&river, 1).with_body("<img src='/hot.png'> teaser"),
        ],
        "",
    );
    river.run_scheduled();
    assert!(river.read_front_page().contains("/hot.png"));
    river.append_file("feeds.toml", "full_text = true\nimages = 'local'\n");
    river.run_scheduled();
    assert!(!river.read_front_page().contains("/hot.png"));
    river.server.set_response("/p/1", make_article_page("magma"));
    river.run_scheduled();
    assert_eq!((river.query_titles("magma").len(), river.query_titles("password").len()), (1, 0));
}

#[test]
fn local_images_are_validated_downscaled_deduplicated_and_never_hotlinked() {
    let river = River::new("[site]\nurl = 'https://river.test/'");
    let files = [
        ("a", make_png(4, 4)),
        ("twin", make_png(4, 4)),
        ("wide", make_png(3200, 40)),
        ("svg", b"<svg onload='x()'/>".to_vec()),
        ("huge", vec![0; 11 << 20]),
    ];
    let mut body = String::new();
    for (name, bytes) in files.into_iter().chain([("missing", Vec::new())]) {
        river.server.set_response(
            &format!("/pic/{name}"),
            Response::with_body(bytes).with_header("content-type", "image/png"),
        );
        body += &format!(
            "<img src='{0}' srcset='{0}?2x 2x' alt='{name}'>",
            river.server.get_url(&format!("/pic/{name}"))
        );
    }
    river.add_feed("blog", &[make_post(1).with_body(body)], "images = 'local'\nmirror = true\nkeep = 1");
    river.run_scheduled();
    let (site, home) = (river.read_site_files(), river.get_home_directory());
    let stored_images = site.iter().filter(|(path, _)| path.starts_with(&format!("{home}/images/")));
    let mut widths: Vec<u32> =
        stored_images.map(|(_, bytes)| image::load_from_memory(bytes).unwrap().width()).collect();
    widths.sort_unstable();
    assert_eq!(widths, [4, 1600]);
    assert!(
        !river.site_contains("/pic/")
            && river.read_file(&format!("{home}/feed/blog.html")).contains("src=\"../images/")
    );
    let feed = river.read_file(
        &river.run_json(&["link", "blog"])["json"].as_str().unwrap().replace("https://river.test", "site"),
    );
    let image_path = serde_json::from_str::<serde_json::Value>(&feed).unwrap()["items"][0]["image"]
        .as_str()
        .unwrap()
        .replace("https://river.test", "site");
    assert!(site.contains_key(&image_path) && !image_path.starts_with(&home));

    let other_river = River::new("");
    other_river.write_file("all.json", &river.run_command(&["export", "--format", "json"]).stdout);
    other_river.run_command(&["import", "all.json"]);
    other_river.run_command(&["build"]);
    assert_eq!(other_river.read_site_files().keys().filter(|path| path.contains("/images/")).count(), 4);

    assert_eq!(river.update_blog(&[make_post(2)])["new"], json!(1));
    river.advance_clock(2 * 86_400);
    river.run_command(&["build"]);
    assert!(!river.read_site_files().keys().any(|path| path.contains("/images/")));
}

#[test]
fn enabling_full_text_applies_the_current_rules_only_to_new_items() {
    let river = River::new("");
    river.add_rule("old", "teaser", "tag");
    river.add_feed("blog", &[make_teaser_post(&river, 1)], "");
    river.run_scheduled();
    river.write_file("rules.toml", "");
    river.add_rule("new", "magma", "mute");
    river.append_file("feeds.toml", "full_text = true\n");
    river.server.set_response("/p/1", Response::with_status(502));
    river.server.set_response("/p/2", make_article_page("magma"));
    river.update_blog(&[make_teaser_post(&river, 2), make_teaser_post(&river, 1)]);
    river.server.set_response("/p/1", make_article_page("magma"));
    river.force_next_run();
    assert_eq!(river.query_titles("magma is:muted"), ["Post 2"]);
    assert_eq!(river.query_titles("magma tag:old -is:muted"), ["Post 1"]);
}
