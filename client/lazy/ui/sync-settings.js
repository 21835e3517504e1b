// The Sync section of the settings dialog, and the banner for a failing sync.

import { loadPairing, updatePairing } from "../../js/data/pairing.js";
import { createElement, findDialog, findElement, renderInlineCode } from "../../js/ui/dom.js";
import { hideBanner, showBanner } from "../../js/ui/notices.js";
import { settings, updateSettings } from "../../js/ui/settings.js";
import { encodeBase64, encodeUtf8 } from "../../js/util/encoding.js";
import { formatRelativeTime } from "../../js/views/calendar.js";
import { formatRoute } from "../../js/views/route.js";
import { getConfiguredEndpoint, parseEndpointUrl } from "../sync/endpoint.js";

/** @typedef {import("../../js/model.js").Model} Model */
/** @typedef {import("../sync/sync.js").Sync} Sync */

/** @param {"address" | "user" | "secret"} name */
const findInput = (name) => /** @type {HTMLInputElement} */ (findElement(`#sync-${name}`));

/**
 * Returns the status as text, with commands in backticks.
 * @param {Sync} sync
 */
export function formatSyncStatus({ endpoint, lastError, isBusy, isPartial }) {
  if (!endpoint) return "Sync is not set up, so your marks stay in this browser.";
  const age = formatRelativeTime(settings.syncedAt);
  if (lastError) {
    const lastSync = settings.syncedAt ? `Last synced ${age}.` : "It has never synced.";
    return `${lastError.message} Your marks are kept here until sync works. ${lastSync}`;
  }
  if (!endpoint.url) return "";
  const name = { serve: "`riverlet serve`", webdav: new URL(endpoint.url).host, gist: "a GitHub gist" }[endpoint.kind];
  if (isBusy) return `Syncing through ${name}…`;
  let status = `Synced through ${name} ${age}.`;
  if (isPartial) status += " The file is full, so older marks wait for the next run.";
  if (endpoint.isDeviceOnly) status += " Runs do not read this place until it is under `[sync]` in `feeds.toml`.";
  return status;
}

/**
 * Returns a Basic header for a WebDAV user, and otherwise a Bearer header. Throws if `secret` cannot be a token.
 * @param {SyncKind} kind
 * @param {string} user
 * @param {string} secret
 */
function createAuthorization(kind, user, secret) {
  if (user && kind === "webdav") return `Basic ${encodeBase64(encodeUtf8(`${user}:${secret}`))}`;
  const token = secret.trim();
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. A password needs its user name.");
  return `Bearer ${token}`;
}

/**
 * Stores the form's URL and credential. Throws an error with a message for the user.
 * @param {Manifest} manifest
 */
function saveForm(manifest) {
  const enteredUrl = findInput("address").value.trim();
  const configured = getConfiguredEndpoint(manifest);
  const endpoint = !enteredUrl || enteredUrl === configured?.url ? configured : parseEndpointUrl(enteredUrl);
  if (!endpoint?.url) throw new Error("Enter the address of a file on a WebDAV server, or of a gist.");
  const credentials = { ...loadPairing().credentials };
  const secret = findInput("secret").value;
  if (secret) credentials[endpoint.url] = createAuthorization(endpoint.kind, findInput("user").value, secret);
  updatePairing({ place: endpoint.url === configured?.url ? undefined : endpoint.url, credentials });
}

/** @param {Sync} sync */
function resetForm({ endpoint }) {
  findInput("address").value = endpoint && !endpoint.isOnSite ? endpoint.url : "";
  findInput("user").value = "";
  findInput("secret").value = "";
  findElement("#sync-problem").textContent = "";
}

/** @param {Sync} sync */
function restartSync(sync) {
  resetForm(sync);
  sync.lastError = undefined;
  sync.syncNow();
}

/** @param {Sync} sync */
function renderSyncStatus(sync) {
  const status = findElement("#sync-status");
  const text = formatSyncStatus(sync);
  if (status.textContent !== text.replaceAll("`", "")) status.replaceChildren(...renderInlineCode(text));
  status.classList.toggle("failed", Boolean(sync.lastError));
  findElement("#sync").ariaBusy = String(sync.isBusy);
  findElement("#sync-now").hidden = !sync.endpoint;
  const { place, credentials, addresses } = loadPairing();
  findElement("#sync-forget").hidden = !place && Object.keys({ ...credentials, ...addresses }).length === 0;
  if (sync.lastError && navigator.onLine) {
    const button = createElement("button", { "data-command": "devices" }, "Sync settings");
    showBanner("sync", "Your marks are not syncing. ", button);
  } else {
    hideBanner("sync");
  }
}

/**
 * Lists a link for each rule and known feed whose alerts are silenced.
 * @param {Model} model
 */
function renderSilencedSources({ river, store }) {
  const container = findElement("#silenced");
  container.replaceChildren();
  for (const source of store.marks.getEnabledKeys("silenced")) {
    const feed = river.manifest.feeds.find(({ key }) => source === `feed:${key}`);
    const label = source.startsWith("rule:") ? source.slice("rule:".length) : feed?.title;
    if (!label) continue;
    const href = formatRoute({ view: "silence", name: source });
    const link = createElement("a", { class: "chip", href, dir: "auto" }, label);
    link.onclick = () => findDialog("settings").close();
    container.append(link);
  }
  if (container.hasChildNodes()) container.prepend("Silenced alerts: ");
}

/**
 * @param {Model} model
 * @param {Sync} sync
 */
export function bindSyncSettings(model, sync) {
  const details = /** @type {HTMLDetailsElement} */ (findElement("#sync details"));
  let wasUnauthorized = false;
  sync.addEventListener("change", () => {
    if (sync.isUnauthorized && !wasUnauthorized) details.open = true;
    wasUnauthorized = sync.isUnauthorized;
    renderSyncStatus(sync);
  });
  model.store.onChange((delta) => {
    if (delta.silenced) renderSilencedSources(model);
  });
  // The status has a relative time, so it is rendered again when the dialog opens.
  new MutationObserver(() => renderSyncStatus(sync)).observe(findDialog("settings"), { attributeFilter: ["open"] });
  findElement("#sync-now").onclick = () => sync.syncNow();
  findElement("#sync-forget").onclick = () => {
    updatePairing({ place: undefined, credentials: {}, addresses: {} });
    updateSettings({ syncedAt: 0 });
    restartSync(sync);
  };
  findElement("form", details).onsubmit = (event) => {
    event.preventDefault();
    try {
      saveForm(model.river.manifest);
      restartSync(sync);
    } catch (error) {
      findElement("#sync-problem").textContent = /** @type {Error} */ (error).message;
    }
  };
  resetForm(sync);
  renderSyncStatus(sync);
  renderSilencedSources(model);
}
