// Creates rivers and browser profiles, and tears them down. Each test file shares one Chromium process.

import assert from "node:assert/strict";
import { after } from "node:test";
import { LAPTOP, launchChromium } from "./chromium.js";
import { Reader } from "./reader.js";
import { River } from "./river.js";
import { TIMEOUT_MS } from "./wait.js";

let browserPromise;
const sharedRiverPromises = [];

after(async () => {
  const browser = await browserPromise;
  await browser?.close();
  for (const result of await Promise.allSettled(sharedRiverPromises)) {
    if (result.status === "fulfilled") await result.value.stop();
  }
});

/** Starts a river that stops when the test `t` ends. See `River.start` for `options`. */
export async function startRiver(t, options) {
  const river = await River.start(options);
  t.after(() => river.stop());
  return river;
}

/** Returns a getter that starts one river on its first call. Tests that share the river must not modify it. */
export function defineSharedRiver(options) {
  let riverPromise;
  return () => {
    if (!riverPromise) {
      riverPromise = River.start(options);
      sharedRiverPromises.push(riverPromise);
    }
    return riverPromise;
  };
}

/** Returns a Reader on a blank tab in a new profile. An uncaught error in any page of the profile fails the test. */
export async function createReader(t, river, contextOptions = {}) {
  browserPromise ??= launchChromium();
  const browser = await browserPromise;
  const context = await browser.newContext({ ...LAPTOP, ...contextOptions });
  context.setDefaultTimeout(TIMEOUT_MS);
  const uncaughtErrors = [];
  context.on("weberror", (webError) => uncaughtErrors.push(webError.error().stack));
  t.after(async () => {
    await context.close();
    assert.deepEqual(uncaughtErrors, []);
  });
  return new Reader(await context.newPage(), river.host.url);
}

/** Returns a Reader in a new profile that has loaded `route`. */
export async function openReader(t, river, route = "", contextOptions = {}) {
  const reader = await createReader(t, river, contextOptions);
  return reader.loadRoute(route);
}

/** Returns a Reader in a new profile that has loaded the link that `riverlet link` prints. */
export async function openPairedReader(t, river, contextOptions) {
  return openReader(t, river, await river.getPairingFragment(), contextOptions);
}
