// Keeps the marks in this browser's storage bounded in size.

import { tryStorage } from "../../js/util/storage.js";
import { removeObsoleteMarks } from "./compaction.js";
import { DAY_MS } from "./stamps.js";

/** With fewer marks, the stored log is left as it is. */
const MIN_MARK_COUNT = 5000;

/**
 * Removes obsolete marks from the stored log, at most once a day. The next page load starts without them.
 * @param {import("../../js/model.js").Model} model
 */
export async function compactStoredMarks({ river, store }) {
  const storageKey = `riverlet:compacted:${river.manifest.river}`;
  const compactedAtMs = Number(tryStorage(() => localStorage.getItem(storageKey)));
  let markCount = store.marks.read.size;
  for (const endTimes of store.marks.ranges.values()) markCount += endTimes.size;
  if (markCount < MIN_MARK_COUNT || Math.abs(Date.now() - compactedAtMs) < DAY_MS) return;

  const shards = await river.loadPublishedMarks().catch(() => []);
  await store.loadStoredMarks((marks) => {
    removeObsoleteMarks(marks, river.catalog);
    // Otherwise the next page load would append these to the log again.
    for (const shard of shards) marks.mergeData(shard);
  });
  tryStorage(() => localStorage.setItem(storageKey, String(Date.now())));
}
