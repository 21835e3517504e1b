// Mark-all in a view that has every unread item of its feeds. See docs/marks.md.
//
// A restore gives the items that are fetched again other river times, so a time cannot identify them. Recent items,
// which their feeds may still list, are therefore marked by id. A range covers only the older ones.

/** An item is recent if it is among this many newest items of the river, or of its feed. */
const RECENT_RIVER_ITEM_COUNT = 5000;
const RECENT_FEED_ITEM_COUNT = 25;

/** @typedef {Pick<import("../../js/data/catalog.js").Catalog, "feeds" | "feedNumbers" | "riverOrder" | "times">} Catalog */

/**
 * Returns, by feed number, the newest river time that no recent item has, or -1 if every item of the feed is recent.
 * @param {Catalog} catalog
 */
function findMaxRangeTimes({ feeds, feedNumbers, riverOrder, times }) {
  const recentCounts = new Uint32Array(feeds.length);
  const oldestRecentTimes = new Float64Array(feeds.length);
  const maxRangeTimes = new Float64Array(feeds.length).fill(-1);
  for (let index = 0; index < riverOrder.length; index++) {
    const feedNumber = feedNumbers[riverOrder[index]];
    if (maxRangeTimes[feedNumber] >= 0) continue;
    const time = times[riverOrder[index]];
    const isRecent = index < RECENT_RIVER_ITEM_COUNT || recentCounts[feedNumber] < RECENT_FEED_ITEM_COUNT;
    if (isRecent || time === oldestRecentTimes[feedNumber]) {
      recentCounts[feedNumber]++;
      oldestRecentTimes[feedNumber] = time;
    } else {
      maxRangeTimes[feedNumber] = time;
    }
  }
  return maxRangeTimes;
}

/**
 * Returns the range and the items to mark by id that together cover `unread`. A feed's range never extends beyond its
 * newest item in `unread`. It also covers items that are already read, so that their marks become obsolete.
 * @param {Iterable<number>} unread sequence numbers
 * @param {Catalog} catalog
 */
export function planMarkAll(unread, catalog) {
  const { feeds, feedNumbers, times } = catalog;
  const maxRangeTimes = findMaxRangeTimes(catalog);
  const newestTimes = new Float64Array(feeds.length).fill(-1);
  const recentSequences = [];
  for (const sequence of unread) {
    const feedNumber = feedNumbers[sequence];
    newestTimes[feedNumber] = Math.max(newestTimes[feedNumber], times[sequence]);
    if (times[sequence] > maxRangeTimes[feedNumber]) recentSequences.push(sequence);
  }
  const endTimes = feeds
    .filter(({ number }) => newestTimes[number] >= 0 && maxRangeTimes[number] >= 0)
    .map(({ number, key }) => [key, Math.min(newestTimes[number], maxRangeTimes[number])]);
  return { endTimes: Object.fromEntries(endTimes), recentSequences };
}

/**
 * Marks the stories of `sequences` read, and returns the number that were unread.
 * @param {ArrayLike<number>} sequences
 * @param {import("../../js/model.js").Model} model
 */
export function markWholeFeedsRead(sequences, { river: { catalog }, readState: { storyFlags }, editor }) {
  const unread = catalog.filterSequences((sequence) => !storyFlags[sequence] && catalog.hasItem(sequence), sequences);
  if (!unread.length) return 0;
  const { endTimes, recentSequences } = planMarkAll(unread, catalog);
  const members = recentSequences.flatMap((sequence) => catalog.getStoryMembers(sequence));
  editor.recordMarkAll(
    endTimes,
    members.map((sequence) => catalog.getId(sequence)),
  );
  return unread.length;
}
