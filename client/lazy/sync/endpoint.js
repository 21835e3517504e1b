// Determines where this device syncs, and with which credential.

import { hasWebCrypto } from "../../js/data/crypto.js";
import { hasSyncEndpoint, siteKeys } from "../../js/data/files.js";
import { baseUrl, loadPairing } from "../../js/data/pairing.js";

const GIST_HOSTS = ["gist.github.com", "api.github.com"];

/**
 * @typedef {object} Endpoint
 * @property {SyncKind} kind
 * @property {string} url empty if it is secret and no pairing link has supplied it
 * @property {boolean} [isDeviceOnly] it was entered on this device and is not in feeds.toml, so runs do not read it
 * @property {boolean} [isOnSite] it is the path `sync`, relative to the front page
 */

/**
 * Returns the WebDAV or gist endpoint for a URL that the user entered. Throws an error with a message for the user.
 * @param {string} text
 * @returns {Endpoint}
 */
export function parseEndpointUrl(text) {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || (url.protocol !== "https:" && url.origin !== baseUrl.origin)) {
    throw new Error("The address has to start with https://.");
  }
  if (url.username || url.password) throw new Error("Put the user name and password in their own boxes.");
  if (GIST_HOSTS.includes(url.host)) {
    const gistId = /\/([0-9a-f]+)\/?$/.exec(url.pathname)?.[1];
    if (!gistId) throw new Error("That is not the address of a gist.");
    return { kind: "gist", url: `https://api.github.com/gists/${gistId}` };
  }
  if (url.pathname.endsWith("/")) throw new Error("That is a folder. Add a file name, such as riverlet-sync.json.");
  return { kind: "webdav", url: url.href };
}

/**
 * Returns the endpoint that the river's runs read, or undefined if this device knows of none.
 * @param {Manifest} manifest
 * @returns {Endpoint | undefined}
 */
export function getConfiguredEndpoint({ sync }) {
  if (!sync) return undefined;
  const { kind, url } = sync;
  if (url) return { kind, url };
  const { addresses, keys } = loadPairing();
  const storedUrl = addresses[siteKeys ? keys[0] : ""] ?? "";
  const pairedUrl = URL.canParse(storedUrl) ? storedUrl : "";
  if (kind !== "serve") return { kind, url: pairedUrl };
  if (hasSyncEndpoint) return { kind, url: new URL("sync", baseUrl).href, isOnSite: true };
  return pairedUrl.endsWith("/sync") ? { kind, url: pairedUrl } : undefined;
}

/**
 * Returns the endpoint that was entered on this device, or else the configured one.
 * @param {Manifest} manifest
 * @returns {Endpoint | undefined}
 */
export function getActiveEndpoint(manifest) {
  const configured = getConfiguredEndpoint(manifest);
  const enteredUrl = loadPairing().place;
  if (!enteredUrl || !manifest.sync || enteredUrl === configured?.url) return configured;
  // If the configured URL is unknown to this device, the entered URL is assumed to be it.
  return { ...parseEndpointUrl(enteredUrl), isDeviceOnly: configured?.url !== "" };
}

/** @param {Endpoint} endpoint */
const isSameOrigin = ({ url }) => new URL(url).origin === baseUrl.origin;

/**
 * Returns true if the browser has no WebCrypto, and the `riverlet serve` that hosts this page encrypts for it.
 * @param {Endpoint} endpoint
 */
export const isEncryptedByServer = (endpoint) => !hasWebCrypto && endpoint.kind === "serve" && isSameOrigin(endpoint);

/**
 * Returns the value of the Authorization header, or undefined if there is no credential.
 * @param {Endpoint} endpoint
 */
export async function getAuthorization(endpoint) {
  const storedCredential = loadPairing().credentials[endpoint.url];
  if (storedCredential || endpoint.kind !== "serve") return storedCredential;
  if (siteKeys) return `Bearer ${await siteKeys.deriveSyncToken()}`;
  // The token in this page's path is never sent to another origin.
  const pathToken = baseUrl.pathname.split("/").at(-2);
  return pathToken && isSameOrigin(endpoint) ? `Bearer ${pathToken}` : undefined;
}
