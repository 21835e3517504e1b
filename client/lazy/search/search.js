// Evaluates a query against the index and ranks the results with BM25. The index has no term positions, so a phrase
// only yields candidates, which are verified against the item's text.

import { sortDescending } from "../../js/data/catalog.js";
import { createFilterPredicate } from "../../js/search/filters.js";
import { findChunks, loadPostings, loadSegments } from "../../js/search/postings.js";
import { appliesToField, matchesTermsAt } from "../../js/search/query.js";
import { extractText, getFollowerBit, tokenizeText } from "../../js/search/tokenizer.js";

/** @typedef {import("../../js/data/catalog.js").Catalog} Catalog */

// Three-valued logic, in which AND is the minimum, OR is the maximum and NOT is `MATCH - value`.
const NO_MATCH = 0;
const POSSIBLE_MATCH = 1;
const MATCH = 2;

// A posting's weight byte has one flag for the title, one for the author, and the frequency in the content.
const TITLE_MASK = 0x80;
const AUTHOR_MASK = 0x40;
const CONTENT_MASK = 0x3f;
/** @type {Record<string, number>} */
const FIELD_MASKS = { title: TITLE_MASK, author: AUTHOR_MASK, content: CONTENT_MASK, "": 0xff };

const BM25_K1 = 1.2;
const BM25_B = 0.75;
const TITLE_WEIGHT = 6;
const AUTHOR_WEIGHT = 2;
/** The weight of a term that only starts with the query's term. */
const COMPLETION_WEIGHT = 0.3;
const RECENCY_BOOST = 0.5;
const RECENCY_SCALE_SECONDS = 30 * 86400;
/** How many chunks, beyond one per segment, may be fetched to complete the last term. */
const MAX_COMPLETION_CHUNKS = 6;

/**
 * Returns the leaves of `query`. A leaf is negated if it is under an odd number of NOT operators.
 * @param {Query} query
 * @returns {{leaf: LeafQuery, isNegated: boolean}[]}
 */
function collectLeaves(query, isNegated = false) {
  if (!("operands" in query)) return [{ leaf: query, isNegated }];
  return query.operands.flatMap((operand) => collectLeaves(operand, query.kind === "not" ? !isNegated : isNegated));
}

/**
 * Combines the match states of the leaves, element by element, into those of `query`.
 * @param {Query} query
 * @param {(leaf: LeafQuery) => Uint8Array} getLeafStates
 * @returns {Uint8Array}
 */
function evaluateOperators(query, getLeafStates) {
  if (!("operands" in query)) return getLeafStates(query);
  const operandStates = query.operands.map((operand) => evaluateOperators(operand, getLeafStates));
  if (query.kind === "not") return operandStates[0].map((state) => MATCH - state);
  const combineStates = query.kind === "and" ? Math.min : Math.max;
  return operandStates.reduce((left, right) => left.map((state, i) => combineStates(state, right[i])));
}

/**
 * Returns true if the terms of `query` are consecutive in one field of `item`.
 * @param {TermsQuery} query
 * @param {Item} item
 */
function containsPhrase(query, { title = "", author = "", content = "", revisions = [] }) {
  // The index also has the text that a truncation removed.
  for (const revision of revisions) if (revision.truncated) content += `<p>${revision.content}`;
  for (const [field, text] of Object.entries({ title, author, content: extractText(content) })) {
    if (!appliesToField(query, field)) continue;
    const terms = tokenizeText(text);
    if (terms.some((_, start) => matchesTermsAt(query, terms, start))) return true;
  }
  return false;
}

/**
 * Returns the match state of every item for `query`, indexed by sequence number.
 * @param {TermsQuery} query
 * @param {import("../../js/search/postings.js").Segment[]} segments
 * @param {Catalog} catalog
 * @param {Float32Array} [scores] if given, the BM25 score of each term is added to it
 */
