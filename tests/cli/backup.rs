//! `backup` and `restore`.

use std::fs;

use serde_json::json;

use crate::support::{HOUR, Response, River, START, SmtpServer, make_png, make_post, make_posts};

fn export_json(river: &River) -> String {
    river.run_command(&["export", "--format", "json"]).stdout
}

#[test]
fn restoring_into_an_empty_directory_loses_nothing() {
    let smtp = SmtpServer::new();
    let river =
        River::with_blog(&make_posts(1..=2), "images = 'local'\nnotify = true", &smtp.format_settings());
    river.add_rule("ones", "title:1", "tag");
    river.server.set_response("/p.png", Response::with_body(make_png(40, 40)));
    smtp.reject_messages();
    river.server.publish_feed(
        "/blog",
        &[
            make_post(3)
                .with_title("Unsent")
                .with_body(format!("<img src='{}'>", river.server.get_url("/p.png"))),
            make_post(2),
            make_post(1),
        ],
    );
    river.expect_failure(&["run", "--force"], 3, &["stays queued"]);
    river.run_command(&["star", &river.find_item_id("title:2")]);
    river.write_file("pages/about.md", "# Who reads this");
    river.write_file("themes/river/static/css/theme.css", "/* my colours */");
    assert_eq!(river.run_json(&["backup", "river.backup"])["items"], 3);
    let backup = fs::read(river.get_path("river.backup")).unwrap();
    assert!(
        backup.starts_with(b"age-encryption.org/v1\n") && memchr::memmem::find(&backup, b"Unsent").is_none()
    );

    let new_river = River::without_config();
    let backup_path = river.get_path("river.backup").to_str().unwrap().to_owned();
    new_river.expect_failure(&["restore", &backup_path], 1, &["RIVERLET_SECRET is not set"]);
    new_river.write_file(".env", &river.read_file(".env"));
    new_river.run_command(&["restore", &backup_path]);
    assert_eq!(export_json(&new_river), export_json(&river));
    smtp.accept_messages();
    smtp.take_messages();
    assert_eq!(
        (new_river.force_next_run()["new"].as_u64(), &*smtp.take_single_message().subject),
        (Some(0), "Riverlet: Unsent")
    );
    assert!(new_river.site_contains("IHDR") && new_river.get_home_directory() == river.get_home_directory());
    assert!(new_river.site_contains("Who reads this") && new_river.site_contains("my colours"));
}

#[test]
fn a_backup_during_a_run_has_only_committed_data() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    // Simulates a run that holds the lock and has an uncommitted transaction.
    let lock = fs::File::create(river.get_path("data/riverlet.lock")).unwrap();
    lock.lock().unwrap();
    let writer = rusqlite::Connection::open(river.get_path("data/riverlet.db")).unwrap();
    writer
        .execute_batch("UPDATE items SET title = 'Committed' WHERE n = 0; BEGIN; DELETE FROM items")
        .unwrap();
    river.run_command(&["backup", "river.backup"]);
    river.expect_failure(&["restore", "river.backup"], 1, &["lock"]);
    drop((writer, lock));
    river.run_command(&["restore", "river.backup"]);
    assert_eq!(river.query_titles(""), ["Post 2", "Committed"]);
}

#[test]
fn restore_saves_the_replaced_database_and_the_next_build_matches_the_backup() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.run_command(&["backup", "river.backup"]);
    river.update_blog(&[make_post(3).with_title("Later"), make_post(2), make_post(1)]);
    river.append_file("feeds.toml", "# An edit since\n");
    let restored = river.run_json(&["restore", "river.backup"]);
    river.run_command(&["build"]);
    assert!(river.query_titles("later").is_empty() && !river.read_front_page().contains("Later"));
    assert!(
        river.read_file("feeds.toml").contains("An edit")
            && river.read_file("data/restored/feeds.toml").contains("blog")
    );

    fs::copy(river.get_path(restored["replaced"].as_str().unwrap()), river.get_path("data/riverlet.db"))
        .unwrap();
    assert_eq!(river.query_titles("later").len(), 1);
}

