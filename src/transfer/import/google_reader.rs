//! An item in the Google Reader JSON format, which Inoreader and FreshRSS export.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::config::value::parse_http_url;
use crate::domain::entry::{Enclosure, Entry};
use crate::domain::html::to_single_line;
use crate::domain::link::remove_tracking_parameters;
use crate::parser::clean_html;

/// It is untyped, because readers differ in which fields they write and in the types of those fields.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct GoogleReaderItem {
    json: Value,
}

impl GoogleReaderItem {
    /// Returns true if the item has a field that is specific to this format.
    pub fn has_format_fields(&self) -> bool {
        self.json["origin"].is_object()
            || self.json["canonical"].is_array()
            || self.json["alternate"].is_array()
    }

    pub fn has_star_category(&self) -> bool {
        self.get_array("categories")
            .iter()
            .filter_map(Value::as_str)
            .any(|category| category.ends_with("/com.google/starred"))
    }

    /// Returns what identifies the item's feed: its URL, or else its home page, or else its title.
    pub fn get_origin(&self) -> &str {
        let stream_url = self
            .find_text(&["/origin/streamId"])
            .and_then(|stream_id| stream_id.strip_prefix("feed/"))
            .filter(|url| url.contains("://"));
        self.find_text(&["/origin/feedUrl"])
            .or(stream_url)
            .or(self.find_text(&["/origin/htmlUrl", "/origin/title"]))
            .unwrap_or("imported")
    }

    pub fn get_feed_title(&self) -> Option<&str> {
        self.find_text(&["/origin/title"])
    }

    /// Returns the item as a sanitised entry.
    pub fn to_entry(&self) -> Entry {
        let url = self.find_text(&["/canonical/0/href", "/alternate/0/href"]).and_then(parse_link);
        let html = self.find_text(&["/content/content", "/summary/content"]).unwrap_or_default();
        Entry {
            declared_id: self.find_text(&["/guid"]).map(str::to_owned),
            title: self.find_text(&["/title"]).map(decode_line).unwrap_or_default(),
            author: self.find_text(&["/author"]).map(decode_line),
            published: self.get_published_time(),
            content: clean_html(html, url.as_ref()),
            enclosures: self.get_array("enclosure").iter().filter_map(parse_enclosure).collect(),
            url: url.map(String::from),
            ..Entry::default()
        }
    }

    fn get_published_time(&self) -> Option<i64> {
        let seconds = match &self.json["published"] {
            Value::String(text) => text.parse().ok(),
            value => value.as_i64(),
        };
        seconds.filter(|&seconds| seconds > 0)
    }

    /// Returns the first string that is not blank at one of the JSON `pointers`, trimmed.
    fn find_text(&self, pointers: &[&str]) -> Option<&str> {
        pointers
            .iter()
            .filter_map(|pointer| self.json.pointer(pointer)?.as_str())
            .map(str::trim)
            .find(|text| !text.is_empty())
    }

    /// Returns an empty slice if `key` is missing or is not an array.
    fn get_array(&self, key: &str) -> &[Value] {
        self.json[key].as_array().map_or(&[], Vec::as_slice)
    }
}

fn parse_link(text: &str) -> Option<Url> {
    parse_http_url(text).ok().map(remove_tracking_parameters)
}

fn parse_enclosure(json: &Value) -> Option<Enclosure> {
    Some(Enclosure {
        url: parse_link(json["href"].as_str()?)?.into(),
        media_type: json["type"].as_str().map(to_single_line),
        duration: None,
    })
}

fn decode_line(text: &str) -> String {
    to_single_line(&html_escape::decode_html_entities(text))
}
