// The sidebar: folders, feeds, tags and saved searches, with their unread counts. On a phone it is a modal drawer.

import { getEnclosingFolders } from "../data/catalog.js";
import { formatNumber } from "../util/format.js";
import { formatRoute, parseRoute } from "../views/route.js";
import { applyFeedBadge, createElement, findElement, updateAttribute, updateText } from "./dom.js";
import { isUnhealthy } from "./health.js";
import { settings, updateSettings } from "./settings.js";

/** With more feeds than this, folders are collapsed by default. */
const MAX_FEEDS_FOR_EXPANDED_FOLDERS = 25;

/**
 * Returns a link with an empty `b` element for its count.
 * @param {Route} route
 * @param {string} label
 * @param {string} [className]
 */
function createLink(route, label, className = "") {
  const children = [createElement("span", { dir: "auto" }, label), " ", createElement("b", {})];
  return createElement("a", { href: formatRoute(route), class: className }, ...children);
}

/**
 * Returns a list item for each of `names`, sorted.
 * @param {"tag" | "search"} view
 * @param {string[]} names
 */
function createLinkItems(view, names) {
  return names.toSorted().map((name) => createElement("li", {}, createLink({ view, name }, name, `i-${view}`)));
}

/**
 * Returns a heading and a list, or nothing if `listItems` is empty.
 * @param {string} title
 * @param {HTMLElement[]} listItems
 */
function createSection(title, listItems) {
  return listItems.length ? [createElement("h2", {}, title), createElement("ul", {}, ...listItems)] : [];
}

export class Sidebar {
  #root = findElement("#sidebar");
  /**
   * `scope` is the argument for `ReadState.getUnreadCount`.
   * @type {{element: HTMLElement, fragment: string, scope: string}[]}
   */
  #links = [];
  #currentFragment = "";
  #model;

  /** @param {import("../model.js").Model} model */
  constructor(model) {
    this.#model = model;
    // Everything behind the drawer is inert, so a click outside it targets the body.
    document.body.addEventListener("click", (event) => {
      if (event.target === document.body) this.closeDrawer();
    });
    matchMedia("(max-width: 52rem)").onchange = () => this.closeDrawer();
  }

  get isDrawerOpen() {
    return findElement("#main").inert;
  }

  openDrawer() {
    if (this.isDrawerOpen) return;
    this.#setDrawerState({ isOpen: true });
    findElement(".places a", this.#root).focus({ preventScroll: true });
  }

  closeDrawer() {
    if (!this.isDrawerOpen) return;
    this.#setDrawerState({ isOpen: false });
    findElement("[data-command=sidebar]").focus({ preventScroll: true });
  }

  /** @param {{isOpen: boolean}} state */
  #setDrawerState({ isOpen }) {
    findElement("#main").inert = isOpen;
    document.documentElement.classList.toggle("sheet", isOpen);
    this.#root.role = isOpen ? "dialog" : "navigation";
    this.#root.ariaModal = isOpen ? "true" : null;
    findElement("[data-command=sidebar]").ariaExpanded = String(isOpen);
  }

