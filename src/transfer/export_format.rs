//! The JSON export. `docs/moving.md` describes its keys.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::decision::TimedDecision;
use crate::domain::feed::Feed;
use crate::domain::identity::SeenEntry;
use crate::domain::item::{ItemId, Post, RuleEffects, Summary};
use crate::domain::marks::Marks;
use crate::domain::revisions::Revision;
use crate::util::serde_tuple::serialize_as_tuple;

pub const FORMAT: &str = "riverlet-export";
pub const VERSION: u32 = 1;

/// Every key of the export except `items`.
#[derive(Serialize, Deserialize)]
pub struct ExportHeader {
    pub format: String,
    pub version: u32,
    #[serde(rename = "river")]
    pub river_id: String,
    pub feeds_toml: String,
    pub rules_toml: String,
    /// The environment variables in the feeds' URLs and headers, with their values.
    pub variables: BTreeMap<String, String>,
    pub feeds: Vec<ExportedFeed>,
    pub marks: Marks,
}

#[derive(Serialize, Deserialize)]
pub struct ExportedFeed {
    /// With its variables expanded. An import ignores it.
    pub url: String,
    #[serde(flatten)]
    pub feed: Feed,
    #[serde(rename = "known")]
    pub seen_entries: Vec<SeenEntry>,
    #[serde(rename = "held")]
    pub held_posts: Vec<ExportedHeldPost>,
}

#[derive(Deserialize)]
pub struct ExportedHeldPost {
    pub id: ItemId,
    pub post: Post,
}
serialize_as_tuple!(ExportedHeldPost, id, post);

#[derive(Serialize, Deserialize)]
pub struct ExportedItem {
    pub id: ItemId,
    #[serde(rename = "feed")]
    pub feed_id: String,
    pub time: Timestamp,
    pub post: Post,
    #[serde(rename = "verdict")]
    pub rule_effects: RuleEffects,
    pub alerted: bool,
    /// The primary item of its story, which precedes it in `items`.
    #[serde(rename = "same_as")]
    pub primary_id: Option<ItemId>,
    pub summary: Summary,
    pub revised: Option<i64>,
    #[serde(default, rename = "edited", skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<Revision>,
    #[serde(default)]
    pub decisions: Vec<TimedDecision>,
    pub feed_content: Option<String>,
    pub images: Option<Vec<ExportedImage>>,
    /// `read` and `starred` are for other programs. An import uses the marks instead.
    pub read: bool,
    pub starred: bool,
}

#[derive(Deserialize)]
pub struct ExportedImage {
    pub url: String,
    pub name: String,
    pub base64: String,
}
serialize_as_tuple!(ExportedImage, url, name, base64);
