// Virtual scrolling in a long river: DOM size, scroll restoration and layout stability.

import assert from "node:assert/strict";
import { test } from "node:test";
import { observeLayoutShift } from "./support/chromium.js";
import { createReader, defineSharedRiver, openReader, startRiver } from "./support/fixtures.js";
import { createArray } from "./support/random.js";
import { createPost } from "./support/river.js";
import { waitUntil } from "./support/wait.js";

const createPosts = (feed, count) =>
  createArray(count, (index) =>
    createPost(`${feed} ${index}`, 20 + index * 47, {
      content_html: `<p>${"Some words. ".repeat(1 + (index % 4) * 6)}</p>`,
    }),
  );
const getRiver = defineSharedRiver({
  feeds: { north: { items: createPosts("North", 400) }, south: { items: createPosts("South", 400) } },
});

test("scrolling renders every story in order, with fewer than 40 cards in the DOM", async (t) => {
  const reader = await openReader(t, await getRiver());
  const { ids, maxCardCount } = await reader.scrollDown();
  assert.deepEqual(
    ids,
    (await (await getRiver()).listItems()).map((item) => item.id),
  );
  assert.ok(maxCardCount < 40, `${maxCardCount} cards were in the DOM; expected fewer than 40`);
  await reader.expectCounts({ unread: 800 });
  await reader.pressKeys("Home");
  await waitUntil(async () => (await reader.getTexts("#stream .title"))[0].endsWith(" 0"), true);
});

test("history navigation and reload restore the scroll position and keep read stories listed", async (t) => {
  const reader = await openReader(t, await getRiver());
  await reader.scrollDown(12);
  await reader.pressKeys("m");
  await reader.expectCounts({ unread: 799 });
  const position = await reader.getScrollPosition();
  const readTitles = await reader.getTexts('[data-read="true"] .title');
  await reader.clickSidebarLink("#/feed/south");
  await reader.scrollDown(5);
  const feedPosition = await reader.getScrollPosition();

  await reader.page.goBack();
  await waitUntil(() => reader.getScrollPosition(), position);
  await reader.expectRead(readTitles);
  await reader.page.goForward();
  await waitUntil(() => reader.getScrollPosition(), feedPosition);
  await reader.reloadPage();
  await waitUntil(() => reader.getScrollPosition(), feedPosition);
});

test("j advances beyond the rendered cards", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/feed/north");
  await reader.pressKeys(...createArray(40, () => "j"));
  await reader.expectTitles(["North 39"], ".open");
  await reader.expectCounts({ "feed/north": 360 });
});

test("mark-on-scroll marks only the stories that scrolled out of view", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/feed/north");
  await reader.changeSetting("Mark stories read as they scroll past");
  await reader.scrollDown(3);
  const scrolledPastCount = await reader.page.evaluate(() => {
    const barBottom = document.querySelector("#bar").getBoundingClientRect().bottom;
    const firstVisible = [...document.querySelectorAll("#stream article")].find(
      (card) => card.getBoundingClientRect().bottom > barBottom + 1,
    );
    return Number(firstVisible.querySelector(".title").textContent.split(" ")[1]);
  });
  assert.ok(scrolledPastCount > 10);
  await reader.expectCounts({ "feed/north": 400 - scrolledPastCount });
});

test("the client causes no layout shift on a first or a repeat visit", async (t) => {
  const reader = await createReader(t, await getRiver());
  await observeLayoutShift(reader.page);
  for (const unread of [800, 799]) {
    await reader.loadRoute();
    await reader.expectCounts({ unread });
    await reader.scrollDown(2);
    assert.equal(await reader.page.evaluate(() => window.layoutShift), 0);
    await reader.pressKeys("m");
    await reader.expectCounts({ unread: unread - 1 });
  }
});

test("a rebuild is announced in an open tab without scrolling it, even if the old data files are deleted", async (t) => {
  const river = await startRiver(t, { feeds: { north: { items: createPosts("North", 150) } } });
  const reader = await openReader(t, river);
  await reader.scrollDown(2);
  const position = await reader.getScrollPosition();

  river.feeds.north.items.unshift(createPost("Fresh", 0));
  for (const item of river.feeds.north.items) item.content_html += "<p>Edited.</p>";
  await river.removePath("site");
  await river.publishAndRun();
  await reader.focusTab();
  await reader.expectText("#news", "1 new story");
  await reader.expectCounts({ unread: 151 });
  assert.deepEqual(await reader.getScrollPosition(), position);
  await reader.getButton("1 new story").click();
  await waitUntil(async () => (await reader.getScrollPosition()).title, "Fresh");

  // Without a focus event, the tab detects the rebuild when a data file returns 404.
  const staleReader = await openReader(t, river);
  river.feeds.north.items[3].content_html += "<p>And again.</p>";
  await river.removePath("site");
  await river.publishAndRun();
  await staleReader.openStory("North 2");
  await staleReader.expectText(".open .body > p:last-of-type", "And again.");
});
