//! The JSON in the `feeds`, `hosts` and `meta` tables. A field that is missing there takes its default, so renaming
//! one would reset it without an error.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fixture::{Fixture, LAST_RUN_TIME, assert_json_includes};
use crate::support::{DAY, HOUR, iter_array};

/// A forced fetch skips these, because each is stopped, paused, dormant or on a rate-limited host.
const UNFETCHED_FEEDS: [&str; 5] = ["gone", "app", "dormant", "limited", "quota"];

/// Records, for the path of each field under `value`, whether any occurrence has a non-default value.
fn collect_field_usage(value: &Value, path: &str, usage: &mut BTreeMap<String, bool>) {
    let is_set =
        ![json!(null), json!(false), json!(0), json!(""), json!([]), json!([false, false])].contains(value);
    *usage.entry(path.to_owned()).or_default() |= is_set;
    for (key, field) in value.as_object().into_iter().flatten() {
        collect_field_usage(field, &format!("{path}.{key}"), usage);
    }
}

#[test]
fn each_stored_field_has_a_non_default_value_in_the_fixture() {
    let fixture = Fixture::new();
    let mut usage = BTreeMap::new();
    for (table, states) in [("feeds", fixture.read_feed_states()), ("hosts", fixture.read_host_states())] {
        for state in states.as_object().unwrap().values() {
            collect_field_usage(state, table, &mut usage);
        }
    }
    usage.retain(|_, is_set| !*is_set);
    assert!(usage.is_empty(), "these fields have only default values: {:?}", usage.keys());
}

#[test]
fn a_rewritten_feed_state_keeps_each_field_that_the_fetch_does_not_change() {
    let fixture = Fixture::new();
    let mut expected_states = fixture.read_feed_states();
    fixture.river.run_command(&["fetch", "--force"]);
    let states = fixture.read_feed_states();

    for (key, expected) in expected_states.as_object_mut().unwrap() {
        let state = &states[key];
        if UNFETCHED_FEEDS.contains(&key.as_str()) {
            assert_json_includes(state, expected, key);
            continue;
        }
        assert!(state["last_attempt"].as_i64() > expected["last_attempt"].as_i64(), "{key} was not fetched");
        expected["last_attempt"] = state["last_attempt"].clone();
        if expected["trouble"].is_null() {
            expected["last_success"] = state["last_attempt"].clone();
            expected["last_whole_fetch"] = state["last_attempt"].clone();
            // A document that is truncated at the same offset twice counts as complete.
            expected["is_cut_off"] = false.into();
        } else {
            expected["failures"] = (expected["failures"].as_i64().unwrap() + 1).into();
            expected["trouble"].as_object_mut().unwrap().remove("message");
        }
        assert_json_includes(state, expected, key);
    }
}

/// Setting the clock back makes a fetch rewrite each host's row with all of its times shifted equally.
#[test]
fn a_rewritten_host_state_keeps_each_field() {
    let fixture = Fixture::new();
    let states_before = fixture.read_host_states();
    fixture.river.now.set(LAST_RUN_TIME - HOUR);
    fixture.river.run_command(&["fetch", "--force"]);
    let states_after = fixture.read_host_states();
    for server in [&fixture.publishers.rate_limited, &fixture.publishers.quota_limited] {
        let host = server.address.to_string();
        let get_change = |field: &str| {
            states_after[&host][field].as_i64().expect(field) - states_before[&host][field].as_i64().unwrap()
        };
        let shift_ms = get_change("last_request");
        assert!((shift_ms / 1000 + HOUR).abs() < 300, "{host}: last_request changed by {shift_ms} ms");
        for field in ["last_accepted", "refused_until", "spent_until", "learned_at"] {
            assert_eq!(get_change(field), shift_ms, "{host}: {field}");
        }
        assert_eq!(get_change("learned_gap"), 0, "{host}");
    }
}

#[test]
fn a_run_continues_the_stored_meta_values_under_their_names() {
    let fixture = Fixture::new();
    let before = fixture.read_meta_values();
    fixture.river.advance_clock(DAY);
    fixture.river.run_command(&["run"]);
    let after = fixture.read_meta_values();
    for name in ["runs", "digest dates"] {
        let stored_values: Vec<&Value> = iter_array(&after[name]).collect();
        assert_eq!(stored_values.len(), iter_array(&before[name]).len() + 1, "{name}");
        assert!(iter_array(&before[name]).all(|value| stored_values.contains(&value)), "{name}");
    }
    assert!(after["ageing"]["believed"].as_i64() >= Some(LAST_RUN_TIME + DAY), "{}", after["ageing"]);
}
