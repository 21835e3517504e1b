//! Keeps a story read after the item through which it was read has left it. The client has the same rule, and both
//! are tested against `tests/vectors/marks.json`.

use super::ranges::resolve_read_stamp;
use super::stamp::{is_database_stamp, parse_stamp_millis};
use super::{Marks, Stamp, Stamped};
use crate::domain::item::ItemId;
use crate::domain::story_members::FormerMember;

impl Marks {
    /// Returns the stamp that made `former` read while it was in its story, or `None` if it was unread.
    pub fn find_former_read_stamp(&self, former: &FormerMember) -> Option<&Stamp> {
        let precedes_removal =
            |stamp: &Stamp| former.removed_at_millis.is_none_or(|millis| parse_stamp_millis(stamp) <= millis);
        let covering_range = self.iter_active_ranges().rfind(|(stamp, range)| {
            precedes_removal(stamp) && range.get(&former.feed_key).is_some_and(|time| former.time <= *time)
        });
        // Only a device that has not loaded the removal can mark a deleted item, so its mark always counts.
        let mark =
            self.read.get(&former.id).filter(|mark| former.is_deleted || precedes_removal(&mark.stamp));
        resolve_read_stamp(mark, covering_range.map(|(stamp, _)| stamp))
    }

    /// Returns the mark that `successor` inherits from a device's marks on `former`, if any. The database's own
    /// marks were transferred when `former` left the story.
    pub fn find_inherited_mark(&self, former: &FormerMember, successor: ItemId) -> Option<Stamped<bool>> {
        let stamp = self.find_former_read_stamp(former)?;
        let is_overridden = self.read.get(&successor).is_some_and(|mark| mark.stamp >= *stamp);
        if is_overridden || is_database_stamp(stamp) {
            return None;
        }
        Some(Stamped { value: true, stamp: stamp.clone() })
    }

    /// Returns the earliest mark from `stamp` on that makes the item `id` read. It overrides no later action that a
    /// device has not synced yet.
    pub fn create_earliest_read_mark(&self, id: ItemId, stamp: &Stamp) -> Stamped<bool> {
        let stamp = self.read.get(&id).map_or(stamp, |mark| stamp.max(&mark.stamp));
        Stamped { value: true, stamp: stamp.clone() }
    }
}
