// Accessibility, touch input, themes, plain HTTP and the pages without JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/accessibility.js";
import { LAN_HOSTNAME, LAPTOP, PHONE } from "./support/chromium.js";
import { createReader, defineSharedRiver, openReader, startRiver } from "./support/fixtures.js";
import { SAMPLE_RIVER } from "./support/sample-river.js";
import { waitUntil } from "./support/wait.js";

const getRiver = defineSharedRiver(SAMPLE_RIVER);
const getTerminalRiver = defineSharedRiver({ ...SAMPLE_RIVER, site: { theme: "terminal" } });
const STATIC_PAGES = ["days.html", "feeds.html", "feed/sampler.html", "rules.html", "page/about.html"];

const DISPLAY_VARIANTS = [
  { name: "light on a laptop", getVariantRiver: getRiver, contextOptions: { ...LAPTOP, colorScheme: "light" } },
  { name: "dark on a phone", getVariantRiver: getRiver, contextOptions: { ...PHONE, colorScheme: "dark" } },
  { name: "the terminal theme on a phone", getVariantRiver: getTerminalRiver, contextOptions: PHONE },
];
for (const { name, getVariantRiver, contextOptions } of DISPLAY_VARIANTS) {
  test(`${name} has no axe violation and no horizontal overflow`, async (t) => {
    const reader = await openReader(t, await getVariantRiver(), "", contextOptions);
    const { page } = reader;
    await reader.pressKeys("n", "n", "s", "m");
    await reader.getButton("Listen · 2 min").click();
    await assertAccessible(page, "the list");
    await reader.openStory("Everything");
    await reader.expectTitles(["Everything"], ".open");
    await assertAccessible(page, "an article");
    for (const layout of ["Compact", "Expanded"]) {
      await reader.changeSetting(layout);
      await page.locator(`#stream[data-layout=${layout.toLowerCase()}]`).waitFor();
      await assertAccessible(page, layout);
    }
    for (const dialogName of ["Settings", "Keys and search"]) {
      await reader.getButton(dialogName).click();
      await assertAccessible(page, dialogName);
    }
    for (const route of ["#/search/film", "#/muted", "#/health"])
      await assertAccessible((await reader.loadRoute(route)).page, route);
    if (contextOptions.isMobile) {
      await reader.getButton("Feeds").click();
      await assertAccessible(page, "the sidebar");
    }
    for (const path of STATIC_PAGES) {
      await page.goto(reader.baseUrl + path);
      await assertAccessible(page, path);
    }
  });
}

test("the skip button focuses the story list, and shortcuts act on the focused card", async (t) => {
  const reader = await openReader(t, await getRiver());
  await reader.pressKeys("Tab", "Enter");
  await reader.expectText(":focus", "Unread");
  await reader.getCard("Film").locator(".title a").focus();
  await reader.pressKeys("s");
  await reader.expectStarred(["Film"]);
  await reader.expectText("#said", "Starred");
});

