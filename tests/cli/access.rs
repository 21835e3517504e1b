//! What each `access` mode exposes. The tests put canary strings in a river and search every output for them.

use std::collections::BTreeMap;

use base64::Engine;

use crate::support::{
    Response, River, contains_text, generate_text, get_link_key, make_article_page, make_png, make_post,
    make_posts,
};

/// These must not occur in the site, a log or an error message in any mode.
const CREDENTIAL_CANARIES: [&str; 3] = ["canarytoken4", "canarypassword5", "canaryaddress"];
/// These must be readable only with the pairing link.
const PRIVATE_CANARIES: [&str; 7] =
    ["canaryprivate", "canaryfull", "canaryrule", "canarytag", "canarymuted", "canarybody", "canarydormant"];
/// A public site shows these.
const PUBLIC_CANARIES: [&str; 6] =
    ["canarytitle", "canaryexcerpt", "canarylink", "canaryfeed", "canarysite", "canarypage"];

/// The start of the header of the 40-pixel PNG image.
const IMAGE_HEADER: &str = "IHDR\0\0\0\x28";

fn create_canary_river(mode: &str) -> River {
    let river = River::new(&format!(
        "[site]\naccess = '{mode}'\ntitle = 'canarysite'\nurl = 'https://river.test/'\n\
         [sync]\nurl = '@/dav'\nuser = 'me'\npassword = '${{DAV}}'"
    ));
    river.write_file(".env", "TOKEN=canarytoken4\nDAV=canarypassword5\n");
    river.write_file("pages/about.md", "# About\n\ncanarypage");
    river.add_rule("canaryrule", "title:canarymuted", "mute");
    river.add_rule("canarytag", "canarytitle", "tag");
    river.server.set_response("/p/3", make_article_page("canaryfull"));
    river.server.set_response("/p.png", Response::with_body(make_png(40, 40)));
    let body = format!(
        "<p>canaryexcerpt {}</p><p>canarybody</p><img src='{}'>",
        generate_text(1, 80),
        river.server.get_url("/p.png")
    );
    let public_posts = [
        make_post(1).with_title("canarytitle").with_link("http://blog.test/canarylink").with_body(body),
        make_post(2).with_title("canarymuted"),
    ];
    river.server.publish_feed("/canaryaddress", &public_posts);
    let private_posts = [make_post(4)
        .with_title("canaryprivate")
        .with_link("http://blog.test/canarylink?token=canarytoken4")];
    river.server.publish_feed("/members", &private_posts);
    river.append_file(
        "feeds.toml",
        "[[feed]]\nid = 'canaryprivate'\nurl = '@/members?token=${TOKEN}'\n\
         [[feed]]\nid = 'canaryfeed'\nurl = '@/canaryaddress'\nimages = 'local'\n\
         [[feed]]\nid = 'failing'\nurl = '@/missing?token=${TOKEN}'\n",
    );
    river.add_feed(
        "full",
        &[make_post(3).with_link(river.server.get_url("/p/3")).with_body("A teaser")],
        "full_text = true",
    );
    river.add_feed("gone", &[make_post(5).with_title("canarydormant")], "");
    river
}

/// Returns those of `canaries` that occur in `files`.
fn find_canaries<'a>(files: &BTreeMap<String, Vec<u8>>, canaries: &[&'a str]) -> Vec<&'a str> {
    canaries.iter().copied().filter(|canary| contains_text(files, canary)).collect()
}

