//! Finds a list of posts in a page's JSON: JSON-LD, or the state that a script would render.

use foldhash::HashSet;
use serde_json::Value;
use url::Url;

use super::MAX_ITEMS;
use super::page_index::PageIndex;
use crate::parser::base::Base;
use crate::parser::clean::{TextFormat, convert_to_html, convert_to_line};
use crate::parser::date;
use crate::parser::raw_entry::RawEntry;

/// The limit for all scripts of a page together. Parsed JSON takes many times the memory of its text.
const MAX_JSON_BYTES: usize = 6 << 20;

// The keys of each field, in order of preference.
const TITLE_KEYS: &[&str] = &["headline", "title", "name"];
const URL_KEYS: &[&str] = &[
    "url",
    "link",
    "permalink",
    "href",
    "canonicalUrl",
    "canonical_url",
    "uri",
    "path",
    "mainEntityOfPage",
    "@id",
];
#[rustfmt::skip]
const DATE_KEYS: &[&str] = &[
    "datePublished", "publishedAt", "published_at", "publishDate", "publishedDate", "publishedOn", "published", "pubDate", "date",
    "post_date", "firstPublishedAt", "first_published_at", "uploadDate", "dateCreated", "createdAt", "created_at",
];
const SUMMARY_KEYS: &[&str] = &["description", "excerpt", "summary", "subtitle", "brief", "abstract"];
const IMAGE_KEYS: &[&str] =
    &["image", "thumbnailUrl", "thumbnail", "coverImage", "cover_image", "featuredImage", "feature_image"];

/// Keys of nested objects in which a record may keep its fields.
const WRAPPER_KEYS: &[&str] =
    &["item", "node", "attributes", "fields", "frontmatter", "frontMatter", "data", "post"];

/// Substrings of the keys and types of lists that are not the content of the page.
const BOILERPLATE_NAMES: &[&str] = &[
    "breadcrumb",
    "nav",
    "menu",
    "footer",
    "related",
    "recommend",
    "categor",
    "tags",
    "author",
    "comment",
    "popular",
    "sidebar",
];

/// Substrings of the schema.org types that are posts.
const POST_TYPES: &[&str] = &["Article", "Posting", "ListItem", "Episode", "Report", "Event", "Video"];

pub struct JsonList {
    /// Where the list was found, as a phrase for the user.
    pub method: &'static str,
    pub entries: Vec<RawEntry>,
}

/// Returns the longest list of at least two posts in the page's JSON-LD, or else in its other JSON.
pub fn find_json_list(page: &PageIndex) -> Option<JsonList> {
    let mut json_ld_values = Vec::new();
    let mut other_values = Vec::new();
    let mut remaining_bytes = MAX_JSON_BYTES;
    for script in page.elements.iter().filter(|element| element.has_tag(&["script"])) {
        let script_type = script.get_attribute("type").unwrap_or_default();
        let source = script.node.text();
        let Some(json) = find_json_start(&source, &script_type) else { continue };
        if json.len() > remaining_bytes {
            continue;
        }
        remaining_bytes -= json.len();
        // Only the first value is parsed, because JavaScript may follow it.
        let Some(Ok(value)) = serde_json::Deserializer::from_str(json).into_iter::<Value>().next() else {
            continue;
        };
        if script_type.contains("ld+json") {
            json_ld_values.push(value);
        } else {
            other_values.push(value);
        }
    }
    for (method, values) in [("JSON-LD", json_ld_values), ("data embedded in the page", other_values)] {
        let mut entries = Vec::new();
        find_longest_list(page, &Value::Array(values), &mut entries);
        if entries.len() > 1 {
            return Some(JsonList { method, entries });
        }
    }
    None
}

/// Returns `source` from the start of its JSON: all of a JSON script, or the right-hand side of an assignment
/// such as `window.__STATE__ = {…}`.
fn find_json_start<'a>(source: &'a str, script_type: &str) -> Option<&'a str> {
    if script_type.contains("json") {
        return Some(source);
    }
    let equals_index = source[..source.floor_char_boundary(200)].find('=')?;
    let value = source[equals_index + 1..].trim_start();
    if value.starts_with(['{', '[']) { Some(value) } else { None }
}

fn is_boilerplate_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    BOILERPLATE_NAMES.iter().any(|pattern| name.contains(pattern))
}

