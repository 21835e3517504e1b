//! Parses a JSON Feed, or a list of posts from the WordPress REST API.

mod repair;
mod split;
mod syntax;
mod wordpress;

use serde_json::json;

use self::repair::{get_string, read_item_supplement, repair_head, repair_item, resolve_url};
use self::split::split_document;
use self::syntax::parse_json;
use super::adapter::Channel;
use super::gaps::Supplement;
use super::{list_entries, parse_repaired};
use crate::domain::entry::FeedDocument;
use crate::parser::ParseError;
use crate::parser::base::Base;

const VERSION: &str = "https://jsonfeed.org/version/1.1";

/// How far into a document the JSON may start, after a server's warnings.
const MAX_PREAMBLE_BYTES: usize = 2048;

/// Returns the JSON in `text` without any earlier server output, or `None` if `text` is not JSON.
pub fn find_json(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let is_array_of_objects = text.strip_prefix('[').is_some_and(|array| array.trim_start().starts_with('{'));
    if text.starts_with('{') || is_array_of_objects {
        return Some(text);
    }
    let (preamble, object) = text[..text.floor_char_boundary(MAX_PREAMBLE_BYTES)].split_once('{')?;
    let is_feed = object.contains("jsonfeed.org") && object.trim_start().starts_with("\"version\"");
    let is_inside_markup = ["<?xml", "<rss", "<feed", "<html"].iter().any(|tag| preamble.contains(tag));
    if is_feed && !is_inside_markup { Some(&text[preamble.len()..]) } else { None }
}

pub fn parse_document(
    text: &str,
    base: Base,
    is_known: &dyn Fn(u64) -> bool,
) -> Result<FeedDocument, ParseError> {
    let is_wordpress = text.starts_with('[');
    let text = if is_wordpress { &format!(r#"{{"title": "", "items": {text}}}"#) } else { text };
    let parts = split_document(text)?;
    let mut head = parse_json(&parts.head)?;
    let is_feed = if is_wordpress {
        parts.items.first().is_some_and(|first| parse_json(first).is_ok_and(|post| wordpress::is_post(&post)))
    } else {
        get_string(&head["version"]).is_some_and(|version| version.contains("jsonfeed.org"))
            || (head["items"].is_array() && head["title"].is_string())
    };
    if !is_feed {
        return Err(ParseError::NotAFeed);
    }

    let mut supplement = Supplement::default();
    supplement.media.artwork = resolve_url(&head["icon"], &base).map(String::from);
    repair_head(&mut head, &base);
    let channel = Channel::new(parse_repaired(&head.to_string())?, supplement, base);

    let entries = list_entries(&parts.items, is_known, |source| {
        let mut item = parse_json(source)?;
        if is_wordpress {
            item = wordpress::convert_post(&item);
        }
        let supplement = read_item_supplement(&item, &channel.base);
        repair_item(&mut item, &channel.base);
        let mut document = json!({ "version": VERSION, "title": "" });
        document["items"] = vec![item].into();
        Ok(channel.adapt_entry(parse_repaired(&document.to_string())?, supplement))
    })?;
    Ok(FeedDocument { entries, is_truncated: !parts.is_complete, ..channel.into_document() })
}