/// Asserts that the site exposes exactly the canaries that `mode` allows.
#[track_caller]
fn check_canaries(river: &River, mode: &str) {
    const NONE: [&str; 0] = [];
    let site = river.read_site_files();
    let content_canaries = [&PRIVATE_CANARIES[..], &PUBLIC_CANARIES].concat();
    let secret = river.read_file(".env").split("RIVERLET_SECRET=").nth(1).unwrap()[..64].to_owned();
    let basic_credentials = base64::engine::general_purpose::STANDARD.encode("me:canarypassword5");
    let secret_canaries = [&CREDENTIAL_CANARIES[..], &[&secret, &basic_credentials]].concat();
    assert_eq!(find_canaries(&site, &secret_canaries), NONE, "{mode}");
    match mode {
        "link" => {
            assert_eq!(find_canaries(&site, &content_canaries), content_canaries);
            let mut files_without_token = site;
            files_without_token.retain(|path, _| path.split('/').nth(1).unwrap().len() != 32);
            assert_eq!(find_canaries(&files_without_token, &content_canaries), NONE);
        }
        "encrypted" => {
            let link = river.get_link();
            assert_eq!(find_canaries(&site, &content_canaries), NONE);
            assert_eq!(find_canaries(&site, &[get_link_key(&link), IMAGE_HEADER]), NONE);
            let plaintext = river.decrypt_site_files(&link).unwrap();
            assert_eq!(find_canaries(&plaintext, &content_canaries), content_canaries);
            assert_eq!(find_canaries(&plaintext, &secret_canaries), NONE);
            assert!(contains_text(&plaintext, IMAGE_HEADER));
        }
        _ => {
            assert_eq!(find_canaries(&site, &PRIVATE_CANARIES), NONE);
            assert_eq!(find_canaries(&site, &PUBLIC_CANARIES), PUBLIC_CANARIES);
        }
    }
}

#[test]
fn no_access_mode_or_mode_change_leaks_a_canary() {
    // Together these cover a first build in each mode and each transition between two modes.
    let mode_sequences = [
        &["link", "encrypted", "public", "link"][..],
        &["public", "encrypted"],
        &["encrypted", "link", "public"],
    ];
    for modes in mode_sequences {
        let river = create_canary_river(modes[0]);
        river.write_file("site/CNAME", "river.test");
        let mut logs = river.run_command(&["-v", "run"]).stderr;
        river.run_command(&["remove", "gone"]);
        river.run_command(&["star", &river.find_item_id("canaryprivate")]);
        for (previous_mode, mode) in modes[..1].iter().chain(modes).zip(modes) {
            river.replace_in_file("feeds.toml", &format!("'{previous_mode}'"), &format!("'{mode}'"));
            for command in [&["-v", "run", "--force"][..], &["health"], &["log", "failing"], &["list"]] {
                let output = river.run_command(command);
                logs +=
                    &(output.stdout + &output.stderr).replace(&river.server.get_url("/canaryaddress"), "");
            }
            check_canaries(&river, mode);
        }
        assert!(
            logs.contains("404") && CREDENTIAL_CANARIES.iter().all(|canary| !logs.contains(canary)),
            "{logs}"
        );
        assert_eq!(river.read_file("site/CNAME"), "river.test");
    }
}

#[test]
fn a_mode_change_removes_old_files_even_without_the_database_and_the_marker_file() {
    let river = create_canary_river("public");
    river.run_scheduled();
    river.replace_in_file("feeds.toml", "'public'", "'encrypted'");
    std::fs::remove_dir_all(river.get_path("data")).unwrap();
    std::fs::remove_file(river.get_path("site/.riverlet")).unwrap();
    river.run_scheduled();
    check_canaries(&river, "encrypted");
}

#[test]
fn ci_logs_contain_no_token_or_key() {
    for mode in ["link", "encrypted"] {
        let river = create_canary_river(mode);
        river.run_scheduled();
        let secret_part = river.get_link()["https://river.test/".len() + 5..][..24].to_owned();
        river.set_env("CI", "true");
        for command in [&["-v", "run", "--force"][..], &["--json", "build", "--clean"], &["--json", "list"]] {
            let output = river.run_command(command);
            assert!(!(output.stdout + &output.stderr).contains(&secret_part));
        }
    }
}

