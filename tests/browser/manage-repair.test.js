// The repair screen, for a scraped page whose layout has changed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/accessibility.js";
import { DISPLAY_VARIANTS, HOSTILE_HTML, openFeedsScreen, openServedPage, submitChange } from "./support/manage.js";
import { NOTICE_TITLES, startRedesignedRiver } from "./support/notice-board.js";
import { waitUntil } from "./support/wait.js";

const LATEST_TITLES = ["The slipway reopens on Monday", ...NOTICE_TITLES];

async function openRepairScreen(t, { titles = LATEST_TITLES, ...contextOptions } = {}) {
  const river = await startRedesignedRiver(t, titles);
  const screen = await openServedPage(t, river, { command: ["repair", "board"], ...contextOptions });
  await screen.page.locator("iframe:not([inert])").waitFor();
  const getField = (name) => screen.page.getByRole("textbox", { name, exact: true });
  return { river, screen, getField, snapshot: screen.page.frameLocator("iframe") };
}

const expectPreviewTitles = (screen, titles) => screen.expectText('#preview[aria-busy="false"] b', ...titles);

async function pickElement({ page }, action) {
  await Promise.all([page.waitForResponse("**/pick"), action()]);
}

/** Asserts that a run succeeds, adds the new notice and duplicates none. Returns the text of feeds.toml. */
async function assertRepaired(river) {
  await river.runCommand("run", "--force");
  assert.equal((await river.runCommand("list", "--json"))[0].status, "ok");
  assert.deepEqual((await river.listItems()).map((item) => item.title).sort(), LATEST_TITLES.toSorted());
  const feedsToml = await river.readFile("feeds.toml");
  for (const preservedLine of [/# The harbour office has no feed\./, /render = "never"/])
    assert.match(feedsToml, preservedLine);
  return feedsToml;
}

test("the Feeds screen links to the repair screen, where one click accepts the proposed selectors", async (t) => {
  const river = await startRedesignedRiver(t, LATEST_TITLES);
  const screen = await openFeedsScreen(t, river);
  await screen.page.locator("#troubled").getByRole("link", { name: "Repair" }).click();
  await expectPreviewTitles(screen, LATEST_TITLES);
  await screen.expectText("#found", "7 items, 6 already known");
  assert.match(await screen.page.locator("#reason").textContent(), /^This feed is held\./);

  await submitChange(screen, () => screen.getButton("Accept the proposal").click());
  await screen.expectText("#reason, #unsaved", "This feed is not held.", "As in feeds.toml");
  assert.match(await assertRepaired(river), /item = \[.*tile/);
});

test("clicking elements in the snapshot picks selectors, and Save writes them", async (t) => {
  const { river, screen, getField, snapshot } = await openRepairScreen(t);
  await screen.getButton("Detect").click();
  await pickElement(screen, () => snapshot.locator(".blurb").nth(1).click());
  await waitUntil(() => snapshot.locator("li[data-riverlet-match]").count(), 7);

  for (const [name, target] of [
    ["Title", ".headline"],
    ["Link", ".headline"],
    ["Author", ".by"],
  ]) {
    await screen.page.getByRole("radio", { name }).check();
    await pickElement(screen, () => snapshot.locator(target).nth(2).click());
    await waitUntil(() => snapshot.locator(`${target}[data-riverlet-match]`).count(), 7);
  }
  await screen.expectText("#matches-author", "7 of 7");
  // A click outside the items shows an error and keeps the selectors.
  await pickElement(screen, () => snapshot.locator("h1").click());
  assert.match(await screen.page.locator("#problem p").textContent(), /^No selector fits that/);

  await screen.page.getByRole("radio", { name: "Summary" }).check();
  await pickElement(screen, () => snapshot.locator(".blurb b").first().click());
  await pickElement(screen, () => screen.getButton("div.blurb").click());
  await waitUntil(() => snapshot.locator(".blurb[data-riverlet-match]").count(), 7);
  await expectPreviewTitles(screen, LATEST_TITLES);
  assert.match(await screen.page.locator("#preview .byline").first().textContent(), /The harbour master/);

  const [authorSelector] = (await getField("Author").inputValue()).split("\n");
  await submitChange(screen, () => screen.getButton("Save").click());
  assert.ok((await assertRepaired(river)).includes(`author = ["${authorSelector}"`));
});

test("elements can be picked by keyboard, and Tab skips the snapshot's links", async (t) => {
  const { screen, getField, snapshot } = await openRepairScreen(t);
  await getField("Summary").fill("");
  await screen.page.getByLabel("Snapshot").press("Tab");
  const getCursorClass = () => snapshot.locator("[data-riverlet-cursor]").getAttribute("class");
  // Move past the page header and the first notice's title and date.
  await screen.pressKeys(...Array(7).fill("ArrowDown"));
  assert.equal(await getCursorClass(), "blurb");
  await pickElement(screen, () => screen.pressKeys("Enter"));
  await waitUntil(() => snapshot.locator(".blurb[data-riverlet-match]").count(), 7);
  await screen.pressKeys("ArrowLeft");
  assert.equal(await getCursorClass(), "tile");
  await screen.pressKeys("Tab");
  assert.equal(await screen.page.locator("#trail :focus").count(), 1);
  await screen.pressKeys("Shift+Tab", "Escape");
  assert.equal(await screen.page.locator(":focus").inputValue(), "summary");
});

test("typed selectors are previewed with their fallbacks, and an invalid one is not saved", async (t) => {
  const { river, screen, getField } = await openRepairScreen(t);
  const initialState = await river.readFile("feeds.toml");
  await getField("Item").fill("article.gone\nli.tile:nth-child(-n+2)");
  await expectPreviewTitles(screen, LATEST_TITLES.slice(0, 2));
  await screen.expectText("#matches-item", "2");

  await getField("Title").fill("a[");
  await screen.expectText("#found", "The title selector is not valid");
  assert.equal(await getField("Title").getAttribute("aria-invalid"), "true");
  assert.equal((await submitChange(screen, () => screen.getButton("Save").click())).ok(), false);
  assert.equal(await river.readFile("feeds.toml"), initialState);
  assert.equal(await getField("Title").inputValue(), "a[");

  await getField("Title").fill("a");
  await expectPreviewTitles(screen, LATEST_TITLES.slice(0, 2));
  await screen.expectText("#fault-title", "");
});

test("the saved selectors match nothing in the latest snapshot and every item in the last good one", async (t) => {
  const { screen, snapshot } = await openRepairScreen(t);
  await screen.getButton("Saved").click();
  await screen.expectText("#found", "No items found");
  await screen.page.getByLabel("Snapshot").selectOption({ index: 1 });
  await expectPreviewTitles(screen, NOTICE_TITLES);
  await waitUntil(() => snapshot.locator("article[data-riverlet-match]").count(), 6);
});

test("the snapshot's styles can be disabled", async (t) => {
  const { screen, snapshot } = await openRepairScreen(t);
  assert.equal(await snapshot.locator("h1").innerText(), "HARBOUR NOTICES");
  await screen.page.getByLabel("Its styles").uncheck();
  assert.equal(await snapshot.locator("h1").innerText(), "Harbour notices");
});

test("the snapshot runs no script, loads no resource and does not navigate", async (t) => {
  const titles = [`Beware ${HOSTILE_HTML}`, ...NOTICE_TITLES];
  const { river, screen, snapshot } = await openRepairScreen(t, { titles });
  const { page, context } = screen;
  const getFrameUrls = () => page.frames().map((frame) => frame.url());
  const initialState = getFrameUrls();
  await expectPreviewTitles(screen, titles);
  for (const text of ["About us", "Contact", NOTICE_TITLES[0]])
    await pickElement(screen, () => snapshot.getByText(text).click());
  await snapshot.getByText(NOTICE_TITLES[1]).click({ button: "middle" });
  await pickElement(screen, () => snapshot.getByText(NOTICE_TITLES[2]).click({ modifiers: ["Control"] }));

  assert.deepEqual(getFrameUrls(), initialState);
  assert.equal(context.pages().length, 1);
  assert.equal(await page.evaluate(() => window.attacked), undefined);
  assert.equal(await page.locator("body :is(img, script)").count(), 0);
  assert.deepEqual(
    river.publisher.requests.filter(({ path }) => /tracked|contact|notices/.test(path)),
    [],
  );
});

test("an unknown feed id shows an error", async (t) => {
  const screen = await openServedPage(t, await startRedesignedRiver(t), { path: "manage/repair.html?feed=nobody" });
  assert.match(await screen.page.getByRole("alert").textContent(), /nobody/);
  assert.equal(await screen.getButton("Save").count(), 0);
});

for (const { name, contextOptions } of DISPLAY_VARIANTS) {
  test(`the repair screen, ${name}, has no axe violation and no horizontal overflow`, async (t) => {
    const { screen, getField, snapshot } = await openRepairScreen(t, contextOptions);
    await pickElement(screen, () => snapshot.locator(".blurb").first().click());
    await expectPreviewTitles(screen, LATEST_TITLES);
    await assertAccessible(screen.page, "the preview");
    await getField("Date").fill("[");
    await screen.expectText("#found", "The date selector is not valid");
    await assertAccessible(screen.page, "an invalid selector");
  });
}
