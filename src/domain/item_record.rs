//! The JSON form of an item that the client reads, in a pack or as the copy of a starred item.

use serde::Serialize;

use super::entry::Enclosure;
use super::images::use_local_images;
use super::item::{FeedLabel, Item, ItemId, Sequence, Summary};
use super::revisions::Revision;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemRecord<'a> {
    #[serde(rename = "n")]
    sequence: Sequence,
    id: ItemId,
    title: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    untitled: bool,
    #[serde(skip_serializing_if = "is_default")]
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    image: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    author: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    excerpt: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    warning: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    summary: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    why: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    summary_pending: bool,
    #[serde(skip_serializing_if = "is_default")]
    enclosures: &'a [Enclosure],
    #[serde(skip_serializing_if = "is_default")]
    content: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    revised: Option<i64>,
    /// Newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    revisions: Vec<RevisionRecord<'a>>,
}

#[derive(Serialize)]
struct RevisionRecord<'a> {
    /// The time at which it was replaced.
    until: i64,
    #[serde(skip_serializing_if = "is_default")]
    truncated: bool,
    title: &'a str,
    content: &'a str,
}

/// Returns the version before the last edit and the first version, if the item is marked as updated.
fn select_revisions(item: &Item) -> Vec<RevisionRecord<'_>> {
    let revisions = match &item.revisions[..] {
        _ if item.edited_at.is_none() => Vec::new(),
        [first, .., last] => vec![last, first],
        revisions => revisions.iter().collect(),
    };
    revisions.into_iter().map(RevisionRecord::from).collect()
}

impl<'a> From<&'a Revision> for RevisionRecord<'a> {
    fn from(Revision { replaced_at, was_truncated, post }: &'a Revision) -> Self {
        Self {
            until: *replaced_at,
            truncated: *was_truncated,
            title: &post.entry.title,
            content: &post.entry.content,
        }
    }
}

impl<'a> From<&'a Item> for ItemRecord<'a> {
    fn from(item: &'a Item) -> Self {
        let post = &item.post;
        let entry = &post.entry;
        Self {
            sequence: item.sequence,
            id: item.id,
            title: &entry.title,
            untitled: post.untitled,
            url: entry.url.as_deref(),
            image: post.get_thumbnail(),
            author: entry.author.as_deref(),
            excerpt: &post.excerpt,
            warning: entry.warning.as_deref(),
            rule: item.rule_effects.rule.as_deref(),
            summary: item.summary.get_text(),
            why: item.summary.get_why(),
            summary_pending: item.summary == Summary::Pending,
            enclosures: &entry.enclosures,
            content: &entry.content,
            revised: item.edited_at,
            revisions: select_revisions(item),
        }
    }
}

/// Returns the copy of `item` that is stored in the marks when it is starred.
pub fn create_star_copy(item: &Item, feed: &FeedLabel) -> serde_json::Value {
    let mut copy = serde_json::json!(ItemRecord::from(&use_local_images(item.clone(), "")));
    if let Some(fields) = copy.as_object_mut() {
        fields.retain(|name, _| {
            !matches!(name.as_str(), "n" | "id" | "summaryPending" | "revised" | "revisions")
        });
    }
    copy["feed"] = feed.key.as_str().into();
    copy["feedTitle"] = feed.title.as_str().into();
    copy["time"] = item.time.into();
    copy
}