  /** Rebuilds the links from the river and the marks, keeping the focus on the same link. */
  renderLinks() {
    const { manifest, catalog } = this.#model.river;
    const focusedFragment = this.#links.find(({ element }) => element === document.activeElement)?.fragment;
    const feeds = manifest.feeds.toSorted((a, b) => a.title.localeCompare(b.title));
    const folders = [...new Set(feeds.flatMap(getEnclosingFolders))].sort((a, b) => a.localeCompare(b));
    findElement("#tree").replaceChildren(
      ...createSection("Searches", createLinkItems("search", this.#model.store.marks.getEnabledKeys("searches"))),
      ...createSection("Feeds", this.#createFolderContents("", folders, feeds)),
      ...createSection("Tags", createLinkItems("tag", [...catalog.tags.keys()])),
    );
    findElement("#health-link b")?.replaceChildren(String(feeds.filter(isUnhealthy).length || ""));
    findElement(".brand", this.#root).textContent = manifest.title;
    const documentLinks = manifest.documents.map(({ path, title }) =>
      createElement("a", { href: formatRoute({ view: "page", name: path }) }, title),
    );
    findElement("#documents")?.replaceChildren(...documentLinks);

    this.#links = [];
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (this.#root.querySelectorAll(".places li > a"))) {
      const fragment = element.getAttribute("href") ?? "";
      const { view, name } = parseRoute(fragment);
      this.#links.push({ element, fragment, scope: name ? `${view}/${name}` : view });
      if (fragment === focusedFragment) element.focus();
    }
    this.updateCounts();
    this.setCurrentLink(this.#currentFragment);
  }

  /**
   * Returns list items for the subfolders and then the feeds of a folder.
   * @param {string} parentPath "" for the top level
   * @param {string[]} folders all folder paths
   * @param {Feed[]} feeds all feeds
   * @returns {HTMLElement[]}
   */
  #createFolderContents(parentPath, folders, feeds) {
    const childPaths = folders.filter((path) => path && path.replace(/\/?[^/]*$/, "") === parentPath);
    const childFeeds = feeds.filter((feed) => (parentPath ? feed.folders.includes(parentPath) : !feed.folders.length));
    return [
      ...childPaths.map((path) => this.#createFolderItem(path, folders, feeds)),
      ...childFeeds.map((feed) => this.#createFeedItem(feed)),
    ];
  }

  /**
   * @param {string} path
   * @param {string[]} folders
   * @param {Feed[]} feeds
   */
  #createFolderItem(path, folders, feeds) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const toggle = createElement("button", {
      class: "icon i-down",
      "aria-label": `Feeds in ${name}`,
      "aria-expanded": String(Boolean(settings.folders[path] ?? feeds.length <= MAX_FEEDS_FOR_EXPANDED_FOLDERS)),
    });
    toggle.onclick = () => {
      const isExpanded = toggle.ariaExpanded !== "true";
      toggle.ariaExpanded = String(isExpanded);
      updateSettings({ folders: { ...settings.folders, [path]: isExpanded } });
    };
    const contents = createElement("ul", {}, ...this.#createFolderContents(path, folders, feeds));
    return createElement("li", { class: "folder" }, toggle, createLink({ view: "folder", name: path }, name), contents);
  }

  /** @param {Feed} feed */
  #createFeedItem(feed) {
    const showsWarning = this.#model.river.manifest.access !== "public" && isUnhealthy(feed);
    const link = createLink({ view: "feed", name: feed.id }, feed.title, showsWarning ? "troubled" : "");
    return createElement("li", {}, applyFeedBadge(link, feed.title));
  }

  updateCounts() {
    const { readState, starState } = this.#model;
    for (const { element, scope } of this.#links) {
      const count = scope === "starred" ? starState.idsByStory.size : readState.getUnreadCount(scope);
      const countElement = element.querySelector("b");
      if (countElement) updateText(countElement, count ? formatNumber(count) : "");
    }
  }

  /** @param {string} fragment of the route that is shown */
  setCurrentLink(fragment) {
    this.#currentFragment = fragment;
    for (const link of this.#links) {
      updateAttribute(link.element, "aria-current", link.fragment === fragment ? "page" : "false");
    }
  }

  /**
   * Expands and scrolls to the feed after or before the current link. Returns its URL fragment, or undefined if there
   * is none.
   * @param {1 | -1} direction
   */
  revealAdjacentFeed(direction) {
    const links = this.#links.filter(
      ({ scope, fragment }) => scope.startsWith("feed/") || fragment === this.#currentFragment,
    );
    // A feed that is in several folders has several links.
    const fragments = [...new Set(links.map(({ fragment }) => fragment))];
    const adjacentFragment = fragments[fragments.indexOf(this.#currentFragment) + direction];
    const link = links.find(({ fragment }) => fragment === adjacentFragment);
    if (!link) return undefined;
    for (const toggle of this.#root.querySelectorAll("[aria-expanded=false]")) {
      if (toggle.parentElement?.contains(link.element)) toggle.ariaExpanded = "true";
    }
    link.element.scrollIntoView({ block: "nearest" });
    return link.fragment;
  }
}
