// Sync setup on a device, sync error messages, and silencing alerts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/accessibility.js";
import { PHONE } from "./support/chromium.js";
import { openReader, startRiver } from "./support/fixtures.js";
import { createPost } from "./support/river.js";
import { startHttpServer } from "./support/servers.js";
import { createTwoFeeds, expectSyncStatus, pairDevice, startSyncedRiver, syncNow } from "./support/sync.js";
import { SYNC_SECRET, SYNC_USER, startGist, startWebdav } from "./support/sync-backends.js";
import { waitUntil } from "./support/wait.js";

async function submitSyncForm(device, fields) {
  for (const [label, value] of Object.entries(fields)) await device.page.getByLabel(label).fill(value);
  await device.getButton("Save and sync").click();
}

test("a credential can be typed in, imported from a link, and removed", async (t) => {
  const river = await startSyncedRiver(t, startWebdav);
  const device = await pairDevice(t, river, { fragment: "", ...PHONE, colorScheme: "dark" });
  await device.getButton("Sync settings").click();
  await expectSyncStatus(device, /asks for a credential \(HTTP 401\).*never synced/);
  await assertAccessible(device.page, "the sync form");
  await submitSyncForm(device, { "User name": SYNC_USER, "Password or token": "mistyped" });
  await expectSyncStatus(device, /refused this device’s credential \(HTTP 401\)/);
  await submitSyncForm(device, { "User name": SYNC_USER, "Password or token": SYNC_SECRET });
  await expectSyncStatus(device, /^Synced through 127.0.0.1:\d+ just now\.$/);
  await device.expectText("#banners p");

  await device.getButton("Forget credentials").click();
  await expectSyncStatus(device, /asks for a credential/);
  assert.doesNotMatch(await device.page.evaluate(() => JSON.stringify(localStorage)), /Basic/);
  await device.pasteLink(river.url + (await river.getPairingFragment()));
  await expectSyncStatus(device, /^Synced/);
});

test("a credential is sent only to the URL that it was issued with", async (t) => {
  const river = await startSyncedRiver(t, startGist);
  const otherGist = await startGist(t);
  const link = `#${new URLSearchParams({ sync: otherGist.config.url, auth: `Bearer ${SYNC_SECRET}` })}`;
  await expectSyncStatus(await pairDevice(t, river, { fragment: link }), /needs a GitHub token/);
  assert.deepEqual([...otherGist.requests, ...river.backend.requests.filter(({ headers }) => headers.origin)], []);
});

test("a secret sync URL is accepted only from a link that includes the key", async (t) => {
  const [gist, otherGist] = [await startGist(t), await startGist(t)];
  const env = { SYNC_SECRET: SYNC_SECRET, SYNC_URL: gist.config.url };
  const sync = { ...gist.config, url: "${SYNC_URL}" };
  const river = await startSyncedRiver(t, () => ({ config: sync }), { site: { access: "encrypted" }, env });
  const link = await river.getPairingFragment();
  const device = await pairDevice(t, river, { fragment: link.split("&")[0] });
  await expectSyncStatus(device, /needs the sync address/);
  await device.loadRoute(link);
  await device.loadRoute(`#${new URLSearchParams({ sync: otherGist.config.url, auth: `Bearer ${SYNC_SECRET}` })}`);
  await device.toggleStar("One");
  await device.expectCounts({ starred: 1 });
  assert.equal(await syncNow(device), undefined);
  assert.ok(gist.readSyncFile());
  assert.deepEqual(otherGist.requests, []);
});

test("two devices sync through a manually entered URL, and invalid URLs are rejected", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  // Plain HTTP is allowed only on the site's own origin, so the WebDAV file is mocked there.
  let storedFile;
  const devices = [await openReader(t, river), await openReader(t, river)];
  for (const device of devices) {
    await device.context.route("**/dav/marks", (route) => {
      if (route.request().method() === "PUT") storedFile = route.request().postData();
      return route.fulfill({ status: storedFile ? 200 : 404, body: storedFile });
    });
    await device.openSettings();
    await expectSyncStatus(device, /^Sync is not set up/);
    await device.page.getByText("Address and credential").click();
  }
  const invalidUrls = [
    ["", /^Enter the address/],
    ["dav.example/marks", /https:/],
    ["http://dav.example/marks", /https:/],
    ["https://me:word@dav.example/marks", /own boxes/],
    ["https://dav.example/folder/", /folder/],
    ["https://gist.github.com/someone", /not the address of a gist/],
  ];
  for (const [url, expectedMessage] of invalidUrls) {
    await submitSyncForm(devices[0], { "WebDAV file or gist": url });
    assert.match((await devices[0].getTexts("#sync-problem"))[0], expectedMessage);
  }
  await devices[0].pressKeys("Escape");
  await devices[0].toggleStar("Two");
  await devices[0].openSettings();
  for (const device of devices) {
    await submitSyncForm(device, { "WebDAV file or gist": `${river.host.origin}/dav/marks` });
    await expectSyncStatus(device, /^Synced .* Runs do not read this place/);
  }
  await devices[1].expectStarred(["Two"]);
});