#[test]
fn an_invalid_backup_replaces_nothing() {
    let river = River::with_blog(&make_posts(1..=200), "", "");
    river.run_command(&["backup", "river.backup"]);
    let valid_backup = fs::read(river.get_path("river.backup")).unwrap();
    let other_river = River::with_blog(&make_posts(1..=1), "", "");
    other_river.run_command(&["backup", "other.backup"]);
    let mut corrupt_backup = valid_backup.clone();
    corrupt_backup[valid_backup.len() / 2] ^= 1;
    let database_before = fs::read(river.get_path("data/riverlet.db")).unwrap();
    for (bytes, message) in [
        (corrupt_backup, "corrupt or truncated"),
        (valid_backup[..valid_backup.len() - 1].to_vec(), "corrupt or truncated"),
        (Vec::new(), "not a Riverlet backup"),
        (database_before.clone(), "not a Riverlet backup"),
        (fs::read(other_river.get_path("other.backup")).unwrap(), "another secret"),
    ] {
        fs::write(river.get_path("bad"), bytes).unwrap();
        river.expect_failure(&["restore", "bad"], 1, &[message]);
        assert!(fs::read(river.get_path("data/riverlet.db")).unwrap() == database_before);
    }
    let data_entries = fs::read_dir(river.get_path("data")).unwrap().map(|entry| entry.unwrap().file_name());
    let unexpected_names: Vec<_> =
        data_entries.filter(|name| !name.to_string_lossy().starts_with("riverlet.")).collect();
    assert!(unexpected_names.is_empty(), "{unexpected_names:?}");
}

#[test]
fn backup_overwrites_only_a_backup_of_this_river_and_only_from_an_intact_database() {
    River::new("").expect_failure(&["backup", "river.backup"], 1, &["no database"]);
    let river = River::with_blog(&make_posts(1..=200), "", "");
    let other_river = River::with_blog(&make_posts(1..=1), "", "");
    other_river.run_command(&["backup", river.get_path("theirs.backup").to_str().unwrap()]);
    for existing_path in ["feeds.toml", "site", "theirs.backup"] {
        river.expect_failure(&["backup", existing_path], 1, &["not a backup of this river"]);
    }
    river.run_command(&["backup", "river.backup"]);
    let valid_backup = fs::read(river.get_path("river.backup")).unwrap();
    let mut database = fs::read(river.get_path("data/riverlet.db")).unwrap();
    let last_page = database.len() - 16_384;
    database[last_page..].fill(0);
    fs::write(river.get_path("data/riverlet.db"), database).unwrap();
    river.expect_failure(&["backup", "river.backup"], 1, &["riverlet restore"]);
    assert!(fs::read(river.get_path("river.backup")).unwrap() == valid_backup);
    river.run_command(&["restore", "river.backup"]);
    assert_eq!(river.query_titles("").len(), 200);
}

#[test]
fn a_backup_decrypts_after_two_rotations() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.run_command(&["backup", "river.backup"]);
    for command in [&["rotate"][..], &["rotate"], &["restore", "river.backup"], &["run"]] {
        river.run_command(command);
    }
    assert!(river.read_front_page().contains("Post 2"));
}

#[test]
fn a_lost_database_is_not_silently_replaced_by_an_empty_one() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.write_file("data/backups/night.age", "");
    river.run_command(&["backup", "data/backups/night.age"]);
    fs::remove_file(river.get_path("data/riverlet.db")).unwrap();
    river.expect_failure(&["run"], 1, &["riverlet restore", "night.age"]);
    assert!(!river.get_path("data/riverlet.db").exists());
    fs::remove_dir_all(river.get_path("data")).unwrap();
    assert!(river.run_command(&["run"]).stderr.contains("starts again"));
}

