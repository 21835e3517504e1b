// Renders the route in the URL, and restores the rows and the scroll position of each history entry.

import { tryStorage } from "../util/storage.js";
import { formatRoute, getCurrentRoute } from "../views/route.js";
import { RowList } from "../views/rows.js";
import { createView, isRouteAvailable, selectRiverSequences } from "../views/views.js";
import { createElement, findElement } from "./dom.js";
import { renderHeader } from "./header.js";
import { renderHealthPage, updateOverdueBanner } from "./health.js";
import { updateNewStoriesButton } from "./notices.js";
import { searchInput } from "./search-box.js";
import { settings } from "./settings.js";

const MAX_CACHED_ENTRIES = 12;

/** @typedef {import("../model.js").Model} Model */

/**
 * A history entry. Its rows are kept, so that stories that were read in it are still listed after going back.
 * @typedef {object} HistoryEntry
 * @property {number} key also in `history.state`
 * @property {Route} route
 * @property {View} view
 * @property {PanelRenderer} [renderPanel]
 * @property {RowList} list
 * @property {import("../data/catalog.js").Catalog} catalog the river's catalog when the view was created
 * @property {number} generation the river's generation when the view was created
 * @property {ScrollState} scrollState
 */

/** @param {number} entryKey */
const getStorageKey = (entryKey) => `riverlet:place:${entryKey}`;

/**
 * Returns undefined if the route shows no panel.
 * @param {Route} route
 * @param {Model} model
 * @returns {Promise<PanelRenderer | undefined>}
 */
async function loadPanel(route, model) {
  if (!isRouteAvailable(route, model.river.manifest)) return undefined;
  if (route.view === "page") {
    const { loadDocumentPanel } = await import("../../lazy/ui/document.js");
    return loadDocumentPanel(route.name, model.river);
  }
  if (route.view === "silence") {
    const { createSilencePanel } = await import("../../lazy/ui/silence.js");
    return createSilencePanel(route.name, model);
  }
  if (route.view === "health") return () => renderHealthPage(model.river);
  return undefined;
}

/**
 * Returns an empty view with the `failed` template if loading fails.
 * @param {Route} route
 * @param {Model} model
 * @returns {Promise<{view: View, renderPanel?: PanelRenderer}>}
 */
async function loadRoute(route, model) {
  try {
    const [view, renderPanel] = await Promise.all([createView(route, model, settings), loadPanel(route, model)]);
    return { view, renderPanel };
  } catch {
    return { view: { sequences: [], rows: [].values(), emptyTemplate: "failed" } };
  }
}

export class Router {
  /** Settles when the most recent navigation has been rendered. */
  rendered = Promise.resolve();
  /** @type {HistoryEntry | undefined} */
  #currentEntry;
  /** @type {Map<number, HistoryEntry>} */
  #cachedEntries = new Map();
  /** Incremented by each navigation, so that a slower, earlier one is discarded. */
  #navigationId = 0;
  #model;
  #stream;
  #sidebar;

  /**
   * @param {Model} model
   * @param {import("./stream.js").Stream} stream
   * @param {import("./sidebar.js").Sidebar} sidebar
   */
  constructor(model, stream, sidebar) {
    this.#model = model;
    this.#stream = stream;
    this.#sidebar = sidebar;
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => {
      searchInput.blur();
      this.renderLocation();
    });
    document.addEventListener("visibilitychange", () => this.#saveScrollState());
    addEventListener("pagehide", () => this.#saveScrollState());
  }

  /** Also writes to sessionStorage, so that the position survives a reload. */
  #saveScrollState() {
    const entry = this.#currentEntry;
    if (!entry) return;
    entry.scrollState = this.#stream.getScrollState();
    tryStorage(() => sessionStorage.setItem(getStorageKey(entry.key), JSON.stringify(entry.scrollState)));
  }

  /**
   * Renders `fragment` with new rows.
   * @param {string} fragment
   * @param {{replace?: boolean}} [options] `replace` replaces the history entry; it defaults to true only for the
   *   current route
   */
  navigateTo(fragment, { replace = fragment === formatRoute(getCurrentRoute()) } = {}) {
    this.#saveScrollState();
    if (replace) history.replaceState(null, "", fragment);
    else history.pushState(null, "", fragment);
    this.rendered = this.#renderCurrentRoute();
    return this.rendered;
  }

