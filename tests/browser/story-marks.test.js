// Read marks and stars apply to a story, also after one of its items has left it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openReader, startRiver } from "./support/fixtures.js";
import { createArray } from "./support/random.js";
import { createPost } from "./support/river.js";

const TITLE = "Harbour bridge reopens after three years of repairs";
const TEXT = createArray(80, (index) => `word${index}`).join(" ");
const createSharedPost = () => createPost(TITLE, 60, { content_html: `<p>${TEXT}</p>` });

/** Returns a river in which only `first` has the shared post so far. */
function startTwoFeeds(t, options) {
  const feeds = { first: { items: [createSharedPost()] }, second: { items: [createPost("Other", 90)] } };
  return startRiver(t, { feeds, ...options });
}

async function addSecondCopy(river) {
  river.feeds.second.items.unshift(createSharedPost());
  await river.publishAndRun();
  assert.equal((await river.listItems("harbour")).filter((item) => item.same_as).length, 1);
}

async function importMarks(reader, sections) {
  const buffer = Buffer.from(JSON.stringify({ format: "riverlet-marks", version: 1, ...sections }));
  await reader.openSettings();
  await reader.page
    .getByLabel("Import marks")
    .setInputFiles({ name: "marks.json", mimeType: "application/json", buffer });
  await reader.page.locator("#transfer", { hasText: "Merged" }).waitFor();
  await reader.pressKeys("Escape");
}

const createStamp = () => `${String(Date.now()).padStart(15, "0")}-x`;

/** Each removes the shared post of `feedId` from its story. */
const REMOVALS = {
  async pruned(river, feedId) {
    river.feeds[feedId].keep = 1;
    river.feeds[feedId].items.unshift(createPost("Newer", 0));
    await river.publishAndRun();
  },
  async purged(river, feedId) {
    await river.runCommand("remove", feedId, "--purge");
    await river.runCommand("build");
  },
  async muted(river, feedId) {
    await river.writeFile("rules.toml", `[[rule]]\nname = "hide"\nwhen = "feed:${feedId} harbour"\naction = "mute"\n`);
    await river.runCommand("rules", "apply", "--yes");
    await river.runCommand("build");
  },
};

for (const [name, removeItem] of Object.entries(REMOVALS)) {
  test(`a story stays read after the primary item that was read in a browser is ${name}`, async (t) => {
    const river = await startTwoFeeds(t);
    const readers = [await openReader(t, river), await openReader(t, river, "#/feed/first")];
    await readers[0].toggleRead(TITLE);
    await readers[1].pressKeys("Shift+A");
    for (const reader of readers) {
      await reader.expectRead([TITLE]);
      await reader.page.goto("about:blank");
    }
    await addSecondCopy(river);
    await removeItem(river, "first");
    for (const reader of readers) {
      await reader.loadRoute("#/feed/second");
      await reader.expectRead([TITLE]);
    }
    await readers[0].toggleRead(TITLE);
    await readers[0].expectRead([]);
    await readers[0].reloadPage();
    await readers[0].expectCounts({ "feed/second": 2 });
  });

  test(`a story stays read after the secondary item that a range covers is ${name}`, async (t) => {
    const river = await startTwoFeeds(t);
    await addSecondCopy(river);
    const reader = await openReader(t, river, "#/feed/first");
    const [{ time }] = await river.listItems("feed:second harbour");
    await importMarks(reader, { ranges: { [createStamp()]: { second: Date.parse(time) / 1000 } } });
    await reader.expectRead([TITLE]);
    await removeItem(river, "second");
    await reader.reloadPage();
    await reader.expectRead([TITLE]);
  });
}

test("a story stays read on a public site after the item that was read is pruned", async (t) => {
  const river = await startTwoFeeds(t, { site: { access: "public" } });
  const reader = await openReader(t, river);
  await reader.toggleRead(TITLE);
  await reader.expectRead([TITLE]);
  await addSecondCopy(river);
  await REMOVALS.pruned(river, "first");
  await reader.loadRoute("#/feed/second");
  await reader.expectRead([TITLE]);
});

test("a muted item stays read if its story was read in a browser through another item", async (t) => {
  const river = await startTwoFeeds(t);
  const reader = await openReader(t, river);
  await reader.toggleRead(TITLE);
  await reader.expectRead([TITLE]);
  await addSecondCopy(river);
  await REMOVALS.muted(river, "second");
  await reader.loadRoute("#/muted");
  await reader.expectRead([TITLE]);
});

test("reading a muted item does not mark the story that it has left", async (t) => {
  const river = await startTwoFeeds(t);
  await addSecondCopy(river);
  await REMOVALS.muted(river, "first");
  const reader = await openReader(t, river, "#/muted");
  await reader.toggleRead(TITLE);
  await reader.expectRead([TITLE]);
  await reader.loadRoute("#/feed/second");
  await reader.expectCounts({ "feed/second": 2 });
});

test("stars on two items of a story show once, and are removed and restored together", async (t) => {
  const river = await startTwoFeeds(t);
  await addSecondCopy(river);
  const reader = await openReader(t, river, "#/starred");
  const items = await river.listItems("harbour");
  await importMarks(reader, { stars: Object.fromEntries(items.map(({ id }) => [id, [true, createStamp()]])) });
  await reader.expectTitles([TITLE]);
  await reader.expectCounts({ starred: 1 });
  await reader.searchFor("is:starred");
  await reader.expectTitles([TITLE]);

  await reader.loadRoute("#/feed/second");
  await reader.toggleStar(TITLE);
  await reader.expectCounts({ starred: 0 });
  await reader.pressKeys("z");
  await reader.expectCounts({ starred: 1 });
  const { stars } = JSON.parse(await reader.exportMarks());
  assert.deepEqual(
    items.map(({ id }) => stars[id][0]),
    [true, true],
  );
});

test("a star applies to the other feed's item, also after the starred item is pruned", async (t) => {
  const river = await startTwoFeeds(t);
  const reader = await openReader(t, river);
  await reader.toggleStar(TITLE);
  await reader.exportMarks();
  await addSecondCopy(river);
  await reader.loadRoute("#/all");
  await reader.searchFor("is:starred feed:second");
  await reader.expectStarred([TITLE]);

  await REMOVALS.pruned(river, "first");
  await reader.loadRoute("#/starred");
  await reader.expectTitles([TITLE]);
  await reader.clickSidebarLink("#/feed/second");
  await reader.expectStarred([TITLE]);
  await reader.toggleStar(TITLE);
  await reader.expectCounts({ starred: 0 });
});
