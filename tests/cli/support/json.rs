//! Accessors for JSON output.

use serde_json::Value;

#[track_caller]
pub fn iter_array(array: &Value) -> std::slice::Iter<'_, Value> {
    array.as_array().unwrap_or_else(|| panic!("expected an array, found {array}")).iter()
}

/// Returns `field` of each object in `array`, or an empty string where it is not a string.
#[track_caller]
pub fn get_strings(array: &Value, field: &str) -> Vec<String> {
    iter_array(array).map(|object| object[field].as_str().unwrap_or_default().to_owned()).collect()
}
