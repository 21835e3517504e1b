// Splits text into search terms exactly as the Rust indexer does. See docs/queries.md and tests/vectors/text.json.

import { encodeUtf8 } from "../util/encoding.js";

const IGNORED_CHARACTERS =
  /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f]|\u0640|\u00ad/g;
/** @type {Record<string, string>} */
const TRANSLITERATIONS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const LETTER = String.raw`[\p{Alphabetic}\p{N}\p{M}]`;
/** Characters of the scripts that are indexed as bigrams instead of as words. */
const UNSPACED = String.raw`[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\u{20000}-\u{3ffff}\uac00-\ud7af]`;
const SPACED_LETTER = `(?:(?!${UNSPACED})${LETTER})`;
/** In code points. */
const MAX_TERM_LENGTH = 40;
const INLINE_TAG =
  /^(a|abbr|b|bdi|bdo|cite|code|del|dfn|em|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|time|tt|u|var|wbr)$/;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

/** Matches a run of an unspaced script (group 1), or a word (group 2) with an optional `++` or `#` suffix (group 3). */
export const TOKEN_PATTERN = new RegExp(
  `((?:(?=${UNSPACED})${LETTER})+)|((?<!${LETTER}|\\.)\\.[nN][eE][tT](?!${SPACED_LETTER})|${SPACED_LETTER}+)(\\+\\+|#(?!${LETTER}))?`,
  "gu",
);
const UNSPACED_START = new RegExp(`^${UNSPACED}`, "u");

/**
 * Returns true if `term` is in a script that is indexed as bigrams.
 * @param {string} term
 */
export const isUnspaced = (term) => UNSPACED_START.test(term);

/**
 * Returns `text` in lower case, without diacritics and compatibility forms.
 * @param {string} text
 */
export function foldText(text) {
  const normalized = text.replace(/[™℠]/g, " ").normalize("NFKD").replace(IGNORED_CHARACTERS, "").normalize("NFC");
  return normalized.toLowerCase().replace(/[ßæœøłđıς]/g, (letter) => TRANSLITERATIONS[letter]);
}

/**
 * Returns the terms of `text` in order. An unspaced run gives its overlapping bigrams and then its last character.
 * @param {string} text
 */
export function tokenizeText(text) {
  const terms = [];
  for (const [, unspacedRun, word, suffix = ""] of foldText(text).matchAll(TOKEN_PATTERN)) {
    if (unspacedRun) {
      const letters = [...unspacedRun];
      for (let i = 0; i < letters.length; i++) terms.push(letters[i] + (letters[i + 1] ?? ""));
    } else if (word.length > MAX_TERM_LENGTH && [...word].length > MAX_TERM_LENGTH) {
      terms.push([...word].slice(0, MAX_TERM_LENGTH).join(""));
    } else {
      terms.push(word + suffix);
    }
  }
  return terms;
}

/**
 * Returns the bit, 0 to 7, that stands for `term` in a posting's follower mask: the top 3 bits of its FNV-1a hash.
 * @param {string} term
 */
export function getFollowerBit(term) {
  return encodeUtf8(term).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 29;
}

/**
 * Returns the visible text of `html`.
 * @param {string} html output of the sanitiser, which uses only the entities in `ENTITIES`
 */
export function extractText(html) {
  const text = html.replace(/<\/?([^\s>]*)(?:"[^"]*"|[^">])*>/g, (_, tag) => (INLINE_TAG.test(tag) ? "" : " "));
  return text.replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name) => ENTITIES[name]);
}