/// Replaces `longest` with each longer list of posts in `value`. The recursion is bounded by serde_json's depth
/// limit.
fn find_longest_list(page: &PageIndex, value: &Value, longest: &mut Vec<RawEntry>) {
    let children: Vec<&Value> = match value {
        Value::Array(elements) => elements.iter().collect(),
        Value::Object(_) if value["@type"].as_str().is_some_and(is_boilerplate_name) => return,
        Value::Object(members) => {
            members.iter().filter(|(key, _)| !is_boilerplate_name(key)).map(|(_, child)| child).collect()
        }
        _ => return,
    };
    if children.len() > longest.len() {
        let mut seen_urls = HashSet::default();
        let entries: Vec<RawEntry> = children
            .iter()
            .filter_map(|child| parse_entry(page, child))
            .filter(|entry| seen_urls.insert(entry.url.clone()))
            .take(MAX_ITEMS)
            .collect();
        if entries.len() > longest.len() {
            *longest = entries;
        }
    }
    for child in children {
        find_longest_list(page, child, longest);
    }
}

/// A JSON object, with the objects that are nested in it under [`WRAPPER_KEYS`] up to two levels deep.
struct Record<'a> {
    /// In lookup order. The outermost object is last.
    objects: Vec<&'a Value>,
}

impl<'a> Record<'a> {
    fn new(root: &'a Value) -> Self {
        let mut objects = vec![root];
        for _ in 0..2 {
            let nested =
                objects.iter().flat_map(|object| WRAPPER_KEYS.iter().filter_map(|key| object.get(key)));
            objects = nested.chain([root]).collect();
        }
        Self { objects }
    }

    fn iter_values(&self, keys: &[&str]) -> impl Iterator<Item = &'a Value> {
        keys.iter().flat_map(|key| self.objects.iter().filter_map(move |object| object.get(key)))
    }

    /// Returns the first string under `keys`. See [`get_string`] for `nested_keys`.
    fn find_string(&self, keys: &[&str], nested_keys: &[&str]) -> Option<&'a str> {
        self.iter_values(keys).find_map(|value| get_string(value, nested_keys))
    }

    fn find_date(&self) -> Option<i64> {
        self.iter_values(DATE_KEYS).find_map(|value| match value.as_str() {
            Some(text) => date::parse(text),
            None => date::parse(&value.as_i64().unwrap_or(0).to_string()),
        })
    }

    fn find_url(&self, page: &PageIndex) -> Option<Url> {
        self.iter_values(URL_KEYS)
            .chain(self.iter_values(&["item"]))
            .find_map(|value| page.base.resolve_url(get_string(value, &["@id", "url", "href"])?))
            .or_else(|| resolve_slug(page, self.find_string(&["slug"], &["current"])?))
    }
}

/// Returns `value` as a non-blank string. An array gives its first element, and an object gives the first string
/// under `nested_keys`.
fn get_string<'a>(value: &'a Value, nested_keys: &[&str]) -> Option<&'a str> {
    let value = value.get(0).unwrap_or(value);
    let text = value.as_str().or_else(|| nested_keys.iter().find_map(|key| value[key].as_str()))?;
    if text.trim().is_empty() { None } else { Some(text) }
}

/// Returns `None` unless `value` is an object that describes a post other than the page itself.
fn parse_entry(page: &PageIndex, value: &Value) -> Option<RawEntry> {
    if !value.is_object() {
        return None;
    }
    let record = Record::new(value);
    let title =
        convert_to_line(record.find_string(TITLE_KEYS, &["rendered", "text"])?, TextFormat::Unspecified);
    let published = record.find_date();
    let summary = record.find_string(SUMMARY_KEYS, &["rendered", "text"]);
    let is_post = match record.find_string(&["@type"], &[]) {
        Some(record_type) => POST_TYPES.iter().any(|post_type| record_type.contains(post_type)),
        None => published.is_some() || (summary.is_some() && title.len() > 25),
    };
    let url = record.find_url(page)?;
    let is_current_page = page.url.as_ref().is_some_and(|page_url| {
        page_url.path() == url.path() && page_url.query() == url.query() && page_url.host() == url.host()
    });
    if !is_post || is_current_page {
        return None;
    }
    let html = summary.map(|summary| convert_to_html(summary.into(), TextFormat::Unspecified).into_owned());
    Some(RawEntry {
        title,
        url: Some(url),
        author: record.find_string(&["author", "authors"], &["name"]).unwrap_or_default().to_owned(),
        published,
        estimated_date: None,
        html: html.unwrap_or_default(),
        image: record.find_string(IMAGE_KEYS, &["url", "src"]).and_then(|image| page.base.resolve_url(image)),
    })
}

/// Returns the URL of a post that has only a `slug`, on the assumption that it is under the page's path.
fn resolve_slug(page: &PageIndex, slug: &str) -> Option<Url> {
    let page_url = Base::to_public_url(page.url.as_ref()?)?;
    let directory = if slug.starts_with('/') { "" } else { page_url.path().trim_end_matches('/') };
    page.base.resolve_url(&format!("{directory}/{}", slug.trim_start_matches('/')))
}
