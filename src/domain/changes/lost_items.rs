//! Gives entries the ids that they had before the database was lost or restored. An id is derived from the entry's
//! keys at its first fetch, and those may have changed since.

use foldhash::{HashMap, HashSet};

use super::NewItem;
use crate::domain::identity::{are_similar, compute_sketch};
use crate::domain::item::{ItemId, Post};
use crate::domain::link::canonicalize_url;
use crate::util::time::HOUR;

/// An entry that is dated more than this after an item was stored is a later post.
const MAX_DATE_ADVANCE_SECONDS: i64 = 12 * HOUR;

/// An item that the site has and the database does not.
#[derive(Clone, Debug, PartialEq)]
pub struct LostItem {
    pub id: ItemId,
    pub feed_key: String,
    /// The river time.
    pub time: i64,
    pub url: Option<String>,
    pub title: String,
}

/// The fields by which a lost item is recognised. An empty field is not compared.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct StableKey {
    link: String,
    title: String,
}

impl StableKey {
    fn new(url: Option<&str>, title: &str) -> Self {
        Self { link: url.map(canonicalize_url).unwrap_or_default(), title: title.to_owned() }
    }

    fn from_post(post: &Post) -> Self {
        Self::new(post.entry.url.as_deref(), &post.entry.title)
    }

    fn from_lost_item(item: &LostItem) -> Self {
        Self::new(item.url.as_deref(), &item.title)
    }

    fn without_title(self) -> Self {
        Self { title: String::new(), ..self }
    }

    fn shares_field_with(&self, other: &Self) -> bool {
        self.title == other.title || (!self.link.is_empty() && self.link == other.link)
    }
}

/// Replaces the id of each of `new_items` that is one of `lost_items`, which are of the same feed. No other new
/// item keeps the id of a lost one, since it would get that item's marks.
pub fn recover_lost_ids(new_items: &mut [NewItem], lost_items: &[LostItem]) {
    if lost_items.is_empty() {
        return;
    }
    let lost_by_id: HashMap<ItemId, &LostItem> = lost_items.iter().map(|lost| (lost.id, lost)).collect();
    let mut used_ids = HashSet::default();
    let mut unmatched_items = Vec::new();
    for item in new_items.iter_mut().filter(|item| !item.has_stored_id) {
        match lost_by_id.get(&item.seen_entry.id) {
            Some(lost) if is_related(item, lost) && !is_dated_after(item, lost) => {
                used_ids.insert(lost.id);
            }
            _ => unmatched_items.push(item),
        }
    }

    unmatched_items.sort_by_key(|item| item.post.entry.display_date());
    match_by_key(&mut unmatched_items, lost_items, &mut used_ids, |key| key);
    match_by_key(&mut unmatched_items, lost_items, &mut used_ids, StableKey::without_title);

    for item in unmatched_items {
        if let Some(lost) = lost_by_id.get(&item.seen_entry.id)
            && (used_ids.contains(&lost.id) || (!is_related(item, lost) && is_dated_after(item, lost)))
        {
            item.seen_entry.id = ItemId::from_keys(&lost.feed_key, item.seen_entry.content_hash);
        }
    }
}

/// Assigns the ids of unused lost items with an equal key, and removes the matched items from `items`.
fn match_by_key(
    items: &mut Vec<&mut NewItem>,
    lost_items: &[LostItem],
    used_ids: &mut HashSet<ItemId>,
    select_fields: fn(StableKey) -> StableKey,
) {
    let mut lost_by_key: HashMap<StableKey, Vec<&LostItem>> = HashMap::default();
    for lost in lost_items {
        lost_by_key.entry(select_fields(StableKey::from_lost_item(lost))).or_default().push(lost);
    }
    lost_by_key.remove(&StableKey::default());
    let mut listed_counts: HashMap<StableKey, usize> = HashMap::default();
    for item in items.iter() {
        *listed_counts.entry(select_fields(StableKey::from_post(&item.post))).or_default() += 1;
    }

    items.retain_mut(|item| {
        let key = select_fields(StableKey::from_post(&item.post));
        let Some(candidates) = lost_by_key.get(&key) else { return true };
        // Only their dates tell apart the posts that share a link and a title.
        let is_unique = candidates.len() == 1 && listed_counts[&key] == 1;
        if !is_unique && (key.title.is_empty() || item.post.entry.published.is_none()) {
            return true;
        }
        let possible_items = candidates.iter().filter(|lost| {
            !used_ids.contains(&lost.id) && !is_dated_after(item, lost) && is_confirmed(item, lost)
        });
        let date = item.post.entry.published.unwrap_or(0);
        let Some(lost) = possible_items.min_by_key(|lost| lost.time.abs_diff(date)) else { return true };
        item.seen_entry.id = lost.id;
        used_ids.insert(lost.id);
        false
    });
}

fn is_related(item: &NewItem, lost: &LostItem) -> bool {
    StableKey::from_post(&item.post).shares_field_with(&StableKey::from_lost_item(lost))
}

/// Returns true if `item` was published before `lost` was stored, or has a similar title.
fn is_confirmed(item: &NewItem, lost: &LostItem) -> bool {
    let entry = &item.post.entry;
    entry.published.is_some_and(|date| date <= lost.time)
        || entry.title == lost.title
        || are_similar(compute_sketch(&entry.title), compute_sketch(&lost.title))
}

fn is_dated_after(item: &NewItem, lost: &LostItem) -> bool {
    item.post.entry.display_date().is_some_and(|date| date > lost.time + MAX_DATE_ADVANCE_SECONDS)
}
