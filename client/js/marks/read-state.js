// Derives from the marks and the catalog which items are read, and the unread counts.

import { getEnclosingFolders } from "../data/catalog.js";

export class ReadState {
  /** Indexed by sequence number: 1 if any item of the story is read. */
  storyFlags = new Uint8Array(0);
  /** Indexed by sequence number: 1 if the item itself is read. */
  #itemFlags = new Uint8Array(0);
  /** The ranges that are not cancelled, by feed key. @type {Map<string, FeedRange[]>} */
  #rangesByFeed = new Map();
  /** Computed on demand. @type {Map<string, number> | undefined} */
  #unreadCounts;
  #river;
  #marks;

  /**
   * @param {{catalog: import("../data/catalog.js").Catalog}} river
   * @param {import("./marks.js").Marks} marks
   */
  constructor(river, marks) {
    this.#river = river;
    this.#marks = marks;
    this.recomputeAll();
  }

  recomputeAll() {
    this.#applyRanges();
    this.#applyItemMarks(this.#marks.read.keys());
  }

  /**
   * Recomputes only what `delta` can affect.
   * @param {MarksData} delta
   */
  applyDelta(delta) {
    if (delta.ranges || delta.cancelled) this.recomputeAll();
    else if (delta.read) this.#applyItemMarks(Object.keys(delta.read));
  }

  /** Resets the item flags to what the ranges alone imply. */
  #applyRanges() {
    const { size, feeds, feedNumbers, times } = this.#river.catalog;
    this.#rangesByFeed.clear();
    for (const [stamp, endTimes] of this.#marks.ranges) {
      if (this.#marks.cancelled.has(stamp)) continue;
      for (const [feedKey, endTime] of endTimes) {
        const ranges = this.#rangesByFeed.get(feedKey) ?? [];
        ranges.push({ stamp, endTime });
        this.#rangesByFeed.set(feedKey, ranges);
      }
    }
    const maxEndTimes = Float64Array.from(feeds, (feed) => {
      const ranges = this.#rangesByFeed.get(feed?.key) ?? [];
      return ranges.reduce((max, { endTime }) => Math.max(max, endTime), -1);
    });
    const flags = new Uint8Array(size);
    for (let sequence = 0; sequence < size; sequence++) {
      if (times[sequence] <= maxEndTimes[feedNumbers[sequence]]) flags[sequence] = 1;
    }
    this.#itemFlags = flags;
  }

  /**
   * Recomputes the item flags of `ids`, and then all story flags.
   * @param {Iterable<string>} ids
   */
  #applyItemMarks(ids) {
    const { catalog } = this.#river;
    for (const id of ids) {
      const sequence = catalog.findSequence(id);
      if (sequence < 0) continue;
      this.#itemFlags[sequence] = Number(
        this.#isMarkedRead(id, catalog.getFeed(sequence).key, catalog.times[sequence]),
      );
    }
    this.storyFlags = this.#itemFlags.slice();
    for (const [sequence, members] of catalog.stories) {
      if (!this.#itemFlags[sequence]) continue;
      for (const member of members) this.storyFlags[member] = 1;
    }
    this.#unreadCounts = undefined;
  }

  /**
   * Returns true if the item's own mark says read, or a later range covers the item.
   * @param {string} id
   * @param {string} feedKey
   * @param {number} time
   */
  #isMarkedRead(id, feedKey, time) {
    const [isRead, markStamp] = this.#marks.read.get(id) ?? [false, ""];
    const ranges = this.#rangesByFeed.get(feedKey) ?? [];
    return isRead || ranges.some(({ stamp, endTime }) => time <= endTime && stamp > markStamp);
  }

  /**
   * Returns true if the item's story is read. Also works for a starred item that is no longer published.
   * @param {string} id
   */
  isRead(id) {
    const sequence = this.#river.catalog.findSequence(id);
    if (sequence >= 0) return this.storyFlags[sequence] === 1;
    const copy = this.#marks.copies.get(id);
    return this.#isMarkedRead(id, copy?.feed ?? "", copy?.time ?? 0);
  }

  /**
   * Returns true if the item is published, unread and not muted.
   * @param {number} sequence
   */
  countsAsUnread(sequence) {
    const { catalog } = this.#river;
    return !this.storyFlags[sequence] && catalog.hasItem(sequence) && !catalog.isMuted(sequence);
  }

  /**
   * Returns the number of unread stories in `scope`.
   * @param {string} scope `unread`, `feed/ID`, `folder/PATH` or `tag/NAME`
   */
  getUnreadCount(scope) {
    this.#unreadCounts ??= this.#countUnreadStories();
    return this.#unreadCounts.get(scope) ?? 0;
  }

  #countUnreadStories() {
    const { catalog } = this.#river;
    const { feedNumbers } = catalog;
    /** @type {Map<string, number>} */
    const counts = new Map();
    /**
     * @param {string} scope
     * @param {number} amount
     */
    const addCount = (scope, amount) => counts.set(scope, (counts.get(scope) ?? 0) + amount);
    const scopesByFeed = catalog.feeds.map((feed) => [
      "unread",
      `feed/${feed.id}`,
      ...getEnclosingFolders(feed).map((path) => `folder/${path}`),
    ]);

    const countsByFeed = new Uint32Array(scopesByFeed.length);
    for (let sequence = 0; sequence < catalog.size; sequence++) {
      if (this.countsAsUnread(sequence)) countsByFeed[feedNumbers[sequence]]++;
    }
    scopesByFeed.forEach((scopes, feedNumber) => {
      for (const scope of scopes) addCount(scope, countsByFeed[feedNumber]);
    });

    // A story counts once in a scope, so subtract each item that has an earlier member in the same scope.
    for (const [sequence, members] of catalog.stories) {
      if (sequence === members[0] || !this.countsAsUnread(sequence)) continue;
      const earlierMembers = members.filter((member) => member < sequence && this.countsAsUnread(member));
      for (const scope of scopesByFeed[feedNumbers[sequence]]) {
        if (earlierMembers.some((member) => scopesByFeed[feedNumbers[member]].includes(scope))) addCount(scope, -1);
      }
    }

    for (const [tag, sequences] of catalog.tags) {
      const unread = catalog.filterSequences((sequence) => this.countsAsUnread(sequence), sequences);
      const duplicated = catalog.filterSequences((sequence) => catalog.hasDuplicates[sequence], unread);
      const storyCount = new Set(duplicated.map((sequence) => catalog.getStoryMembers(sequence)[0])).size;
      addCount(`tag/${tag}`, unread.length - duplicated.length + storyCount);
    }
    return counts;
  }
}
