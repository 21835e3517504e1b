// Installation, offline reading, and site upgrades while a tab is open.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, waitForOfflineCache } from "./support/chromium.js";
import { createReader, openReader, startRiver } from "./support/fixtures.js";
import { createArray } from "./support/random.js";
import { createPost } from "./support/river.js";
import { waitUntil } from "./support/wait.js";

test("recent unread and all starred stories are readable offline, and offline marks persist", async (t) => {
  const river = await startRiver(t, {
    feeds: { daily: { items: createArray(400, (index) => createPost(`Story ${index}`, 10 + index)) } },
  });
  const reader = await openReader(t, river, `#/item/${await river.getItemId("Story 399")}`, PHONE);
  await reader.pressKeys("s");
  await waitForOfflineCache(reader.page, 400);
  // Simulate an installed app, which caches new articles immediately; a tab waits several hours.
  await reader.page.evaluate(() => {
    const originalMatchMedia = window.matchMedia;
    window.matchMedia = (query) => originalMatchMedia(query === "(display-mode: standalone)" ? "all" : query);
  });
  river.feeds.daily.items.unshift(createPost("Latest", 0));
  await river.publishAndRun();
  await reader.focusTab();
  await waitForOfflineCache(reader.page, 401);
  const [recentId, oldId] = [await river.getItemId("Story 190"), await river.getItemId("Story 300")];
  await reader.disconnectHost(river);

  await reader.loadRoute();
  await reader.pressKeys("j");
  await reader.expectText(".open .body", "The text of Latest.");
  await reader.loadRoute(`#/item/${recentId}`);
  await reader.expectText(".open .body", "The text of Story 190.");
  await reader.loadRoute("#/starred");
  await reader.pressKeys("j");
  await reader.expectText(".open .body", "The text of Story 399.");
  await reader.loadRoute(`#/item/${oldId}`);
  await reader.expectText(".open .body", "This article could not be loaded. You may be offline.");
  await reader.expectRead([]);

  river.host.shouldDropRequest = () => false;
  await reader.loadRoute();
  await reader.expectCounts({ unread: 398 });
});

test("the site of `riverlet serve` is installable", async (t) => {
  const river = await startRiver(t, {
    feeds: { daily: { items: [createPost("Served", 1)] } },
    site: { title: 'Our "river"' },
  });
  const reader = await createReader(t, river);
  reader.baseUrl = (await river.startServer()).url;
  await reader.loadRoute();
  await reader.expectTitles(["Served"]);
  await waitForOfflineCache(reader.page);

  const cdpSession = await reader.context.newCDPSession(reader.page);
  assert.equal(JSON.parse((await cdpSession.send("Page.getAppManifest")).data).name, 'Our "river"');
  const { installabilityErrors } = await cdpSession.send("Page.getInstallabilityErrors");
  // Playwright's contexts are always incognito.
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );
});

test("an open tab loads a changed theme on its next refresh", async (t) => {
  const river = await startRiver(t, { feeds: { daily: { items: [createPost("Story", 1)] } } });
  const reader = await openReader(t, river);
  await waitForOfflineCache(reader.page);
  river.site.theme = "terminal";
  await river.publishAndRun();
  await reader.pressKeys("r");
  await waitUntil(() => reader.page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
  await reader.expectTitles(["Story"]);
});

test("an unknown manifest version prompts for a reload and causes no reload loop", async (t) => {
  const reader = await openReader(t, await startRiver(t, { feeds: {} }), "", { serviceWorkers: "block" });
  await reader.context.route("**/manifest.json", (route) => route.fulfill({ json: { version: 2 } }));
  await reader.focusTab();
  await reader.page.getByRole("link", { name: "Reload" }).click();
  await reader.page.getByText("The reader could not start").waitFor();
});
