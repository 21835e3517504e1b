//! Gives each value of a JSON Feed the type that feed-rs requires, and reads the values that it ignores.

use std::borrow::Cow;

use serde_json::{Value, json};
use url::Url;

use super::VERSION;
use crate::domain::entry::Enclosure;
use crate::parser::base::Base;
use crate::parser::clean::unescape_to_line;
use crate::parser::date;
use crate::parser::feed::MAX_LIST_LENGTH;
use crate::parser::feed::gaps::Supplement;
use crate::parser::feed::media::resolve_media_type;
use crate::parser::feed::person::extract_person_name;
use crate::parser::markup::remove_control_characters;

/// Repairs the top-level object of a feed in place, and removes its items.
pub fn repair_head(head: &mut Value, base: &Base) {
    repair_title_and_authors(head);
    repair_strings(head, &["language", "description", "icon", "favicon"]);
    repair_urls(head, &["home_page_url"], base);
    // feed-rs lists this URL with the home page, and nothing in its model distinguishes the two.
    head["feed_url"] = Value::Null;
    head["version"] = VERSION.into();
    head["items"] = json!([]);
}

/// Repairs an item object in place.
pub fn repair_item(item: &mut Value, base: &Base) {
    repair_title_and_authors(item);
    repair_strings(
        item,
        &["id", "content_html", "content_text", "summary", "date_published", "date_modified"],
    );
    repair_urls(item, &["url", "external_url"], base);
    // feed-rs would report the plain-text copy of the content as the summary.
    if item["content_html"].is_string() {
        item["content_text"] = Value::Null;
    }
    item["tags"] = iterate_array(&item["tags"]).filter_map(get_string).collect();
    item["attachments"] =
        iterate_array(&item["attachments"]).filter_map(|file| repair_attachment(file, base)).collect();
}

pub fn read_item_supplement(item: &Value, base: &Base) -> Supplement<'static> {
    let mut supplement =
        Supplement { permalink: resolve_url(&item["id"], &Base::default()), ..Supplement::default() };
    let artwork = resolve_url(&item["image"], base).or_else(|| resolve_url(&item["banner_image"], base));
    supplement.media.artwork = artwork.map(String::from);
    for attachment in iterate_array(&item["attachments"]) {
        if let Some(duration) = get_string(&attachment["duration_in_seconds"])
            && let Some(url) = resolve_url(&attachment["url"], base)
        {
            let duration = date::parse_duration(&duration);
            supplement.media.enclosure_details.push(Enclosure {
                url: url.into(),
                media_type: None,
                duration,
            });
        }
    }
    supplement
}

/// Returns a string or a number as trimmed text, or `None` if `value` is blank or has another type.
pub fn get_string(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(remove_control_characters(text.trim().into())),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

pub fn resolve_url(value: &Value, base: &Base) -> Option<Url> {
    base.resolve_url(&get_string(value)?)
}

/// Makes the title one line, and merges `author` (JSON Feed 1.0) into `authors`.
fn repair_title_and_authors(object: &mut Value) {
    object["title"] = unescape_to_line(&get_string(&object["title"]).unwrap_or_default()).into();
    let mut authors = Vec::new();
    for author in iterate_array(&object["authors"]).chain(iterate_array(&object["author"])) {
        if let Some(name) = get_string(&author["name"]).or_else(|| get_string(author)) {
            authors.push(json!({ "name": extract_person_name(&name), "url": get_string(&author["url"]) }));
        }
    }
    object["authors"] = authors.into();
    object["author"] = Value::Null;
}

fn repair_strings(object: &mut Value, keys: &[&str]) {
    for key in keys {
        if let Some(value) = object.get_mut(key) {
            *value = get_string(value).into();
        }
    }
}

fn repair_urls(object: &mut Value, keys: &[&str], base: &Base) {
    for key in keys {
        if let Some(value) = object.get_mut(key) {
            *value = resolve_url(value, base).map(String::from).into();
        }
    }
}

/// Returns `None` if `attachment` has no valid URL. feed-rs requires `mime_type`, so an unknown one is `""`.
fn repair_attachment(attachment: &Value, base: &Base) -> Option<Value> {
    let url = resolve_url(&attachment["url"], base)?;
    let media_type = resolve_media_type(get_string(&attachment["mime_type"]).as_deref(), &url);
    Some(json!({
        "url": url.as_str(),
        "mime_type": media_type.unwrap_or_default(),
        "title": get_string(&attachment["title"]),
        "size_in_bytes": attachment["size_in_bytes"].as_u64(),
    }))
}

/// Iterates over the first [`MAX_LIST_LENGTH`] members of an array. Any other value counts as one member.
fn iterate_array(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().take(MAX_LIST_LENGTH)
}
