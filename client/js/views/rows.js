// Generates the rows of a view lazily, as far as the user scrolls.

/** A burst is at least this many items from one feed, on one day and within `BURST_WINDOW_SECONDS`. */
const MIN_BURST_SIZE = 10;
const BURST_WINDOW_SECONDS = 3600;
/** How many stories of a collapsed burst keep their own rows. */
const VISIBLE_BURST_STORIES = 2;
const VERIFICATION_BATCH_SIZE = 5;

/** @typedef {import("../data/catalog.js").Catalog} Catalog */
/** @typedef {(row: Row, index: number) => boolean} RowPredicate */

/**
 * @param {Catalog} catalog
 * @param {number} sequence
 * @returns {StoryRow}
 */
export const createStoryRow = (catalog, sequence) => ({
  kind: "story",
  id: catalog.getId(sequence),
  time: catalog.times[sequence],
});

/**
 * Returns the ids of the story rows in `rows`.
 * @param {Row[]} rows
 */
export const getStoryIds = (rows) => rows.filter((row) => row.kind === "story").map((row) => row.id);

/**
 * Yields a row for each item, except that all but the first stories of a burst are collapsed into one row.
 * @param {Uint32Array} sequences the items of one day, newest first
 * @param {Catalog} catalog
 * @returns {Generator<Row>}
 */
function* generateCollapsedRows(sequences, catalog) {
  const { times, feedNumbers } = catalog;
  /** @type {Map<number, number[]>} */
  const openGroupsByFeed = new Map();
  /** For each element of `sequences`, the items of its feed in the same time window. */
  const groups = [];
  for (const sequence of sequences) {
    let group = openGroupsByFeed.get(feedNumbers[sequence]);
    if (!group || times[group[0]] - times[sequence] > BURST_WINDOW_SECONDS) {
      group = [];
      openGroupsByFeed.set(feedNumbers[sequence], group);
    }
    group.push(sequence);
    groups.push(group);
  }
  for (const [i, sequence] of sequences.entries()) {
    const group = groups[i];
    if (group.length < MIN_BURST_SIZE || group.slice(0, VISIBLE_BURST_STORIES).includes(sequence)) {
      yield createStoryRow(catalog, sequence);
    } else if (sequence === group[VISIBLE_BURST_STORIES]) {
      const stories = group.slice(VISIBLE_BURST_STORIES).map((member) => createStoryRow(catalog, member));
      yield { kind: "burst", time: times[sequence], feedTitle: catalog.getFeed(sequence).title, stories };
    }
  }
}

/**
 * Yields the rows of each day after its heading. Bursts are collapsed unless all items are from one feed.
 * @param {Uint32Array} sequences newest first
 * @param {Catalog} catalog
 * @param {import("./calendar.js").Calendar} calendar
 * @returns {Generator<Row>}
 */
export function* generateRiverRows(sequences, catalog, calendar) {
  const { times, feedNumbers } = catalog;
  const hasSeveralFeeds = sequences.some((sequence) => feedNumbers[sequence] !== feedNumbers[sequences[0]]);
  let start = 0;
  while (start < sequences.length) {
    const time = times[sequences[start]];
    const midnight = calendar.getStartOfDay(calendar.getDayNumber(time));
    let end = start + 1;
    while (end < sequences.length && times[sequences[end]] >= midnight) end++;

    yield { kind: "day", time };
    const daySequences = sequences.subarray(start, end);
    if (hasSeveralFeeds) {
      yield* generateCollapsedRows(daySequences, catalog);
    } else {
      for (const sequence of daySequences) yield createStoryRow(catalog, sequence);
    }
    start = end;
  }
}

/**
 * Yields a row for each match, verifying phrase candidates in batches.
 * @param {SearchResult} result
 * @param {import("../data/river.js").River} river
 * @param {Catalog} catalog the catalog that was searched
 */
export async function* generateSearchRows(result, river, catalog) {
  /** @param {number} sequence */
  async function createRowIfMatch(sequence) {
    const row = createStoryRow(catalog, sequence);
    if (result.isCertain(sequence)) return row;
    const item = await river.loadItem(row.id, "bodies");
    return item && result.verifyMatch(sequence, item) ? row : undefined;
  }
  for (let start = 0; start < result.candidates.length; start += VERIFICATION_BATCH_SIZE) {
    const batch = result.candidates.subarray(start, start + VERIFICATION_BATCH_SIZE);
    for (const row of await Promise.all(Array.from(batch, createRowIfMatch))) {
      if (row) yield row;
    }
  }
}

/** Buffers the rows that have been read from a view's iterator. */
export class RowList {
  /** @type {Row[]} */
  rows = [];
  /** The iterator has ended or thrown. */
  isDone = false;
  /** The iterator has thrown. */
  hasFailed = false;
  #iterator;
  #loadQueue = Promise.resolve();

  /** @param {View["rows"]} iterator */
  constructor(iterator) {
    this.#iterator = iterator;
  }

  /**
   * Resolves when `rows` has at least `rowCount` elements or the iterator is done. Never rejects.
   * @param {number} rowCount
   */
  loadRows(rowCount) {
    this.#loadQueue = this.#loadQueue.then(async () => {
      try {
        while (!this.isDone && this.rows.length < rowCount) {
          const next = await this.#iterator.next();
          if (next.done) this.isDone = true;
          else this.rows.push(next.value);
        }
      } catch {
        this.isDone = true;
        this.hasFailed = true;
      }
    });
    return this.#loadQueue;
  }

  /**
   * Returns the index of the first row from `start` that satisfies `predicate`, or -1. Loads rows as needed.
   * @param {RowPredicate} predicate
   * @param {number} [start]
   */
  async findIndex(predicate, start = 0) {
    for (let index = start; ; index++) {
      if (index >= this.rows.length) await this.loadRows(index + 1);
      if (index >= this.rows.length) return -1;
      if (predicate(this.rows[index], index)) return index;
    }
  }

  /**
   * Returns the index of the first story row that has `id` or satisfies `shouldStop`, or -1. Expands the burst that
   * contains `id`.
   * @param {string} id
   * @param {RowPredicate} shouldStop
   */
  findStoryIndex(id, shouldStop) {
    return this.findIndex((candidate, index) => {
      if (candidate.kind === "burst" && candidate.stories.some((story) => story.id === id)) this.expandBurst(index);
      const row = this.rows[index];
      return row.kind === "story" && (row.id === id || shouldStop(row, index));
    });
  }

  /**
   * Replaces the burst row at `index` with its stories, and returns their number. Returns 0 for any other row.
   * @param {number} index
   */
  expandBurst(index) {
    const row = this.rows[index];
    if (row?.kind !== "burst") return 0;
    this.rows = this.rows.slice(0, index).concat(row.stories, this.rows.slice(index + 1));
    return row.stories.length;
  }
}