#[test]
fn an_encrypted_build_is_incremental_and_deterministic() {
    let river = River::with_blog(&make_posts(1..=40), "", "[site]\naccess = 'encrypted'");
    assert_eq!(river.run_json(&["build"])["files_written"], 0);
    let before = river.read_site_files();
    std::fs::remove_dir_all(river.get_path("site")).unwrap();
    river.run_command(&["build", "--clean"]);
    assert!(river.read_site_files() == before);
    assert!(river.update_blog(&make_posts(1..=41))["files_written"].as_u64().unwrap() < 10);
}

#[test]
fn a_public_site_applies_muting_and_privacy_in_the_next_build() {
    let river = River::new("[site]\naccess = 'public'");
    let shared_link = "http://blog.test/story";
    river.add_feed(
        "inner",
        &[make_post(900).with_link(shared_link).with_title("Whispered")],
        "private = true",
    );
    river.run_scheduled();
    let mut posts = make_posts(1..=300);
    posts[290] = make_post(10).with_title("Embargoed");
    posts[0] = make_post(300).with_link(shared_link).with_title("Shouted");
    river.add_feed("blog", &posts, "");
    river.run_scheduled();
    assert_eq!(river.query_items("shouted")[0]["same_as"], river.find_item_id("whispered").as_str());
    assert!(river.read_file("site/index.html").contains("Shouted") && !river.site_contains("hispered"));

    river.add_rule("hush", "embargoed", "mute");
    for (is_muted, next_action) in [(true, "disable"), (false, "enable"), (true, "disable")] {
        river.run_command(&["rules", "apply", "--yes"]);
        river.run_command(&["build"]);
        // The word is capitalised in the packs and case-folded in the search index.
        assert_eq!(
            (river.site_contains("Embargoed"), river.site_contains("embargoed")),
            (!is_muted, !is_muted)
        );
        river.run_command(&["rules", next_action, "hush"]);
    }
    river.run_command(&["set", "blog", "private", "true"]);
    river.run_command(&["set", "inner", "private", "false"]);
    river.run_command(&["build"]);
    assert!(river.site_contains("whispered") && !river.site_contains("houted"));
}

#[test]
fn outside_link_mode_output_feeds_include_only_feeds_with_mirror_enabled() {
    for (mode, has_body) in [("encrypted", true), ("public", false)] {
        let river = River::new(&format!("[site]\naccess = '{mode}'\n[[mirror]]\nid = 'all'\nwhen = 'post'"));
        river.add_feed(
            "asks",
            &[make_post(1).with_body(format!("{} tail", generate_text(1, 80)))],
            "mirror = true",
        );
        river.add_feed("silent", &make_posts(2..=2), "");
        river.run_scheduled();
        for id in ["asks", "all"] {
            let feed =
                river.read_file(&format!("site/{}", river.run_json(&["link", id])["atom"].as_str().unwrap()));
            assert_eq!(
                (feed.contains("Post 1"), feed.contains("Post 2"), feed.contains("tail")),
                (true, false, has_body)
            );
        }
    }
}

#[test]
fn the_headers_file_has_no_token_and_a_user_written_one_is_kept() {
    let river = River::with_blog(&make_posts(1..=1), "", "");
    let headers = river.read_file("site/_headers");
    assert!(
        headers.contains("/:river/data/*\n  Cache-Control: private, max-age") && headers.contains("noindex")
    );
    river.append_file("feeds.toml", "[site]\naccess = 'public'\n");
    river.run_command(&["build"]);
    assert!(
        river.read_file("site/_headers").contains("\n/data/*\n")
            && !river.read_file("site/_headers").contains("noindex")
    );
    river.write_file("site/_headers", "/*\n  X-Mine: 1\n");
    river.run_command(&["build", "--clean"]);
    assert!(
        river.read_file("site/_headers").contains("X-Mine")
            && river.read_file("site/404.html").contains("Nothing here")
    );
}
