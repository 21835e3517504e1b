//! Writes marks: the database's own, and those from devices and files.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use serde_json::Value;

use super::StarredStories;
use crate::config::value::parse_http_url;
use crate::domain::item::{FeedLabel, FeedNumber, Item, ItemId};
use crate::domain::item_record::create_star_copy;
use crate::domain::marks::{AlertSource, Marks, Stamped, parse_stamp_millis};
use crate::domain::story_members::FormerMember;
use crate::feeds::{self, Subscription};
use crate::parser::clean_html;
use crate::store::{ItemDetail, Store};

pub enum MarkAction<'a> {
    /// Marks every item of each story.
    Read,
    /// Also stores a copy of each item, which names its feed by these labels.
    Star(&'a HashMap<FeedNumber, FeedLabel>),
    /// Removes the star from every item of each story.
    Unstar,
}

impl MarkAction<'_> {
    /// Marks `items` with the database's own device id. Call it inside a transaction.
    pub fn apply_to_items(&self, store: &Store, items: &[Item], now_millis: i64) -> Result<()> {
        let stamp = store.load_marks()?.next_stamp(now_millis);
        let stamp_ids = |ids: Vec<ItemId>, value| {
            ids.into_iter().map(|id| (id, Stamped { value, stamp: stamp.clone() })).collect()
        };
        let mut ids: Vec<ItemId> = items.iter().map(|item| item.id).collect();
        let marks = match self {
            Self::Read => {
                Marks { read: stamp_ids(list_story_item_ids(store, items)?, true), ..Marks::default() }
            }
            Self::Star(labels) => Marks { stars: stamp_ids(ids, true), ..create_copies(items, labels) },
            Self::Unstar => {
                let starred_stories = StarredStories::load(store)?;
                for item in items {
                    ids.extend(starred_stories.get_starred_ids(&item.to_header()));
                }
                Marks { stars: stamp_ids(ids, false), ..Marks::default() }
            }
        };
        store.add_marks(marks)
    }
}

/// Returns the id of every item in the stories of `items`.
fn list_story_item_ids(store: &Store, items: &[Item]) -> Result<Vec<ItemId>> {
    let mut ids = Vec::new();
    for item in items {
        ids.push(item.id);
        for member in store.list_story_members(item.sequence)? {
            if member.sequence != item.sequence {
                ids.push(store.get_item(member.sequence, ItemDetail::Card)?.id);
            }
        }
    }
    Ok(ids)
}

fn create_copies(items: &[Item], labels: &HashMap<FeedNumber, FeedLabel>) -> Marks {
    let mut marks = Marks::default();
    for item in items {
        if let Some(label) = labels.get(&item.feed) {
            marks.copies.insert(item.id, create_star_copy(item, label));
        }
    }
    marks
}

/// Lets a rule or feed alert again, if a device silenced it.
pub fn end_silence(store: &Store, source: AlertSource<'_>, now_millis: i64) -> Result<()> {
    store.in_transaction(|| {
        let marks = store.load_marks()?;
        if !marks.is_silenced(source) {
            return Ok(());
        }
        let mark = Stamped { value: false, stamp: marks.next_stamp(now_millis) };
        store.add_marks(Marks { silenced: [(source.to_string(), mark)].into(), ..Marks::default() })
    })
}

/// Validates and stores marks from a device or a file. A new star without a copy gets one from the database.
/// Call it inside a transaction.
pub fn import_marks(store: &Store, subscriptions: &[Subscription<'_>], mut marks: Marks) -> Result<()> {
    sanitize_marks(&mut marks)?;
    marks.retain_changes(&*store.load_marks()?);
    let ids_without_copy: Vec<_> = marks
        .stars
        .keys()
        .copied()
        .filter(|id| marks.is_starred(*id) && !marks.copies.contains_key(id))
        .collect();
    let copies =
        create_copies(&store.find_items_by_id(&ids_without_copy)?, &feeds::collect_labels(subscriptions));
    let former_members = list_affected_former_members(store, &marks)?;
    store.add_marks(marks.merge_with(copies))?;
    add_inherited_marks(store, &former_members)
}

/// Returns the former members of stories that `new_marks` may mark read.
fn list_affected_former_members(store: &Store, new_marks: &Marks) -> Result<Vec<FormerMember>> {
    let mut former_members = match new_marks.ranges.keys().next() {
        Some(earliest_stamp) => store.list_members_removed_since(parse_stamp_millis(earliest_stamp))?,
        None => Vec::new(),
    };
    for &id in new_marks.read.keys() {
        former_members.extend(store.find_former_members_by_id(id)?);
    }
    Ok(former_members)
}

/// Marks read each story that a device read through one of `former_members`.
fn add_inherited_marks(store: &Store, former_members: &[FormerMember]) -> Result<()> {
    let marks = store.load_marks()?;
    let mut inherited_marks = Marks::default();
    for former in former_members {
        let successor = store.get_item(former.successor, ItemDetail::Card)?.id;
        if let Some(mark) = marks.find_inherited_mark(former, successor) {
            let read = [(successor, mark)].into();
            inherited_marks = inherited_marks.merge_with(Marks { read, ..Marks::default() });
        }
    }
    store.add_marks(inherited_marks)
}

/// Marks from outside are untrusted, so the HTML and URLs in their copies are checked like those of a feed.
fn sanitize_marks(marks: &mut Marks) -> Result<()> {
    ensure!(marks.has_valid_stamps(), "its marks have an invalid stamp");
    for (id, copy) in &mut marks.copies {
        ensure!(
            is_valid_copy(copy),
            "its copy of the star {id} lacks a feed or a time, or has an invalid URL"
        );
        if let Some(content) = copy.get_mut("content") {
            *content = clean_html(content.as_str().unwrap_or_default(), None).into();
        }
    }
    Ok(())
}

fn is_valid_copy(copy: &Value) -> bool {
    let has_safe_url = match &copy["url"] {
        Value::Null => true,
        Value::String(url) => parse_http_url(url).is_ok(),
        _ => false,
    };
    has_safe_url && copy["feed"].is_string() && copy["feedTitle"].is_string() && copy["time"].is_u64()
}
