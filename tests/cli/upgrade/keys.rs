//! Links, tokens and keys that the released binary derived from the fixture's secret.

use serde_json::Value;

use super::fixture::{Fixture, assert_json_includes, get_fixture_path, read_expected};
use crate::support::contains_text;

fn read_released_river_id() -> Value {
    serde_json::from_slice::<Value>(&std::fs::read(get_fixture_path("export.json")).unwrap()).unwrap()["river"].take()
}

#[test]
fn the_released_link_and_output_feed_urls_lead_to_the_site() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    river.run_command(&["build"]);
    let links = read_expected("links");
    assert_json_includes(&fixture.read_links(), &links, "links");
    let to_site_path = |url: &Value| url.as_str().unwrap().replace("https://river.test/", "site/");
    assert!(river.read_file(&(to_site_path(&links["river"]) + "index.html")).contains("Volcano 3"));
    for (feed, title) in [("blog", "Volcano 3"), ("journal", "moved 2"), ("stars", "Starred")] {
        for format in ["atom", "rss", "json"] {
            assert!(
                river.read_file(&to_site_path(&links[feed][format])).contains(title),
                "{feed} as {format}"
            );
        }
    }
    assert_eq!(river.read_manifest()["sync"]["key"], read_expected("sync-key"));
    assert_eq!(river.read_manifest()["river"], read_released_river_id());
}

#[test]
fn an_encrypted_site_decrypts_with_the_released_key() {
    let fixture = Fixture::new();
    fixture.enable_encryption();
    fixture.river.run_command(&["build"]);
    let links = read_expected("links-encrypted");
    assert_json_includes(&fixture.read_links(), &links, "links");
    let plaintext = fixture.river.decrypt_site_files(links["river"].as_str().unwrap()).unwrap();
    assert!(contains_text(&plaintext, "magma") && !fixture.river.site_contains("magma"));
}

#[test]
fn the_secret_alone_gives_the_released_river_id() {
    let fixture = Fixture::without_database();
    fixture.river.run_command(&["build"]);
    assert_eq!(fixture.river.read_manifest()["river"], read_released_river_id());
}

#[test]
fn the_stored_fingerprint_rejects_another_secret() {
    let fixture = Fixture::new();
    fixture.river.set_env("RIVERLET_SECRET", "another secret");
    fixture.river.expect_failure(&["build"], 2, &["RIVERLET_SECRET"]);
}
