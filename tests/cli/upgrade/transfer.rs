//! The released backup, export, marks file and sync file.

use std::fs;

use serde_json::Value;

use super::fixture::{Fixture, assert_json_includes, get_fixture_path, read_expected};
use super::notifications::check_queue_is_delivered_once;

#[test]
fn the_backup_restores_the_river_and_its_queue() {
    let fixture = Fixture::with_secret_only();
    fixture.river.run_command(&["restore", get_fixture_path("backup.age").to_str().unwrap()]);
    fixture.check_items_and_feeds();
    assert_json_includes(&fixture.read_links(), &read_expected("links"), "links");
    fixture.check_refetch_changes_nothing();
    check_queue_is_delivered_once(&fixture);
}

#[test]
fn the_export_imports_with_its_items_marks_and_feed_state() {
    let expected_states = Fixture::new().read_feed_states();
    let fixture = Fixture::with_secret_only();
    fixture.river.run_command(&["init"]);
    fixture.river.run_command(&["import", get_fixture_path("export.json").to_str().unwrap()]);
    assert_json_includes(&fixture.read_feed_states(), &expected_states, "feed state");
    fixture.check_items_and_feeds();
    fixture.check_refetch_changes_nothing();
    fixture.river.run_command(&["release", "flood"]);
    assert_eq!(fixture.river.query_titles("feed:flood").len(), 12);
}

#[test]
fn the_released_database_exports_as_the_released_export() {
    let export = Fixture::new().river.run_command(&["export", "--format", "json"]).parse_json();
    let expected: Value =
        serde_json::from_slice(&fs::read(get_fixture_path("export.json")).unwrap()).unwrap();
    assert_json_includes(&export, &expected, "export");
}

#[test]
fn the_marks_file_merges() {
    let fixture = Fixture::new();
    assert_ne!(fixture.read_marks(), read_expected("marks"));
    fixture.river.run_command(&["import", get_fixture_path("marks.json").to_str().unwrap()]);
    assert_eq!(fixture.read_marks(), read_expected("marks"));
}

#[test]
fn the_sync_file_decrypts_and_merges() {
    let fixture = Fixture::new();
    fixture.copy_file("sync.json", "data/sync.bin");
    fixture.river.run_scheduled();
    assert_eq!(fixture.read_marks(), read_expected("marks"));
}

#[test]
fn only_a_command_that_takes_the_lock_migrates() {
    let fixture = Fixture::new();
    let river = &fixture.river;
    let read_schema_version = || river.copy_database().query_number("PRAGMA user_version");
    let backup_path = river.get_path("before-upgrade.age");
    for command in [&["list"][..], &["health"], &["export", "--format", "json"], &["read"]] {
        river.run_command(command);
    }
    assert!(
        river.run_command(&["explain", &river.find_item_id("")]).stdout.contains("No decision is recorded")
    );
    river.run_command(&["backup", backup_path.to_str().unwrap()]);
    assert_eq!(read_schema_version(), 1);

    river.run_command(&["build"]);
    assert!(read_schema_version() > 1);
    assert_eq!(river.copy_database().query_number("SELECT count(*) FROM pragma_foreign_key_check"), 0);
}