test("on a phone, swipes toggle read and star, and the bottom bar opens the sidebar", async (t) => {
  const reader = await openReader(t, await getRiver(), "", PHONE);
  const cdpSession = await reader.context.newCDPSession(reader.page);
  async function swipeCard(title, distance) {
    const { y } = await reader.getCard(title).boundingBox();
    for (const progress of [0, 0.25, 0.5, 1]) {
      await cdpSession.send("Input.dispatchTouchEvent", {
        type: progress ? "touchMove" : "touchStart",
        touchPoints: [{ x: 180 + progress * distance, y: y + 50 }],
      });
    }
    await cdpSession.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  await swipeCard("Everything", 40);
  await swipeCard("Episode", 140);
  await swipeCard("Film", -140);
  await reader.expectStarred(["Film"]);
  await reader.expectRead(["Episode"]);

  assert.ok((await reader.getButton("Feeds").boundingBox()).y > PHONE.viewport.height - 80);
  await reader.getButton("Feeds").tap();
  await reader.clickSidebarLink("#/starred");
  await reader.expectTitles(["Film"]);
  assert.equal(await reader.page.locator("#sidebar").isVisible(), false);
});

test("the colour scheme follows the system until it is set, and a theme overrides it", async (t) => {
  const getRgb = (reader, selector, property) =>
    reader.page
      .locator(selector)
      .first()
      .evaluate((element, name) => getComputedStyle(element)[name].match(/\d+/g).map(Number), property);
  const isDark = async (reader) => (await getRgb(reader, "body", "backgroundColor"))[0] < 64;
  const reader = await openReader(t, await getRiver(), "", { colorScheme: "light" });
  assert.equal(await isDark(reader), false);
  await reader.page.emulateMedia({ colorScheme: "dark" });
  await waitUntil(() => isDark(reader), true);
  await reader.changeSetting("Light");
  await reader.reloadPage();
  assert.equal(await isDark(reader), false);

  const terminalReader = await openReader(t, await getTerminalRiver(), "", { colorScheme: "light" });
  const [red, green, blue] = await getRgb(terminalReader, "#stream .day", "color");
  assert.ok((await isDark(terminalReader)) && green > 1.5 * Math.max(red, blue));
});

test("the client renders cards with an overridden card.html", async (t) => {
  const cardTemplate = `{% component story_card(card, root, blank=false) %}<article class="card mine" data-id="{{ card.id }}"><div class="head">
    <h3 class="title"><a href="#">{{ card.title }}</a></h3></div><div class="body"></div></article>{% endcomponent story_card %}`;
  const reader = await openReader(
    t,
    await startRiver(t, { ...SAMPLE_RIVER, files: { "themes/river/templates/card.html": cardTemplate } }),
  );
  await reader.pressKeys("j");
  await reader.expectTitles(["Everything"], ".mine.open");
});

test("without JavaScript, the front, day, feed and Markdown pages render and link to each other", async (t) => {
  const { page, baseUrl } = await createReader(t, await getRiver(), { javaScriptEnabled: false });
  const clickLink = (name) => page.getByRole("link", { name }).first().click();
  await page.goto(baseUrl);
  assert.equal(await page.locator("article:visible").count(), 7);
  assert.equal(
    await page.getByRole("link", { name: "Everything" }).getAttribute("href"),
    "https://posts.example/everything",
  );
  assert.equal(await page.getByRole("button").count(), 0);
  await clickLink("Earlier days");
  await clickLink(/day \d/);
  await page.locator("article").first().waitFor();
  await clickLink("Feeds");
  await clickLink("sampler");
  assert.equal(await page.locator(".prose strong").textContent(), "note");
  assert.equal(await page.locator("article").count(), 6);
  await clickLink("About");
  assert.equal(await page.locator(".prose em").textContent(), "Markdown");
});

test("the static page stays visible if the manifest fails to load", async (t) => {
  const reader = await createReader(t, await getRiver());
  await reader.context.route("**/manifest.json", (route) => route.fulfill({ status: 500 }));
  await reader.page.goto(`${reader.baseUrl}#/starred`);
  await reader.page.getByText("The reader could not start").waitFor();
  assert.equal(await reader.page.locator("article:visible").count(), 7);
});

test("reading, marks and search work outside a secure context", async (t) => {
  const reader = await createReader(t, await getRiver());
  reader.baseUrl = reader.baseUrl.replace("127.0.0.1", LAN_HOSTNAME);
  await reader.loadRoute("#/all");
  await reader.pressKeys("j", "s");
  assert.equal(await reader.page.evaluate(() => isSecureContext), false);
  await reader.expectCounts({ starred: 1 });
  await reader.reloadPage();
  await reader.searchFor("is:starred is:read quotation");
  await reader.expectTitles(["Everything"]);
});

test("the Manage feeds link appears only if the host sends x-riverlet-manage", async (t) => {
  const reader = await openReader(t, await getRiver(), "", { serviceWorkers: "block" });
  const link = reader.page.getByRole("link", { name: "Manage feeds" });
  assert.equal(await link.count(), 0);
  await reader.context.route("**/manifest.json", async (route) =>
    route.fulfill({ response: await route.fetch(), headers: { "x-riverlet-manage": "1" } }),
  );
  await reader.reloadPage();
  assert.equal(await link.getAttribute("href"), "manage/");
});
