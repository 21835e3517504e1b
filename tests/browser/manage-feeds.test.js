// The Feeds screen of `riverlet serve`, and its edits to feeds.toml and rules.toml.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { assertAccessible } from "./support/accessibility.js";
import { waitForRender } from "./support/chromium.js";
import { startRiver } from "./support/fixtures.js";
import { DISPLAY_VARIANTS, HOSTILE_HTML, openFeedsScreen, submitChange, waitForScreen } from "./support/manage.js";
import { publishBoard } from "./support/notice-board.js";
import { createPost } from "./support/river.js";
import { startPublisher } from "./support/servers.js";
import { waitUntil } from "./support/wait.js";

const createTwoFeeds = () => ({
  birds: { title: "Birds", folder: "Nature", items: [createPost("Swifts", 1), createPost("Terns", 2)] },
  boats: { title: "Boats", items: [createPost("Ketch", 3)] },
});
const MUTE_RULE = { name: "no swifts", when: "swifts", action: "mute" };

const getFeedRow = ({ page }, id) => page.locator(`[data-feed="${id}"]`);

async function expandFeedRow(screen, id) {
  await getFeedRow(screen, id).locator("summary").click();
  return getFeedRow(screen, id);
}

const clickAndSubmit = (screen, name, container = screen.page) =>
  submitChange(screen, () => container.getByRole("button", { name, exact: true }).click());

async function subscribeToUrl(screen, url) {
  await screen.page.getByLabel("Address to subscribe to").fill(url);
  await submitChange(screen, () => screen.pressKeys("Enter"));
}

/** Returns the feed's table in feeds.toml, or undefined if there is none. */
const readFeedTable = async (river, id) =>
  (await river.readFile("feeds.toml")).split("[[feed]]").find((table) => table.includes(`id = "${id}"`));

test("subscribing to a pasted URL adds the feed and shows its items in the reader", async (t) => {
  const river = await startRiver(t, { feeds: {} });
  const body = JSON.stringify({
    version: "https://jsonfeed.org/version/1.1",
    title: "Tides",
    items: [createPost("Neap", 1)],
  });
  river.publisher.files.set("/tides.json", { type: "application/feed+json", body });
  const screen = await openFeedsScreen(t, river);
  await subscribeToUrl(screen, `  ${river.publisher.origin}/tides.json `);
  await screen.expectText("#following b", "Tides");
  assert.ok((await readFeedTable(river, "tides")).includes(`url = "${river.publisher.origin}/tides.json"`));
  assert.equal(await screen.page.getByLabel("Address to subscribe to").inputValue(), "");

  await screen.page.getByRole("link", { name: "Back to the reader" }).click();
  await waitForRender(screen.page);
  await screen.expectTitles(["Neap"]);
  await screen.page.locator('a[href="manage/"]').first().click();
  await screen.expectText("#following b", "Tides");
});

test("subscribing to a page without a feed creates a scraped feed with a link to its selectors", async (t) => {
  const river = await startRiver(t, { feeds: {} });
  publishBoard(river, "original");
  const screen = await openFeedsScreen(t, river);
  await subscribeToUrl(screen, `${river.publisher.origin}/board`);
  assert.match(await readFeedTable(river, "harbour-notices"), /\[feed\.scrape\]/);
  await (await expandFeedRow(screen, "harbour-notices")).getByRole("link", { name: "Edit selectors" }).click();
  await screen.expectText("h1", "Repair Harbour notices");
});

test("a URL that fails shows the error, stays in the input and leaves feeds.toml unchanged", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  const originalToml = await river.readFile("feeds.toml");
  const screen = await openFeedsScreen(t, river);
  const url = `${river.publisher.origin}/nothing-here`;
  await subscribeToUrl(screen, url);
  assert.match(await screen.page.getByRole("alert").textContent(), /404/);
  assert.equal(await screen.page.getByLabel("Address to subscribe to").inputValue(), url);
  assert.equal(await river.readFile("feeds.toml"), originalToml);
  await screen.getButton("Dismiss").click();
  await screen.expectText("#problem", "");
});

