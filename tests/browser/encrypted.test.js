// Encrypted access: reading with the key, and the lock screen without it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/accessibility.js";
import { LAN_HOSTNAME, PHONE, waitForOfflineCache, waitForRender } from "./support/chromium.js";
import { createReader, defineSharedRiver, openPairedReader, startRiver } from "./support/fixtures.js";
import { createPost } from "./support/river.js";
import { SAMPLE_RIVER } from "./support/sample-river.js";
import { waitUntil } from "./support/wait.js";

const ENCRYPTED_SITE = { access: "encrypted", title: "Secret garden" };
const RIVER_WITH_IMAGES = {
  ...SAMPLE_RIVER,
  site: ENCRYPTED_SITE,
  feeds(publisher) {
    const feeds = SAMPLE_RIVER.feeds(publisher);
    feeds.sampler.images = "local";
    feeds.sampler.items[0].image = `${publisher.origin}/picture.png`;
    return feeds;
  },
  files: {
    "pages/about.md":
      "# About\n\nSee [the rules](../rules.html), [days](../days.html) and [more](https://posts.example/).\n",
  },
};
const getRiver = defineSharedRiver(RIVER_WITH_IMAGES);
const createSmallRiverOptions = () => ({
  site: ENCRYPTED_SITE,
  feeds: { daily: { items: [createPost("Story", 1)] } },
  env: { RIVERLET_SECRET: undefined },
});
const WRONG_KEY_FRAGMENT = `#key=${"A".repeat(43)}`;

test("the pairing link stores the key and decrypts stories, search, images and the title", async (t) => {
  const river = await getRiver();
  const reader = await createReader(t, river);
  const { page } = reader;
  const failedUrls = [];
  page.on("response", (response) => {
    if (response.status() >= 400 && response.url().startsWith(reader.baseUrl)) failedUrls.push(response.url());
  });
  await reader.loadRoute(`${await river.getPairingFragment()}&to=${encodeURIComponent("/feed/sampler")}`);
  assert.equal(page.url(), `${reader.baseUrl}#/feed/sampler`);
  const history = await (await reader.context.newCDPSession(page)).send("Page.getNavigationHistory");
  assert.deepEqual(
    history.entries.filter(({ url }) => url.includes("key=")),
    [],
  );
  assert.equal(await page.title(), "sampler · Secret garden");
  await reader.expectText("#sidebar .brand", "Secret garden");

  const requestCount = river.publisher.requests.length;
  const expectDecryptedImage = (selector) =>
    waitUntil(
      () => page.locator(selector).evaluate(({ src, naturalWidth }) => src.startsWith("blob:") && naturalWidth > 0),
      true,
    );
  await expectDecryptedImage(".thumb");
  await reader.pressKeys("j");
  await expectDecryptedImage(".open .body img");
  assert.equal(river.publisher.requests.length, requestCount);

  await reader.loadRoute();
  await reader.searchFor('"a quotation"');
  await reader.expectTitles(["Everything"]);
  assert.deepEqual(failedUrls, []);
  assert.deepEqual(await page.locator('a[href$=".html"]:not([href^="#/page/"]):visible').count(), 0);
});

test("rules and Markdown pages render in the reader, and everything works offline", async (t) => {
  const river = await startRiver(t, RIVER_WITH_IMAGES);
  const reader = await openPairedReader(t, river);
  await waitForOfflineCache(reader.page);
  const cachedManifest = await reader.page.evaluate(async () => (await caches.match("manifest.json")).text());
  assert.doesNotMatch(cachedManifest, /Secret garden/);
  await reader.disconnectHost(river);
  await reader.loadRoute();
  await reader.pressKeys("j");
  await reader.page.getByText("A quotation.").waitFor();

  await reader.page.getByRole("link", { name: "About" }).click();
  await reader.expectText("h1", "About");
  await reader.expectText("#panel a", "the rules", "more");
  await assertAccessible(reader.page, "a page");
  await reader.page.getByRole("link", { name: "the rules" }).click();
  await reader.expectText("#panel code", "title:film");
  await reader.loadRoute("#/page/absent.html");
  await reader.expectText(".empty h2", "Not in this river");
  await reader.openSettings();
  await reader.getButton("Send to a device").click();
  await reader.page.getByRole("img", { name: "QR code" }).waitFor();
});

test("without a key, the lock screen asks for the link and explains an invalid one", async (t) => {
  const river = await getRiver();
  const reader = await createReader(t, river, { ...PHONE, colorScheme: "dark" });
  await reader.page.goto(`${reader.baseUrl}#/feed/sampler`);
  await reader.expectText("h1", "This river is private");
  await assertAccessible(reader.page, "the lock screen");
  const invalidLinks = [
    [reader.baseUrl, /has no key/],
    [reader.baseUrl + WRONG_KEY_FRAGMENT, /does not open/],
    ["#key=%%%", /does not open/],
  ];
  for (const [link, expectedMessage] of invalidLinks) {
    await reader.pasteLink(link);
    await reader.page.getByText(expectedMessage).waitFor();
    await waitUntil(() => reader.page.getByLabel("Link to this river").inputValue(), "");
  }
  await reader.pasteLink(` ${reader.baseUrl}${await river.getPairingFragment()} `);
  await reader.expectText("h1", "sampler");

  // A link with a wrong key does not replace the stored key, which is scoped to the river's path.
  await reader.page.goto(reader.baseUrl + WRONG_KEY_FRAGMENT);
  await reader.expectText("h1", "Unread");
  assert.doesNotMatch(reader.page.url(), /key/);
  const storageEntries = await reader.page.evaluate(() => Object.entries(localStorage));
  const key = (await river.getPairingFragment()).slice("#key=".length);
  assert.deepEqual(
    storageEntries.filter(([, value]) => value.includes(key)).map(([name]) => name),
    ["riverlet-pairing:/some/sub-path/"],
  );
});

test("after `rotate`, open and new tabs ask for the new link and keep their marks", async (t) => {
  const river = await startRiver(t, createSmallRiverOptions());
  const reader = await openPairedReader(t, river);
  await reader.pressKeys("j", "s");
  await reader.expectCounts({ starred: 1 });
  await waitForOfflineCache(reader.page);
  await river.runCommand("rotate");
  await river.publishAndRun();
  await reader.focusTab();
  await reader.page.getByRole("link", { name: "Enter its new link" }).click();
  await reader.expectText("h1", "This key does not open the river");
  // Only the fragment changes, as when the link is pasted into the address bar.
  await reader.page.goto(reader.baseUrl + (await river.getPairingFragment()));
  await waitForRender(reader.page);
  await reader.expectCounts({ unread: 0, starred: 1 });
});

test("an encrypted river opens with localStorage blocked, and reports missing HTTPS or JavaScript", async (t) => {
  const river = await getRiver();
  const noStorageReader = await createReader(t, river);
  await noStorageReader.page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new Error("blocked");
      },
    }),
  );
  await noStorageReader.page.goto(noStorageReader.baseUrl);
  await noStorageReader.pasteLink(await river.getPairingFragment());
  await noStorageReader.expectCounts({ unread: 7 });

  await noStorageReader.page.goto(
    noStorageReader.baseUrl.replace("127.0.0.1", LAN_HOSTNAME) + (await river.getPairingFragment()),
  );
  await noStorageReader.expectText("h1", "This river needs https");
  const noScriptReader = await createReader(t, river, { javaScriptEnabled: false });
  await noScriptReader.page.goto(noScriptReader.baseUrl);
  await noScriptReader.page.getByText("This river is encrypted").waitFor();
});
