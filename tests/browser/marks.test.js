// Marks persist across reloads, tabs, rebuilds, imports and the loss of the database.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createReader, defineSharedRiver, openReader, startRiver } from "./support/fixtures.js";
import { createArray } from "./support/random.js";
import { createPost } from "./support/river.js";
import { waitUntil } from "./support/wait.js";

const createRiverOptions = () => ({
  feeds: {
    first: { items: [createPost("One", 10), createPost("Two", 20)] },
    second: { items: [createPost("Three", 30), createPost("Four", 40)] },
  },
  rules: [{ name: "even", when: "title:(two OR four)", action: "tag", tag: "even" }],
});
const getRiver = defineSharedRiver(createRiverOptions());

async function importMarks(reader, text, expectedMessage) {
  await reader.openSettings();
  await reader.page
    .getByLabel("Import marks")
    .setInputFiles({ name: "marks.json", mimeType: "application/json", buffer: Buffer.from(text) });
  await reader.expectText("#transfer", expectedMessage);
  await reader.pressKeys("Escape");
}

test("marks survive a reload, a clean build and the deletion of the database", async (t) => {
  const river = await startRiver(t, createRiverOptions());
  const reader = await openReader(t, river, "#/feed/second");
  await reader.pressKeys("Shift+A");
  await reader.clickSidebarLink("#/all");
  await reader.pressKeys("j", "s", "n", "n", "n", "m");
  const assertMarks = async () => {
    await reader.expectRead(["One", "Three"]);
    await reader.expectStarred(["One"]);
  };
  await assertMarks();
  await reader.reloadPage();
  await assertMarks();
  await river.runCommand("build", "--clean");
  await reader.reloadPage();
  await assertMarks();

  // Reorder the feeds so that every sequence number changes while the tab is open.
  await river.removePath("data");
  river.feeds = { second: river.feeds.second, first: { items: [...river.feeds.first.items, createPost("Five", 50)] } };
  await river.publishAndRun();
  await reader.focusTab();
  await reader.expectCounts({ unread: 3 });
  await assertMarks();
  await reader.reloadPage();
  await assertMarks();
});

test("mark-all excludes items that arrived later, even backdated ones, and can be undone", async (t) => {
  const river = await startRiver(t, createRiverOptions());
  const reader = await openReader(t, river);
  await reader.pressKeys("j");
  river.feeds.first.items.push(createPost("Backdated", 9000));
  await river.publishAndRun();
  await reader.focusTab();
  await reader.expectCounts({ unread: 4 });
  await reader.pressKeys("Shift+A");
  await reader.expectRead(["One", "Two", "Three", "Four"]);
  await reader.expectCounts({ unread: 1 });
  await reader.getButton("Undo").click();
  await reader.expectRead(["One"]);
  await reader.pressKeys("Shift+A", "r");
  await reader.expectTitles(["Backdated"]);
});

test("mark-all in a tag or search view leaves the feeds' other items unread", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/tag/even");
  await reader.pressKeys("Shift+A");
  await reader.expectCounts({ unread: 2, "tag/even": 0 });
  await reader.pressKeys("z");
  await reader.expectCounts({ unread: 4 });
  await reader.searchFor('"text of three"');
  await reader.getButton("Mark all read").click();
  await reader.clickSidebarLink("#/all");
  await reader.expectRead(["Three"]);
});

test("concurrent marks in two tabs are merged", async (t) => {
  const firstTab = await openReader(t, await getRiver(), "#/all");
  const secondTab = await firstTab.openTab("#/all");
  await Promise.all([firstTab.pressKeys("j"), secondTab.pressKeys("n", "n", "n", "m", "s")]);
  for (const tab of [firstTab, secondTab]) {
    await tab.expectRead(["One", "Three"]);
    await tab.expectCounts({ unread: 2, starred: 1 });
  }
  await (await firstTab.openTab("#/all")).expectRead(["One", "Three"]);
});

test("compacting a long change log loses no marks", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/all");
  await reader.pressKeys(...createArray(111, () => "m"), "s");
  await reader.expectCounts({ starred: 1 });
  for (let visit = 0; visit < 2; visit++) {
    await reader.reloadPage();
    await reader.expectRead(["One"]);
    await reader.expectCounts({ starred: 1 });
  }
});