async function evaluateTerms({ field, terms, isPrefix }, segments, catalog, scores) {
  const fieldMask = FIELD_MASKS[field];
  const lookups = terms.map((term, i) => ({ term, isPrefix: isPrefix && i === terms.length - 1 }));
  const postingLists = await Promise.all(lookups.map((lookup) => loadPostings(segments, lookup)));
  /** For each item, the mask of the fields that contain all terms processed so far. */
  let matchingFields = new Uint8Array(catalog.size).fill(fieldMask);
  for (const [i, forEachPosting] of postingLists.entries()) {
    const nextLookup = lookups[i + 1];
    const requiredFollower = nextLookup && !nextLookup.isPrefix ? 1 << getFollowerBit(nextLookup.term) : 0;
    const previousFields = matchingFields;
    const currentFields = new Uint8Array(catalog.size);
    const frequencies = new Float32Array(catalog.size);
    /** @type {number[]} */
    const sequences = [];
    forEachPosting((sequence, weight, followerMask, term) => {
      const hits = weight & fieldMask;
      if (!hits || !catalog.hasItem(sequence)) return;
      if (!frequencies[sequence]) sequences.push(sequence);
      if ((followerMask & requiredFollower) === requiredFollower) {
        currentFields[sequence] |= previousFields[sequence] & (hits & CONTENT_MASK ? hits | CONTENT_MASK : hits);
      }
      let frequency = hits & CONTENT_MASK;
      if (hits & TITLE_MASK) frequency += TITLE_WEIGHT;
      if (hits & AUTHOR_MASK) frequency += AUTHOR_WEIGHT;
      frequencies[sequence] += term === terms[i] ? frequency : frequency * COMPLETION_WEIGHT;
    });
    matchingFields = currentFields;
    if (scores) addBm25Scores(scores, sequences, frequencies, catalog);
  }
  const matchState = terms.length > 1 ? POSSIBLE_MATCH : MATCH;
  const states = new Uint8Array(catalog.size);
  for (let sequence = 0; sequence < states.length; sequence++) {
    if (matchingFields[sequence]) states[sequence] = matchState;
  }
  return states;
}

/**
 * @param {Float32Array} scores
 * @param {number[]} sequences the items that contain the term
 * @param {Float32Array} frequencies the term's weighted frequency, indexed by sequence number
 * @param {Catalog} catalog
 */
function addBm25Scores(scores, sequences, frequencies, catalog) {
  const idf = Math.log(1 + (catalog.riverOrder.length - sequences.length + 0.5) / (sequences.length + 0.5));
  const averageWordCount = catalog.getAverageWordCount() || 1;
  for (const sequence of sequences) {
    const frequency = frequencies[sequence];
    const lengthNorm = 1 - BM25_B + (BM25_B * catalog.getWordCount(sequence)) / averageWordCount;
    scores[sequence] += (idf * frequency * (BM25_K1 + 1)) / (frequency + BM25_K1 * lengthNorm);
  }
}

/**
 * Boosts the scores of recent items in place, and returns `sequences` sorted by descending score.
 * @param {Uint32Array} sequences
 * @param {Float32Array} scores
 * @param {Catalog} catalog
 */
function sortByRelevance(sequences, scores, { times, riverOrder }) {
  const newestTime = times[riverOrder[0]];
  for (const sequence of sequences) {
    scores[sequence] *= 1 + RECENCY_BOOST / (1 + (newestTime - times[sequence]) / RECENCY_SCALE_SECONDS);
  }
  // Non-negative floats sort in the same order as their bit patterns.
  return sortDescending(sequences, new Uint32Array(scores.buffer));
}

/** @param {LeafQuery} leaf */
const isStarredFilter = (leaf) => leaf.kind === "filter" && leaf.field === "is" && leaf.value === "starred";

/**
 * Returns `matches` with one item of each starred story: the earliest with a star of its own, or else the earliest. A
 * phrase candidate never replaces another item, because its verification can fail.
 * @param {Uint32Array} matches in ascending order
 * @param {(sequence: number) => boolean} isCertain
 * @param {import("../../js/search/filters.js").FilterContext} context
 */