test("an empty river offers three starter feeds, each added with one click", async (t) => {
  const screen = await openFeedsScreen(t, await startRiver(t, { feeds: {} }));
  const { page } = screen;
  // The starter feeds have real URLs, so the request is intercepted before the server can fetch them.
  const postedActions = [];
  await page.route("**/api/do", (route) => {
    postedActions.push(route.request().postDataJSON());
    return route.fulfill({ json: { message: "Added." } });
  });
  const { starters } = await page.evaluate(async () => (await fetch("api/state")).json());
  assert.equal(starters.length, 3);
  await assertAccessible(page, "the empty screen");
  for (const { title } of starters) await clickAndSubmit(screen, new RegExp(`^Subscribe to ${title}`));
  assert.deepEqual(
    postedActions,
    starters.map(({ url }) => ({ action: "add", url })),
  );
});

test("pause, interval and notify are written to feeds.toml and can be reverted", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  const originalBoatsTable = await readFeedTable(river, "boats");
  const screen = await openFeedsScreen(t, river);
  const row = await expandFeedRow(screen, "birds");
  await submitChange(screen, () => row.getByRole("combobox").selectOption("every 2 hours"));
  await submitChange(screen, () => row.getByRole("checkbox").check());
  await clickAndSubmit(screen, "Pause", row);
  for (const pattern of [/every = "2h"/, /notify = true/, /paused = true/])
    assert.match(await readFeedTable(river, "birds"), pattern);
  await screen.expectText('[data-feed="birds"] .label', "paused");

  await clickAndSubmit(screen, "Resume", row);
  await submitChange(screen, () => row.getByRole("checkbox").uncheck());
  await submitChange(screen, () => row.getByRole("combobox").selectOption("as often as it posts"));
  assert.doesNotMatch(await readFeedTable(river, "birds"), /every|true/);
  assert.equal(await readFeedTable(river, "boats"), originalBoatsTable);
});

test("an interval that is not a preset is shown unchanged", async (t) => {
  const screen = await openFeedsScreen(
    t,
    await startRiver(t, { feeds: { birds: { ...createTwoFeeds().birds, every: "45m" } } }),
  );
  assert.equal(await (await expandFeedRow(screen, "birds")).getByRole("combobox").inputValue(), "45m");
});

test("a checkbox reverts if the server is unreachable", async (t) => {
  const screen = await openFeedsScreen(t, await startRiver(t, { feeds: createTwoFeeds() }));
  const notifyCheckbox = (await expandFeedRow(screen, "birds")).getByRole("checkbox");
  await screen.stopServer();
  await notifyCheckbox.click();
  await screen.expectText("#problem p", "Riverlet does not respond. Is riverlet serve still running?");
  await waitUntil(() => notifyCheckbox.isChecked(), false);
});

test("removing a feed by keyboard asks for confirmation and can be undone", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  const screen = await openFeedsScreen(t, river);
  const row = getFeedRow(screen, "birds");
  await row.locator("summary").press("Enter");
  for (const cancelKey of ["Escape", "Enter"]) {
    await row.getByRole("button", { name: "Remove" }).press("Enter");
    await screen.expectText("dialog[open] h2", "Remove Birds?");
    await screen.pressKeys(cancelKey);
    await screen.expectText("button:focus", "Remove");
  }
  assert.ok(await readFeedTable(river, "birds"));

  await submitChange(screen, () => screen.pressKeys("Enter", "Tab", "Enter"));
  assert.equal(await readFeedTable(river, "birds"), undefined);
  await screen.expectText("#following b", "Boats");
  await screen.expectText("#removed summary:focus b", "Birds");
  await clickAndSubmit(screen, "Subscribe again", row);
  assert.ok(await readFeedTable(river, "birds"));
});

