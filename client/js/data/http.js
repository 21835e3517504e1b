// Reads the site's files from the network and from the offline cache.

import { baseUrl } from "./pairing.js";

/**
 * Resolves to undefined where Cache Storage is unavailable, as on plain http. The service worker reads this cache too.
 */
export const offlineCache = globalThis.caches?.open(`riverlet:${baseUrl.pathname}`).catch(() => undefined);

/** A snapshot of the cache's keys. A cache lookup for every file would delay the many files that are not in it. */
let cachedUrls = listCachedUrls();

/** @param {string} path relative to the front page */
export const resolveUrl = (path) => new URL(path, baseUrl).href;

/**
 * Rejects on a network error, a timeout or a status other than 2xx.
 * @param {string} path
 * @param {RequestCache} cacheMode
 * @param {number} [timeoutMs]
 */
export async function fetchFile(path, cacheMode, timeoutMs = 60_000) {
  const response = await fetch(resolveUrl(path), { cache: cacheMode, signal: AbortSignal.timeout(timeoutMs) });
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return response;
}

/**
 * Returns the offline cache's response for `path`, or undefined.
 * @param {string} path
 */
export async function getCachedResponse(path) {
  const cache = await offlineCache;
  return cache?.match(resolveUrl(path)).catch(() => undefined);
}

/** Returns the URLs that the offline cache holds. */
export async function listCachedUrls() {
  const cache = await offlineCache;
  const requests = await cache?.keys().catch(() => []);
  return new Set(requests?.map((request) => request.url));
}

/**
 * Returns true if `path` was in the offline cache when this tab last listed or updated it.
 * @param {string} path
 */
export const isCached = async (path) => (await cachedUrls).has(resolveUrl(path));

/**
 * Deletes every entry of the offline cache that is not in `urls`.
 * @param {Set<string>} urls
 */
export async function retainCachedUrls(urls) {
  const cache = await offlineCache;
  for (const url of await listCachedUrls()) {
    if (!urls.has(url)) await cache?.delete(url);
  }
  cachedUrls = Promise.resolve(urls);
}
