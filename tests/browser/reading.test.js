// Views, unread counts and keyboard shortcuts on a small river.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineSharedRiver, openReader, startRiver } from "./support/fixtures.js";
import { createArray } from "./support/random.js";
import { createPost } from "./support/river.js";
import { waitUntil } from "./support/wait.js";

const DAY_MINUTES = 24 * 60;
const SHARED_TITLE = "A lighthouse keeper retires after forty years";
const UNREAD_TITLES = ["Kernel news", "Rust news", SHARED_TITLE, "Long read", "Soup", "Old news"];

const getRiver = defineSharedRiver({
  feeds: (publisher) => ({
    kernel: {
      title: "Kernel",
      folder: "Tech/Linux",
      items: [createPost("Kernel news", 1), createPost("Sponsored gadget", 2), createPost("Old news", 9 * DAY_MINUTES)],
    },
    languages: {
      title: "Languages",
      folder: "Tech",
      items: [createPost("Rust news", 3, { url: `${publisher.origin}/original` }), createPost(SHARED_TITLE, 4)],
    },
    life: {
      title: "Life",
      items: [
        createPost(SHARED_TITLE, 4),
        createPost("Long read", 6, { content_html: "<p>On and on.</p>".repeat(45) }),
        createPost("Soup", 7),
      ],
    },
    lost: { title: "Lost" },
  }),
  rules: [
    { name: "rust", when: "title:(rust OR lighthouse)", action: "tag", tag: "picks" },
    { name: "no ads", when: "title:sponsored", action: "mute" },
  ],
});

const openSharedRiver = async (t, route) => openReader(t, await getRiver(), route);

test("stories are grouped by day, and a story in two feeds appears once", async (t) => {
  const reader = await openSharedRiver(t);
  await reader.expectTitles(UNREAD_TITLES);
  assert.match(
    (await reader.getTexts("#stream h2")).join("|"),
    /^(Today|Yesterday)(\|Yesterday)?\|\w+day \d+ \w+ \d{4}$/,
  );
  assert.match(await reader.getCard(SHARED_TITLE).locator(".also").textContent(), /^Also in (Life|Languages)$/);
  await reader.expectCounts({
    unread: 6,
    "folder/Tech": 4,
    "folder/Tech%2FLinux": 2,
    "feed/kernel": 2,
    "feed/languages": 2,
    "feed/life": 3,
    "tag/picks": 2,
  });
});

test("marking a shared story read or unread applies to all of its feeds", async (t) => {
  const reader = await openSharedRiver(t, "#/feed/life");
  await reader.openStory(SHARED_TITLE);
  await reader.expectCounts({ unread: 5, "feed/languages": 1, "feed/life": 2, "tag/picks": 1 });
  await reader.clickSidebarLink("#/feed/languages");
  await reader.expectRead([SHARED_TITLE]);
  await reader.getCard(SHARED_TITLE).getByRole("button", { name: "Read", exact: true }).click();
  await reader.expectCounts({ unread: 6, "feed/languages": 2, "feed/life": 3 });
});

test("every view and item has a route", async (t) => {
  const reader = await openSharedRiver(t);
  const titlesByRoute = {
    "#/all": UNREAD_TITLES,
    "#/feed/kernel": ["Kernel news", "Old news"],
    "#/folder/Tech%2FLinux": ["Kernel news", "Old news"],
    "#/tag/picks": ["Rust news", SHARED_TITLE],
    "#/muted": ["Sponsored gadget"],
  };
  for (const [route, titles] of Object.entries(titlesByRoute)) {
    await reader.loadRoute(route);
    await reader.expectTitles(titles);
  }
  await reader.expectText("#stream .rule", "Rule: no ads");

  await reader.loadRoute("#/digest");
  await reader.expectTitles((await (await getRiver()).runCommand("digest", "--json")).map((item) => item.title));
  await reader.loadRoute(`#/item/${await (await getRiver()).getItemId("Soup")}`);
  await reader.expectText("#stream .body", "The text of Soup.");
  await reader.expectRead(["Soup"]);
  for (const route of ["#/item/000000000000", "#/item/%", "#/feed/nobody", "#/constructor"]) {
    await reader.loadRoute(route);
    await reader.expectText(".empty h2", "Not in this river");
  }
});

test("j and k open and mark read, n and p only move, and read stories stay until a refresh", async (t) => {
  const reader = await openSharedRiver(t);
  await reader.pressKeys("j", "j");
  await reader.expectText(".open .body", "The text of Rust news.");
  await reader.pressKeys("k");
  await reader.expectTitles(["Kernel news"], ".open");
  await reader.pressKeys("n", "n", "n", "p");
  await reader.expectTitles([SHARED_TITLE], '[aria-current="true"]');
  await reader.expectRead(["Kernel news", "Rust news"]);
  await reader.expectTitles(UNREAD_TITLES);
  await reader.expectCounts({ unread: 4 });
  await reader.pressKeys("r");
  await reader.expectTitles(UNREAD_TITLES.slice(2));
});

test("o and Enter open and close, m and s toggle, and z undoes", async (t) => {
  const reader = await openSharedRiver(t);
  await reader.pressKeys("n", "o");
  await reader.expectTitles(["Kernel news"], ".open");
  await reader.pressKeys("Enter");
  await reader.expectTitles([], ".open");
  await reader.pressKeys("m", "n", "s", "m");
  await reader.expectRead(["Rust news"]);
  await reader.expectCounts({ starred: 1 });
  await reader.pressKeys("z", "z", "z");
  await reader.expectRead(["Kernel news"]);
  await reader.expectCounts({ starred: 0 });
});