test("refresh fetches one feed or all feeds", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  const screen = await openFeedsScreen(t, river);
  for (const [path, file] of river.publisher.files) {
    const feed = JSON.parse(file.body);
    file.body = JSON.stringify({ ...feed, items: [createPost(`News in ${path}`, 0), ...feed.items] });
  }
  await clickAndSubmit(screen, "Refresh now", await expandFeedRow(screen, "boats"));
  await screen.expectText(".unread", "2 unread", "2 unread");
  await clickAndSubmit(screen, "Refresh all");
  await screen.expectText(".unread", "3 unread", "2 unread");
});

test("OPML is imported in its declared encoding, and exported", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  const screen = await openFeedsScreen(t, river);
  const uploadOpml = (buffer) =>
    submitChange(screen, () =>
      screen.page.getByLabel("Import OPML").setInputFiles({ name: "old.opml", mimeType: "text/xml", buffer }),
    );
  const url = `${river.publisher.origin}/cafe.xml`;
  const opml = `<?xml version="1.0" encoding="ISO-8859-1"?><opml><body><outline text="Café" xmlUrl="${url}"/></body></opml>`;
  await uploadOpml(Buffer.from(opml, "latin1"));
  assert.ok((await river.readFile("feeds.toml")).includes(url));
  await screen.page.getByRole("searchbox").fill("CAFE");
  await screen.expectText(".feed:visible b", "Café");

  assert.equal((await uploadOpml(Buffer.from("not a list of feeds"))).ok(), false);
  assert.notEqual(await screen.page.getByRole("alert").textContent(), "");

  const [download] = await Promise.all([
    screen.page.waitForEvent("download"),
    screen.page.getByText("Export OPML").click(),
  ]);
  const exported = await readFile(await download.path(), "utf8");
  for (const title of ["Birds", "Boats", "Café"]) assert.ok(exported.includes(`"${title}"`), title);
});

test("a rule is disabled and enabled in rules.toml", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds(), rules: [MUTE_RULE] });
  const screen = await openFeedsScreen(t, river);
  await submitChange(screen, () => screen.page.getByRole("switch", { name: MUTE_RULE.name }).press("Space"));
  assert.match(await river.readFile("rules.toml"), /enabled = false/);
  await submitChange(screen, () => screen.pressKeys("Space"));
  assert.doesNotMatch(await river.readFile("rules.toml"), /enabled = false/);
});

test("a pending summary is retried", async (t) => {
  const modelServer = await startPublisher();
  t.after(modelServer.close);
  const items = [
    createPost("Otters", 1, { content_html: `<p>${"Otters have come back to the estuary. ".repeat(40)}</p>` }),
  ];
  const summaries = { endpoint: `${modelServer.origin}/v1`, model: "mock" };
  const screen = await openFeedsScreen(t, await startRiver(t, { feeds: { coast: { items } }, summaries }));
  const content = JSON.stringify({
    summary: "Otters have come back to the estuary. They are doing well there.",
    why: "The water is cleaner.",
  });
  modelServer.files.set("/v1/chat/completions", {
    type: "application/json",
    body: JSON.stringify({ choices: [{ message: { content } }] }),
  });
  await clickAndSubmit(screen, "Retry the summary of Otters");
  await screen.page.locator("#summaries").waitFor({ state: "hidden" });
  await screen.page.getByRole("link", { name: "Back to the reader" }).click();
  await screen.expectText("#stream .machine", "Machine-written summary");
});

for (const [button, unreadCount, itemCount] of [
  ["Release 30 held items", 60, 60],
  ["Release as read", 30, 60],
  ["Discard", 30, 30],
]) {
  test(`a hold ends with "${button}"`, async (t) => {
    const createBatch = (name) =>
      Array.from({ length: 30 }, (_, index) => createPost(`${name} ${index}`, 20_000 + index * 1440 + name.length));
    const river = await startRiver(t, { feeds: { archive: { items: createBatch("Letter") } } });
    river.feeds.archive.items = createBatch("Quite another thing");
    await river.publishAndRun();
    const screen = await openFeedsScreen(t, river);
    await screen.expectText("#troubled .label", "held");
    screen.page.on("dialog", (dialog) => dialog.accept());
    await clickAndSubmit(screen, button);
    await screen.expectText("#following .unread", `${unreadCount} unread`);
    assert.equal((await river.listItems()).length, itemCount);
  });
}

