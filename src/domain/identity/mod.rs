//! Decides which seen entry, if any, each entry of a fetched document is. A false mismatch repeats a post,
//! and a false match loses one.

mod evidence;
mod incoming_entry;
mod key_index;
mod keys;
mod matching;
mod recurrence;
mod sketch;
mod strategy;

use serde::{Deserialize, Serialize};

pub use evidence::EntryField;
pub use incoming_entry::IncomingEntry;
pub use keys::IdentityKeys;
pub use matching::{MatchOutcome, MatchResult, Recurrence, match_entries};
pub use recurrence::RecurrenceEvidence;
pub use sketch::{are_similar, compute_sketch, have_different_numbers};
pub use strategy::IdentityStrategy;

use super::item::ItemId;

/// The stored record of an entry that a feed has listed. It outlives the item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenEntry {
    pub id: ItemId,
    #[serde(rename = "standing")]
    pub status: EntryStatus,
    /// The hash of the entry's source text when it was last listed.
    pub fingerprint: u64,
    /// The hash of the displayed fields, which distinguishes an edit from a change in the surrounding markup.
    #[serde(rename = "edition")]
    pub content_hash: u64,
    /// The largest word count that the body has had.
    #[serde(rename = "words")]
    pub max_word_count: u32,
    pub keys: IdentityKeys,
    /// The feed's last document with entries listed this one. True if that is unknown.
    #[serde(rename = "listed", default = "assume_listed")]
    pub is_listed: bool,
}

impl SeenEntry {
    /// Returns false for an entry that is held or discarded.
    pub fn was_published(&self) -> bool {
        matches!(self.status, EntryStatus::Published | EntryStatus::Pruned)
    }
}

fn assume_listed() -> bool {
    true
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryStatus {
    Published,
    Held,
    /// A tombstone: the item was deleted and must not be stored again.
    Pruned,
    /// A tombstone: the entry was held, and the user discarded it.
    Discarded,
}
