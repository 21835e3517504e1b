// Polling for asynchronous state.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 25;

/** Polls `getActual` until its result deep-equals `expected`. Throws the last error after TIMEOUT_MS. */
export async function waitUntil(getActual, expected) {
  const deadline = Date.now() + TIMEOUT_MS;
  while (true) {
    try {
      assert.deepEqual(await getActual(), expected);
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(POLL_INTERVAL_MS);
  }
}
