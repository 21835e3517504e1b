//! Records which key identifies a feed's items, and why the more reliable keys do not.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::IdentityKeys;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IdentityStrategy {
    /// `id`, `link`, `title+date` or `content`; empty until the feed lists an entry.
    pub key: String,
    /// Why the more reliable keys are unusable; empty for `id`.
    pub reason: String,
    /// Ids have moved from one post to another. Once this is set, matching ignores ids.
    pub ids_reused: bool,
    #[serde(rename = "ids_change")]
    pub(super) has_unstable_ids: bool,
    #[serde(rename = "links_change")]
    has_unstable_links: bool,
}

/// The keys of a changed entry that matched a seen entry.
pub(super) struct KeyChange<'a> {
    pub previous: &'a IdentityKeys,
    pub current: &'a IdentityKeys,
}

type KeySelector = fn(&IdentityKeys) -> u64;

impl IdentityStrategy {
    /// Chooses the strategy for a document that lists `listed_keys`. An empty document changes nothing.
    pub(super) fn update_from_document(
        &mut self,
        listed_keys: &[&IdentityKeys],
        key_changes: &[KeyChange<'_>],
    ) {
        if listed_keys.is_empty() {
            return;
        }
        let get_id: KeySelector = |keys| keys.declared_id;
        let get_link: KeySelector = |keys| keys.link;
        let get_title_and_date: KeySelector = |keys| if keys.title == 0 { 0 } else { keys.title ^ keys.date };
        self.has_unstable_ids |= count_changed_keys(key_changes, get_id) * 2 > listed_keys.len();
        self.has_unstable_links |= count_changed_keys(key_changes, get_link) * 2 > listed_keys.len();

        let id_defect = match find_key_defect(listed_keys, get_id) {
            _ if self.ids_reused => Some("move between posts"),
            None if self.has_unstable_ids => Some("changed"),
            defect => defect,
        };
        let link_defect = match find_key_defect(listed_keys, get_link) {
            None if self.has_unstable_links => Some("changed"),
            defect => defect,
        };
        let candidates = [
            ("id", "ids", id_defect),
            ("link", "links", link_defect),
            ("title+date", "titles and dates", find_key_defect(listed_keys, get_title_and_date)),
        ];

        let mut chosen_key = "content";
        let mut reasons = Vec::new();
        for (key, plural_name, defect) in candidates {
            let Some(defect) = defect else {
                chosen_key = key;
                break;
            };
            reasons.push(format!("{plural_name} {defect}"));
        }
        self.key = chosen_key.to_owned();
        self.reason = reasons.join(", ");
    }
}

fn count_changed_keys(key_changes: &[KeyChange<'_>], get_key: KeySelector) -> usize {
    key_changes
        .iter()
        .filter(|change| get_key(change.previous) != 0 && get_key(change.current) != get_key(change.previous))
        .count()
}

/// Returns why a key cannot identify the listed entries, as the predicate of a sentence, or `None` if it can.
fn find_key_defect(listed_keys: &[&IdentityKeys], get_key: KeySelector) -> Option<&'static str> {
    let present_keys: Vec<u64> =
        listed_keys.iter().map(|keys| get_key(keys)).filter(|&key| key != 0).collect();
    let distinct_count = present_keys.iter().collect::<HashSet<_>>().len();
    if present_keys.len() * 2 <= listed_keys.len() {
        Some("are missing")
    } else if distinct_count * 5 < present_keys.len() * 4 {
        Some("repeat")
    } else {
        None
    }
}
