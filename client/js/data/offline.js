// Selects and caches the files that the reader needs offline. Starred items need none: the marks hold their copies.

import { MANIFEST_PATH, createManifestResponse, getDataPath } from "./files.js";
import { fetchFile, listCachedUrls, offlineCache, resolveUrl, retainCachedUrls } from "./http.js";
import { baseUrl } from "./pairing.js";

const MAX_OFFLINE_ITEMS = 200;
const FIRST_SCREEN_ITEMS = 12;

/**
 * What to do with the packs of the newest unread items.
 * @typedef {"fetch" | "keep" | "drop"} ArticlePolicy
 */

/**
 * Caches the reader and the required data files, and deletes all others. The page and the manifest are written last, so
 * an interrupted update leaves the previous version usable.
 * @param {Manifest} manifest
 * @param {string[]} requiredNames data files to download unless they are cached
 * @param {string[]} optionalNames data files to keep if they are cached
 */
async function writeCache(manifest, requiredNames, optionalNames) {
  const cache = await offlineCache;
  if (!cache) return;
  const assetPaths = manifest.assetFiles.map((file) => manifest.assets + file);
  const requiredUrls = new Set([...assetPaths, ...requiredNames.map(getDataPath)].map(resolveUrl));
  const cachedUrls = await listCachedUrls();
  for (const url of requiredUrls) {
    // The PNG icons are used only when the app is installed.
    if (!cachedUrls.has(url) && !url.endsWith(".png")) await cache.put(url, await fetchFile(url, "force-cache"));
  }
  const html = await (await fetchFile("./", "no-cache")).text();
  // A page from another build would refer to assets that are not cached.
  if (!html.includes(manifest.assets)) return;
  await cache.put(baseUrl, new Response(html, { headers: { "content-type": "text/html; charset=utf-8" } }));
  await cache.put(resolveUrl(MANIFEST_PATH), createManifestResponse(manifest));
  const otherUrls = ["./", MANIFEST_PATH, ...optionalNames.map(getDataPath)].map(resolveUrl);
  await retainCachedUrls(new Set([...requiredUrls, ...otherUrls]));
}

/**
 * @param {import("../model.js").Model} model
 * @param {ArticlePolicy} articlePolicy
 */
async function cacheRiver({ river: { manifest, catalog }, readState }, articlePolicy) {
  const unread = catalog.filterSequences((sequence) => readState.countsAsUnread(sequence), catalog.riverOrder);
  const recentUnread = [...unread.subarray(0, MAX_OFFLINE_ITEMS)];
  const articlePacks = recentUnread
    .flatMap((sequence) => [catalog.getPackName(sequence, "cards"), catalog.getPackName(sequence, "bodies")])
    .filter((name) => typeof name === "string");
  const requiredNames = [
    ...manifest.catalog,
    ...manifest.marks,
    ...manifest.documents.map(({ name }) => name),
    ...recentUnread.slice(0, FIRST_SCREEN_ITEMS).map((sequence) => catalog.getPackName(sequence, "cards")),
  ].filter((name) => name !== null);
  if (articlePolicy === "fetch") requiredNames.push(...articlePacks);

  await navigator.serviceWorker.register(resolveUrl("worker.js"));
  await writeCache(manifest, requiredNames, articlePolicy === "keep" ? articlePacks : []);
  await navigator.serviceWorker.ready;
  document.documentElement.dataset.saved = String(manifest.arrivals);
}

/**
 * Updates the offline cache, one tab at a time. Returns false if the browser has no service workers, or after a network
 * or quota error, which leaves the previous version in place.
 * @param {import("../model.js").Model} model
 * @param {ArticlePolicy} articlePolicy
 */
export async function updateOfflineCache(model, articlePolicy) {
  if (!("serviceWorker" in navigator)) return false;
  try {
    await navigator.locks.request(baseUrl.href, () => cacheRiver(model, articlePolicy));
    return true;
  } catch {
    return false;
  }
}
