// Removes the marks that no longer affect any item. No I/O.
// tests/vectors/marks.json holds the cases that these rules and the Rust ones must both pass.

import { DAY_MS, compareStamps, findEffectiveRanges, getStampBoundary, isCoveredSince } from "./stamps.js";

/** The age after which a range is assumed final. The reader offers to undo a mark-all for much less time. */
const UNDO_WINDOW_MS = 7 * DAY_MS;
/**
 * An item that is not published can be fetched again after a restore. Its read mark is kept until it is older than
 * this and is not among the newest `MIN_ORPHANED_MARK_COUNT` such marks.
 */
const ORPHANED_MARK_LIFETIME_MS = 90 * DAY_MS;
const MIN_ORPHANED_MARK_COUNT = 10_000;

/**
 * Removes cancelled ranges, the ranges and read marks that a final range overrides, and the expired read marks of
 * unpublished items. The read state of the items in `catalog` does not change.
 * @param {import("../../js/marks/marks.js").Marks} marks
 * @param {import("../sync/outgoing.js").Catalog} catalog
 */
export function removeObsoleteMarks(marks, catalog) {
  const { ranges, cancelled, read } = marks;
  const undoBoundary = getStampBoundary(marks, UNDO_WINDOW_MS);
  const finalRanges = new Map([...ranges].filter(([stamp]) => stamp < undoBoundary));
  const finalRangesByFeed = findEffectiveRanges({ ranges: finalRanges, cancelled });
  for (const stamp of [...finalRanges.keys(), ...cancelled]) ranges.delete(stamp);
  for (const [feedKey, feedRanges] of finalRangesByFeed) {
    for (const { stamp, endTime } of feedRanges)
      ranges.set(stamp, (ranges.get(stamp) ?? new Map()).set(feedKey, endTime));
  }

  /** @type {[string, Stamped<boolean>][]} */
  const orphanedMarks = [];
  for (const [id, mark] of read) {
    const sequence = catalog.findSequence(id);
    if (sequence < 0) {
      if (!marks.isStarred(id)) orphanedMarks.push([id, mark]);
    } else if (isCoveredSince(finalRangesByFeed, catalog, sequence, mark[1])) {
      read.delete(id);
    }
  }

  const expiryBoundary = getStampBoundary(marks, ORPHANED_MARK_LIFETIME_MS);
  for (const [id, [, stamp]] of orphanedMarks.sort(compareStamps).slice(0, -MIN_ORPHANED_MARK_COUNT)) {
    if (stamp < expiryBoundary) read.delete(id);
  }
}