test("marks persist while IndexedDB fails, and a banner appears if localStorage fails too", async (t) => {
  const reader = await createReader(t, await getRiver());
  await reader.page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new Error("blocked");
    };
  });
  await reader.loadRoute("#/all");
  await reader.pressKeys("j");
  await reader.expectRead(["One"]);
  await reader.reloadPage();
  await reader.expectRead(["One"]);
  // The first working tab moves the journal into the database, and the second reads it from there.
  for (let tab = 0; tab < 2; tab++) await (await reader.openTab("#/all")).expectRead(["One"]);

  await reader.page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new Error("full");
    };
  });
  await reader.pressKeys("s");
  await reader.expectText(
    "#banners p:visible",
    "This browser is not storing your marks. Export them from Settings before you leave.",
  );
});

test("marks made with the CLI appear in the browser, which can override them", async (t) => {
  const river = await startRiver(t, createRiverOptions());
  await river.runCommand("read", "feed:first");
  await river.runCommand("star", await river.getItemId("Four"));
  await river.runCommand("build");
  const reader = await openReader(t, river, "#/all");
  await reader.expectRead(["One", "Two"]);
  await reader.expectStarred(["Four"]);
  await reader.pressKeys("m");
  await reader.expectRead(["Two"]);
  await reader.reloadPage();
  await reader.expectRead(["Two"]);
});

test("a starred article stays readable after it is purged, and an export transfers it to another browser", async (t) => {
  const river = await startRiver(t, createRiverOptions());
  const laptop = await openReader(t, river);
  await laptop.pressKeys("j", "s");
  await waitUntil(async () => Object.keys(JSON.parse(await laptop.exportMarks()).copies).length, 1);
  await river.runCommand("remove", "first", "--purge");
  await river.runCommand("build", "--clean");
  await laptop.loadRoute("#/starred");
  await laptop.openStory("One");
  await laptop.expectText(".open .body", "The text of One.");

  const phone = await openReader(t, river, "#/all");
  await phone.expectTitles(["Three", "Four"]);
  await phone.pressKeys("j", "s");
  await phone.expectCounts({ starred: 1 });
  await importMarks(phone, await laptop.exportMarks(), "Merged. You now have 2 stars.");
  await phone.loadRoute("#/starred");
  await phone.expectRead(["One", "Three"]);
  await phone.openStory("One");
  await phone.expectText(".open .body", "The text of One.");
});

test("an invalid import shows the reason and applies none of its sections", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/all");
  await reader.pressKeys("j");
  await reader.expectRead(["One"]);
  const originalExport = await reader.exportMarks();
  const read = { [await (await getRiver()).getItemId("Two")]: [true, "001799093599000-x"] };
  await importMarks(reader, "<opml/>", "That file is not JSON, or it was cut short. Nothing was changed.");
  await importMarks(
    reader,
    JSON.stringify({ ...JSON.parse(originalExport), read, stars: 7 }),
    "That file has an invalid “stars” section. Nothing was changed.",
  );
  assert.equal(await reader.exportMarks(), originalExport);
});

test("an imported copy of an article is sanitised", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/starred");
  const content =
    '<meta http-equiv="refresh" content="0;url=about:blank"><form></form><p id="toast" onclick="window.ran=1"><a href="javascript:window.ran=1" data-command="markAll">Kept</a></p><img src="images/0a1b.jpg"><img src="../images/0a1b.jpg">';
  const copy = {
    title: "<b>Bold</b>",
    url: "javascript:window.ran=1",
    content,
    feed: "gone",
    feedTitle: "Gone",
    time: 1,
  };
  const file = {
    format: "riverlet-marks",
    version: 1,
    stars: { "0123456789ab": [true, "000000000000001-x"] },
    copies: { "0123456789ab": copy },
  };
  await importMarks(reader, JSON.stringify(file), "Merged. You now have 1 star.");
  await reader.openStory("<b>Bold</b>");
  await waitUntil(
    () => reader.page.locator(".open .body").innerHTML(),
    '<p data-anchor="toast" dir="auto"><a>Kept</a></p><img src="images/0a1b.jpg" loading="lazy" alt=""><img loading="lazy" alt="">',
  );
  await reader.expectText(".original");
});
