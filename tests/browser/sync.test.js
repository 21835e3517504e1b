// Devices converge through each kind of place, and a run takes their marks in.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { decryptSyncFile } from "../../client/lazy/sync/sync-file.js";
import { LAN_HOSTNAME, PHONE, waitForOfflineCache } from "./support/chromium.js";
import { startRiver } from "./support/fixtures.js";
import { SAMPLE_RIVER } from "./support/sample-river.js";
import {
  createTwoFeeds,
  expectSyncStatus,
  installWriteBarrier,
  pairDevice,
  startSyncedRiver,
  syncNow,
} from "./support/sync.js";
import { SYNC_SECRET, SYNC_USER, startGist, startWebdav } from "./support/sync-backends.js";
import { waitUntil } from "./support/wait.js";

const YEAR = 365 * 86_400_000;

async function meet(...devices) {
  for (const device of [...devices, ...devices]) assert.equal(await syncNow(device), undefined);
}

const starredInDatabase = async (river) => (await river.listItems("is:starred")).map(({ title }) => title);

const places = [
  ["`serve`", undefined, "encrypted", -YEAR],
  ["WebDAV", startWebdav, "link", YEAR],
  ["a gist", startGist, "encrypted", -YEAR],
];
for (const [name, startPlace, access, skew] of places) {
  test(`through ${name}, a device that was offline and one with a wrong clock converge`, async (t) => {
    const river = await startSyncedRiver(t, startPlace, { site: { access } });
    const phone = await pairDevice(t, river, PHONE);
    const laptop = await pairDevice(t, river, { clockSkewMs: skew });
    assert.doesNotMatch(phone.page.url(), /#/);

    await phone.context.setOffline(true);
    await phone.toggleStar("One");
    await phone.toggleRead("Two");
    assert.equal(await syncNow(phone), "You are offline.");
    await phone.expectText("#lone-stars", "1 star is only in this browser");
    await laptop.toggleStar("Three");
    await laptop.clickSidebarLink("#/feed/second");
    await laptop.pressKeys("Shift+A");
    await laptop.expectCounts({ unread: 4 });
    await laptop.clickSidebarLink("#/all");
    await meet(laptop);
    await phone.context.setOffline(false);
    await phone.expectStarred(["One", "Three"]);
    await meet(phone, laptop);
    await phone.expectText("#lone-stars", "");

    // Each undoes a mark of the other's, and both write at once.
    await installWriteBarrier(phone, laptop);
    await laptop.toggleStar("One");
    await laptop.toggleStar("Four");
    await phone.toggleRead("Five");
    await phone.toggleStar("Six");
    await Promise.all([syncNow(phone), syncNow(laptop)]);
    await meet(phone, laptop);
    for (const device of [phone, laptop, await pairDevice(t, river)]) {
      await device.loadRoute("#/all");
      await device.expectStarred(["Three", "Four", "Six"]);
      await device.expectRead(["Two", "Six"]);
    }

    await river.publishAndRun();
    assert.deepEqual(await starredInDatabase(river), ["Three", "Four", "Six"]);
    assert.deepEqual(
      (await river.listItems("is:read")).map(({ title }) => title),
      ["Two", "Six"],
    );
    for (const [path, bytes] of await river.readSiteFiles()) {
      const text = (bytes[0] === 0x1f && bytes[1] === 0x8b && access === "link" ? gunzipSync(bytes) : bytes).toString();
      for (const credential of [SYNC_SECRET, btoa(`${SYNC_USER}:${SYNC_SECRET}`)])
        assert.ok(!text.includes(credential), path);
    }
    if (river.backend)
      assert.deepEqual(Object.keys(JSON.parse(await river.backend.readSyncFile())), [
        "format",
        "version",
        "river",
        "sealed",
      ]);
    if (startPlace === startWebdav) {
      const requests = await river.backend.readAccessLog();
      assert.ok(
        requests.some((line) => /^PUT 204 \\"/.test(line)),
        "a write was conditional",
      );
      assert.deepEqual(
        requests.filter((line) => !line.endsWith(" -")),
        [],
        "referrers",
      );
    }
    if (startPlace === startGist) {
      assert.equal(river.backend.files["notes.md"], "Kept");
      assert.deepEqual(
        river.backend.requests.filter(({ headers }) => headers.referer),
        [],
      );
    }
  });
}

test("a write that was overtaken is made again on top of the other", async (t) => {
  const river = await startSyncedRiver(t, startWebdav);
  const [slow, quick] = [await pairDevice(t, river), await pairDevice(t, river)];
  await quick.toggleStar("One");
  await meet(quick);
  let overtaking;
  await slow.page.exposeFunction("beforeWrite", () => (overtaking ??= quick.toggleStar("Two").then(() => meet(quick))));
  await slow.toggleStar("Three");
  assert.equal(await syncNow(slow), undefined);
  assert.ok((await river.backend.readAccessLog()).some((line) => line.startsWith("PUT 412")));
  await river.publishAndRun();
  assert.deepEqual(await starredInDatabase(river), ["One", "Two", "Three"]);
});

test("marks and podcast positions travel unasked, even from plain http, and a new visit leaves out what was read", async (t) => {
  const river = await startSyncedRiver(t, undefined, { feeds: SAMPLE_RIVER.feeds });
  const laptop = await pairDevice(t, river);
  const phone = await pairDevice(t, Object.assign(river, { url: river.url.replace("127.0.0.1", LAN_HOSTNAME) }));
  assert.equal(await phone.page.evaluate(() => isSecureContext), false);
  await phone.getButton("Listen · 2 min").click();
  const audio = (device) => device.page.locator("#player audio");
  await waitUntil(() => audio(phone).evaluate(({ readyState }) => readyState > 2), true);
  await audio(phone).evaluate((element) => (element.pause(), (element.currentTime = 75)));
  await phone.toggleRead("Film");
  await expectSyncStatus(phone, /^Syncing/);
  await expectSyncStatus(phone, /^Synced through riverlet serve just now/);

  await laptop.loadRoute();
  await laptop.expectCounts({ unread: 6 });
  await waitUntil(() => laptop.getCard("Film").count(), 0);
  await laptop.getButton("Listen · 2 min").click();
  await waitUntil(() => audio(laptop).evaluate(({ readyState }) => readyState > 2), true);
  assert.ok(await audio(laptop).evaluate(({ currentTime }) => currentTime >= 75));
});

test("a reader that starts while `serve` is away still knows that it syncs there", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds() });
  const server = await river.startServer();
  const device = await pairDevice(t, Object.assign(river, { url: server.url }));
  await waitForOfflineCache(device.page);
  await server.stop();
  await expectSyncStatus(await device.loadRoute(), /cannot be reached.*Last synced/);
});

