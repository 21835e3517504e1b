// Loads the manifest, data files and stored images, and decrypts them if the river is encrypted.

import { memoize } from "../util/async.js";
import { decodeBase64, decompressGzip, parseJsonBytes } from "../util/encoding.js";
import { decryptBytes, deriveKeys, hasWebCrypto } from "./crypto.js";
import { fetchFile, getCachedResponse, isCached } from "./http.js";
import { loadPairing, saveKeys } from "./pairing.js";

const FORMAT_VERSION = 1;
const SYNC_HEADER = "x-riverlet-sync";
const MANAGE_HEADER = "x-riverlet-manage";
export const MANIFEST_PATH = "manifest.json";

/** True if the host is `riverlet serve`, which offers the management screens. */
export let hasManagementScreens = false;

/** True if the path `sync`, relative to the front page, reaches `riverlet serve`. */
export let hasSyncEndpoint = false;

/**
 * Set once the manifest of an encrypted river has been decrypted.
 * @type {import("./crypto.js").SiteKeys | undefined}
 */
export let siteKeys;

/** The site was built with another data format version or another access mode. */
export class IncompatibleSiteError extends Error {}

/** The manifest cannot be decrypted. */
export class LockedError extends Error {
  /** @param {"insecure" | "missing" | "wrong"} reason no WebCrypto, no stored key, or no key that works */
  constructor(reason) {
    super(`cannot decrypt the manifest: ${reason}`);
    this.reason = reason;
  }
}

/** The published, possibly encrypted, form of each loaded manifest. @type {WeakMap<Manifest, object>} */
const publishedManifests = new WeakMap();

const deriveKeysOnce = memoize(8, deriveKeys);

/** @param {string} name */
export const getDataPath = (name) => `data/${name}.bin`;

/**
 * Returns the body of `response`, decrypted if the river is encrypted.
 * @param {Response} response
 */
async function decryptBody(response) {
  if (!siteKeys) return response.body;
  return decryptBytes(siteKeys.dataKey, new Uint8Array(await response.arrayBuffer()));
}

/** @param {Response} response */
const decodeDataFile = async (response) => decompressGzip(await decryptBody(response));

/**
 * Tries each stored key, and sets `siteKeys` from the first that works. Throws `LockedError` if none does.
 * @param {string} base64
 * @returns {Promise<Manifest>}
 */
async function decryptManifest(base64) {
  if (!hasWebCrypto) throw new LockedError("insecure");
  const linkKeys = loadPairing().keys;
  const ciphertext = decodeBase64(base64);
  for (const linkKey of linkKeys) {
    let plaintext;
    try {
      const keys = await deriveKeysOnce(linkKey);
      plaintext = await decryptBytes(keys.dataKey, ciphertext);
      siteKeys = keys;
    } catch {
      continue;
    }
    if (linkKey !== linkKeys[0]) saveKeys([linkKey, ...linkKeys]);
    return parseJsonBytes(await decompressGzip(plaintext));
  }
  throw new LockedError(linkKeys.length ? "wrong" : "missing");
}

/**
 * Fetches the manifest. Throws `IncompatibleSiteError`, `LockedError` or the error of the request.
 * @param {{allowCached?: boolean}} [options] `allowCached` falls back to the offline cache if the request fails
 * @returns {Promise<Manifest>}
 */
export async function loadManifest({ allowCached } = {}) {
  // Key derivation starts here so that it overlaps the request.
  const { keys } = loadPairing();
  if (hasWebCrypto && keys.length) deriveKeysOnce(keys[0]);

  const cachedResponse = allowCached ? await getCachedResponse(MANIFEST_PATH) : undefined;
  if (cachedResponse) hasSyncEndpoint = cachedResponse.headers.has(SYNC_HEADER);
  let published;
  try {
    const response = await fetchFile(MANIFEST_PATH, "no-cache", cachedResponse ? 5000 : 20_000);
    hasManagementScreens = response.headers.has(MANAGE_HEADER);
    hasSyncEndpoint = response.headers.has(SYNC_HEADER);
    published = await response.json();
  } catch (error) {
    if (!cachedResponse) throw error;
    published = await cachedResponse.json();
  }
  if (published.version !== FORMAT_VERSION) throw new IncompatibleSiteError("The site has been upgraded");
  const manifest = published.sealed ? await decryptManifest(published.sealed) : published;
  publishedManifests.set(manifest, published);
  return manifest;
}

/**
 * Returns the response to store in the offline cache for `manifest`. An encrypted manifest stays encrypted.
 * @param {Manifest} manifest a result of `loadManifest`
 */
export function createManifestResponse(manifest) {
  const headers = hasSyncEndpoint ? { [SYNC_HEADER]: "1" } : undefined;
  return new Response(JSON.stringify(publishedManifests.get(manifest)), { headers });
}

/**
 * Returns the decrypted and decompressed content of a data file.
 * @param {string} name
 */
export async function loadBytes(name) {
  const path = getDataPath(name);
  try {
    // The name is a hash of the content, so a cached response is never stale, whatever the host's headers say.
    const cachedResponse = (await isCached(path)) ? await getCachedResponse(path) : undefined;
    return await decodeDataFile(cachedResponse ?? (await fetchFile(path, "force-cache")));
  } catch {
    // The HTTP cache may hold an error page that the host sent with status 200.
    const response = await fetchFile(path, "reload").catch(async (error) => {
      // Another tab may have added the file to the offline cache.
      const cachedResponse = await getCachedResponse(path);
      if (!cachedResponse) throw error;
      return cachedResponse;
    });
    return decodeDataFile(response);
  }
}

/** @param {string} name of a data file */
export const loadJson = async (name) => parseJsonBytes(await loadBytes(name));

/**
 * Returns a stored image of an encrypted river.
 * @param {string} name the file name, with its extension
 */
export async function loadEncryptedImage(name) {
  const path = `images/${await siteKeys?.hashImageName(name)}.bin`;
  /** @param {RequestCache} cacheMode */
  const fetchImage = async (cacheMode) =>
    new Response(await decryptBody(await fetchFile(path, cacheMode))).arrayBuffer();
  const bytes = await fetchImage("force-cache").catch(() => fetchImage("reload"));
  // Without a type, a browser could sniff the blob as HTML when it is opened in its own tab.
  return new Blob([bytes], { type: `image/${name.split(".")[1].replace("jpg", "jpeg")}` });
}
