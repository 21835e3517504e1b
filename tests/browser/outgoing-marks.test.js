// The marks that devices write to the sync file: enough for all devices to converge, and few enough to keep it small.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Marks } from "../../client/js/marks/marks.js";
import { planMarkAll } from "../../client/lazy/marks/mark-all.js";
import {
  encodeWithinLimit,
  hasNewMarks,
  selectOutgoingMarks,
  selectRetainedMarks,
} from "../../client/lazy/sync/outgoing.js";
import { decryptSyncFile, encryptSyncFile } from "../../client/lazy/sync/sync-file.js";
import { createArray, createRandom } from "./support/random.js";

const KEY = "k".repeat(43);
const encryptMarks = (marks) => encryptSyncFile(marks, "river", KEY);

function createFakeCatalog(random) {
  const items = [];
  const times = [];
  const sequencesById = new Map();
  const createIdHalf = () =>
    random
      .nextInt(2 ** 24)
      .toString(16)
      .padStart(6, "0");
  return {
    items,
    times,
    findSequence: (id) => sequencesById.get(id) ?? -1,
    getFeed: (sequence) => ({ key: items[sequence].feed }),
    addItem(feed, time) {
      const item = { id: createIdHalf() + createIdHalf(), feed, time };
      sequencesById.set(item.id, items.length);
      items.push(item);
      times.push(time);
      return item;
    },
  };
}

/** A reference implementation of the rule in docs/marks.md: the latest mark or covering range decides. */
function isItemRead({ ranges, cancelled, read }, item) {
  const [isMarkedRead, markStamp] = read.get(item.id) ?? [false, ""];
  for (const [stamp, endTimes] of ranges) {
    if (!cancelled.has(stamp) && item.time <= endTimes.get(item.feed) && stamp >= markStamp) return true;
  }
  return isMarkedRead;
}

test("devices and the database converge despite lost writes, undone ranges and restores", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const random = createRandom(seed);
    const catalog = createFakeCatalog(random);
    const items = createArray(8, (i) => catalog.addItem(random.pickOne(["a", "b"]), i));
    const devices = createArray(3, (i) => ({ id: `d${i}`, marks: new Marks(), clockSkew: random.nextInt(60) }));
    const allMarks = new Marks();
    let syncFile = {};
    let databaseMarks = new Marks();

    function syncDevice({ marks }, { isWriteLost = false } = {}) {
      marks.mergeData(databaseMarks.toJSON());
      marks.mergeData(syncFile);
      const outgoing = selectOutgoingMarks(marks, databaseMarks, catalog, syncFile);
      if (hasNewMarks(outgoing, syncFile) && !isWriteLost) syncFile = JSON.parse(JSON.stringify(outgoing));
    }

    for (let step = 0; step < 60; step++) {
      const device = random.pickOne(devices);
      const createStamp = () => device.marks.createStamp(device.id, step + device.clockSkew);
      const recordChange = (change) => {
        device.marks.mergeData(change);
        allMarks.mergeData(change);
      };
      const { id, feed, time } = random.pickOne(items);
      const runAction = random.pickOne([
        () => recordChange({ read: { [id]: [random.nextInt(2) === 0, createStamp()] } }),
        () => recordChange({ stars: { [id]: [random.nextInt(2) === 0, createStamp()] } }),
        () => recordChange({ ranges: { [createStamp()]: { [feed]: time } } }),
        () => {
          const stamps = [...device.marks.ranges.keys()];
          if (stamps.length) recordChange({ cancelled: [random.pickOne(stamps)] });
        },
        () => syncDevice(device),
        () => syncDevice(device, { isWriteLost: random.nextInt(2) === 0 }),
        () => {
          const isDatabaseLost = random.nextInt(5) === 0;
          databaseMarks = isDatabaseLost ? new Marks() : Marks.from([databaseMarks.toJSON(), syncFile]);
        },
      ]);
      runAction();
    }

    for (const device of [...devices, ...devices, ...devices]) syncDevice(device);
    databaseMarks.mergeData(syncFile);
    const getItemStates = (marks) => items.map((item) => [isItemRead(marks, item), marks.isStarred(item.id)]);
    for (const marks of [databaseMarks, ...devices.map((device) => device.marks)]) {
      assert.deepEqual(getItemStates(marks), getItemStates(allMarks), `seed ${seed}`);
    }
  }
});

/**
 * Simulates a year on two devices with 300 feeds, and returns the largest length of the sync file. Each day has 200
 * stories opened one by one, 5 stars, 2 podcasts and, if `usesMarkAll`, three mark-alls over 100 other stories each. A
 * run merges the sync file into the database every `runIntervalDays`.
 */
