// The reader's entry point. Replaces the pre-rendered page, and connects the model to the user interface.

import { IncompatibleSiteError, LockedError, hasManagementScreens } from "./data/files.js";
import { updateOfflineCache } from "./data/offline.js";
import { consumePairingFragment } from "./data/pairing.js";
import { loadModel } from "./model.js";
import { createCommandRunner } from "./ui/commands.js";
import { createElement, findDialog, findElement } from "./ui/dom.js";
import { updateOverdueBanner } from "./ui/health.js";
import { bindClicks, bindKeyboard, renderShortcutHelp } from "./ui/input.js";
import { showBanner } from "./ui/notices.js";
import { Router } from "./ui/router.js";
import { bindSearchBox, searchInput, submitSearch } from "./ui/search-box.js";
import { bindSettingsDialog, settings, updateSettings } from "./ui/settings.js";
import { Sidebar } from "./ui/sidebar.js";
import { Stream } from "./ui/stream.js";
import { bindSwipe } from "./ui/swipe.js";
import { sleep } from "./util/async.js";

const POLL_INTERVAL_MS = 120_000;
const MAX_SYNC_WAIT_MS = 1500;
const OFFLINE_CACHE_DELAY_MS = 1500;
const ARTICLE_DOWNLOAD_INTERVAL_MS = 4 * 3_600_000;

/** @typedef {import("./model.js").Model} Model */

/**
 * Resolves when the lazy modules have loaded, to undefined if they failed to.
 * @type {Promise<import("../lazy/sync/sync.js").Sync | undefined> | undefined}
 */
let pendingSync;

/**
 * New articles are as large as the rest of a visit, so only the installed app downloads them every time.
 * @returns {import("./data/offline.js").ArticlePolicy}
 */
function selectArticlePolicy() {
  if (!settings.offline) return "drop";
  const isInstalled = matchMedia("(display-mode: standalone)").matches;
  const isDue = Math.abs(Date.now() - settings.articlesSavedAt) > ARTICLE_DOWNLOAD_INTERVAL_MS;
  return isInstalled || isDue ? "fetch" : "keep";
}

/** @param {Model} model */
function scheduleOfflineCacheUpdate(model) {
  setTimeout(async () => {
    const articlePolicy = selectArticlePolicy();
    if (!(await updateOfflineCache(model, articlePolicy))) return;
    if (articlePolicy === "fetch") updateSettings({ articlesSavedAt: Date.now() });
    if (articlePolicy === "drop") updateSettings({ articlesSavedAt: 0 });
  }, OFFLINE_CACHE_DELAY_MS);
}

/**
 * @param {string} reason
 * @param {string} linkText
 */
function showReloadBanner(reason, linkText) {
  showBanner("reload", `${reason} `, createElement("a", { href: "" }, linkText));
}

/**
 * Loads a newer build if there is one, and syncs. Waits at most `MAX_SYNC_WAIT_MS` for the sync.
 * @param {Model} model
 */
async function checkForUpdates({ river, editor }) {
  try {
    await river.refreshManifest();
  } catch (error) {
    if (error instanceof IncompatibleSiteError) showReloadBanner("Riverlet has been upgraded.", "Reload");
    if (error instanceof LockedError) showReloadBanner("This river has a new key.", "Enter its new link");
  }
  updateOverdueBanner(river.manifest);
  editor.saveMissingCopies();
  await Promise.race([pendingSync?.then((sync) => sync?.syncIfAuthorized()), sleep(MAX_SYNC_WAIT_MS)]);
}

/** @param {Model} model */
function startPolling(model) {
  setInterval(() => {
    if (!document.hidden) checkForUpdates(model);
  }, POLL_INTERVAL_MS);
  for (const type of ["online", "focus"]) addEventListener(type, () => checkForUpdates(model));
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    // A frozen tab misses the messages of other tabs.
    model.store.loadStoredMarks();
    checkForUpdates(model);
  });
}

/**
 * @param {Model} model
 * @param {Stream} stream
 * @param {Sidebar} sidebar
 * @param {Router} router
 */
function bindModelEvents(model, stream, sidebar, router) {
  model.store.addEventListener("saveerror", () => {
    showBanner("unsaved", "This browser is not storing your marks. Export them from Settings before you leave.");
  });
  model.store.onChange((delta) => {
    if (delta.searches) sidebar.renderLinks();
    else sidebar.updateCounts();
    stream.updateRowStates();
    router.updateHeader();
    if (!settings.returning) updateSettings({ returning: true });
  });
  model.river.addEventListener("change", () => {
    sidebar.renderLinks();
    router.handleNewBuild();
    scheduleOfflineCacheUpdate(model);
  });
}

