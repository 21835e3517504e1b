//! `explain`: the decisions about one item, and its earlier versions.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::item_view::ItemView;
use super::items::{ItemCollection, create_unknown_id_error};
use super::{CommandContext, CommandResult};
use crate::domain::decision::{Decision, TimedDecision};
use crate::domain::item::{Item, ItemId};
use crate::domain::revisions::Revision;
use crate::store::{ItemDetail, Store};
use crate::util::time::to_timestamp;

#[derive(Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub item: ItemView,
    pub held: bool,
    pub alerted: bool,
    /// Oldest first. An item that an earlier release stored has none from that time.
    pub decisions: Vec<DecisionView>,
    /// The other items of its story.
    pub story: Vec<ItemView>,
    /// Oldest first.
    pub revisions: Vec<RevisionView>,
    #[serde(skip)]
    pub has_story_alerted: bool,
    #[serde(skip)]
    pub timezone: TimeZone,
}

#[derive(Serialize)]
pub struct DecisionView {
    pub time: Timestamp,
    #[serde(flatten)]
    pub decision: Decision,
    pub message: String,
}

impl From<TimedDecision> for DecisionView {
    fn from(TimedDecision { time, decision }: TimedDecision) -> Self {
        Self { time: to_timestamp(time), message: decision.to_string(), decision }
    }
}

#[derive(Serialize)]
pub struct RevisionView {
    pub replaced: Timestamp,
    pub title: String,
    pub url: Option<String>,
    pub content: String,
}

impl From<Revision> for RevisionView {
    fn from(Revision { replaced_at, post, .. }: Revision) -> Self {
        let entry = post.entry;
        Self {
            replaced: to_timestamp(replaced_at),
            title: entry.title,
            url: entry.url,
            content: entry.content,
        }
    }
}

/// Explains the published or held item with `id`.
pub fn explain_item(context: CommandContext<'_>, id: ItemId) -> CommandResult<Explanation> {
    let collection = ItemCollection::open_read_only(context)?;
    let store = collection.get_store();
    match store.find_item_by_id(id)? {
        Some(item) => explain_published_item(&collection, item),
        None => Ok(explain_held_item(store, id, collection.get_timezone())?
            .ok_or_else(|| create_unknown_id_error(id))?),
    }
}

fn explain_published_item(collection: &ItemCollection, item: Item) -> CommandResult<Explanation> {
    let store = collection.get_store();
    let mut other_members = store.list_story_members(item.sequence)?;
    other_members.retain(|member| member.sequence != item.sequence);
    let story = other_members.iter().map(|member| collection.load_view(member.sequence, ItemDetail::Card));
    Ok(Explanation {
        item: collection.load_view(item.sequence, ItemDetail::Full)?,
        held: false,
        alerted: item.alerted,
        decisions: store.list_decisions(item.sequence)?.into_iter().map(DecisionView::from).collect(),
        story: story.collect::<CommandResult<_>>()?,
        revisions: item.revisions.into_iter().map(RevisionView::from).collect(),
        has_story_alerted: other_members.iter().any(|member| member.alerted),
        timezone: collection.get_timezone().clone(),
    })
}

fn explain_held_item(store: &Store, id: ItemId, timezone: &TimeZone) -> Result<Option<Explanation>> {
    for feed in store.list_feeds()?.iter().filter(|feed| feed.held_count > 0) {
        if let Some(mut held) = store.list_held_posts(feed.number)?.into_iter().find(|held| held.id == id) {
            return Ok(Some(Explanation {
                decisions: held.decision.take().into_iter().map(DecisionView::from).collect(),
                item: ItemView::from_held_post(held, feed),
                held: true,
                alerted: false,
                story: Vec::new(),
                revisions: Vec::new(),
                has_story_alerted: false,
                timezone: timezone.clone(),
            }));
        }
    }
    Ok(None)
}
