// Stores the keys, sync credentials and marks that pairing links carry. See docs/sync.md.

import { tryStorage } from "../util/storage.js";

/** The URL of the directory that holds the front page. */
export const baseUrl = new URL(".", location.href);

// The key includes the path because all of a user's GitHub Pages sites share one origin.
const STORAGE_KEY = `riverlet-pairing:${baseUrl.pathname}`;
const MAX_KEYS = 4;

/** Used when storage is unavailable. @type {Pairing} */
let fallbackPairing = { keys: [], credentials: {}, addresses: {} };

/**
 * Reads storage on every call, because another tab can change the pairing.
 * @returns {Pairing}
 */
export const loadPairing = () => tryStorage(() => JSON.parse(localStorage[STORAGE_KEY])) ?? fallbackPairing;

/**
 * Returns true if the result was stored, and false if it is only in memory.
 * @param {Partial<Pairing>} changes
 */
export function updatePairing(changes) {
  fallbackPairing = { ...loadPairing(), ...changes };
  const isStored = tryStorage(() => {
    localStorage[STORAGE_KEY] = JSON.stringify(fallbackPairing);
    return true;
  });
  return isStored ?? false;
}

/**
 * Stores the first `MAX_KEYS` distinct keys.
 * @param {string[]} keys in the order in which to try them
 */
export const saveKeys = (keys) => updatePairing({ keys: [...new Set(keys)].slice(0, MAX_KEYS) });

/**
 * Returns the parameters of a pairing link's fragment, or undefined for any other fragment.
 * @param {string} fragment including the `#`
 */
export function parsePairingFragment(fragment) {
  if (fragment.startsWith("#/")) return undefined;
  const params = new URLSearchParams(fragment.slice(1));
  return ["key", "sync", "marks"].some((name) => params.has(name)) ? params : undefined;
}

/**
 * Adds a link's parameters to the pairing. Returns true if they were stored.
 * @param {URLSearchParams} params
 */
export function applyPairingParams(params) {
  const { key, sync, auth, marks } = Object.fromEntries(params);
  const { keys, credentials, addresses } = loadPairing();
  // The key goes second: it may be outdated, or may belong to a build that is not deployed yet.
  if (key) saveKeys(keys.toSpliced(1, 0, key));
  if (sync) updatePairing({ addresses: { ...addresses, [key ?? ""]: sync } });
  if (sync && auth) updatePairing({ credentials: { ...credentials, [sync]: auth } });
  return updatePairing(marks ? { marks } : {});
}

/**
 * Moves pairing parameters from the page's URL to storage, which removes them from the address bar and the tab's
 * history. Returns true if the URL had any.
 */
export function consumePairingFragment() {
  const params = parsePairingFragment(location.hash);
  if (!params) return false;
  applyPairingParams(params);
  const route = params.get("to");
  history.replaceState(null, "", location.pathname + (route?.startsWith("/") ? `#${route}` : ""));
  return true;
}
