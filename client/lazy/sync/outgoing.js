// Selects the local marks that other devices need. No I/O.
//
// A mark that is left out stays in this browser, and the selection is repeated at every sync. So a mark is sent again
// when it matters again: after a mark-all is undone, a write is lost, or the database is restored from a backup.

import { Marks, STAMPED_SECTIONS, isEmptyDelta, isLaterMark } from "../../js/marks/marks.js";
import { DAY_MS, compareStamps, findEffectiveRanges, getStampBoundary, isCoveredSince } from "../marks/stamps.js";

/** The gist API returns at most one megabyte of a file. */
const MAX_SYNC_FILE_LENGTH = 700_000;
const MIN_FRACTION = 1 / 2048;
/** Published marks stay in the sync file for this long. Each section has at most this many marks and stamps. */
const RETENTION_MS = 30 * DAY_MS;
const MAX_RETAINED_MARK_COUNT = 5000;
const MAX_RETAINED_STAMP_COUNT = 1000;

/** @typedef {Pick<import("../../js/data/catalog.js").Catalog, "findSequence" | "getFeed" | "times">} Catalog */

/**
 * Returns true if merging `source` into `target` would change `target`.
 * @param {MarksData} source
 * @param {MarksData} target
 */
export const hasNewMarks = (source, target) => !isEmptyDelta(Marks.from([target]).mergeData(source));

/**
 * @param {Map<string, FeedRange[]>} rangesByFeed
 * @param {Marks} publishedMarks
 */
function selectUnpublishedRanges(rangesByFeed, publishedMarks) {
  /** @type {NonNullable<MarksData["ranges"]>} */
  const selected = {};
  for (const [feedKey, ranges] of rangesByFeed) {
    for (const { stamp, endTime } of ranges) {
      if (endTime <= (publishedMarks.ranges.get(stamp)?.get(feedKey) ?? -1)) continue;
      // No prototype, because a feed key can be `__proto__`.
      selected[stamp] ??= Object.create(null);
      selected[stamp][feedKey] = endTime;
    }
  }
  return selected;
}

/**
 * Returns the local marks that the site does not publish and that no later mark overrides. Copies are not included.
 * @param {Marks} localMarks
 * @param {Marks} publishedMarks
 * @param {Catalog} catalog
 * @param {MarksData} [remoteMarks] the content of the sync file
 */
export function selectOutgoingMarks(localMarks, publishedMarks, catalog, remoteMarks) {
  const rangesByFeed = findEffectiveRanges(localMarks);

  /**
   * @param {string} id
   * @param {string} markStamp
   */
  function isEffectiveReadMark(id, markStamp) {
    const sequence = catalog.findSequence(id);
    // The item is no longer published, unless another device has loaded a newer build than this one.
    if (sequence < 0) return localMarks.isStarred(id) || Boolean(remoteMarks?.read?.[id]);
    return !isCoveredSince(rangesByFeed, catalog, sequence, markStamp);
  }

  /** @type {MarksData} */
  const outgoing = {
    ranges: selectUnpublishedRanges(rangesByFeed, publishedMarks),
    cancelled: [...localMarks.cancelled].filter((stamp) => !publishedMarks.cancelled.has(stamp)),
  };
  for (const section of STAMPED_SECTIONS) {
    /** @type {[string, Stamped<any>][]} */
    const entries = [];
    for (const [key, mark] of localMarks[section]) {
      const publishedMark = publishedMarks[section].get(key);
      if (publishedMark && !isLaterMark(mark, publishedMark)) continue;
      if (section !== "read" || isEffectiveReadMark(key, mark[1])) entries.push([key, mark]);
    }
    // Sorted stamps compress better.
    outgoing[section] = Object.fromEntries(entries.sort(compareStamps));
  }
  return outgoing;
}

/**
 * Returns the published marks that a backup may lack: the recent ones, and every silenced alert. They stay in the sync
 * file, so the first run after a restore has them before any device syncs.
 * @param {Marks} publishedMarks
 */
export function selectRetainedMarks(publishedMarks) {
  const boundary = getStampBoundary(publishedMarks, RETENTION_MS);
  /**
   * The time of a backlog range is 0. Every database writes its own.
   * @param {string} stamp
   */
  const isRecent = (stamp) => stamp > boundary && parseInt(stamp) > 0;
  const ranges = new Map([...publishedMarks.ranges].filter(([stamp]) => isRecent(stamp)));
  const { cancelled } = publishedMarks;
  /** @type {MarksData} */
  const retained = {
    ranges: selectUnpublishedRanges(findEffectiveRanges({ ranges, cancelled }), new Marks()),
    cancelled: [...cancelled].filter(isRecent),
  };
  for (const section of STAMPED_SECTIONS) {
    /** @type {[string, Stamped<any>][]} */
    const entries = [...publishedMarks[section]].filter(([, [, stamp]]) => section === "silenced" || isRecent(stamp));
    const newestEntries = entries.sort(compareStamps).slice(-MAX_RETAINED_MARK_COUNT);
    // Stamps take more space than ids, and the marks of one mark-all share a stamp.
    const stamps = [...new Set(newestEntries.map(([, [, stamp]]) => stamp))];
    const minStamp = stamps.at(-MAX_RETAINED_STAMP_COUNT) ?? "";
    retained[section] = Object.fromEntries(newestEntries.filter(([, [, stamp]]) => stamp >= minStamp));
  }
  return retained;
}

/**
 * Returns `marks` with only a fraction of its read marks, the newest, and of its copies, the shortest.
 * @param {MarksData} marks
 * @param {number} fraction
 * @returns {MarksData}
 */
function truncateMarks(marks, fraction) {
  const readMarks = Object.entries(marks.read ?? {})
    .sort(compareStamps)
    .reverse();
  const copies = Object.entries(marks.copies ?? {});
  copies.sort(([, a], [, b]) => (a.content?.length ?? 0) - (b.content?.length ?? 0));
  return {
    ...marks,
    read: Object.fromEntries(readMarks.slice(0, Math.floor(readMarks.length * fraction))),
    copies: Object.fromEntries(copies.slice(0, Math.floor(copies.length * fraction))),
  };
}

/**
 * Encodes as much of `outgoing` as fits in a sync file. The rest is sent after a run has published this part. Throws if
 * even a small fraction is too large. Of `retained`, only the silenced alerts are included unless everything fits.
 * @param {MarksData} outgoing
 * @param {(marks: MarksData) => Promise<string>} encodeMarks
 * @param {MarksData} [retained] a result of `selectRetainedMarks`
 */
export async function encodeWithinLimit(outgoing, encodeMarks, retained = {}) {
  const allMarks = Marks.from([retained, outgoing]).toJSON();
  const fullText = await encodeMarks(allMarks);
  if (fullText.length <= MAX_SYNC_FILE_LENGTH) return { marks: allMarks, text: fullText, isPartial: false };

  const required = { ...outgoing, silenced: allMarks.silenced };
  for (let fraction = 1; fraction >= MIN_FRACTION; fraction /= 2) {
    const isPartial = fraction < 1;
    const marks = isPartial ? truncateMarks(required, fraction) : required;
    const text = await encodeMarks(marks);
    if (text.length <= MAX_SYNC_FILE_LENGTH) return { marks, text, isPartial };
  }
  throw new Error("There are too many marks to sync. Export them, and give the file to `riverlet import`.");
}