#[test]
fn restore_keeps_the_read_state_and_stars_of_the_replaced_database() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.run_command(&["backup", "river.backup"]);
    let mut posts = vec![make_post(4).with_date(None), make_post(3), make_post(2), make_post(1)];
    river.update_blog(&posts);
    // A mark-all of the previous release, which has only a range.
    let now = river.now.get();
    river.import_marks(json!({ "ranges": { format!("{:015}-phone", now * 1000): { "blog": now + 1 } } }));
    // The range would cover the date of post 5.
    posts.splice(0..0, [make_post(6).with_date(None), make_post(5).with_date(START + HOUR / 2)]);
    river.update_blog(&posts);
    river.run_command(&["read", "title:6"]);
    river.run_command(&["star", &river.find_item_id("title:4")]);
    assert_eq!(river.query_titles("is:unread"), ["Post 5"]);

    assert_eq!(river.run_json(&["restore", "river.backup"])["marks_source"], "database");
    assert_eq!(river.force_next_run()["new"], 4);
    assert_eq!(river.query_titles("is:unread"), ["Post 5"]);
    assert_eq!(river.query_titles("is:starred"), ["Post 4"]);
}

#[test]
fn restore_keeps_unread_items_of_a_feed_whose_backlog_starts_read() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    river.run_command(&["backup", "river.backup"]);
    river.add_feed("news", &make_posts(11..=12), "backlog = 'read'");
    river.force_next_run();
    river.server.publish_feed("/news", &make_posts(11..=13));
    river.force_next_run();
    river.run_command(&["restore", "river.backup"]);
    river.force_next_run();
    assert_eq!(river.query_titles("is:unread"), ["Post 13", "Post 1"]);
}

#[test]
fn restore_keeps_an_alert_silenced() {
    let smtp = SmtpServer::new();
    let river = River::with_blog(&make_posts(1..=1), "", &smtp.format_settings());
    river.add_rule("all", "post", "alert");
    river.run_command(&["backup", "river.backup"]);
    river.update_blog(&make_posts(1..=2));
    assert_eq!(smtp.take_messages().len(), 1);
    river.import_marks(json!({ "silenced": { "rule:all": [true, "001803902400000-phone"] } }));
    river.run_command(&["restore", "river.backup"]);
    assert_eq!(river.update_blog(&make_posts(1..=3))["new"], 2);
    assert!(smtp.take_messages().is_empty());
}

#[test]
fn restore_reports_that_the_marks_of_an_unreadable_database_were_not_kept() {
    let river = River::with_blog(&make_posts(1..=2), "", "");
    river.run_command(&["backup", "river.backup"]);
    river.write_file("data/riverlet.db", "not a database");
    fs::remove_dir_all(river.get_path("site")).unwrap();
    assert!(river.run_command(&["restore", "river.backup"]).stdout.contains("marks were not kept"));
    assert_eq!(river.query_titles("is:unread").len(), 2);
}

#[test]
fn restore_keeps_the_published_marks_if_the_database_is_lost() {
    for access in ["link", "encrypted"] {
        let river = River::with_blog(&make_posts(1..=2), "", &format!("[site]\naccess = '{access}'"));
        river.run_command(&["backup", "river.backup"]);
        river.update_blog(&make_posts(1..=4));
        river.run_command(&["read", "title:(1 OR 3)"]);
        river.run_command(&["star", &river.find_item_id("title:4")]);
        river.run_command(&["build"]);
        fs::remove_dir_all(river.get_path("data")).unwrap();

        assert_eq!(river.run_json(&["restore", "river.backup"])["marks_source"], "site");
        river.force_next_run();
        assert_eq!(river.query_titles("is:unread"), ["Post 4", "Post 2"], "{access}");
        assert_eq!(river.query_titles("is:starred"), ["Post 4"], "{access}");
    }
}
