//! The files of the site. `tests/browser` tests their behaviour in a browser.

use crate::support::{DAY, Post, River, START, generate_text, make_post, make_posts};

fn make_articles(count: i64) -> Vec<Post> {
    (1..=count)
        .rev()
        .map(|number| {
            make_post(number).with_body(format!("word{number}x {}", generate_text(number as u64, 30)))
        })
        .collect()
}

#[test]
fn the_site_root_has_no_token_and_pages_are_rendered_html() {
    let river = River::new("");
    river.write_file("pages/about.md", "# About *me*\n\nA [link](https://me.test/).<script>x()</script>");
    river.add_feed(
        "blog",
        &[make_post(1).with_extra_xml("<title><![CDATA[Tom & Jerry <3 \"you\"]]></title>").with_title("")],
        "note = 'A **good** one'",
    );
    let site = river.run_scheduled()["site"].as_str().unwrap().to_owned();
    let home = river.get_home_directory();
    assert!(site.ends_with(&home) && home.len() >= "site/".len() + 32);
    let root_files: Vec<_> =
        river.read_site_files().into_iter().filter(|(path, _)| !path.starts_with(&home)).collect();
    assert_eq!(
        root_files.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>(),
        ["site/.riverlet", "site/404.html", "site/_headers", "site/index.html"]
    );
    assert!(root_files.iter().all(|(_, page)| !String::from_utf8_lossy(page).contains(&home[5..])));

    for page in ["index.html", "day/2027-02-28.html", "feed/blog.html"] {
        let html = river.read_file(&format!("{home}/{page}"));
        assert!(
            html.contains(&format!("data-id=\"{}\"", river.find_item_id("")))
                && html.contains("Tom &amp; Jerry &lt;3"),
            "{page}"
        );
    }
    assert!(river.read_file(&format!("{home}/feed/blog.html")).contains("<strong>good</strong>"));
    let about = river.read_file(&format!("{home}/page/about.html"));
    assert!(about.contains("<em>me</em>") && !about.contains("x()"));

    river.advance_clock(40 * DAY);
    std::fs::remove_file(river.get_path("pages/about.md")).unwrap();
    river.run_command(&["build"]);
    assert!(!river.read_site_files().keys().any(|path| path.contains("/day/") || path.contains("/page/")));
}

#[test]
fn a_theme_is_overridden_file_by_file() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    river.write_file(
        "themes/river/templates/feed.html",
        "{{ feed.title }}: {% for card in cards %}{{ card.title }}{% endfor %}",
    );
    river.run_command(&["build"]);
    assert_eq!(river.read_file(&format!("{}/feed/blog.html", river.get_home_directory())), "A Blog: Post 1");
    assert!(river.read_front_page().contains("<article"));
    river.write_file("themes/river/templates/feed.html", "{% if %}");
    river.expect_failure(&["run"], 2, &["feed.html"]);
}

#[test]
fn incremental_and_clean_builds_are_identical() {
    let river = River::with_blog(&make_articles(300), "keep = 400", "");
    let mut posts = make_articles(530);
    posts[520].title = "Edited".to_owned();
    river.update_blog(&posts[100..]);
    river.update_blog(&posts);
    river.add_rule("some", "title:5*", "mute");
    river.run_command(&["rules", "apply", "--yes"]);
    river.run_command(&["build"]);
    let incremental = river.read_site_files();
    let mut clean_builds = Vec::new();
    for _ in 0..2 {
        std::fs::remove_dir_all(river.get_path("site")).unwrap();
        river.run_command(&["build", "--clean"]);
        clean_builds.push(river.read_site_files());
    }
    assert!(clean_builds[0] == clean_builds[1]);
    let differing: Vec<_> = clean_builds[0]
        .iter()
        .filter(|(path, bytes)| incremental.get(*path) != Some(bytes))
        .map(|(path, _)| path)
        .collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn a_run_writes_only_changed_files_and_deletes_only_its_own() {
    let river = River::with_blog(&make_articles(1100), "", "");
    let (before, home) = (river.read_site_files(), river.get_home_directory());
    river.write_file(&format!("{home}/data/mine.bin.txt"), "mine");
    let mut posts = make_articles(1101);
    posts[0].date = Some(START + 60);
    posts[1000].title = "Edited".to_owned();
    assert!(river.update_blog(&posts)["files_written"].as_u64().unwrap() < 20 && before.len() > 100);
    assert!(river.read_manifest()["patch"].is_string());
    let count_remaining_files = || before.keys().filter(|path| river.get_path(path).exists()).count();
    assert_eq!(count_remaining_files(), before.len());
    river.advance_clock(2 * DAY);
    river.run_command(&["build"]);
    assert!((before.len() - 10..before.len()).contains(&count_remaining_files()));
    assert_eq!(river.read_file(&format!("{home}/data/mine.bin.txt")), "mine");
}

#[test]
fn deleted_site_files_are_written_again() {
    let river = River::with_blog(&make_articles(100), "", "");
    let complete_site = river.read_site_files();
    for path in complete_site.keys().step_by(3) {
        std::fs::remove_file(river.get_path(path)).unwrap();
    }
    river.run_command(&["build"]);
    assert!(river.read_site_files() == complete_site);
}

#[test]
fn the_site_of_a_replaced_secret_is_deleted() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let old_home = river.get_home_directory();
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    river.write_file(".env", "RIVERLET_SECRET=another");
    river.run_scheduled();
    assert!(!river.get_path(&old_home).exists() && river.site_contains("Post 1"));
}

