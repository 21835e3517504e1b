//! The fixture river, and the observations that the generator records and the tests repeat.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::publishers::{LAST_REVISION, Publishers};
use crate::support::{HOUR, River, START, SmtpServer, decompress_gzip, iter_array};

/// The time of the last run before the fixture was saved.
pub const LAST_RUN_TIME: i64 = START + LAST_REVISION * HOUR;
/// The time at which the expected outputs were recorded, and at which each test starts.
pub const FIXTURE_TIME: i64 = LAST_RUN_TIME + 7 * 60;

pub fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released").join(name)
}

/// Returns the output of the released binary that is stored as `expected/NAME.json`.
pub fn read_expected(name: &str) -> Value {
    serde_json::from_slice(&fs::read(get_fixture_path(&format!("expected/{name}.json"))).unwrap()).unwrap()
}

/// Asserts that `actual` equals `expected`, except that objects in `actual` may have additional keys.
#[track_caller]
pub fn assert_json_includes(actual: &Value, expected: &Value, location: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (key, expected_value) in expected {
                let actual_value = actual.get(key).unwrap_or_else(|| panic!("{location} has no key {key:?}"));
                assert_json_includes(actual_value, expected_value, &format!("{location}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len(), "length of {location}");
            for (index, (actual_value, expected_value)) in actual.iter().zip(expected).enumerate() {
                assert_json_includes(actual_value, expected_value, &format!("{location}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{location}"),
    }
}

pub struct Fixture {
    pub river: River,
    pub publishers: Publishers,
    pub smtp: SmtpServer,
}

impl Fixture {
    /// Returns a directory that has only the fixture's `.env`, with the publishers at their last revision.
    pub fn with_secret_only() -> Self {
        let publishers = Publishers::new();
        publishers.publish_revision(LAST_REVISION);
        let river = River::with_server(publishers.main.clone());
        let smtp = SmtpServer::new();
        river.set_env("SMTP_URL", &format!("smtp://127.0.0.1:{}", smtp.port));
        river.now.set(FIXTURE_TIME);
        let fixture = Self { river, publishers, smtp };
        fixture.copy_file("river/env", ".env");
        fixture
    }

    /// Like [`Self::with_secret_only`], with `feeds.toml` and `rules.toml`.
    pub fn without_database() -> Self {
        let fixture = Self::with_secret_only();
        fixture.copy_file("river/feeds.toml", "feeds.toml");
        fixture.copy_file("river/rules.toml", "rules.toml");
        fixture
    }

    /// Returns the river as the released binary left it, without its site.
    pub fn new() -> Self {
        let fixture = Self::without_database();
        let database = decompress_gzip(&fs::read(get_fixture_path("river/riverlet.db.gz")).unwrap()).unwrap();
        fs::create_dir(fixture.river.get_path("data")).unwrap();
        fs::write(fixture.river.get_path("data/riverlet.db"), database).unwrap();
        fixture
    }

    pub fn copy_file(&self, fixture_name: &str, river_name: &str) {
        fs::copy(get_fixture_path(fixture_name), self.river.get_path(river_name)).unwrap();
    }

    /// Asserts that `items` and `list` have the output of the released binary.
    #[track_caller]
    pub fn check_items_and_feeds(&self) {
        for command in ["items", "list"] {
            assert_json_includes(&self.river.run_json(&[command]), &read_expected(command), command);
        }
    }

    /// Asserts that fetching the same entries again adds, changes and restores no item.
    #[track_caller]
    pub fn check_refetch_changes_nothing(&self) {
        self.publishers.publish_reformatted();
        // By then the rate limits have expired.
        self.river.advance_clock(6 * HOUR);
        let report = self.river.run_json(&["fetch", "--force"]);
        assert_json_includes(&report, &json!({ "new": 0, "updated": 0, "deferred": 0 }), "report");
        assert!(report["fetched"].as_u64().unwrap() >= 18, "{report}");
        assert_json_includes(&self.river.query_items(""), &read_expected("items"), "items");
    }

    /// Returns the output of `health` without its prose.
    pub fn read_health(&self) -> Value {
        let mut health = self.river.run_json(&["health"]);
        for feed in health["feeds"].as_array_mut().unwrap() {
            feed.as_object_mut().unwrap().retain(|key, _| key != "message" && key != "advice");
        }
        health
    }

    /// Returns the pairing link and the URLs of the output feeds.
    pub fn read_links(&self) -> Value {
        json!({
            "river": self.river.get_link(),
            "blog": self.river.run_json(&["link", "blog"]),
            "journal": self.river.run_json(&["link", "journal"]),
            "stars": self.river.run_json(&["link", "stars"]),
        })
    }

    pub fn enable_encryption(&self) {
        self.river.replace_in_file("feeds.toml", "access = \"link\"", "access = \"encrypted\"");
    }

    /// Runs `fetch` hourly for 12 hours. Returns, for each path, the hour in which it was first requested.
    pub fn record_schedule(&self) -> BTreeMap<String, i64> {
        let mut first_hours = BTreeMap::new();
        for hour in 0..12 {
            self.river.now.set(FIXTURE_TIME + hour * HOUR);
            self.river.run_command(&["fetch"]);
            for path in self.publishers.take_paths() {
                first_hours.entry(path).or_insert(hour);
            }
        }
        first_hours
    }

    /// Returns the body of each request to the webhook, and clears the record.
    pub fn take_webhook_messages(&self) -> Vec<Value> {
        self.publishers.webhook.take_requests().iter().map(|request| request.parse_json()).collect()
    }

    /// Returns the `read` and `starred` flags of each item, by id.
    pub fn read_marks(&self) -> Value {
        let items = self.river.query_items("");
        let to_entry = |item: &Value| {
            let flags = json!({ "read": item["read"].as_bool().unwrap(), "starred": item["starred"].as_bool().unwrap() });
            (item["id"].as_str().unwrap().to_owned(), flags)
        };
        Value::Object(iter_array(&items).map(to_entry).collect())
    }

    /// Returns the stored JSON state of each feed, by key.
    pub fn read_feed_states(&self) -> Value {
        self.query_json_column("SELECT key, state FROM feeds")
    }

    /// Returns the stored JSON state of each host, by name.
    pub fn read_host_states(&self) -> Value {
        self.query_json_column("SELECT name, state FROM hosts")
    }

    /// Returns the values in the `meta` table, by name.
    pub fn read_meta_values(&self) -> Value {
        self.query_json_column("SELECT name, value FROM meta")
    }

    fn query_json_column(&self, sql: &str) -> Value {
        let database = self.river.copy_database();
        let mut statement = database.connection.prepare(sql).unwrap();
        let rows = statement.query_map([], |row| {
            Ok((row.get::<_, String>(0)?, serde_json::from_str::<Value>(&row.get::<_, String>(1)?).unwrap()))
        });
        Value::Object(rows.unwrap().map(Result::unwrap).collect())
    }
}
