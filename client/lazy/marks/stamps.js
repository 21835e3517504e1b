// Orders marks and ranges by their stamps.

import { compareCodePoints } from "../../js/util/encoding.js";

/** @typedef {import("../../js/marks/marks.js").Marks} Marks */

export const DAY_MS = 86_400_000;

/**
 * Orders the entries of a section by stamp, oldest first, and then by key.
 * @param {[string, Stamped<unknown>]} a
 * @param {[string, Stamped<unknown>]} b
 */
export const compareStamps = (a, b) => compareCodePoints(a[1][1], b[1][1]) || compareCodePoints(a[0], b[0]);

/**
 * Returns a text that sorts before the stamps that are at most `ageMs` older than the latest stamp in `marks`, and
 * after all others.
 * @param {Marks} marks
 * @param {number} ageMs
 */
export function getStampBoundary(marks, ageMs) {
  return String(Math.max(marks.getLatestTime() - ageMs, 0)).padStart(15, "0");
}

/**
 * Returns, by feed key, the ranges that are not cancelled and that no later range covers, newest first.
 * @param {Pick<Marks, "ranges" | "cancelled">} marks
 */
export function findEffectiveRanges({ ranges, cancelled }) {
  /** @type {Map<string, FeedRange[]>} */
  const rangesByFeed = new Map();
  for (const stamp of [...ranges.keys()].sort().reverse()) {
    if (cancelled.has(stamp)) continue;
    for (const [feedKey, endTime] of ranges.get(stamp) ?? []) {
      const laterRanges = rangesByFeed.get(feedKey) ?? [];
      const coveredUntil = laterRanges.at(-1)?.endTime ?? -1;
      if (endTime > coveredUntil) rangesByFeed.set(feedKey, [...laterRanges, { stamp, endTime }]);
    }
  }
  return rangesByFeed;
}

/**
 * Returns true if a range with `minStamp` or a later stamp covers the published item.
 * @param {Map<string, FeedRange[]>} rangesByFeed
 * @param {Pick<import("../../js/data/catalog.js").Catalog, "getFeed" | "times">} catalog
 * @param {number} sequence
 * @param {string} minStamp
 */
export function isCoveredSince(rangesByFeed, catalog, sequence, minStamp) {
  const ranges = rangesByFeed.get(catalog.getFeed(sequence).key) ?? [];
  return ranges.some(({ stamp, endTime }) => stamp >= minStamp && catalog.times[sequence] <= endTime);
}
