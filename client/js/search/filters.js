// Evaluates the parts of a query that need only the catalog and the marks.

import { foldText } from "./tokenizer.js";

/**
 * @typedef {object} FilterContext
 * @property {import("../data/catalog.js").Catalog} catalog
 * @property {Uint8Array} readFlags indexed by sequence number
 * @property {import("../marks/star-state.js").StarState} starState
 * @property {import("../views/calendar.js").Calendar} calendar
 */

/** @typedef {(sequence: number) => unknown} Predicate */

/**
 * @param {Iterable<number>} sequences
 * @returns {Predicate}
 */
export function createSetPredicate(sequences) {
  const members = new Set(sequences);
  return (sequence) => members.has(sequence);
}

/**
 * Returns a predicate for the items whose feed satisfies `matchesFeed`.
 * @param {FilterContext["catalog"]} catalog
 * @param {(feed: Feed) => boolean} matchesFeed
 * @returns {Predicate}
 */
export function createFeedPredicate(catalog, matchesFeed) {
  const matchesByFeed = catalog.feeds.map(matchesFeed);
  return (sequence) => matchesByFeed[catalog.feedNumbers[sequence]];
}

/**
 * @param {string} state the value of an `is:` filter
 * @param {FilterContext} context
 * @returns {Predicate}
 */
function createStatePredicate(state, { catalog, readFlags, starState }) {
  if (state === "starred") return (sequence) => starState.isStarred(sequence);
  if (state === "muted") return (sequence) => catalog.isMuted(sequence);
  if (state === "read") return (sequence) => readFlags[sequence];
  return (sequence) => !readFlags[sequence] && !catalog.isMuted(sequence);
}

/**
 * @param {FilterQuery} filter
 * @param {FilterContext} context
 * @returns {Predicate}
 */
export function createFilterPredicate({ field, value, isPrefix }, context) {
  const { catalog, calendar } = context;
  /** @param {string} name */
  const matchesName = (name) => (isPrefix ? foldText(name).startsWith(value) : foldText(name) === value);
  switch (field) {
    case "feed":
      return createFeedPredicate(catalog, (feed) => matchesName(feed.id) || matchesName(feed.title));
    case "folder": {
      // The value matches consecutive segments anywhere in a folder's path.
      const segments = `/${value.replace(/^\/|\/$/g, "")}${isPrefix ? "" : "/"}`;
      return createFeedPredicate(catalog, (feed) =>
        feed.folders.some((path) => `/${foldText(path)}/`.includes(segments)),
      );
    }
    case "tag":
    case "rule": {
      const matchingEntries = [...catalog[`${field}s`]].filter(([name]) => matchesName(name));
      return createSetPredicate(matchingEntries.flatMap(([, sequences]) => sequences));
    }
    case "is":
      return createStatePredicate(value, context);
    default: {
      const midnight = calendar.getStartOfDate(value);
      if (field === "after") return (sequence) => catalog.times[sequence] >= midnight;
      return (sequence) => catalog.times[sequence] < midnight;
    }
  }
}