test("with 300 feeds, failing feeds are listed first and the filter narrows the list", async (t) => {
  const pausedFeeds = Array.from({ length: 297 }, (_, index) => [
    `old-${index}`,
    { title: `Old ${index}`, paused: true },
  ]);
  const feeds = { ...createTwoFeeds(), ...Object.fromEntries(pausedFeeds), lost: { title: "Zebras" } };
  const screen = await openFeedsScreen(t, await startRiver(t, { feeds }));
  await screen.expectText("#tally", "300");
  assert.deepEqual((await screen.getTexts(".feed b")).slice(0, 3), ["Zebras", "Birds", "Boats"]);
  assert.match(await getFeedRow(screen, "lost").locator(".message").innerText(), /404/);

  const filterInput = screen.page.getByRole("searchbox");
  await filterInput.fill("nature bir");
  await screen.expectText(".feed b", "Birds");
  await screen.expectText("#shown", "1 of 300");
  await screen.getButton("Needs attention · 1").click();
  await screen.expectText("#shown", "No feed matches");
  await filterInput.fill("");
  await screen.expectText(".feed b", "Zebras");
});

test("hostile titles are rendered as text", async (t) => {
  const feeds = { evil: { title: HOSTILE_HTML, folder: "<i>x<i>", items: [createPost("Plain", 1)] } };
  const river = await startRiver(t, {
    feeds,
    rules: [{ ...MUTE_RULE, name: HOSTILE_HTML }],
    site: { title: HOSTILE_HTML },
  });
  const screen = await openFeedsScreen(t, river);
  const row = await expandFeedRow(screen, "evil");
  await clickAndSubmit(screen, "Pause", row);
  await row.getByRole("button", { name: "Remove" }).click();
  await screen.expectText(
    ".brand, .feed b, #rules b, dialog bdi",
    HOSTILE_HTML,
    HOSTILE_HTML,
    HOSTILE_HTML,
    HOSTILE_HTML,
  );
  assert.equal(await screen.page.locator("body :is(img, script, i)").count(), 0);
  assert.equal(await screen.page.evaluate(() => window.attacked), undefined);
});

test("the Feeds screen uses the reader's colour scheme setting", async (t) => {
  const screen = await openFeedsScreen(t, await startRiver(t, { feeds: createTwoFeeds() }), { colorScheme: "light" });
  await screen.page.getByRole("link", { name: "Back to the reader" }).click();
  await waitForRender(screen.page);
  await screen.changeSetting("Dark");
  await screen.page.goBack();
  await screen.page.reload();
  await waitForScreen(screen.page);
  assert.equal(await screen.page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
});

for (const { name, contextOptions } of DISPLAY_VARIANTS) {
  test(`the Feeds screen, ${name}, has no axe violation and no horizontal overflow`, async (t) => {
    const feeds = {
      ...createTwoFeeds(),
      lost: { title: "A title that goes on ".repeat(8) },
      resting: { paused: true },
    };
    const screen = await openFeedsScreen(t, await startRiver(t, { feeds, rules: [MUTE_RULE] }), contextOptions);
    await expandFeedRow(screen, "lost");
    await subscribeToUrl(screen, `${screen.baseUrl}nothing-here`);
    await assertAccessible(screen.page, "the list");
    await screen.getButton("Dismiss").click();
    await getFeedRow(screen, "lost").getByRole("button", { name: "Remove" }).click();
    await assertAccessible(screen.page, "the confirmation dialog");
  });
}
