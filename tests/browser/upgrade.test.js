// The current client reads the browser storage that the released client wrote. See tests/fixtures/released-browser/.

import assert from "node:assert/strict";
import { test } from "node:test";
import releasedMarks from "../fixtures/released-browser/exported-marks.json" with { type: "json" };
import {
  ENTERED_SYNC_URL,
  LINKED_SYNC_URL,
  mockSyncServer,
  startFixtureRiver,
} from "../fixtures/released-browser/river.js";
import releasedStorage from "../fixtures/released-browser/storage.json" with { type: "json" };
import { createReader } from "./support/fixtures.js";
import { expectSyncStatus } from "./support/sync.js";
import { waitUntil } from "./support/wait.js";

/**
 * Opens the river in a profile that has `storage`. The URL has no key, so the river opens only with the stored one.
 * The feed `removed` is omitted, so its starred item exists only as the stored copy.
 */
async function openWithStorage(t, storage) {
  const river = await startFixtureRiver(t, ["removed"]);
  const storageState = { cookies: [], origins: [{ origin: river.host.origin, ...storage }] };
  const reader = await createReader(t, river, { storageState });
  const syncServer = await mockSyncServer(reader);
  syncServer.isAvailable = false;
  await reader.loadRoute("#/all");
  return { reader, syncServer };
}

async function expectSyncRequests(syncServer, expectedRequest) {
  await waitUntil(() => syncServer.requests.length > 0, true);
  for (const request of syncServer.requests) assert.deepEqual(request, expectedRequest);
}

test("marks stored by the released client are shown and exported unchanged", async (t) => {
  const { reader } = await openWithStorage(t, releasedStorage.used);
  assert.deepEqual(JSON.parse(await reader.exportMarks()), releasedMarks);

  await reader.expectRead(["Read", "Journalled", "Marked by range"]);
  await reader.expectCounts({ unread: 5, starred: 2, "feed/bulk": 1, "feed/undone": 1 });
  await reader.expectText(".places .i-search span", "untouched");
  await reader.clickSidebarLink("#/starred");
  await reader.expectTitles(["Starred", "Copied"]);
  await reader.openStory("Copied");
  await reader.expectText(".open .body", "The text of Copied.");
});

test("settings stored by the released client apply", async (t) => {
  const { reader } = await openWithStorage(t, releasedStorage.used);
  const { page } = reader;
  const { layout, colours, typeface } = await page.evaluate(() => ({ ...document.documentElement.dataset }));
  assert.deepEqual({ layout, colours, typeface }, { layout: "compact", colours: "dark", typeface: "sans" });
  assert.equal(await page.locator(".folder > button").getAttribute("aria-expanded"), "false");
  assert.equal(await page.getByLabel("Speed").inputValue(), "1.5");

  await reader.openSettings();
  for (const label of ["Compact", "Dark", "Sans", "as they scroll past"]) {
    assert.equal(await page.getByLabel(label).isChecked(), true, label);
  }
  for (const label of ["for offline", "Keyboard shortcuts"]) {
    assert.equal(await page.getByLabel(label).isChecked(), false, label);
  }

  // "Unread only" is on.
  await reader.loadRoute("#/feed/news");
  await reader.expectTitles(["Starred", "Untouched"]);
});

test("sync settings entered in the released client are used, with its device id and last sync", async (t) => {
  const { reader, syncServer } = await openWithStorage(t, releasedStorage.used);
  await expectSyncRequests(syncServer, {
    url: ENTERED_SYNC_URL,
    authorization: `Basic ${btoa("ada:entered-password")}`,
  });
  await expectSyncStatus(reader, /Last synced/);
  // Both stars have this device's id, and one is newer than the last sync.
  await reader.expectText("#lone-stars", "1 star is only in this browser");
});

test("a sync URL and credential that the released client stored from a link are used", async (t) => {
  const { syncServer } = await openWithStorage(t, releasedStorage.linked);
  await expectSyncRequests(syncServer, { url: LINKED_SYNC_URL, authorization: "Bearer linked-token" });
});
