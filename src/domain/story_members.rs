//! The items of one story, and what happens to the story when one leaves.

use super::item::{FeedNumber, ItemId, Sequence};
use super::marks::Marks;

pub struct StoryMember {
    pub sequence: Sequence,
    pub feed: FeedNumber,
    pub alerted: bool,
}

/// An item that has left a story. Marks that reach the database late, or never, can still refer to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FormerMember {
    /// An item that is still in the story.
    pub successor: Sequence,
    pub id: ItemId,
    pub feed_key: String,
    /// The river time.
    pub time: i64,
    /// When the site stopped showing the item in the story; `None` until the next build.
    pub removed_at_millis: Option<i64>,
    /// The item left because it was pruned or purged, rather than muted or split. Set by the next build.
    pub is_deleted: bool,
}

/// Returns false if the story already has an item from `feed`: two posts of one feed are two stories.
pub fn accepts_item_from(members: &[StoryMember], feed: FeedNumber) -> bool {
    members.iter().all(|member| member.feed != feed)
}

/// Returns true if an alert was queued for any item of the story.
pub fn has_alerted(members: &[StoryMember]) -> bool {
    members.iter().any(|member| member.alerted)
}

/// Returns the story's primary item once `leaving` has left, or `None` if no other item remains. `members` is
/// in sequence order.
pub fn choose_new_primary(members: &[StoryMember], leaving: Sequence) -> Option<Sequence> {
    members.iter().map(|member| member.sequence).find(|&sequence| sequence != leaving)
}

/// Returns the mark that keeps a story read when it was read through the item that leaves it.
pub fn transfer_read_mark(marks: &Marks, leaving: &FormerMember, new_primary: ItemId) -> Option<Marks> {
    let mark = marks.create_earliest_read_mark(new_primary, marks.find_former_read_stamp(leaving)?);
    Some(Marks { read: [(new_primary, mark)].into(), ..Marks::default() })
}
