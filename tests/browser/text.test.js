// The tokenizer vectors shared with Rust, the parser of the search box, routes and the calendar.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseQuery } from "../../client/js/search/query.js";
import { extractText, getFollowerBit, tokenizeText } from "../../client/js/search/tokenizer.js";
import { Calendar } from "../../client/js/views/calendar.js";
import { formatRoute, parseRoute } from "../../client/js/views/route.js";
import { createArray, createRandom } from "./support/random.js";

const vectors = JSON.parse(readFileSync(new URL("../vectors/text.json", import.meta.url)));

const collectLeaves = (query) => (query.operands ? query.operands.flatMap(collectLeaves) : [query]);

/** Parses `text` and clears `isIncomplete`, which depends only on how the text ends. */
function parseAsComplete(text) {
  const query = parseQuery(text);
  for (const leaf of collectLeaves(query)) leaf.isIncomplete = false;
  return query;
}

test("the tokenizer passes the shared vectors", () => {
  for (const { text, terms } of vectors.terms) assert.deepEqual(tokenizeText(text), terms, text);
  for (const { html, terms } of vectors.visibleText) assert.deepEqual(tokenizeText(extractText(html)), terms, html);
  for (const { term, bit } of vectors.followers) assert.equal(getFollowerBit(term), bit, term);
});

test("a partly typed query parses as its valid part", () => {
  const cases = [
    ['"type system', '"type system"'],
    ["(rust OR go", "(rust OR go)"],
    ["rust OR", "rust"],
    ["rust -", "rust"],
    ["rust)", "rust"],
    ["rust title:", "rust"],
    ["rust after:2026-", "rust"],
    ["rust is:sta", "rust"],
    ["rust !!!", "rust"],
    ["colour:red", '"colour red"'],
    ["“type system”", '"type system"'],
  ];
  for (const [input, equivalent] of cases) assert.deepEqual(parseAsComplete(input), parseAsComplete(equivalent), input);
  assert.equal(parseQuery(" ( "), null);
});

test("a word is incomplete only if it ends the input and is neither quoted nor negated", () => {
  const getIncompleteFlags = (text) => collectLeaves(parseQuery(text)).map((leaf) => leaf.isIncomplete);
  assert.deepEqual(getIncompleteFlags("rust comp"), [false, true]);
  assert.deepEqual(getIncompleteFlags("rust comp "), [false, false]);
  assert.deepEqual(getIncompleteFlags('"comp"'), [false]);
  assert.deepEqual(getIncompleteFlags("rust -comp"), [false, false]);
});

test("any text parses as a query, and round-trips through a URL fragment", () => {
  const random = createRandom(1);
  const tokens = ["(", ")", '"', "-", "*", " ", "OR", "NOT ", "title:", "is:", "a", "東", "?", "%", "/", "#", "&"];
  const queries = createArray(2000, () => createArray(1 + random.nextInt(12), () => random.pickOne(tokens)).join(""));
  for (const query of [...queries, "(".repeat(50_000)]) {
    assert.doesNotThrow(() => parseQuery(query), query);
    const route = { view: "search", name: query, from: "#/tag/a%3Fb", only: true, byDate: false };
    assert.deepEqual(parseRoute(formatRoute(route)), route);
  }
});

test("a day starts at local midnight, also across daylight saving changes", () => {
  const getStart = (timeZone, date) => new Date(new Calendar(timeZone).getStartOfDate(date) * 1000).toISOString();
  assert.equal(getStart("Europe/Berlin", "2026-03-29"), "2026-03-28T23:00:00.000Z");
  assert.equal(getStart("Europe/Berlin", "2026-03-30"), "2026-03-29T22:00:00.000Z");
  assert.equal(getStart("Asia/Kathmandu", "2026-01-01"), "2025-12-31T18:15:00.000Z");
  assert.equal(getStart("America/Sao_Paulo", "2018-11-04"), "2018-11-04T03:00:00.000Z");
  assert.equal(getStart("Nowhere/Known", "2026-01-01"), "2026-01-01T00:00:00.000Z");
});
