// Locates the terms of a query in the original text.

import { appliesToField, matchesTermsAt } from "./query.js";
import { TOKEN_PATTERN, tokenizeText } from "./tokenizer.js";

const SNIPPET_LENGTH = 260;
/** The maximum number of characters before the first match in a snippet. */
const CONTEXT_LENGTH = 50;
/** Words that need only lower-casing, which is much faster than `tokenizeText`. */
const ASCII_WORD = /^[a-zA-Z]{1,40}$/;

/**
 * Offsets in UTF-16 code units. `end` is exclusive.
 * @typedef {{start: number, end: number}} Span
 */

/**
 * Returns the terms of `text`, each with its position in `text`.
 * @param {string} text
 */
function tokenizeWithSpans(text) {
  /** @type {(Span & {term: string})[]} */
  const tokens = [];
  for (const { 0: word, 1: unspacedRun, index } of text.matchAll(TOKEN_PATTERN)) {
    const units = unspacedRun ? [...unspacedRun] : [word];
    let start = index;
    for (let i = 0; i < units.length; i++) {
      const original = units[i] + (units[i + 1] ?? "");
      const term = ASCII_WORD.test(original) ? original.toLowerCase() : tokenizeText(original)[0];
      tokens.push({ term, start, end: start + original.length });
      start += units[i].length;
    }
  }
  return tokens;
}

/**
 * Returns the matches of `queries` in `text`, in order. Overlapping and adjacent matches are joined.
 * @param {string} text
 * @param {TermsQuery[]} queries
 * @param {string} field the field that `text` comes from
 */
export function findMatchSpans(text, queries, field) {
  const tokens = tokenizeWithSpans(text);
  const terms = tokens.map(({ term }) => term);
  /** @type {Span[]} */
  const spans = [];
  for (const [index, { start }] of tokens.entries()) {
    for (const query of queries) {
      if (!appliesToField(query, field) || !matchesTermsAt(query, terms, index)) continue;
      const { end } = tokens[index + query.terms.length - 1];
      const previous = spans.at(-1);
      if (previous && start <= previous.end) previous.end = Math.max(previous.end, end);
      else spans.push({ start, end });
    }
  }
  return spans;
}

/**
 * Returns the offset of the first match, or -1. Scans overlapping windows, so that the rest of `text` is not tokenized.
 * @param {string} text
 * @param {TermsQuery[]} queries
 */
function findFirstMatch(text, queries) {
  for (let offset = 0; offset < text.length; offset += 2 * SNIPPET_LENGTH) {
    const wordStart = offset === 0 ? 0 : text.lastIndexOf(" ", offset) + 1;
    const windowStart = offset - wordStart < CONTEXT_LENGTH ? wordStart : offset;
    const [span] = findMatchSpans(text.slice(windowStart, offset + 3 * SNIPPET_LENGTH), queries, "content");
    if (span) return windowStart + span.start;
  }
  return -1;
}

/**
 * Returns the part of `content` around its first match, or its beginning if nothing matches.
 * @param {string} content
 * @param {TermsQuery[]} queries
 */
export function createSnippet(content, queries) {
  const text = content.replace(/\s+/g, " ").trim();
  const matchOffset = findFirstMatch(text, queries);
  if (matchOffset < CONTEXT_LENGTH) return text.slice(0, SNIPPET_LENGTH);
  const contextStart = matchOffset + 1 - CONTEXT_LENGTH;
  const spaceOffset = text.indexOf(" ", contextStart);
  const start = spaceOffset >= 0 && spaceOffset <= matchOffset ? spaceOffset + 1 : contextStart;
  return `…${text.slice(start, start + SNIPPET_LENGTH)}`;
}