function removeStarredDuplicates(matches, isCertain, { catalog, starState }) {
  const matchSet = new Set(catalog.filterSequences((sequence) => catalog.hasDuplicates[sequence], matches));
  return catalog.filterSequences((sequence) => {
    if (!catalog.hasDuplicates[sequence] || !starState.isStarred(sequence)) return true;
    const starredIds = starState.getStarredIds(catalog.getId(sequence)) ?? [];
    const members = catalog.getStoryMembers(sequence).filter((member) => matchSet.has(member) && isCertain(member));
    const shown = members.find((member) => starredIds.includes(catalog.getId(member))) ?? members[0] ?? sequence;
    return sequence === shown;
  }, matches);
}

/**
 * Runs `query`. Sets `isPrefix` on its incomplete leaf if completing that term is affordable.
 * @param {Query} query
 * @param {Manifest} manifest
 * @param {import("../../js/search/filters.js").FilterContext} context
 * @param {{isInScope?: import("../../js/search/filters.js").Predicate, byDate?: boolean}} options
 * @returns {Promise<SearchResult>}
 */
export async function searchIndex(query, manifest, context, { isInScope, byDate }) {
  const { catalog } = context;
  const leaves = collectLeaves(query);
  const segments = leaves.some(({ leaf }) => leaf.kind === "terms") ? await loadSegments(manifest) : [];
  const scores = new Float32Array(catalog.size);
  /** @type {Map<LeafQuery, Uint8Array>} */
  const statesByLeaf = new Map();
  /** @type {TermsQuery[]} */
  const highlightQueries = [];
  let isCompletionSkipped = false;

  /** @param {{leaf: LeafQuery, isNegated: boolean}} entry */
  async function evaluateLeaf({ leaf, isNegated }) {
    if (leaf.kind === "filter") {
      const filterStates = new Uint8Array(catalog.size);
      for (const sequence of catalog.filterSequences(createFilterPredicate(leaf, context)))
        filterStates[sequence] = MATCH;
      statesByLeaf.set(leaf, filterStates);
      return;
    }
    if (leaf.isIncomplete) {
      const chunks = findChunks(segments, { term: leaf.terms[leaf.terms.length - 1], isPrefix: true });
      isCompletionSkipped = chunks.length > segments.length + MAX_COMPLETION_CHUNKS;
      leaf.isPrefix = !isCompletionSkipped;
    }
    if (!isNegated) highlightQueries.push(leaf);
    statesByLeaf.set(leaf, await evaluateTerms(leaf, segments, catalog, isNegated ? undefined : scores));
  }
  await Promise.all(leaves.map(evaluateLeaf));

  /** @param {LeafQuery} leaf */
  const getLeafStates = (leaf) => /** @type {Uint8Array} */ (statesByLeaf.get(leaf));
  const states = evaluateOperators(query, getLeafStates);
  /** @param {number} sequence */
  const isCertain = (sequence) => states[sequence] === MATCH;

  /**
   * @param {number} sequence
   * @param {Item} item
   */
  function verifyMatch(sequence, item) {
    const [verifiedState] = evaluateOperators(query, (leaf) => {
      let state = getLeafStates(leaf)[sequence];
      if (state === POSSIBLE_MATCH && leaf.kind === "terms") state = containsPhrase(leaf, item) ? MATCH : NO_MATCH;
      return Uint8Array.of(state);
    });
    return verifiedState === MATCH;
  }

  /** @param {number} sequence */
  const isCandidate = (sequence) =>
    states[sequence] !== NO_MATCH && catalog.hasItem(sequence) && (!isInScope || isInScope(sequence));
  let matches = catalog.filterSequences(isCandidate);
  if (leaves.some(({ leaf, isNegated }) => isStarredFilter(leaf) && !isNegated)) {
    matches = removeStarredDuplicates(matches, isCertain, context);
  }
  const isRanked = !byDate && highlightQueries.length > 0;
  return {
    candidates: isRanked ? sortByRelevance(matches, scores, catalog) : sortDescending(matches, catalog.times),
    certainCount: catalog.filterSequences(isCertain, matches).length,
    isCertain,
    verifyMatch,
    highlightQueries,
    isCompletionSkipped,
  };
}
