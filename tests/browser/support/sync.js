// Rivers with sync configured, and devices paired with them.

import { createReader, startRiver } from "./fixtures.js";
import { createPost } from "./river.js";
import { SYNC_SECRET } from "./sync-backends.js";
import { waitUntil } from "./wait.js";

/** Returns the feed `first` with the items One to Four, and the feed `second` with Five and Six. */
export function createTwoFeeds() {
  const items = ["One", "Two", "Three", "Four", "Five", "Six"].map((title, index) => createPost(title, 10 + index));
  return { first: { items: items.slice(0, 4) }, second: { items: items.slice(4) } };
}

/**
 * Starts a river that syncs through the backend that `startBackend` returns, or through `riverlet serve` if
 * `startBackend` is undefined. Adds `url` and `backend` to the river. Its secret is in `.env`, so `rotate` can change it.
 * `runArguments` are passed to the run that adds the backend.
 */
export async function startSyncedRiver(t, startBackend, { runArguments = [], ...options } = {}) {
  const env = { SYNC_SECRET, RIVERLET_SECRET: undefined };
  const river = await startRiver(t, { feeds: createTwoFeeds(), env, ...options });
  if (startBackend) {
    river.backend = await startBackend(t, river.host.origin);
    river.sync = river.backend.config;
    await river.publishAndRun(...runArguments);
    river.url = river.host.url;
  } else {
    const server = await river.startServer();
    river.url = server.url.split("#")[0];
  }
  return river;
}

/**
 * Returns a Reader in a new profile that has loaded `fragment`, by default that of the pairing link. `clockSkewMs` is
 * added to its `Date.now()`. Each `fetch` with a body first awaits `window.beforeWrite`, if a test has defined it.
 */
export async function pairDevice(t, river, { clockSkewMs = 0, fragment, ...contextOptions } = {}) {
  const device = await createReader(t, river, contextOptions);
  await device.context.addInitScript((offsetMs) => {
    const originalNow = Date.now;
    Date.now = () => originalNow() + offsetMs;
    const originalFetch = window.fetch;
    window.fetch = async (url, options) => {
      if (options?.body) await window.beforeWrite?.();
      return originalFetch(url, options);
    };
  }, clockSkewMs);
  device.baseUrl = river.url;
  await device.loadRoute(fragment ?? (await river.getPairingFragment()));
  await device.page.locator('#sync[aria-busy="false"]').waitFor({ state: "attached" });
  return device;
}

/** Waits until the sync status in Settings matches `pattern`. */
export function expectSyncStatus(device, pattern) {
  return waitUntil(async () => {
    const [status] = await device.getTexts("#sync-status");
    // On a mismatch, return the status so that the failure shows it.
    return pattern.test(status) ? true : status;
  }, true);
}

/** Runs one sync, as the "Sync now" button does. Returns its error message, or undefined if it succeeded. */
export async function syncNow({ page }) {
  // The lazy modules create the page's Sync, and then enable these controls.
  await page.locator("#devices:enabled").waitFor({ state: "attached" });
  return page.evaluate(async () => {
    const main = document.querySelector("script[type=module]").src;
    const { getSync } = await import(new URL("../lazy/sync/sync.js", main));
    const sync = getSync();
    await sync.syncNow();
    return sync.lastError?.message;
  });
}

/** Blocks each device's next write until all `devices` are about to write, so that the writes conflict. */
export async function installWriteBarrier(...devices) {
  const arrivals = devices.map(() => Promise.withResolvers());
  const allArrived = Promise.all(arrivals.map(({ promise }) => promise));
  for (const [index, { page }] of devices.entries()) {
    await page.exposeFunction("beforeWrite", () => {
      arrivals[index].resolve();
      return allArrived;
    });
  }
}
