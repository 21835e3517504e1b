// After a restore, or the loss of the database, the stories that were marked are read and no others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openReader, startRiver } from "./support/fixtures.js";
import { createArray } from "./support/random.js";
import { createPost } from "./support/river.js";
import { startWebdav } from "./support/sync-backends.js";
import { pairDevice, startSyncedRiver, syncNow } from "./support/sync.js";
import { waitUntil } from "./support/wait.js";

const DAY_MINUTES = 1440;
const HOUR_MS = 3_600_000;
const START_MS = Date.now() - 10 * HOUR_MS;
const formatHour = (hour) => new Date(START_MS + hour * HOUR_MS).toISOString();

const createOptions = (items = [createPost("Old", 3 * DAY_MINUTES)]) => ({
  feeds: { blog: { items } },
  now: formatHour(0),
});
const runAt = (river, hour) => river.publishAndRun("--now", formatHour(hour));
const listTitles = async (river, query) => (await river.listItems(query)).map((item) => item.title).sort();
const getBackupPath = (river) => `${river.directory}/river.backup`;

/** Each of these is fetched with another river time after a restore. */
async function fetchPostsToRead(river) {
  river.feeds.blog.items.unshift(
    createPost("Date only", 0, { date_published: new Date(START_MS - 24 * HOUR_MS).toISOString().slice(0, 10) }),
    createPost("Undated", 0, { date_published: undefined }),
    createPost("Listed late", 2 * DAY_MINUTES),
  );
  await runAt(river, 4);
}

/** Its date is before the river times of the posts that were read. */
async function fetchUnseenPost(river) {
  river.feeds.blog.items.unshift(createPost("Unseen", 0, { date_published: formatHour(2) }));
  await runAt(river, 6);
}

const RECOVERIES = {
  "a restore over the newer database": (river) => river.runCommand("restore", getBackupPath(river)),
  async "a restore without the newer database"(river) {
    await Promise.all(["data", "site"].map((path) => river.removePath(path)));
    await river.runCommand("restore", getBackupPath(river));
  },
  "the loss of the database": (river) => river.removePath("data"),
};

async function expectOnlyUnseenUnread(reader) {
  await reader.loadRoute("#/unread");
  await reader.expectTitles(["Unseen"]);
  await reader.expectCounts({ unread: 1 });
}

for (const [name, recover] of Object.entries(RECOVERIES)) {
  test(`a mark-all in one browser covers the same stories after ${name}`, async (t) => {
    const river = await startRiver(t, createOptions());
    await river.runCommand("backup", getBackupPath(river));
    await fetchPostsToRead(river);
    const reader = await openReader(t, river);
    await reader.pressKeys("Shift+A");
    await reader.expectCounts({ unread: 0 });
    await fetchUnseenPost(river);
    await recover(river);
    await runAt(river, 8);
    await expectOnlyUnseenUnread(reader);
  });

  test(`synced marks reach the terminal and a new device after ${name}`, async (t) => {
    const river = await startSyncedRiver(t, startWebdav, {
      ...createOptions(),
      runArguments: ["--now", formatHour(1)],
    });
    await river.runCommand("backup", getBackupPath(river));
    await fetchPostsToRead(river);
    await river.runCommand("read", "title:undated");
    await river.runCommand("build");
    const laptop = await pairDevice(t, river);
    await laptop.pressKeys("Shift+A");
    await laptop.expectCounts({ unread: 0 });
    await laptop.loadRoute("#/silence/feed%3Ablog");
    await laptop.getButton("Silence").click();
    await syncNow(laptop);
    await fetchUnseenPost(river);

    // This sync rewrites the file after the site has published the marks above.
    await laptop.loadRoute("#/all");
    await laptop.toggleStar("Old");
    await laptop.expectCounts({ starred: 1 });
    await syncNow(laptop);
    await laptop.page.close();
    await recover(river);
    await runAt(river, 8);
    assert.deepEqual(await listTitles(river, "is:unread"), ["Unseen"]);
    const { marks } = JSON.parse(await river.runCommand("export", "--format", "json"));
    assert.equal(marks.silenced["feed:blog"][0], true);
    await expectOnlyUnseenUnread(await pairDevice(t, river));
  });
}

test("in a large river, mark-all marks the older items by range, also for a restore, an undo and a link", async (t) => {
  const archive = createArray(6000, (index) => createPost(`Post ${index}`, 3 * DAY_MINUTES + index));
  const river = await startRiver(t, createOptions(archive));
  await river.runCommand("backup", getBackupPath(river));
  await fetchPostsToRead(river);
  const reader = await openReader(t, river);
  await reader.pressKeys("Shift+A");
  await reader.expectCounts({ unread: 0 });
  await reader.pressKeys("z");
  await reader.expectCounts({ unread: "6,003" });
  await reader.pressKeys("Shift+A");
  await reader.expectCounts({ unread: 0 });
  assert.equal(Object.keys(JSON.parse(await reader.exportMarks()).read).length, 5000);

  await fetchUnseenPost(river);
  await RECOVERIES["a restore without the newer database"](river);
  await runAt(river, 8);
  await expectOnlyUnseenUnread(reader);

  await reader.openSettings();
  await reader.getButton("Send to a device").click();
  await reader.page.locator("#handoff[open]").waitFor();
  const link = await reader.page.getByLabel("Link with your marks").inputValue();
  const phone = await openReader(t, river, new URL(link).hash);
  await phone.getButton("Add them").click();
  await phone.expectTitles(["Unseen"]);
});

test("the browser removes the stored marks that an old mark-all overrides", async (t) => {
  const river = await startRiver(t, createOptions());
  const reader = await openReader(t, river, "#/all");
  const formatStamp = (index) => `${String(START_MS - index * HOUR_MS).padStart(15, "0")}-x`;
  const endTime = Math.floor(START_MS / 1000);
  const ranges = Object.fromEntries(createArray(6000, (index) => [formatStamp(index), { blog: endTime - index }]));
  const buffer = Buffer.from(JSON.stringify({ format: "riverlet-marks", version: 1, ranges }));
  await reader.openSettings();
  await reader.page
    .getByLabel("Import marks")
    .setInputFiles({ name: "marks.json", mimeType: "application/json", buffer });
  await reader.expectText("#transfer", "Merged. You now have 0 stars.");
  await reader.reloadPage();
  await waitUntil(() => reader.page.evaluate(() => Object.keys(localStorage).join().includes("compacted")), true);
  await reader.reloadPage();
  await reader.expectRead(["Old"]);
  // The ranges of the last week, and the latest one before it.
  assert.equal(Object.keys(JSON.parse(await reader.exportMarks()).ranges).length, 7 * 24 + 2);
});
