//! Merges marks. The client has the same merge, and both are tested against `tests/vectors/marks.json`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Marks, Stamped};

impl Marks {
    /// Removes every mark that would not change `existing` in a merge.
    pub fn retain_changes(&mut self, existing: &Self) {
        self.ranges.retain(|stamp, range| {
            let Some(existing_range) = existing.ranges.get(stamp) else { return true };
            retain_overriding_values(range, existing_range, i64::gt);
            !range.is_empty()
        });
        self.cancelled.retain(|stamp| !existing.cancelled.contains(stamp));
        retain_overriding_values(&mut self.read, &existing.read, overrides_mark);
        retain_overriding_values(&mut self.stars, &existing.stars, overrides_mark);
        retain_overriding_values(&mut self.positions, &existing.positions, overrides_mark);
        retain_overriding_values(&mut self.searches, &existing.searches, overrides_mark);
        retain_overriding_values(&mut self.silenced, &existing.silenced, overrides_mark);
        retain_overriding_values(&mut self.copies, &existing.copies, overrides_copy);
    }

    /// Returns the merge of both sets of marks. The operation is commutative, associative and idempotent.
    #[must_use]
    pub fn merge_with(mut self, mut other: Self) -> Self {
        // The cost is proportional to the size of `other`.
        if other.count_marks() > self.count_marks() {
            std::mem::swap(&mut self, &mut other);
        }
        other.retain_changes(&self);
        for (stamp, range) in other.ranges {
            self.ranges.entry(stamp).or_default().extend(range);
        }
        self.cancelled.extend(other.cancelled);
        self.read.extend(other.read);
        self.stars.extend(other.stars);
        self.positions.extend(other.positions);
        self.searches.extend(other.searches);
        self.silenced.extend(other.silenced);
        self.copies.extend(other.copies);
        self
    }
}

/// Keeps the values of `incoming` whose key is not in `existing`, or that override the existing value.
fn retain_overriding_values<K: Ord, V>(
    incoming: &mut BTreeMap<K, V>,
    existing: &BTreeMap<K, V>,
    overrides: impl Fn(&V, &V) -> bool,
) {
    incoming
        .retain(|key, value| existing.get(key).is_none_or(|existing_value| overrides(value, existing_value)));
}

/// Compares by stamp, then by value.
fn overrides_mark<T: PartialOrd>(incoming: &Stamped<T>, existing: &Stamped<T>) -> bool {
    (&incoming.stamp, &incoming.value) > (&existing.stamp, &existing.value)
}

/// Compares by the UTF-8 length of `content`, then by JSON text with sorted keys.
fn overrides_copy(incoming: &Value, existing: &Value) -> bool {
    let compute_rank = |copy: &Value| (copy["content"].as_str().map_or(0, str::len), copy.to_string());
    compute_rank(incoming) > compute_rank(existing)
}
