// Shortens marks for a link, by replacing read marks with a range. No I/O.

/**
 * Returns `marks` with a range for each feed that ends before the feed's oldest unread story, and without the read
 * marks that the range covers. The same stories are read, but the range is less exact after a restore.
 * @param {MarksData} marks
 * @param {import("../../js/model.js").Model} model
 * @returns {MarksData}
 */
export function condenseReadMarks(marks, { river: { catalog }, readState }) {
  const { feeds, feedNumbers, times, riverOrder } = catalog;
  const oldestUnreadTimes = new Float64Array(feeds.length).fill(Infinity);
  for (const sequence of riverOrder) {
    if (readState.countsAsUnread(sequence)) oldestUnreadTimes[feedNumbers[sequence]] = times[sequence];
  }

  /** @type {Map<string, number>} */
  const endTimes = new Map();
  /** @type {Record<string, Stamped<boolean>>} */
  const read = {};
  let latestStamp = "";
  for (const [id, mark] of Object.entries(marks.read ?? {})) {
    const sequence = catalog.findSequence(id);
    if (sequence >= 0 && mark[0] && times[sequence] < oldestUnreadTimes[feedNumbers[sequence]]) {
      const { key } = catalog.getFeed(sequence);
      endTimes.set(key, Math.max(endTimes.get(key) ?? 0, times[sequence]));
      if (mark[1] > latestStamp) latestStamp = mark[1];
    } else {
      read[id] = mark;
    }
  }
  if (!endTimes.size) return marks;
  // A new stamp would override the other device's later marks, and `latestStamp` itself can belong to a range.
  const stamp = `${latestStamp}-link`;
  return { ...marks, read, ranges: { ...marks.ranges, [stamp]: Object.fromEntries(endTimes) } };
}
