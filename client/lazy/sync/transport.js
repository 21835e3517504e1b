// Reads and writes the sync file over HTTP. Every error has a message for the user.

import { baseUrl } from "../../js/data/pairing.js";
import { getAuthorization, isEncryptedByServer } from "./endpoint.js";

const GIST_FILE_NAME = "riverlet-sync.json";
const REQUEST_TIMEOUT_MS = 30_000;
const PROBE_TIMEOUT_MS = 5000;

/** @typedef {import("./endpoint.js").Endpoint} Endpoint */

/**
 * @typedef {object} RemoteFile
 * @property {string} text empty if the file does not exist
 * @property {string | null} [etag] null if the file does not exist, and undefined if the server sends no ETag
 */

/** The credential or the secret URL is missing or wrong, so retrying cannot succeed. */
export class AuthorizationError extends Error {}

/**
 * Returns the likely cause of a failed `fetch`. Browsers hide it, but a no-cors request shows whether the server is
 * reachable.
 * @param {URL} url
 */
async function diagnoseNetworkError(url) {
  if (!navigator.onLine) return "You are offline.";
  if (url.protocol === "http:" && baseUrl.protocol === "https:") {
    return `Browsers do not let an https page reach ${url.host} over http.`;
  }
  try {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    await fetch(url, { method: "HEAD", mode: "no-cors", credentials: "omit", cache: "no-store", signal });
  } catch {
    return `${url.host} cannot be reached.`;
  }
  if (url.origin === baseUrl.origin) return `${url.host} redirects the request, or closes the connection.`;
  return `${url.host} responds, but redirects or does not allow requests from ${baseUrl.origin} (CORS).`;
}

/**
 * @param {Response} response
 * @param {Endpoint} endpoint
 * @param {string | undefined} authorization the header that was sent
 */
async function createStatusError(response, { kind, url }, authorization) {
  const { status } = response;
  const { host } = new URL(url);
  if (status === 429 || (kind === "gist" && status === 403 && /rate limit/i.test(await response.text()))) {
    return new Error(`${host} is limiting requests for now (HTTP ${status}).`);
  }
  if (status === 401 || status === 403) {
    const reason = authorization ? "refused this device’s credential" : "asks for a credential";
    return new AuthorizationError(`${host} ${reason} (HTTP ${status}).`);
  }
  if (kind === "gist" && status === 404) {
    return new AuthorizationError("There is no such gist, or the token may not write to it (HTTP 404).");
  }
  const hint = kind === "webdav" && [404, 409].includes(status) ? " Does the folder exist?" : "";
  return new Error(`${host} responded with HTTP ${status}.${hint}`);
}

/**
 * Returns the response if its status is 2xx or in `allowedStatuses`, and throws otherwise.
 * @param {Endpoint} endpoint
 * @param {{method?: string, headers?: Record<string, string>, body?: string}} request
 * @param {number[]} [allowedStatuses]
 */
async function sendRequest(endpoint, request, allowedStatuses = []) {
  const url = new URL(isEncryptedByServer(endpoint) ? "?plain" : "", endpoint.url);
  const authorization = await getAuthorization(endpoint);
  if (!authorization && endpoint.kind === "gist") throw new AuthorizationError("This device needs a GitHub token.");
  const headers = { ...request.headers };
  if (authorization) headers.authorization = authorization;
  const response = await fetch(url, {
    ...request,
    headers,
    cache: "no-cache",
    // A login in front of the site also covers `sync`. Elsewhere, "omit" keeps the browser from prompting for one.
    credentials: endpoint.isOnSite ? "same-origin" : "omit",
    redirect: "error",
    referrerPolicy: "no-referrer",
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  }).catch(async (error) => {
    throw new Error(error.name === "TimeoutError" ? `${url.host} took too long.` : await diagnoseNetworkError(url));
  });
  if (response.ok || allowedStatuses.includes(response.status)) return response;
  throw await createStatusError(response, endpoint, authorization);
}

/**
 * @param {Endpoint} endpoint
 * @returns {Promise<RemoteFile>}
 */
export async function readRemoteFile(endpoint) {
  if (endpoint.kind === "gist") {
    const response = await sendRequest(endpoint, { headers: { accept: "application/vnd.github+json" } });
    const file = (await response.json()).files[GIST_FILE_NAME];
    if (file?.truncated) throw new Error(`The gist’s ${GIST_FILE_NAME} is too large to be Riverlet’s.`);
    return { text: file?.content ?? "" };
  }
  const response = await sendRequest(endpoint, {}, [404]);
  if (!response.ok) return { text: "", etag: null };
  // Servers add a suffix to the ETag of a compressed response, or weaken it, but If-Match needs the original.
  let etag = response.headers.get("etag")?.replace(/-(gzip|br|zstd)"$/, '"');
  if (endpoint.kind === "serve") etag = etag?.replace(/^W\//, "");
  return { text: await response.text(), etag };
}

/** @param {RemoteFile} file */
export const hasWeakEtag = ({ etag }) => Boolean(etag?.startsWith("W/"));

/**
 * Returns the header that makes a write fail if `file` has changed, or undefined if there is none.
 * @param {RemoteFile} file
 * @returns {Record<string, string> | undefined}
 */
function getPrecondition(file) {
  if (file.etag === null) return { "if-none-match": "*" };
  if (file.etag && !hasWeakEtag(file)) return { "if-match": file.etag };
  return undefined;
}

/**
 * Replaces the sync file. Returns "conflict" if it changed after `previous` was read and nothing was written, and
 * "unconditional" if it was written without that check.
 * @param {Endpoint} endpoint
 * @param {string} text
 * @param {RemoteFile} previous
 * @returns {Promise<"written" | "unconditional" | "conflict">}
 */
export async function writeRemoteFile(endpoint, text, previous) {
  const headers = { "content-type": "application/json" };
  if (endpoint.kind === "gist") {
    const body = JSON.stringify({ files: { [GIST_FILE_NAME]: { content: text } } });
    await sendRequest(endpoint, { method: "PATCH", headers, body });
    return "unconditional";
  }
  const precondition = getPrecondition(previous);
  const request = { method: "PUT", headers: { ...headers, ...precondition }, body: text };
  const response = await sendRequest(endpoint, request, [412, 423]);
  if (!response.ok) return "conflict";
  return precondition ? "written" : "unconditional";
}