  /** Renders the browser's current history entry, with its cached rows if they are still valid. */
  renderLocation() {
    this.#saveScrollState();
    this.rendered = this.#renderCurrentRoute();
    return this.rendered;
  }

  async #renderCurrentRoute() {
    const navigationId = ++this.#navigationId;
    const isCancelled = () => navigationId !== this.#navigationId;
    const route = getCurrentRoute();
    if (!history.state?.key) history.replaceState({ key: Math.random() + 1 }, "");
    const { key } = history.state;
    if (document.activeElement !== searchInput) searchInput.value = route.view === "search" ? route.name : "";
    findElement("#stream").ariaBusy = "true";

    const cachedEntry = this.#cachedEntries.get(key);
    const isCacheValid = cachedEntry?.generation === this.#model.river.generation;
    const entry = isCacheValid ? cachedEntry : await this.#createEntry(key, route);
    const isShown = await this.#stream.showView(entry, { isCancelled, beforeCommit: () => this.#activateEntry(entry) });
    if (!isShown || isCancelled()) return;
    if (route.view === "item" && !isCacheValid) {
      const item = await this.#stream.displayed.renderer.loadItem(route.name, "bodies");
      if (item) this.#model.editor.markRead([route.name]);
    }
    findElement("#stream").ariaBusy = String(isCancelled());
  }

  /**
   * @param {number} key
   * @param {Route} route
   * @returns {Promise<HistoryEntry>}
   */
  async #createEntry(key, route) {
    const loadStoredState = () => JSON.parse(sessionStorage[getStorageKey(key)]);
    const scrollState = this.#cachedEntries.get(key)?.scrollState ?? tryStorage(loadStoredState) ?? {};
    const { view, renderPanel } = await loadRoute(route, this.#model);
    const { catalog, generation } = this.#model.river;
    return { key, route, view, renderPanel, list: new RowList(view.rows), catalog, generation, scrollState };
  }

  /**
   * Makes `entry` current, and updates everything on the page but its rows.
   * @param {HistoryEntry} entry
   */
  #activateEntry(entry) {
    const { key, route, view } = entry;
    this.#currentEntry = entry;
    this.#cachedEntries.set(key, entry);
    if (this.#cachedEntries.size > MAX_CACHED_ENTRIES) {
      const [oldestKey] = this.#cachedEntries.keys();
      this.#cachedEntries.delete(oldestKey);
    }
    findElement("#first")?.remove();
    findElement("#list-heading")?.remove();
    if (view.showsDates) {
      findElement("#stream").prepend(createElement("h2", { id: "list-heading", class: "unseen" }, "Stories"));
    }
    document.documentElement.dataset.reader = "ready";
    document.documentElement.dataset.view = route.view;
    this.#sidebar.setCurrentLink(formatRoute({ view: route.view, name: route.name }));
    this.#updatePage(entry);
  }

  updateHeader() {
    if (this.#currentEntry) renderHeader(this.#currentEntry.route, this.#currentEntry.view, this.#model);
  }

  /** Updates the page for a newer build. The rows stay as they are, unless their sequence numbers are invalid. */
  handleNewBuild() {
    const entry = this.#currentEntry;
    if (entry?.generation === this.#model.river.generation) this.#updatePage(entry);
    else this.renderLocation();
  }

  /** @param {HistoryEntry} entry */
  #updatePage(entry) {
    this.updateHeader();
    updateOverdueBanner(this.#model.river.manifest);
    findElement("#panel").replaceChildren(...(entry.renderPanel?.() ?? []));
    updateNewStoriesButton(this.#countNewStories(entry));
  }

  /**
   * Returns the number of stories that later builds have added to the entry's route.
   * @param {HistoryEntry} entry
   */
  #countNewStories({ route, view, catalog }) {
    const latestCatalog = this.#model.river.catalog;
    if (!view.acceptsNewItems || catalog === latestCatalog) return 0;
    const sequences = selectRiverSequences(route, this.#model, settings) ?? [];
    return latestCatalog.filterSequences((sequence) => !catalog.hasItem(sequence), sequences).length;
  }
}
