// The marks merge: the vectors shared with Rust, its algebraic properties, and the validation of marks files.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { findInheritedMark } from "../../client/js/marks/inheritance.js";
import { Marks } from "../../client/js/marks/marks.js";
import { parseMarksFile, serializeMarksFile } from "../../client/lazy/marks-file.js";
import { removeObsoleteMarks } from "../../client/lazy/marks/compaction.js";
import { createArray, createRandom } from "./support/random.js";

const ITEM_ID = "0a1b2c3d4e5f";
const vectors = JSON.parse(readFileSync(new URL("../vectors/marks.json", import.meta.url)));

function* generatePermutations(elements) {
  if (elements.length === 0) yield [];
  for (const [index, first] of elements.entries()) {
    for (const rest of generatePermutations(elements.toSpliced(index, 1))) yield [first, ...rest];
  }
}

function omitEmptySections(data) {
  return Object.fromEntries(Object.entries(data).filter(([, section]) => Object.keys(section).length > 0));
}

/** Returns a change with one of few keys and stamps, so that changes often conflict, even under the same stamp. */
function createRandomChange(random) {
  const pickStamp = () => `${String(random.nextInt(5)).padStart(15, "0")}-${random.pickOne(["a", "b"])}`;
  const pickId = () => String(random.nextInt(4)).padStart(12, "0");
  const pickMark = () => [random.nextInt(2) === 0, pickStamp()];
  const pickCopy = () => ({
    title: random.pickOne(["A", "B"]),
    content: random.pickOne(["x", "y", "xy", "é", "longer"]),
    feed: "f",
    feedTitle: "F",
    time: random.nextInt(2),
  });
  const createChange = random.pickOne([
    () => ({ ranges: { [pickStamp()]: { [random.pickOne(["lwn", "bbc", "__proto__"])]: random.nextInt(9) } } }),
    () => ({ cancelled: [pickStamp()] }),
    () => ({ read: { [pickId()]: pickMark() } }),
    () => ({ stars: { [pickId()]: pickMark() }, copies: { [pickId()]: pickCopy() } }),
    () => ({ positions: { [pickId()]: [random.nextInt(99), pickStamp()] } }),
    () => ({ searches: { [random.pickOne(["rust", "constructor", "__proto__"])]: pickMark() } }),
    () => ({ silenced: { [random.pickOne(["rule:ads", "feed:lwn"])]: pickMark() } }),
  ]);
  return createChange();
}

const roundTripThroughFile = (marks) => parseMarksFile(serializeMarksFile(marks.toJSON(), "river"));

for (const { name, inputs, expected } of vectors.cases) {
  test(`shared vector: ${name}`, () => {
    for (const order of generatePermutations([...inputs.keys()])) {
      const marks = Marks.from(order.map((index) => inputs[index]));
      assert.deepEqual(omitEmptySections(marks.toJSON()), omitEmptySections(expected), `input order ${order}`);
    }
  });
}

for (const { name, inputs, former, successor, expected } of vectors.inheritance) {
  test(`shared inheritance vector: ${name}`, () => {
    for (const order of generatePermutations(inputs)) {
      assert.deepEqual(findInheritedMark(Marks.from(order), former, successor) ?? null, expected);
    }
  });
}

for (const { name, items, inputs, orphanedMarkCount = 0, expected } of vectors.compaction) {
  test(`shared compaction vector: ${name}`, () => {
    const createOrphanedMark = (index) => [index.toString(16).padStart(12, "0"), [true, "000000259200000-a"]];
    const orphanedMarks = { read: Object.fromEntries(createArray(orphanedMarkCount, createOrphanedMark)) };
    const catalog = {
      findSequence: (id) => items.findIndex((item) => item.id === id),
      getFeed: (sequence) => ({ key: items[sequence].feed }),
      times: items.map((item) => item.time),
    };
    for (const order of generatePermutations(inputs)) {
      const marks = Marks.from([orphanedMarks, ...order]);
      removeObsoleteMarks(marks, catalog);
      assert.deepEqual(marks.toJSON(), Marks.from([orphanedMarks, expected]).toJSON());
    }
  });
}

test("the merge is commutative, associative and idempotent", () => {
  for (let seed = 1; seed <= 500; seed++) {
    const random = createRandom(seed);
    const changes = createArray(2 + random.nextInt(40), () => createRandomChange(random));
    const mergedMarks = Marks.from(changes);
    const expected = mergedMarks.toJSON();

    const shuffledChanges = random.toShuffled([...changes, ...changes]);
    assert.deepEqual(Marks.from(shuffledChanges).toJSON(), expected, `order, seed ${seed}`);

    const changesByDevice = createArray(3, () => []);
    for (const change of changes) random.pickOne(changesByDevice).push(change);
    const files = random.toShuffled(changesByDevice).map((group) => roundTripThroughFile(Marks.from(group)));
    assert.deepEqual(Marks.from(files).toJSON(), expected, `grouping, seed ${seed}`);

    assert.deepEqual(mergedMarks.mergeData(roundTripThroughFile(mergedMarks)), {}, `repetition, seed ${seed}`);

    // The store persists only deltas, so they must add up to the same marks.
    const liveMarks = new Marks();
    const deltas = changes.map((change) => liveMarks.mergeData(change));
    assert.deepEqual(Marks.from(deltas).toJSON(), expected, `deltas, seed ${seed}`);
  }
});

test("a new stamp is later than every stamp seen, even if the clock is behind", () => {
  const marks = Marks.from([{ stars: { [ITEM_ID]: [true, "009000000000000-fast"] } }]);
  marks.mergeData({ stars: { [ITEM_ID]: [false, marks.createStamp("slow", 1000)] } });
  assert.equal(marks.isStarred(ITEM_ID), false);
  assert.ok(marks.createStamp("slow", 1000) < marks.createStamp("slow", 999));
});

test("the copy with the longer content is kept", () => {
  const createChange = (content) => ({ copies: { [ITEM_ID]: { content, feed: "f", feedTitle: "F", time: 1 } } });
  const marks = Marks.from([createChange("The whole article"), createChange("Subscribe")]);
  assert.equal(marks.copies.get(ITEM_ID).content, "The whole article");
});

test("an invalid marks file is rejected with the reason", () => {
  const createFile = (fields) => JSON.stringify({ format: "riverlet-marks", version: 1, ...fields });
  const cases = [
    ["", /not JSON/],
    [createFile({}).slice(0, -3), /cut short/],
    ["null", /not a Riverlet marks file/],
    ['{"items": []}', /not a Riverlet marks file/],
    [createFile({ version: 2 }), /another version/],
    [createFile({ read: [] }), /“read”/],
    [createFile({ stars: { [ITEM_ID]: [true, "yesterday"] } }), /“stars”/],
    [createFile({ stars: { [ITEM_ID]: [true, "999999999999999-x"] } }), /“stars”/],
    [createFile({ ranges: { "000000000000001-a": { lwn: "soon" } } }), /“ranges”/],
    [createFile({ copies: { [ITEM_ID]: { feed: "f", feedTitle: "F", time: 1, content: 7 } } }), /“copies”/],
  ];
  for (const [text, expectedMessage] of cases) assert.throws(() => parseMarksFile(text), expectedMessage, text);
});