#[test]
fn size_limits_omit_the_oldest_bodies_then_items_but_never_a_starred_item() {
    let river = River::with_blog(&make_articles(1400), "", "[site]\nmax_files = 19000\nmax_bytes = '1GB'");
    river.run_command(&["star", &river.find_item_id("word2x")]);
    river.run_command(&["build"]);
    let file_count = river.read_site_files().len();
    let has_body = |number: i64| river.site_contains(&format!("\"content\":\"word{number}x"));
    river.replace_in_file("feeds.toml", "19000", &(file_count - 20).to_string());
    assert!(river.run_command(&["build"]).stderr.contains("the 0 oldest items"));
    assert!(
        river.read_site_files().len() <= file_count - 20
            && has_body(1400)
            && !has_body(1)
            && river.site_contains("\"excerpt\":\"word1x")
    );
    assert_eq!(river.run_json(&["build"])["files_written"], 0);

    river.replace_in_file("feeds.toml", "1GB", "1.55MB");
    let report = river.run_json(&["build"]);
    let total_bytes: u64 =
        river.read_site_files().keys().map(|path| river.get_path(path).metadata().unwrap().len()).sum();
    assert!(
        (600_000..=1_550_000).contains(&total_bytes) && report["items_left_out"] == 1024,
        "{total_bytes} {report}"
    );
    assert!(has_body(2) && !river.site_contains("\"excerpt\":\"word1x"));
    assert_eq!(river.query_titles("").len(), 1400);
}

#[test]
#[cfg(target_os = "linux")]
fn files_truncated_by_a_power_failure_are_written_again_after_a_reboot() {
    let river = River::with_blog(&make_posts(1..=40), "", "");
    let complete_site = river.read_site_files();
    for path in complete_site.keys().filter(|path| path.ends_with(".bin")) {
        river.write_file(path, "");
    }
    for path in complete_site.keys().filter(|path| path.ends_with("/main.js")) {
        river.write_file(path, "import");
    }
    let database = rusqlite::Connection::open(river.get_path("data/riverlet.db")).unwrap();
    database
        .execute("UPDATE meta SET value = json_set(value, '$.boot', 'before') WHERE name = 'site'", [])
        .unwrap();
    river.run_command(&["build"]);
    assert!(river.read_site_files() == complete_site);
}

/// Writes a file of the user's into each directory that a build writes to, and returns their paths.
fn write_user_files(river: &River, home_directory: &str) -> Vec<String> {
    let feed_url = river.run_json(&["link", "blog"])["rss"].as_str().unwrap().to_owned();
    let feed_directory = format!("site/{}", feed_url.trim_end_matches("/blog.rss"));
    let mut paths = vec![format!("{feed_directory}/mine.json"), "site/feeds/index.html".to_owned()];
    for name in ["feed/mine.html", "day/mine.html", "page/mine.html", "images/mine.png", "assets/mine.css"] {
        paths.push(format!("{home_directory}/{name}"));
    }
    for path in &paths {
        river.write_file(path, "mine");
    }
    paths
}

#[test]
fn builds_keep_the_files_of_the_user_and_remove_their_own_when_the_audience_changes() {
    for (access, has_inventory) in [("link", true), ("public", true), ("link", false), ("public", false)] {
        let river = River::new(&format!("[site]\naccess = '{access}'"));
        river.write_file("pages/about.md", "# Post 1");
        river.add_feed("blog", &make_posts(1..=1), "mirror = true");
        river.run_scheduled();
        let home = if access == "link" { river.get_home_directory() } else { "site".to_owned() };
        let user_paths = write_user_files(&river, &home);
        let check_user_files = || {
            for path in &user_paths {
                assert_eq!(river.read_file(path), "mine", "{access}: {path}");
            }
        };
        river.run_command(&["build", "--clean"]);
        check_user_files();

        // Riverlet 0.1.0 wrote no inventory.
        if !has_inventory {
            std::fs::remove_file(river.get_path(&format!("{home}/.riverlet-pages"))).unwrap();
        }
        std::fs::remove_dir_all(river.get_path("data")).unwrap();
        river.write_file("feeds.toml", "[site]\naccess = 'encrypted'");
        river.run_command(&["build"]);
        check_user_files();
        assert!(!river.site_contains("Post 1"), "{access}");
    }
}

#[test]
fn a_page_that_the_database_does_not_record_is_removed_but_a_copy_of_it_is_kept() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let (page, copy) =
        ["blog", "copy"].map(|name| format!("{}/feed/{name}.html", river.get_home_directory())).into();
    river.write_file(&copy, &river.read_file(&page));
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    river.write_file("feeds.toml", "");
    river.run_command(&["build"]);
    assert!(!river.get_path(&page).exists() && river.get_path(&copy).exists());
}
