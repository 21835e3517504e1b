//! Applies the decisions about stories to the stored items. Call the functions that write inside a transaction.

use anyhow::Result;
use tracing::debug;

use crate::domain::decision::Decision;
use crate::domain::item::{Item, ItemHeader, RuleEffects, Sequence};
use crate::domain::stories::{STORY_WINDOW_SECONDS, StoryKeys, find_story_evidence};
use crate::domain::story_members::{FormerMember, accepts_item_from, choose_new_primary, transfer_read_mark};
use crate::store::{ItemDetail, SearchIndexEffect, Store};

/// Returns the primary item of each unmuted story among `items`, newest first.
pub fn select_stories(mut items: Vec<ItemHeader>) -> Vec<ItemHeader> {
    items.retain(|item| !item.muted && item.story.is_none());
    items.sort_unstable_by_key(ItemHeader::river_order);
    items
}

pub struct StoryMatch {
    pub primary: Sequence,
    /// Names the member that matched, and the evidence.
    pub decision: Decision,
}

/// Returns the stored story that a new `item` belongs to.
pub fn find_story(store: &Store, item: &Item, keys: &StoryKeys) -> Result<Option<StoryMatch>> {
    for sequence in list_candidates(store, item, keys)? {
        let candidate = store.get_item(sequence, ItemDetail::Full)?;
        if let Some(evidence) =
            find_story_evidence(&item.post, &candidate.post, (item.time - candidate.time).abs())
            && accepts_item_from(&store.list_story_members(sequence)?, item.feed)
        {
            debug!(
                id = %item.id,
                other_id = %candidate.id,
                other_title = candidate.post.entry.title,
                ?evidence,
                "entry joins the story of another feed's item"
            );
            let decision = Decision::Merged { other: candidate.id, evidence };
            return Ok(Some(StoryMatch { primary: candidate.story_key(), decision }));
        }
    }
    Ok(None)
}

/// Returns the items of other feeds that share a key with `item`, those with the same link first.
fn list_candidates(store: &Store, item: &Item, keys: &StoryKeys) -> Result<Vec<Sequence>> {
    let mut candidates = match keys.link {
        Some(key) => store.find_items_by_story_key(key, i64::MIN..=i64::MAX, item.feed)?,
        None => Vec::new(),
    };
    let window = item.time - STORY_WINDOW_SECONDS..=item.time + STORY_WINDOW_SECONDS;
    for &key in &keys.windowed {
        for sequence in store.find_items_by_story_key(key, window.clone(), item.feed)? {
            if !candidates.contains(&sequence) {
                candidates.push(sequence);
            }
        }
    }
    Ok(candidates)
}

/// Makes the next build write every item of the story again, because each card names the other feeds.
pub fn record_story_change(store: &Store, member: Sequence) -> Result<()> {
    for member in store.list_story_members(member)? {
        store.record_item_change(member.sequence, SearchIndexEffect::Unaffected)?;
    }
    Ok(())
}

/// Makes the item a story of its own. The rest of its story stays read if it was read through this item, also
/// by marks that the database does not have.
pub fn remove_from_story(store: &Store, leaving: Sequence) -> Result<()> {
    let members = store.list_story_members(leaving)?;
    let Some(new_primary) = choose_new_primary(&members, leaving) else { return Ok(()) };

    pass_on_marks(store, leaving, new_primary)?;
    detach_from_story(store, leaving)
}

/// Makes the item a story of its own, and changes no mark.
pub fn detach_from_story(store: &Store, leaving: Sequence) -> Result<()> {
    let members = store.list_story_members(leaving)?;
    let Some(new_primary) = choose_new_primary(&members, leaving) else { return Ok(()) };
    store.replace_successor(leaving, new_primary)?;
    for member in members {
        let is_primary = member.sequence == leaving || member.sequence == new_primary;
        store.set_story(member.sequence, if is_primary { None } else { Some(new_primary) })?;
    }
    Ok(())
}

/// Records that `source` and `successor` are no longer one story, and marks `successor` read if `source` is.
fn pass_on_marks(store: &Store, source: Sequence, successor: Sequence) -> Result<()> {
    let item = store.get_item(source, ItemDetail::Card)?;
    let feed = store.list_feeds()?.into_iter().find(|feed| feed.number == item.feed).unwrap_or_default();
    let former = FormerMember {
        successor,
        id: item.id,
        feed_key: feed.key,
        time: item.time,
        ..FormerMember::default()
    };
    store.insert_former_member(&former)?;
    let successor_id = store.get_item(successor, ItemDetail::Card)?.id;
    let read_mark = transfer_read_mark(&*store.load_marks()?, &former, successor_id);
    read_mark.map_or(Ok(()), |marks| store.add_marks(marks))
}

/// Stores what the rules decided for an item. A muted item leaves its story, and stays read if the story is.
pub fn apply_rule_effects(store: &Store, sequence: Sequence, effects: &RuleEffects) -> Result<()> {
    if effects.muted {
        let members = store.list_story_members(sequence)?;
        remove_from_story(store, sequence)?;
        for member in members.iter().filter(|member| member.sequence != sequence) {
            pass_on_marks(store, member.sequence, sequence)?;
        }
    }
    store.set_rule_effects(sequence, effects)
}
