// Parses the text of the search box. The user may still be typing, so no input is an error. See docs/queries.md.

import { foldText, isUnspaced, tokenizeText } from "./tokenizer.js";

const TEXT_FIELDS = ["title", "content", "author"];
const QUERY_TOKEN =
  /\)|(?<minus>-(?=[^\s)]))|(?<fieldName>title|content|author|feed|folder|tag|rule|after|before|is):|\(|["“”](?<phrase>[^"“”]*)(?<closingQuote>["“”]\*?)?|[^\s()"“”]+/gi;
const MAX_DEPTH = 32;

/**
 * What an operand inherits from the expression around it.
 * @typedef {{field: string, depth: number, isNegated: boolean}} ParseContext
 */

/**
 * Drops the null operands, and returns null if none is left.
 * @param {"and" | "or"} kind
 * @param {(Query | null)[]} candidates
 * @returns {Query | null}
 */
function joinOperands(kind, candidates) {
  const operands = candidates.filter((operand) => operand !== null);
  return operands.length > 1 ? { kind, operands } : (operands[0] ?? null);
}

/**
 * @param {string} field
 * @param {string} value
 */
function isValidFilterValue(field, value) {
  if (field === "is") return ["unread", "read", "starred", "muted"].includes(value);
  if (field === "after" || field === "before")
    return /^\d{4}-\d\d-\d\d$/.test(value) && !Number.isNaN(Date.parse(value));
  return value !== "";
}

/**
 * Returns null if `text` has no terms, or is not a valid value for the filter `field`.
 * @param {string} field
 * @param {string} text
 * @param {{isPrefix: boolean, isIncomplete: boolean}} flags
 * @returns {LeafQuery | null}
 */
function createLeaf(field, text, { isPrefix, isIncomplete }) {
  if (field && !TEXT_FIELDS.includes(field)) {
    const value = foldText(text).trim();
    return isValidFilterValue(field, value) ? { kind: "filter", field, value, isPrefix } : null;
  }
  const terms = tokenizeText(text);
  const lastTerm = terms.at(-1);
  if (!lastTerm) return null;
  if (!isUnspaced(lastTerm)) return { kind: "terms", field, terms, isPrefix, isIncomplete: isIncomplete && !isPrefix };
  // The run may continue in an item, where its last character starts a bigram. So that character is dropped if the
  // preceding bigram contains it, and is matched as a prefix otherwise.
  const previousLetters = [...(terms.at(-2) ?? "")];
  const endsBigram = previousLetters.length === 2 && previousLetters[1] === lastTerm;
  if (endsBigram) terms.pop();
  return { kind: "terms", field, terms, isPrefix: !endsBigram, isIncomplete: false };
}

/**
 * Returns the query in `text`, or null if it has no usable part. A word at the very end is flagged as incomplete.
 * @param {string} text
 */
export function parseQuery(text) {
  const tokens = [...text.matchAll(QUERY_TOKEN)];
  let position = 0;

  /**
   * Parses up to the end of the input, or in a nested group up to its `)`.
   * @param {ParseContext} context
   * @returns {Query | null}
   */
  function parseGroup(context) {
    const alternatives = [];
    let operands = [];
    while (position < tokens.length) {
      const [token] = tokens[position];
      if (![")", "OR", "AND"].includes(token)) {
        operands.push(parseOperand(context));
        continue;
      }
      position++;
      if (token === ")" && context.depth > 0) break;
      if (token === "OR") {
        alternatives.push(joinOperands("and", operands));
        operands = [];
      }
    }
    alternatives.push(joinOperands("and", operands));
    return joinOperands("or", alternatives);
  }

  /**
   * @param {ParseContext} context
   * @returns {Query | null}
   */
  function parseOperand(context) {
    const match = tokens[position];
    if (!match || match[0] === ")") return null;
    position++;
    if (context.depth > MAX_DEPTH) return null;
    const [token] = match;
    const { minus, fieldName, phrase, closingQuote } = match.groups ?? {};
    const nested = { ...context, depth: context.depth + 1 };
    if (minus || token === "NOT") {
      const operand = parseOperand({ ...nested, isNegated: true });
      return operand ? { kind: "not", operands: [operand] } : null;
    }
    if (fieldName) return parseOperand({ ...nested, field: fieldName.toLowerCase() });
    if (token === "(") return parseGroup(nested);

    const words = phrase ?? token;
    const isAtEnd = !closingQuote && match.index + token.length === text.length && /\S$/.test(token);
    return createLeaf(context.field, words.replace(/\*+$/, ""), {
      isPrefix: words.endsWith("*") || token.endsWith("*"),
      // Completing a negated word would exclude every item with a word that starts like it.
      isIncomplete: isAtEnd && !context.isNegated,
    });
  }

  return parseGroup({ field: "", depth: 0, isNegated: false });
}

/**
 * Returns true if `query` applies to the text field `field`.
 * @param {TermsQuery} query
 * @param {string} field
 */
export const appliesToField = (query, field) => !query.field || query.field === field;

/**
 * Returns true if the terms of `query` occur in `textTerms` from index `start`.
 * @param {TermsQuery} query
 * @param {string[]} textTerms
 * @param {number} start
 */
export function matchesTermsAt({ terms, isPrefix }, textTerms, start) {
  return terms.every((term, i) => {
    const textTerm = textTerms[start + i];
    return isPrefix && i === terms.length - 1 ? textTerm?.startsWith(term) : textTerm === term;
  });
}
