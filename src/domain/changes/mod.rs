//! Computes what a fetched document changes: which entries are new, which are edits, and which are held.

mod diff;
mod flood;
mod history;
mod import;
mod lost_items;
mod new_items;
mod pending_item;
mod redesign;
mod release;
mod split;

pub use diff::{SourceKind, compute_changes, index_by_fingerprint};
pub use history::{DateRange, FeedHistory};
pub use import::{ImportChanges, import_entries};
pub use lost_items::{LostItem, recover_lost_ids};
pub use pending_item::PendingItem;
pub use release::{ReleaseMode, release_held_entries};
pub use split::split_edit;

use super::decision::Decision;
use super::identity::{EntryField, SeenEntry};
use super::item::{FeedLabel, Post};
use super::rules::{RuleEvaluation, Rules};
use super::stories::StoryKeys;

/// The stored state of a feed, which incoming entries are compared with.
pub struct DiffContext<'a> {
    pub feed: &'a FeedLabel,
    pub rules: &'a Rules,
    pub seen_entries: &'a [SeenEntry],
    pub history: &'a FeedHistory,
    /// The time of the last successful fetch; `None` before the first.
    pub last_success: Option<i64>,
    pub now: i64,
}

/// What to write to the store for one feed.
#[derive(Default)]
pub struct Changes {
    /// Oldest first.
    pub new_items: Vec<NewItem>,
    pub edits: Vec<ItemEdit>,
    pub held: Vec<PendingItem>,
    /// Seen entries that change although their items do not, such as those that have left the feed.
    pub seen_entries: Vec<SeenEntry>,
    /// The page was held under other selectors. What those held is deleted, without tombstones.
    pub has_new_selectors: bool,
    /// The new items were published before the subscription began, so they never alert.
    pub is_backlog: bool,
    pub history: FeedHistory,
}

impl Changes {
    /// Returns changes that leave the feed of `context` as it is.
    fn from_context(context: &DiffContext<'_>) -> Self {
        Self { history: context.history.clone(), ..Self::default() }
    }
}

pub struct NewItem {
    pub seen_entry: SeenEntry,
    /// The entry was held or pruned, so its id is already stored and must not change.
    pub has_stored_id: bool,
    pub post: Post,
    /// The river time.
    pub time: i64,
    pub evaluation: RuleEvaluation,
    pub story_keys: StoryKeys,
    pub decision: Decision,
}

pub struct ItemEdit {
    pub seen_entry: SeenEntry,
    /// `None` if no displayed field changed, or if the entry is a tombstone.
    pub post: Option<Post>,
    /// The fields by which the entry was matched.
    pub equal_fields: Vec<EntryField>,
}