async function measureMaxSyncFileLength({ runIntervalDays, usesMarkAll }) {
  const random = createRandom(runIntervalDays);
  const catalog = createFakeCatalog(random);
  const createFeedKey = () => createArray(3, () => random.nextInt(36 ** 4).toString(36)).join("-");
  const feeds = createArray(300, (number) => ({ number, key: createFeedKey() }));
  const feedNumbers = [];
  const descendingSequences = Uint32Array.from({ length: 365 * 500 }, (_, index) => index).reverse();
  const localMarks = new Marks();
  const databaseMarks = new Marks();
  let nowMs = 0;

  function createStamp() {
    nowMs += random.nextInt(400_000);
    return localMarks.createStamp(random.pickOne(["1k3x9fz", "p07qw2m"]), nowMs);
  }

  function addItem() {
    const { number, key } = random.pickOne(feeds);
    feedNumbers.push(number);
    catalog.addItem(key, Math.floor(nowMs / 1000));
    return feedNumbers.length - 1;
  }

  function markAll(unread) {
    const riverOrder = descendingSequences.subarray(-feedNumbers.length);
    const { endTimes, recentSequences } = planMarkAll(unread, { feeds, feedNumbers, riverOrder, times: catalog.times });
    const stamp = createStamp();
    const read = Object.fromEntries(recentSequences.map((sequence) => [catalog.items[sequence].id, [true, stamp]]));
    localMarks.mergeData({ ranges: { [stamp]: endTimes }, read });
  }

  let maxLength = 0;
  for (let day = 1; day <= 365; day++) {
    nowMs = (20_800 + day) * 86_400_000;
    for (let story = 1; story <= 200; story++) {
      const { id } = catalog.items[addItem()];
      localMarks.mergeData({ read: { [id]: [true, createStamp()] } });
      if (story % 40 === 0) localMarks.mergeData({ stars: { [id]: [true, createStamp()] } });
      if (story % 100 === 0) localMarks.mergeData({ positions: { [id]: [random.nextInt(4000), createStamp()] } });
      if (usesMarkAll && story % 66 === 0) markAll(createArray(100, addItem));
    }
    if (day % runIntervalDays !== 0 && day < 365) continue;
    const outgoing = selectOutgoingMarks(localMarks, databaseMarks, catalog);
    const { text, isPartial } = await encodeWithinLimit(outgoing, encryptMarks, selectRetainedMarks(databaseMarks));
    assert.equal(isPartial, false);
    maxLength = Math.max(maxLength, text.length);
    databaseMarks.mergeData(outgoing);
  }
  return maxLength;
}

const SCENARIOS = [
  { name: "a run every week and no mark-all", runIntervalDays: 7, usesMarkAll: false },
  { name: "a run every five weeks and no mark-all", runIntervalDays: 35, usesMarkAll: false },
  { name: "daily mark-alls and no run", runIntervalDays: 365, usesMarkAll: true },
];
for (const scenario of SCENARIOS) {
  test(`a year of heavy reading keeps the sync file under 200 KB, with ${scenario.name}`, async (t) => {
    const byteCount = await measureMaxSyncFileLength(scenario);
    t.diagnostic(`${Math.round(byteCount / 1000)} KB`);
    assert.ok(byteCount > 1000 && byteCount < 200_000, `${byteCount} bytes`);
  });
}

test("of the published marks, the sync file retains those of the last 30 days and every silenced alert", () => {
  const formatStamp = (day) => `${String(day * 86_400_000).padStart(15, "0")}-a`;
  const [oldMark, recentMark, latestMark] = [69, 71, 100].map((day) => [true, formatStamp(day)]);
  const publishedMarks = Marks.from([
    { read: { old: oldMark, recent: recentMark }, stars: { old: oldMark, latest: latestMark } },
    { ranges: { [formatStamp(69)]: { a: 1 }, [formatStamp(71)]: { b: 1 } }, silenced: { "rule:ads": oldMark } },
  ]);
  const expected = {
    ranges: { [formatStamp(71)]: { b: 1 } },
    read: { recent: recentMark },
    stars: { latest: latestMark },
    silenced: { "rule:ads": oldMark },
  };
  assert.deepEqual(Marks.from([selectRetainedMarks(publishedMarks)]).toJSON(), Marks.from([expected]).toJSON());
});

test("marks that exceed the size limit are sent in parts, stars and the newest read marks first", async () => {
  const random = createRandom(1);
  const catalog = createFakeCatalog(random);
  const localMarks = new Marks();
  for (let i = 0; i < 50_000; i++) {
    const { id } = catalog.addItem("feed", i);
    const entry = { [id]: [true, localMarks.createStamp("device", i * 100_000 + random.nextInt(90_000))] };
    localMarks.mergeData({ read: entry, stars: i < 10 ? entry : {} });
  }
  const firstPart = await encodeWithinLimit(selectOutgoingMarks(localMarks, new Marks(), catalog), encryptMarks);
  assert.ok(firstPart.isPartial && firstPart.text.length <= 700_000);
  const databaseMarks = Marks.from([await decryptSyncFile(firstPart.text, "river", KEY)]);
  assert.ok(databaseMarks.stars.size === 10 && databaseMarks.read.has(catalog.items.at(-1).id));

  const secondPart = await encodeWithinLimit(selectOutgoingMarks(localMarks, databaseMarks, catalog), encryptMarks);
  databaseMarks.mergeData(secondPart.marks);
  assert.equal(databaseMarks.read.size, 50_000);
});
