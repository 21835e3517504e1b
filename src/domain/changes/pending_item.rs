//! A parsed entry that is not yet an item.

use xxhash_rust::xxh3::Xxh3;

use crate::domain::decision::Decision;
use crate::domain::entry::Entry;
use crate::domain::html::extract_text;
use crate::domain::identity::{EntryStatus, IdentityKeys, SeenEntry};
use crate::domain::item::{ItemId, Post};

pub struct PendingItem {
    pub seen_entry: SeenEntry,
    pub post: Post,
    /// The visible text of the content.
    pub(super) text: String,
    /// The entry was held or pruned, so its id is already stored and must not change.
    pub has_stored_id: bool,
    /// The index of the entry in its document.
    pub(super) position: usize,
    /// Why it is new.
    pub decision: Decision,
}

impl PendingItem {
    /// The id is a placeholder until the entry has been matched.
    pub fn new(fingerprint: u64, entry: Entry) -> Self {
        let text = extract_text(&entry.content);
        let keys = IdentityKeys::from_entry(&entry, &text);
        let content_hash = compute_content_hash(&entry);
        let post = Post::new(entry, &text);
        let seen_entry = SeenEntry {
            id: ItemId::default(),
            status: EntryStatus::Published,
            fingerprint,
            content_hash,
            max_word_count: post.word_count,
            keys,
            is_listed: true,
        };
        Self { seen_entry, post, text, has_stored_id: false, position: 0, decision: Decision::New }
    }

    pub fn from_stored_post(seen_entry: SeenEntry, post: Post) -> Self {
        let text = extract_text(&post.entry.content);
        Self { seen_entry, post, text, has_stored_id: true, position: 0, decision: Decision::New }
    }

    pub(super) fn get_date(&self) -> Option<i64> {
        self.post.entry.display_date()
    }
}

/// Hashes the displayed fields of `entry`. The hash is stored, so its computation must not change.
fn compute_content_hash(entry: &Entry) -> u64 {
    let optional_fields = [&entry.url, &entry.author, &entry.image, &entry.warning]
        .map(|field| field.as_deref().unwrap_or_default());
    let enclosure_urls = entry.enclosures.iter().map(|enclosure| enclosure.url.as_str());
    let mut hasher = Xxh3::new();
    for field in
        [entry.title.as_str(), &entry.content].into_iter().chain(optional_fields).chain(enclosure_urls)
    {
        hasher.update(field.as_bytes());
        hasher.update(&[0]);
    }
    hasher.digest()
}
