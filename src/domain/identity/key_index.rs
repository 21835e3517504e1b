//! An index from the keys of a document's incoming entries to the entries that have them.

use foldhash::HashMap;

use super::SeenEntry;
use super::keys::{IdentityKeys, combine_keys};

/// Bounds the number of comparisons in a feed where thousands of entries share a key.
const MAX_CANDIDATES_PER_KEY: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum KeyKind {
    Id,
    Link,
    Path,
    Title,
    Date,
    Text,
    TextSketch,
    /// The link, title, date and text together.
    Combined,
}

#[derive(Default)]
struct KeyUsage {
    /// The number of entries in the document that have the key.
    listed_count: u32,
    seen_count: u32,
    /// The indexes of the seen entries that have the key and that the document does not list unchanged.
    candidates: Vec<usize>,
}

/// Holds only the keys of incoming entries, since no other key is looked up.
pub struct KeyIndex {
    usage_by_key: HashMap<(KeyKind, u64), KeyUsage>,
}

impl KeyIndex {
    /// `is_unchanged` has one element for each of `seen_entries`.
    pub fn new(incoming_keys: &[&IdentityKeys], seen_entries: &[SeenEntry], is_unchanged: &[bool]) -> Self {
        let mut usage_by_key: HashMap<(KeyKind, u64), KeyUsage> = HashMap::default();
        for key in incoming_keys.iter().flat_map(|keys| list_present_keys(keys)) {
            usage_by_key.entry(key).or_default().listed_count += 1;
        }
        for (seen_index, seen_entry) in seen_entries.iter().enumerate() {
            for key in list_present_keys(&seen_entry.keys) {
                let Some(usage) = usage_by_key.get_mut(&key) else { continue };
                usage.seen_count += 1;
                if is_unchanged[seen_index] {
                    usage.listed_count += 1;
                } else if usage.candidates.len() < MAX_CANDIDATES_PER_KEY {
                    usage.candidates.push(seen_index);
                }
            }
        }
        Self { usage_by_key }
    }

    /// Returns true if at most one listed entry and at most one seen entry have `key`.
    pub fn is_unique(&self, kind: KeyKind, key: u64) -> bool {
        self.usage_by_key
            .get(&(kind, key))
            .is_some_and(|usage| usage.listed_count <= 1 && usage.seen_count <= 1)
    }

    /// Returns true if exactly one listed entry and no seen entry has `key`.
    pub fn is_new_and_unique(&self, kind: KeyKind, key: u64) -> bool {
        self.usage_by_key
            .get(&(kind, key))
            .is_some_and(|usage| usage.listed_count == 1 && usage.seen_count == 0)
    }

    /// Returns the indexes of the seen entries that have `key` and that the document does not list unchanged.
    pub fn get_candidates(&self, kind: KeyKind, key: u64) -> &[usize] {
        self.usage_by_key.get(&(kind, key)).map_or(&[], |usage| &usage.candidates)
    }

    /// Returns the candidate for `key`, or `None` if there is none or `key` is not unique.
    pub fn find_unique_candidate(&self, kind: KeyKind, key: u64) -> Option<usize> {
        if self.is_unique(kind, key) { self.get_candidates(kind, key).first().copied() } else { None }
    }
}

/// Returns the keys that are not 0.
pub fn list_present_keys(keys: &IdentityKeys) -> impl Iterator<Item = (KeyKind, u64)> {
    [
        (KeyKind::Id, keys.declared_id),
        (KeyKind::Link, keys.link),
        (KeyKind::Path, keys.path),
        (KeyKind::Title, keys.title),
        (KeyKind::Date, keys.date),
        (KeyKind::Text, keys.text),
        (KeyKind::TextSketch, keys.text_sketch),
        (KeyKind::Combined, combine_keys(&[keys.link, keys.title, keys.get_stable_date(), keys.text])),
    ]
    .into_iter()
    .filter(|&(_, key)| key != 0)
}
