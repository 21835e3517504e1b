//! Serialises an output feed as JSON Feed 1.1. Keys are in alphabetical order, and those without a value are omitted.

use anyhow::Result;
use serde::Serialize;

use super::view::{EnclosureView, ItemView, OutputFeedView};

const VERSION_URL: &str = "https://jsonfeed.org/version/1.1";

#[derive(Serialize)]
struct JsonFeed<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    feed_url: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    home_page_url: Option<&'a str>,
    items: Vec<JsonFeedItem<'a>>,
    title: &'a str,
    version: &'static str,
}

#[derive(Serialize)]
struct JsonFeedItem<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Attachment<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    authors: Option<[Author<'a>; 1]>,
    content_html: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_modified: Option<&'a str>,
    date_published: &'a str,
    id: &'a str,
    /// Only an absolute URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<&'a str>,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
}

#[derive(Serialize)]
struct Author<'a> {
    name: &'a str,
}

#[derive(Serialize)]
struct Attachment<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_in_seconds: Option<u64>,
    mime_type: &'a str,
    url: &'a str,
}

pub fn render_json_feed(feed: &OutputFeedView<'_>) -> Result<String> {
    Ok(serde_json::to_string_pretty(&JsonFeed {
        feed_url: feed.feed_url.as_deref(),
        home_page_url: feed.home_page_url.as_deref(),
        items: feed.items.iter().map(convert_item).collect(),
        title: &feed.title,
        version: VERSION_URL,
    })?)
}

fn convert_item(item: &ItemView) -> JsonFeedItem<'_> {
    JsonFeedItem {
        attachments: item.enclosures.iter().map(convert_enclosure).collect(),
        authors: item.author.as_deref().map(|name| [Author { name }]),
        content_html: &item.content,
        date_modified: item.updated.as_ref().map(|date| date.rfc3339.as_str()),
        date_published: &item.published.rfc3339,
        id: &item.id,
        image: item.image.as_deref().filter(|url| url.contains("://")),
        title: &item.title,
        url: item.url.as_deref(),
    }
}

fn convert_enclosure(enclosure: &EnclosureView) -> Attachment<'_> {
    Attachment {
        duration_in_seconds: enclosure.duration_seconds,
        mime_type: &enclosure.media_type,
        url: &enclosure.url,
    }
}
