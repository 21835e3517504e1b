//! Decides which cached packs, catalog blocks and search segments the changed items make outdated.

use super::catalog::ROWS_PER_BLOCK;
use super::packs::{BODIES_PER_PACK, CARDS_PER_PACK};
use crate::domain::item::Sequence;
use crate::site::build_cache::BuildCache;
use crate::site::search::list_segment_ranges;
use crate::store::ChangedItem;

/// The number of items that the patch segment may hold.
const MAX_EDITED_ITEMS: usize = 512;

/// Resizes `cache` to cover `cache.next_sequence`, and drops the entries that `changed_items` make outdated.
pub fn invalidate_changed_items(cache: &mut BuildCache, changed_items: &[ChangedItem]) {
    cache.card_packs.resize(cache.next_sequence.div_ceil(CARDS_PER_PACK) as usize, None);
    cache.body_packs.resize(cache.next_sequence.div_ceil(BODIES_PER_PACK) as usize, None);
    cache.catalog_blocks.resize(cache.next_sequence.div_ceil(ROWS_PER_BLOCK) as usize, None);
    for item in changed_items {
        cache.card_packs[(item.sequence / CARDS_PER_PACK) as usize] = None;
        cache.body_packs[(item.sequence / BODIES_PER_PACK) as usize] = None;
        cache.catalog_blocks[(item.sequence / ROWS_PER_BLOCK) as usize] = None;
        if item.needs_indexing {
            cache.edited_items.insert(item.sequence);
            cache.patch_segment = None;
        }
    }

    let segment_ranges = list_segment_ranges(cache.next_sequence);
    cache.retain_segments(|range| segment_ranges.contains(&range));
    invalidate_most_edited_segments(cache);
}

struct SegmentEdits {
    first_sequence: Sequence,
    sequence_count: usize,
    edited_count: usize,
}

/// Drops the segments with the highest proportion of edited items, until the others have at most
/// `MAX_EDITED_ITEMS` of them.
fn invalidate_most_edited_segments(cache: &mut BuildCache) {
    let mut segments: Vec<SegmentEdits> = cache
        .segments
        .iter()
        .map(|(&first, segment)| SegmentEdits {
            first_sequence: first,
            sequence_count: segment.sequence_count as usize,
            edited_count: cache.edited_items.range(first..first + segment.sequence_count).count(),
        })
        .collect();
    // Compares `edited_count / sequence_count` by cross-multiplication.
    segments.sort_by(|left, right| {
        (left.edited_count * right.sequence_count).cmp(&(right.edited_count * left.sequence_count))
    });
    let mut edited_count: usize = segments.iter().map(|segment| segment.edited_count).sum();
    while edited_count > MAX_EDITED_ITEMS
        && let Some(segment) = segments.pop()
    {
        cache.segments.remove(&segment.first_sequence);
        edited_count -= segment.edited_count;
    }
}
