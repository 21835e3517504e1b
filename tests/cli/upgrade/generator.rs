//! Writes `tests/fixtures/released/` with the released binary.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::fixture::{FIXTURE_TIME, Fixture, get_fixture_path};
use super::publishers::{LAST_REVISION, PURGED_ITEM_COUNT, make_feed_posts};
use crate::support::{HOUR, Response, START, ServeProcess, compress_gzip, require_chromium};

fn write_fixture(name: &str, bytes: impl AsRef<[u8]>) {
    let path = get_fixture_path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn write_expected(name: &str, value: &Value) {
    write_fixture(&format!("expected/{name}.json"), format!("{value:#}\n"));
}

fn format_stamp(time: i64) -> String {
    format!("{:015}-phone", time * 1000)
}

fn import_marks(fixture: &Fixture, mut marks: Value) {
    marks["format"] = "riverlet-marks".into();
    marks["version"] = 1.into();
    fixture.river.write_file("marks.json", &marks.to_string());
    fixture.river.run_command(&["import", "marks.json"]);
}

fn open_fixture(binary: &Path) -> Fixture {
    let mut fixture = Fixture::new();
    fixture.river.binary = binary.to_owned();
    fixture
}

/// Runs the river through each revision. Its configuration ends as it is in `river/`.
fn build_history(fixture: &Fixture) {
    let Fixture { river, publishers, .. } = fixture;
    let final_config = river.read_file("feeds.toml");
    let start_revision = |revision| {
        river.now.set(START + revision * HOUR);
        publishers.publish_revision(revision);
    };

    start_revision(0);
    river.replace_in_file("feeds.toml", "id = \"journal\"\nwas = \"diary\"", "id = \"diary\"");
    river.replace_in_file("feeds.toml", "paused = true", "");
    river.append_file("feeds.toml", "[[feed]]\nid = 'dormant'\nurl = '@/dormant'\n");
    river.run_command(&["run"]);
    river.run_command(&["rename", "diary", "journal"]);
    river.run_command(&["pause", "app"]);
    river.run_command(&["remove", "dormant"]);
    let parse_toml = |text: &str| text.parse::<toml::Table>().unwrap();
    assert_eq!(parse_toml(&river.read_file("feeds.toml")), parse_toml(&final_config));
    river.write_file("feeds.toml", &final_config);
    river.run_command(&["read", "title:finished"]);
    river.run_command(&["star", &river.find_item_id("title:starred")]);
    import_marks(
        fixture,
        json!({ "silenced": { "rule:noisy": [true, format_stamp(START)] }, "ranges": { format_stamp(START): { "diary": START } } }),
    );

    start_revision(1);
    river.run_command(&["run", "--force"]);
    river.run_command(&["release", "undated"]);

    start_revision(2);
    publishers.webhook.set_response("/hook", Response::with_status(500));
    river.expect_failure(&["run", "--force"], 3, &[]);

    start_revision(LAST_REVISION);
    let refuse_for = |seconds: i64| Response::with_status(429).with_header("retry-after", seconds);
    publishers.webhook.set_response("/hook", refuse_for(300));
    publishers.rate_limited.set_response("/limited", refuse_for(5 * HOUR));
    let last_allowed = Response::with_feed(&make_feed_posts("quota", 1..=1))
        .with_header("x-ratelimit-remaining", 0)
        .with_header("x-ratelimit-reset", 4 * HOUR);
    publishers.quota_limited.set_response("/quota", last_allowed);
    river.expect_failure(&["run", "--force"], 3, &[]);

    // Purging the newest items leaves their arrival numbers recorded only in the `meta` table.
    river.server.publish_feed("/purged", &make_feed_posts("purged", 1..=PURGED_ITEM_COUNT));
    river.run_command(&["add", &river.server.get_url("/purged"), "--id", "purged"]);
    river.run_command(&["remove", "purged", "--purge"]);
    river.write_file("feeds.toml", &final_config);
    river.now.set(FIXTURE_TIME);
}

fn save_river(fixture: &Fixture) {
    let river = &fixture.river;
    assert!(!river.get_path("data/riverlet.db-wal").exists(), "the database is not checkpointed");
    write_fixture(
        "river/riverlet.db.gz",
        compress_gzip(&fs::read(river.get_path("data/riverlet.db")).unwrap()),
    );
    river.run_command(&["backup", "backup.age"]);
    write_fixture("backup.age", fs::read(river.get_path("backup.age")).unwrap());
    write_fixture("export.json", river.run_command(&["export", "--format", "json"]).stdout);
    write_expected("queued-message", fixture.take_webhook_messages().last().unwrap());
}

fn record_outputs(fixture: &Fixture) {
    let river = &fixture.river;
    write_expected("items", &river.run_json(&["items"]));
    write_expected("list", &river.run_json(&["list"]));
    write_expected("log", &river.run_json(&["log", "blog"]));
    write_expected("health", &fixture.read_health());
    write_expected("links", &fixture.read_links());
    write_expected("sync-key", &river.read_manifest()["sync"]["key"]);
    fixture.enable_encryption();
    write_expected("links-encrypted", &fixture.read_links());
}

/// Adds marks, then saves them as the marks file that the site ships and as the sync file that `serve` writes.
fn save_marks(fixture: &Fixture) {
    let river = &fixture.river;
    let stamp = format_stamp(FIXTURE_TIME);
    let cancelled_stamp = format_stamp(FIXTURE_TIME - 1);
    import_marks(
        fixture,
        json!({
            "read": { river.find_item_id("title:finished"): [false, stamp], river.find_item_id("title:corrected"): [true, stamp] },
            "stars": { river.find_item_id("title:teaser"): [true, stamp] },
            "ranges": { &stamp: { "town": FIXTURE_TIME }, &cancelled_stamp: { "aged": FIXTURE_TIME } },
            "cancelled": [cancelled_stamp],
        }),
    );
    write_expected("marks", &fixture.read_marks());

    river.run_command(&["build"]);
    let shard_name = river.read_manifest()["marks"][0].as_str().unwrap().to_owned();
    let shard_path = format!("{}/data/{shard_name}.bin", river.get_home_directory());
    let marks = String::from_utf8(river.read_site_files().remove(&shard_path).unwrap()).unwrap();
    write_fixture("marks.json", &marks);

    let headers = format!("authorization: Bearer {}\r\nif-none-match: *\r\n", river.get_path_token());
    let response = ServeProcess::new(river).send_request("PUT ~/sync?plain", &headers, &marks);
    assert!(response.starts_with("HTTP/1.0 204"), "{response}");
    write_fixture("sync.json", river.read_file("data/sync.bin"));
}

fn record_release(fixture: &Fixture) {
    fixture.river.run_command(&["release", "flood"]);
    write_expected("items-after-release", &fixture.river.query_items("feed:flood"));
}

#[test]
#[ignore = "needs RIVERLET_RELEASED_BIN, and rewrites the fixtures"]
fn generate_released_fixtures() {
    let binary = fs::canonicalize(
        std::env::var_os("RIVERLET_RELEASED_BIN").expect("RIVERLET_RELEASED_BIN is not set"),
    )
    .unwrap();
    {
        let mut fixture = Fixture::without_database();
        fixture.river.binary.clone_from(&binary);
        fixture.river.set_env("CHROMIUM", &require_chromium());
        build_history(&fixture);
        save_river(&fixture);
        record_outputs(&fixture);
    }
    save_marks(&open_fixture(&binary));
    record_release(&open_fixture(&binary));
    write_expected("schedule", &json!(open_fixture(&binary).record_schedule()));
}