test("a foreign file is never overwritten, and a truncated sync file is rewritten", async (t) => {
  const river = await startSyncedRiver(t, startGist);
  const device = await pairDevice(t, river);
  await device.toggleStar("One");
  await syncNow(device);
  const syncFile = river.backend.readSyncFile();
  const withOverrides = (overrides) => JSON.stringify({ ...JSON.parse(syncFile), ...overrides });
  const foreignFiles = [
    ["My shopping list", /^Another file/],
    [withOverrides({ river: "0123456789abcdef" }), /another river/],
    [withOverrides({ version: 2 }), /another version/],
    ["x".repeat(1_100_000), /too large/],
  ];
  for (const [text, expectedMessage] of foreignFiles) {
    river.backend.writeSyncFile(text);
    assert.match(await syncNow(device), expectedMessage);
    assert.equal(river.backend.readSyncFile(), text);
  }
  river.backend.isRateLimited = true;
  assert.match(await syncNow(device), /limiting requests/);
  river.backend.isRateLimited = false;
  river.backend.writeSyncFile(syncFile.slice(0, -20));
  assert.equal(await syncNow(device), undefined);
  await (await pairDevice(t, river)).expectStarred(["One"]);
});

test("a CORS failure is distinguished from an unreachable server", async (t) => {
  const server = await startHttpServer((_, response) => response.writeHead(404).end());
  t.after(server.close);
  const river = await startSyncedRiver(t, () => ({ config: { url: `${server.origin}/marks` } }));
  const device = await pairDevice(t, river);
  await expectSyncStatus(device, /does not allow requests from http:\/\/127.0.0.1:\d+ \(CORS\)/);
  server.close();
  assert.match(await syncNow(device), /cannot be reached/);
});

const RULE_NAME = "it's <b>news</b>";
const ALERT_OPTIONS = { rules: [{ name: RULE_NAME, when: "title:urgent", action: "alert" }] };
const SILENCE_ROUTE = `#/silence/${encodeURIComponent(`rule:${RULE_NAME}`)}`;

test("an alert's link silences its rule from the next run after confirmation, and this can be undone", async (t) => {
  const alerts = [];
  const webhookServer = await startHttpServer(async (request, response) => {
    alerts.push(Buffer.concat(await request.toArray()).toString());
    response.end();
  });
  t.after(webhookServer.close);
  const river = await startSyncedRiver(t, startGist, ALERT_OPTIONS);
  river.webhook = { url: `${webhookServer.origin}/` };
  let elapsedHours = 0;
  async function publishAndCheckAlert(title) {
    river.feeds.first.items.push(createPost(title, 0));
    elapsedHours += 2;
    await river.publishAndRun("--now", new Date(Date.now() + elapsedHours * 3_600_000).toISOString());
    return alerts.some((alert) => alert.includes(title));
  }
  assert.ok(await publishAndCheckAlert("Urgent first"));

  const device = await (await pairDevice(t, river)).loadRoute(SILENCE_ROUTE);
  await device.expectText("#panel h2", `Silence alerts from the rule “${RULE_NAME}”?`);
  await assertAccessible(device.page, "the confirmation");
  await syncNow(device);
  assert.equal(river.backend.readSyncFile(), undefined);
  await device.getButton("Silence").click();
  await device.page.locator("#panel").getByText("Synced through a GitHub gist").waitFor({ state: "attached" });
  assert.equal(await publishAndCheckAlert("Urgent second"), false);

  await device.loadRoute();
  await device.openSettings();
  await device.page.getByRole("link", { name: RULE_NAME }).click();
  const previousSyncFile = river.backend.readSyncFile();
  await device.getButton("Send them again").click();
  await waitUntil(() => river.backend.readSyncFile() !== previousSyncFile, true);
  assert.ok(await publishAndCheckAlert("Urgent third"));
});

test("without sync, an alert's link shows the equivalent command", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds(), ...ALERT_OPTIONS });
  const reader = await openReader(t, river, SILENCE_ROUTE);
  await reader.expectText("#panel pre", `riverlet rules disable 'it'\\''s <b>news</b>'`);
  assert.equal(await reader.getButton("Silence").count(), 0);
  await reader.loadRoute("#/silence/feed%3Asecond");
  await reader.expectText("#panel pre", "riverlet set second notify false");
  await reader.loadRoute("#/silence/feed%3Agone");
  await reader.expectText("#panel h2", "Not in this river");
});