/**
 * @param {Model} model
 * @param {Router} router
 * @param {Stream} stream
 */
async function loadDeviceFeatures(model, router, stream) {
  const lazyModule = await import("../lazy/main.js").catch(() => undefined);
  if (!lazyModule)
    showReloadBanner("Part of the reader did not load, so marks cannot be synced or exported.", "Reload");
  return lazyModule?.startDeviceFeatures(model, router, stream);
}

/** Resolves to the command runner once the first view is rendered. */
async function startReader() {
  const model = await loadModel();
  document.documentElement.classList.toggle("managed", hasManagementScreens);
  document.documentElement.dataset.access = model.river.manifest.access;
  const stream = new Stream(model);
  const sidebar = new Sidebar(model);
  const router = new Router(model, stream, sidebar);
  bindModelEvents(model, stream, sidebar, router);
  startPolling(model);
  bindSettingsDialog((name) => {
    if (name === "layout") router.renderLocation();
    if (name === "offline") scheduleOfflineCacheUpdate(model);
  });
  bindSearchBox(router, model.river);

  sidebar.renderLinks();
  router.renderLocation();
  // The user may have typed a query while the model was loading.
  if (document.activeElement === searchInput && searchInput.value) submitSearch(router);
  await router.rendered;

  pendingSync = loadDeviceFeatures(model, router, stream);
  model.editor.saveMissingCopies();
  scheduleOfflineCacheUpdate(model);
  return createCommandRunner({ model, stream, sidebar, router, checkForUpdates: () => checkForUpdates(model) });
}

/**
 * Shows the lock screen, reloads, or falls back to the static page.
 * @param {Error} error
 * @param {HTMLElement} prerenderedCards
 */
async function handleStartupError(error, prerenderedCards) {
  if (error instanceof LockedError) {
    const { showLockScreen } = await import("../lazy/ui/pairing-form.js");
    showLockScreen(error.reason);
    return;
  }
  // A reload brings the scripts for the new format. Reload only once, in case the host still serves the old page.
  if (error instanceof IncompatibleSiteError && !history.state?.reloaded) {
    history.replaceState({ reloaded: true }, "");
    location.reload();
    return;
  }
  delete document.documentElement.dataset.reader;
  findElement("#stream").replaceWith(prerenderedCards);
  const message = `The reader could not start (${error.message}), so this is the plain page. `;
  showBanner("failed", message, createElement("a", { href: "" }, "Try again"));
}

/**
 * Commands that need no data. They run synchronously, because a phone opens its keyboard only during the tap.
 * @type {Record<string, () => void>}
 */
const IMMEDIATE_COMMANDS = {
  search() {
    searchInput.focus();
    searchInput.select();
  },
  settings: () => findDialog("settings").showModal(),
  devices() {
    findDialog("settings").showModal();
    findElement("#devices").scrollIntoView();
  },
  help: () => findDialog("help").showModal(),
};

function main() {
  consumePairingFragment();
  // Opening a pairing link in a tab that shows the reader changes only the fragment, which does not reload the page.
  addEventListener("popstate", () => {
    if (consumePairingFragment()) location.reload();
  });

  const prerenderedCards = findElement("#first");
  if (document.documentElement.dataset.reader === "waiting") prerenderedCards.remove();
  const pendingRunner = startReader().catch((error) => {
    handleStartupError(error, prerenderedCards);
    return undefined;
  });

  /**
   * Commands wait for startup and for each other, so that fast typing acts on the right stories.
   * @type {Promise<unknown>}
   */
  let commandQueue = pendingRunner;
  /** @type {import("./ui/commands.js").CommandRunner} */
  const dispatchCommand = (command, target) => {
    if (command in IMMEDIATE_COMMANDS) {
      IMMEDIATE_COMMANDS[command]();
      return;
    }
    commandQueue = commandQueue
      .then(() => pendingRunner)
      .then((runCommand) => runCommand?.(command, target))
      .catch(reportError);
  };

  findElement("#search").onsubmit = (event) => event.preventDefault();
  renderShortcutHelp();
  bindKeyboard(dispatchCommand);
  bindClicks(dispatchCommand);
  bindSwipe(dispatchCommand);
}

main();
