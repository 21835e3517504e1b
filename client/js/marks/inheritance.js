// Keeps a story read after the item through which it was read has left it. See docs/marks.md.
// tests/vectors/marks.json holds the cases that this rule and the Rust one must both pass.

/**
 * Returns the mark that the item `successorId` inherits from a device's marks on `former`, if any.
 * @param {import("./marks.js").Marks} marks
 * @param {FormerMember} former
 * @param {string} successorId
 * @returns {Stamped<boolean> | undefined}
 */
export function findInheritedMark({ ranges, cancelled, read }, { id, feed, time, removedAt, deleted }, successorId) {
  let [isRead, stamp] = [false, ""];
  const mark = read.get(id);
  // Only a device that has not loaded the removal can mark a deleted item, so its mark always counts.
  if (mark && (deleted || parseInt(mark[1]) <= removedAt)) [isRead, stamp] = mark;
  for (const [rangeStamp, endTimes] of ranges) {
    const isCovered = time <= (endTimes.get(feed) ?? -1) && !cancelled.has(rangeStamp);
    if (isCovered && rangeStamp >= stamp && parseInt(rangeStamp) <= removedAt) [isRead, stamp] = [true, rangeStamp];
  }
  // The database's own marks were transferred when the item left the story.
  const isInherited = isRead && !stamp.endsWith("-db") && stamp > (read.get(successorId)?.[1] ?? "");
  return isInherited ? [true, stamp] : undefined;
}
