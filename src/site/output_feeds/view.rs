//! The variables of the templates `feeds/rss.xml` and `feeds/atom.xml`. Themes depend on the serialised names.

use serde::Serialize;

use crate::domain::entry::Enclosure;
use crate::domain::item::Item;
use crate::util::time::to_timestamp;

const DEFAULT_MEDIA_TYPE: &str = "application/octet-stream";

#[derive(Serialize)]
pub struct OutputFeedView<'a> {
    pub id: String,
    pub title: String,
    #[serde(rename = "home")]
    pub home_page_url: Option<String>,
    #[serde(rename = "site")]
    pub site_url: Option<&'a str>,
    /// The URL of the document that is being rendered; `None` unless `site.url` is set.
    #[serde(rename = "url")]
    pub feed_url: Option<String>,
    pub updated: DateView,
    pub items: Vec<ItemView>,
}

#[derive(Serialize)]
pub struct ItemView {
    pub id: String,
    pub title: String,
    pub url: Option<String>,
    pub author: Option<String>,
    pub content: String,
    pub image: Option<String>,
    /// The publisher's date if it is between 1970 and the river time, and otherwise the river time.
    pub published: DateView,
    /// `None` if the item was never edited.
    pub updated: Option<DateView>,
    pub enclosures: Vec<EnclosureView>,
}

#[derive(Serialize)]
pub struct EnclosureView {
    pub url: String,
    #[serde(rename = "type")]
    pub media_type: String,
    #[serde(rename = "duration")]
    pub duration_seconds: Option<u64>,
}

/// One instant, in the formats of Atom and of RSS.
#[derive(Serialize)]
pub struct DateView {
    pub rfc3339: String,
    pub rfc2822: String,
}

impl ItemView {
    pub fn new(item: Item) -> Self {
        let entry = item.post.entry;
        let publication_time =
            entry.display_date().filter(|time| (0..=item.time).contains(time)).unwrap_or(item.time);
        Self {
            id: format!("urn:riverlet:item:{}", item.id),
            title: remove_invalid_xml_characters(&entry.title),
            url: entry.url,
            author: entry.author.as_deref().map(remove_invalid_xml_characters),
            content: remove_invalid_xml_characters(&entry.content),
            image: entry.image,
            published: DateView::new(publication_time),
            updated: item.revised_at.map(DateView::new),
            enclosures: entry.enclosures.into_iter().map(EnclosureView::new).collect(),
        }
    }
}

impl EnclosureView {
    fn new(enclosure: Enclosure) -> Self {
        Self {
            url: enclosure.url,
            media_type: enclosure.media_type.unwrap_or_else(|| DEFAULT_MEDIA_TYPE.to_owned()),
            duration_seconds: enclosure.duration,
        }
    }
}

impl DateView {
    pub fn new(unix_time: i64) -> Self {
        let timestamp = to_timestamp(unix_time);
        Self {
            rfc3339: timestamp.to_string(),
            rfc2822: timestamp.strftime("%a, %d %b %Y %T GMT").to_string(),
        }
    }
}

/// Removes U+FFFE, U+FFFF and the C0 control characters other than line feed and tab.
pub fn remove_invalid_xml_characters(text: &str) -> String {
    let is_invalid = |character: char| match character {
        '\n' | '\t' => false,
        '\u{FFFE}' | '\u{FFFF}' => true,
        _ => character < ' ',
    };
    text.replace(is_invalid, "")
}
