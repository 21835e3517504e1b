//! Which stories are starred. A star is stored on one item, and applies to every item of its story.

use anyhow::Result;
use foldhash::HashMap;

use crate::domain::item::{ItemHeader, ItemId, Sequence};
use crate::store::Store;

pub struct StarredStories {
    /// The items that have a star of their own, deleted ones included, by story key.
    ids_by_story: HashMap<Sequence, Vec<ItemId>>,
}

impl StarredStories {
    pub fn load(store: &Store) -> Result<Self> {
        let mut ids_by_story: HashMap<Sequence, Vec<ItemId>> = HashMap::default();
        for id in store.load_marks()?.iter_starred_ids() {
            if let Some(story_key) = store.find_story_key(id)? {
                ids_by_story.entry(story_key).or_default().push(id);
            }
        }
        Ok(Self { ids_by_story })
    }

    /// Returns true if the story of `item` is starred.
    pub fn contains_item(&self, item: &ItemHeader) -> bool {
        self.ids_by_story.contains_key(&item.story_key())
    }

    /// Returns the items through which the story of `item` is starred.
    pub fn get_starred_ids(&self, item: &ItemHeader) -> &[ItemId] {
        self.ids_by_story.get(&item.story_key()).map_or(&[], Vec::as_slice)
    }
}
