// A set of marks, with a merge that is commutative, associative and idempotent. See docs/marks.md.
// tests/vectors/marks.json holds the cases that this merge and the Rust one must both pass.

import { compareCodePoints, encodeUtf8 } from "../util/encoding.js";

/** The sections whose entries are a value and a stamp. */
export const STAMPED_SECTIONS = /** @type {const} */ (["read", "stars", "positions", "searches", "silenced"]);

/**
 * Returns `copy` as JSON, with the keys of every object sorted.
 * @param {ItemCopy} copy
 */
function toCanonicalJson(copy) {
  return JSON.stringify(copy, (_, value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareCodePoints(a, b)));
  });
}

/**
 * Returns true if `copy` replaces `other`. The longer content in UTF-8 bytes wins, so that a truncated revision never
 * replaces a full article. The greater canonical JSON breaks a tie.
 * @param {ItemCopy} copy
 * @param {ItemCopy} other
 */
function isPreferredCopy(copy, other) {
  if (copy.content !== other.content) {
    const lengthDifference = encodeUtf8(copy.content ?? "").length - encodeUtf8(other.content ?? "").length;
    if (lengthDifference !== 0) return lengthDifference > 0;
  }
  return compareCodePoints(toCanonicalJson(copy), toCanonicalJson(other)) > 0;
}

/**
 * Returns true if the first mark replaces the second: it has a later stamp, or the same stamp and a greater value.
 * @param {Stamped<any>} mark
 * @param {Stamped<any>} other
 */
export function isLaterMark([value, stamp], [otherValue, otherStamp]) {
  return stamp === otherStamp ? value > otherValue : stamp > otherStamp;
}

/**
 * Copies to `target` each entry of `source` that is new or replaces the existing one, and returns those entries.
 * @template T
 * @param {Map<string, T>} target
 * @param {Record<string, T> | undefined} source
 * @param {(incoming: T, existing: T) => boolean} shouldReplace
 */
function mergeEntries(target, source, shouldReplace) {
  const accepted = Object.entries(source ?? {}).filter(([key, incoming]) => {
    const existing = target.get(key);
    return existing === undefined || shouldReplace(incoming, existing);
  });
  for (const [key, value] of accepted) target.set(key, value);
  return accepted;
}

/** @param {MarksData} delta a result of `Marks.mergeData` */
export const isEmptyDelta = (delta) => Object.keys(delta).length === 0;

export class Marks {
  /**
   * For the stamp of each mark-all, the newest covered river time by feed key.
   * @type {Map<string, Map<string, number>>}
   */
  ranges = new Map();
  /** The stamps of the ranges that were undone. @type {Set<string>} */
  cancelled = new Set();
  /** @type {Map<string, Stamped<boolean>>} */
  read = new Map();
  /** @type {Map<string, Stamped<boolean>>} */
  stars = new Map();
  /** @type {Map<string, ItemCopy>} */
  copies = new Map();
  /** @type {Map<string, Stamped<number>>} */
  positions = new Map();
  /** @type {Map<string, Stamped<boolean>>} */
  searches = new Map();
  /** @type {Map<string, Stamped<boolean>>} */
  silenced = new Map();
  #maxStamp = "0";

  /**
   * Returns the merge of all elements of `sources`.
   * @param {MarksData[]} sources
   */
  static from(sources) {
    const marks = new Marks();
    for (const source of sources) marks.mergeData(source);
    return marks;
  }

  /**
   * Returns a stamp that is later than every stamp merged or created so far, even if the clock is behind.
   * @param {string} deviceId
   * @param {number} nowMs
   */
  createStamp(deviceId, nowMs) {
    const milliseconds = Math.max(nowMs, this.getLatestTime() + 1);
    this.#maxStamp = `${String(milliseconds).padStart(15, "0")}-${deviceId}`;
    return this.#maxStamp;
  }

  /** Returns the time of the latest stamp in milliseconds, or 0 if there is none. */
  getLatestTime() {
    return parseInt(this.#maxStamp);
  }

  /** @param {string} stamp */
  #observeStamp(stamp) {
    if (stamp > this.#maxStamp) this.#maxStamp = stamp;
  }

  /**
   * Merges `data` in, and returns the delta: the entries that changed these marks. Unchanged sections are absent.
   * @param {MarksData} data
   */
  mergeData(data) {
    /** @type {MarksData} */
    const delta = {};
    for (const [stamp, incomingEndTimes] of Object.entries(data.ranges ?? {})) {
      const endTimes = this.ranges.get(stamp) ?? new Map();
      const accepted = mergeEntries(endTimes, incomingEndTimes, (incoming, existing) => incoming > existing);
      if (!accepted.length) continue;
      this.ranges.set(stamp, endTimes);
      this.#observeStamp(stamp);
      delta.ranges ??= {};
      delta.ranges[stamp] = Object.fromEntries(accepted);
    }
    for (const stamp of data.cancelled ?? []) {
      if (this.cancelled.has(stamp)) continue;
      this.cancelled.add(stamp);
      this.#observeStamp(stamp);
      delta.cancelled ??= [];
      delta.cancelled.push(stamp);
    }
    for (const section of STAMPED_SECTIONS) {
      const accepted = mergeEntries(
        /** @type {Map<string, Stamped<any>>} */ (this[section]),
        data[section],
        isLaterMark,
      );
      for (const [, [, stamp]] of accepted) this.#observeStamp(stamp);
      if (accepted.length) delta[section] = Object.fromEntries(accepted);
    }
    const acceptedCopies = mergeEntries(this.copies, data.copies, isPreferredCopy);
    if (acceptedCopies.length) delta.copies = Object.fromEntries(acceptedCopies);
    return delta;
  }

  /**
   * Returns the keys of `section` whose value is true.
   * @param {"stars" | "searches" | "silenced"} section
   */
  getEnabledKeys(section) {
    return [...this[section]].filter(([, [value]]) => value).map(([key]) => key);
  }

  /**
   * Returns the value of `key` in `section`, or false if it has none.
   * @param {"stars" | "searches" | "silenced"} section
   * @param {string} key
   */
  isEnabled(section, key) {
    return this[section].get(key)?.[0] ?? false;
  }

  /** @param {string} id */
  isStarred(id) {
    return this.isEnabled("stars", id);
  }

  /** @returns {MarksData} */
  toJSON() {
    return {
      ranges: Object.fromEntries([...this.ranges].map(([stamp, endTimes]) => [stamp, Object.fromEntries(endTimes)])),
      cancelled: [...this.cancelled].sort(),
      ...Object.fromEntries(STAMPED_SECTIONS.map((section) => [section, Object.fromEntries(this[section])])),
      copies: Object.fromEntries(this.copies),
    };
  }
}