test("the sync file has the recent marks, and the copy of a star only if its item has left the river", async (t) => {
  const river = await startSyncedRiver(t, startGist);
  const laptop = await pairDevice(t, river);
  await laptop.pressKeys("j", "j", "j", "s");
  await laptop.expectCounts({ starred: 1 });
  await meet(laptop);
  await river.publishAndRun();
  await laptop.openStory("Six");
  await laptop.context.setOffline(true);
  await laptop.pressKeys("s");
  await laptop.expectCounts({ starred: 2 });
  await river.runCommand("remove", "second", "--purge");
  await river.runCommand("build");
  await laptop.context.setOffline(false);
  await laptop.expectCounts({ unread: 1, starred: 2 });
  await meet(laptop);

  const manifest = await (await fetch(`${river.url}manifest.json`)).json();
  const blob = await decryptSyncFile(river.backend.readSyncFile(), manifest.river, manifest.sync.key);
  assert.deepEqual(
    [blob.read, blob.stars].map((section) => Object.keys(section).length),
    [4, 2],
  );
  assert.deepEqual(
    Object.values(blob.copies).map(({ title }) => title),
    ["Six"],
  );

  // Once a run has the copy, a device that never syncs gets it from the site.
  delete river.feeds.second;
  await river.publishAndRun();
  const stranger = await pairDevice(t, river, { fragment: "#/starred" });
  await stranger.openStory("Six");
  await stranger.expectText(".open .body", "The text of Six.");
});

test("after `rotate`, the old blob is replaced and no mark is lost", async (t) => {
  const river = await startSyncedRiver(t, startGist, { site: { access: "encrypted" } });
  const [paired, behind] = [await pairDevice(t, river), await pairDevice(t, river)];
  await river.runCommand("rotate");
  await river.publishAndRun();
  // This tab still has the old key, under which it writes.
  await behind.toggleStar("One");
  await meet(behind);
  await paired.loadRoute(await river.getPairingFragment());
  await paired.toggleStar("Two");
  await meet(paired);
  const blob = river.backend.readSyncFile();
  assert.match(await syncNow(behind), /does not open/);
  assert.equal(river.backend.readSyncFile(), blob);

  await behind.loadRoute(await river.getPairingFragment());
  await meet(behind, paired);
  for (const device of [paired, behind]) await device.expectStarred(["One", "Two"]);
});

test("after `rotate`, pasting the new link leads to the river's new path, with the marks", async (t) => {
  const river = await startSyncedRiver(t);
  const device = await pairDevice(t, river);
  await device.toggleStar("One");
  await river.runCommand("rotate");
  const moved = new URL(`/${(await river.runCommand("link", "--json")).url}`, river.url).href;
  await device.page.getByRole("button", { name: "Settings" }).click();
  await device.pasteLink(moved);
  await device.page.waitForURL(`${moved}*`);
  await device.expectCounts({ starred: 1 });
});