test("Space pages through a long story before it opens the next one", async (t) => {
  const reader = await openSharedRiver(t);
  await reader.openStory("Long read");
  await reader.expectTitles(["Long read"], ".open");
  const { top: initialTop } = await reader.getScrollPosition();
  await reader.pressKeys("Space");
  await waitUntil(async () => {
    const { title, top } = await reader.getScrollPosition();
    return title === "Long read" && top < initialTop - 300;
  }, true);
  await reader.expectTitles(["Long read"], ".open");
  await reader.pressKeys("Space", "Space");
  await waitUntil(() => reader.getCard("Soup").getAttribute("data-read"), "true");
});

test("v opens the original without a referrer", async (t) => {
  const reader = await openSharedRiver(t);
  await reader.pressKeys("n", "n", "v");
  const { requests } = (await getRiver()).publisher;
  await waitUntil(
    () => requests.filter(({ path }) => path === "/original"),
    [{ path: "/original", referrer: undefined }],
  );
  await reader.expectRead(["Rust news"]);
});

test("shortcuts open views, feeds, search and help, and can be disabled", async (t) => {
  const reader = await openSharedRiver(t);
  const steps = [
    ["g a", "All"],
    ["g s", "Starred"],
    ["g d", "Digest"],
    ["g u", "Unread"],
    ["Shift+J", "Kernel"],
    ["Shift+J", "Languages"],
    ["Shift+K", "Kernel"],
  ];
  for (const [keys, heading] of steps) {
    await reader.pressKeys(...keys.split(" "));
    await reader.expectText("h1", heading);
  }
  await reader.pressKeys("?");
  assert.match(await reader.page.getByRole("dialog").innerText(), /Mark all read/);
  await reader.pressKeys("Escape", "/", "j");
  assert.equal(await reader.page.getByRole("searchbox").inputValue(), "j");

  await reader.loadRoute();
  await reader.changeSetting("Keyboard shortcuts");
  await reader.pressKeys("j");
  await reader.openStory("Soup");
  await reader.expectRead(["Soup"]);
});

test("a feed can be filtered to its unread stories", async (t) => {
  const reader = await openSharedRiver(t, "#/feed/kernel");
  await reader.pressKeys("m");
  await reader.getButton("Unread only").click();
  await reader.expectTitles(["Old news"]);
  await reader.pressKeys("Shift+A", "r");
  await reader.expectText(".empty h2", "You’re all caught up");
  await reader.expectCounts({ unread: 4 });
});

test("each layout shows its own parts of a card, and the setting persists", async (t) => {
  const reader = await openSharedRiver(t);
  const getVisibility = async () => ({
    excerpt: await reader.getCard("Kernel news").locator(".excerpt").isVisible(),
    body: await reader.getCard("Kernel news").locator(".body").isVisible(),
  });
  await waitUntil(getVisibility, { excerpt: true, body: false });
  await reader.changeSetting("Compact");
  await waitUntil(getVisibility, { excerpt: false, body: false });
  await reader.changeSetting("Expanded");
  await reader.reloadPage();
  await waitUntil(getVisibility, { excerpt: false, body: true });
  await reader.expectRead([]);
});

test("the health page lists a failing feed with its error", async (t) => {
  const reader = await openSharedRiver(t);
  await reader.page.getByRole("link", { name: "Health 1" }).click();
  await reader.expectText("#panel h2", "Needs attention · 1", "Working · 3");
  assert.match(await reader.page.locator("#panel li").first().innerText(), /Lost[^]*404/);
});

test("the overdue banner appears after missed runs and disappears after the next run", async (t) => {
  const feeds = { quiet: { items: [createPost("Last word", 5 * DAY_MINUTES)] } };
  const river = await startRiver(t, { feeds, now: new Date(Date.now() - 3.5 * DAY_MINUTES * 60_000).toISOString() });
  const reader = await openReader(t, river);
  assert.match(await reader.page.locator("#banners").innerText(), /last checked 3 days ago.*overdue/);
  await river.publishAndRun();
  await reader.focusTab();
  await reader.expectText("#banners p");
});

test("a river with no feeds shows setup instructions", async (t) => {
  const reader = await openReader(t, await startRiver(t, { feeds: {} }));
  await reader.expectText(".empty h2", "Your river starts here");
});

test("a burst from one feed collapses into one row, which a click or j expands", async (t) => {
  const publishAtMinute = (minute) => ({ date_published: `2026-05-05T12:${minute}:00Z` });
  const burst = createArray(12, (index) => createPost(`Loud ${index}`, 0, publishAtMinute(40 - index)));
  const reader = await openReader(
    t,
    await startRiver(t, {
      feeds: { loud: { items: burst }, calm: { items: [createPost("Calm", 0, publishAtMinute(35))] } },
    }),
  );
  await reader.expectTitles(["Loud 0", "Loud 1", "Calm"]);
  await reader.expectCounts({ unread: 13 });
  await reader.getButton("10 more from loud").click();
  await reader.expectTitles(["Loud 2"], '[aria-current="true"]');

  await reader.loadRoute();
  await reader.pressKeys("j", "j", "j");
  await reader.expectTitles(["Loud 2"], ".open");
  await reader.clickSidebarLink("#/feed/loud");
  await reader.expectText(".burst");
});
