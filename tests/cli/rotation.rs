//! Replacing `RIVERLET_SECRET`.

use crate::support::{River, ServeProcess, make_posts};

#[test]
fn rotation_invalidates_old_links_and_keeps_the_river_id_and_items() {
    let river = River::with_blog(&make_posts(1..=2), "mirror = true", "");
    river.run_command(&["star", &river.find_item_id("title:1")]);
    let (home, mirror, id) = (
        river.get_home_directory(),
        river.run_json(&["link", "blog"]),
        river.read_manifest()["river"].clone(),
    );
    let server = ServeProcess::new(&river);
    assert!(server.send_request("GET ~/manage/api/state", "host: localhost\r\n", "").contains("200 OK"));
    let secret = river.read_file(".env");

    river.run_command(&["rotate"]);
    assert!(
        river.get_home_directory() != home
            && !river.get_path(&home).exists()
            && river.read_manifest()["river"] == id
    );
    assert!(!river.get_path(&format!("site/{}", mirror["atom"].as_str().unwrap())).exists());
    assert_eq!(
        (river.force_next_run()["new"].as_u64(), river.query_titles("is:starred").len()),
        (Some(0), 1)
    );
    for path in ["~/", "~/manage/api/state"] {
        assert!(server.send_request(&format!("GET {path}"), "host: localhost\r\n", "").contains("404"));
    }
    assert!(
        server
            .send_request(&format!("GET {}/", &river.get_home_directory()["site".len()..]), "", "")
            .contains("Post 2")
    );
    river.write_file(".env", &secret);
    river.expect_failure(&["run"], 2, &["not the secret"]);
}

#[test]
fn a_rotated_river_keeps_its_id_without_the_database_or_the_old_secrets() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let (id, user_file) =
        (river.read_manifest()["river"].clone(), format!("{}/mine.pdf", river.get_home_directory()));
    river.write_file(&user_file, "mine");
    river.run_command(&["rotate"]);
    river.run_command(&["rotate"]);
    assert!(
        river.read_file(&user_file) == "mine"
            && !river.get_path(&user_file.replace("mine.pdf", "data")).exists()
    );
    river.replace_in_file(".env", "RIVERLET_OLD_SECRET", "UNUSED");
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    river.run_scheduled();
    assert_eq!(river.read_manifest()["river"], id);
}

#[test]
fn a_secret_in_the_environment_is_rotated_by_passing_the_old_and_new_values() {
    let river = River::new("[site]\naccess = 'encrypted'");
    river.set_env("RIVERLET_SECRET", "first");
    river.add_feed("blog", &make_posts(1..=2), "");
    river.run_scheduled();
    let old_link = river.get_link();
    river.expect_failure(&["rotate"], 2, &["environment", "RIVERLET_OLD_SECRET"]);
    river.set_env("RIVERLET_SECRET", "second");
    river.set_env("RIVERLET_OLD_SECRET", "first");
    assert_eq!(river.force_next_run()["new"], 0);
    river.clear_env();
    river.set_env("RIVERLET_SECRET", "second");
    assert!(river.decrypt_site_files(&river.get_link()).is_some());
    assert!(river.decrypt_site_files(&old_link).is_none());
}
