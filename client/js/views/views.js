// Creates the view for each route.

import { getEnclosingFolders } from "../data/catalog.js";
import { createFeedPredicate, createSetPredicate } from "../search/filters.js";
import { parseQuery } from "../search/query.js";
import { formatCount, formatNumber } from "../util/format.js";
import { parseRoute } from "./route.js";
import { createStoryRow, generateRiverRows, generateSearchRows } from "./rows.js";

/** @typedef {import("../model.js").Model} Model */
/**
 * `unreadOnly` hides read stories in feed, folder and tag views.
 * @typedef {{unreadOnly?: boolean}} ViewOptions
 */

const VIEW_TITLES = new Map([
  ["unread", "Unread"],
  ["all", "All"],
  ["starred", "Starred"],
  ["muted", "Muted"],
  ["digest", "Digest"],
  ["search", "Search"],
  ["health", "Health"],
  ["silence", "Alerts"],
]);

/** The views that show a panel instead of stories. */
export const PANEL_VIEWS = ["health", "page", "silence"];
const PRIVATE_VIEWS = ["muted", "health", "silence"];

/**
 * Returns false for a page that does not exist, and for a private view of a public river.
 * @param {Route} route
 * @param {Manifest} manifest
 */
export function isRouteAvailable({ view, name }, { access, documents }) {
  if (view === "page") return documents.some(({ path }) => path === name);
  return access !== "public" || !PRIVATE_VIEWS.includes(view);
}

/**
 * Returns true for the route of one feed, folder or tag.
 * @param {Route} route
 */
export const isScopedRoute = ({ view }) => ["feed", "folder", "tag"].includes(view);

/**
 * @param {Route} route
 * @param {Manifest} manifest
 */
export function getRouteTitle({ view, name }, { feeds, documents }) {
  if (view === "feed") return feeds.find((feed) => feed.id === name)?.title ?? name;
  if (view === "page") return documents.find(({ path }) => path === name)?.title ?? "Page";
  if (view === "folder") return name.replaceAll("/", " › ");
  if (view === "tag") return `#${name}`;
  return VIEW_TITLES.get(view) ?? "Story";
}

/**
 * Returns a predicate for the items in the route's scope, muted ones included, or undefined if no such scope exists.
 * @param {Route} route
 * @param {Model} model
 * @returns {import("../search/filters.js").Predicate | undefined}
 */
function createScopePredicate({ view, name }, { river: { catalog, manifest }, readState: { storyFlags }, starState }) {
  switch (view) {
    case "all":
      return () => true;
    case "unread":
      return (sequence) => !storyFlags[sequence];
    case "muted":
      return (sequence) => catalog.isMuted(sequence);
    case "starred":
      return (sequence) => starState.isStarred(sequence);
    case "digest":
      return createSetPredicate(manifest.digest);
    case "tag": {
      const sequences = catalog.tags.get(name);
      return sequences ? createSetPredicate(sequences) : undefined;
    }
    case "feed":
    case "folder": {
      /** @param {Feed} feed */
      const matchesFeed = (feed) => (view === "feed" ? feed.id === name : getEnclosingFolders(feed).includes(name));
      return catalog.feeds.some(matchesFeed) ? createFeedPredicate(catalog, matchesFeed) : undefined;
    }
    default:
      return undefined;
  }
}

/**
 * Returns the current items of a chronological view, newest first and one per story, or undefined if no such view
 * exists.
 * @param {Route} route
 * @param {Model} model
 * @param {ViewOptions} options
 */
export function selectRiverSequences(route, model, { unreadOnly }) {
  const { catalog } = model.river;
  const { storyFlags } = model.readState;
  const isInScope = createScopePredicate(route, model);
  if (!isInScope) return undefined;
  const showsMuted = route.view === "muted";
  const hidesRead = unreadOnly && isScopedRoute(route);
  /** @param {number} sequence */
  const isInView = (sequence) =>
    catalog.isMuted(sequence) === showsMuted && !(hidesRead && storyFlags[sequence]) && isInScope(sequence);
  /** @param {number} sequence */
  const isFirstOfStory = (sequence) =>
    !catalog.hasDuplicates[sequence] || catalog.getStoryMembers(sequence).find(isInView) === sequence;
  return catalog.filterSequences((sequence) => isInView(sequence) && isFirstOfStory(sequence), catalog.riverOrder);
}

/**
 * Returns a view of a fixed list of rows.
 * @param {StoryRow[]} rows
 * @param {string} emptyTemplate
 * @param {Model} model
 * @returns {View}
 */
function createListView(rows, emptyTemplate, { river: { catalog } }) {
  return {
    sequences: rows.map(({ id }) => catalog.findSequence(id)).filter((sequence) => sequence >= 0),
    rows: rows.values(),
    emptyTemplate,
    showsDates: true,
    formatCount: () => (rows.length ? formatCount(rows.length, "story", "stories") : ""),
  };
}

/**
 * Returns a row for each of `ids` that is published or has a copy in the marks.
 * @param {string[]} ids
 * @param {Model} model
 */
function createRowsForIds(ids, { river: { catalog }, store }) {
  /** @type {StoryRow[]} */
  const rows = [];
  for (const id of ids) {
    const time = catalog.times[catalog.findSequence(id)] ?? store.marks.copies.get(id)?.time;
    if (time !== undefined) rows.push({ kind: "story", id, time });
  }
  return rows;
}

/**
 * @param {Route} route
 * @param {Model} model
 * @returns {Promise<View>}
 */
async function createSearchView(route, model) {
  const { river, readState, starState, calendar } = model;
  const query = parseQuery(route.name);
  if (!query) return createListView([], "search", model);
  const { searchIndex } = await import("../../lazy/search/search.js");
  return river.retryOnNewBuild(async () => {
    const { catalog, manifest } = river;
    const isInScope = route.only && route.from ? createScopePredicate(parseRoute(route.from), model) : undefined;
    const context = {
      catalog,
      calendar,
      readFlags: readState.storyFlags,
      starState,
    };
    const searchResult = await searchIndex(query, manifest, context, { isInScope, byDate: route.byDate });
    const { candidates, certainCount } = searchResult;
    return {
      sequences: catalog.filterSequences(searchResult.isCertain, candidates),
      rows: generateSearchRows(searchResult, river, catalog),
      emptyTemplate: "search",
      showsDates: true,
      formatCount: () =>
        `${certainCount < candidates.length ? "up to " : ""}${formatCount(candidates.length, "result")}`,
      searchResult,
    };
  });
}

/** @param {Model} model */
function createDigestView(model) {
  const { catalog, manifest } = model.river;
  const sequences = manifest.digest.filter((sequence) => catalog.hasItem(sequence));
  const rows = sequences.map((sequence) => createStoryRow(catalog, sequence));
  return createListView(rows, "digest", model);
}

/** @param {Model} model */
async function createStarredView(model) {
  const ids = Array.from(model.starState.idsByStory.values(), ([id]) => id);
  await model.editor.saveMissingCopies(ids.filter((id) => model.river.catalog.findSequence(id) < 0));
  const rows = createRowsForIds(ids, model).sort((a, b) => b.time - a.time);
  return createListView(rows, "starred", model);
}

/**
 * @param {string} id
 * @param {Model} model
 * @returns {Promise<View>}
 */
async function createItemView(id, model) {
  const { river, editor } = model;
  // A link in an alert can refer to a build newer than the one that this tab has loaded.
  if (river.catalog.findSequence(id) < 0) {
    await Promise.all([river.refreshManifest().catch(() => {}), editor.saveMissingCopies([id])]);
  }
  const rows = createRowsForIds([id], model).map((row) => ({ ...row, isOpen: true }));
  return { ...createListView(rows, "missing", model), formatCount: undefined };
}

/**
 * @param {Route} route
 * @param {Model} model
 * @param {ViewOptions} options
 */
function selectEmptyTemplate(route, { river: { catalog, manifest } }, { unreadOnly }) {
  if (route.view === "muted") return "muted";
  const hidesRead = route.view === "unread" || (unreadOnly && isScopedRoute(route));
  if (hidesRead && catalog.riverOrder.length) return "unread";
  if (!manifest.feeds.length && manifest.access !== "public") return "new";
  return "none";
}

/**
 * Returns a chronological view with day headings.
 * @param {Route} route
 * @param {Model} model
 * @param {ViewOptions} options
 * @returns {View}
 */
function createRiverView(route, model, options) {
  const { view, name } = route;
  const sequences = selectRiverSequences(route, model, options);
  if (!sequences) return createListView([], "missing", model);
  return {
    sequences,
    rows: generateRiverRows(sequences, model.river.catalog, model.calendar),
    emptyTemplate: selectEmptyTemplate(route, model, options),
    acceptsNewItems: true,
    coversWholeFeeds: view !== "tag" && view !== "muted",
    formatCount() {
      if (view === "muted") return formatCount(sequences.length, "story", "stories");
      const count = formatNumber(model.readState.getUnreadCount(isScopedRoute(route) ? `${view}/${name}` : "unread"));
      return view === "unread" ? count : `${count} unread`;
    },
  };
}

/**
 * Returns the view for `route`. An unknown or unavailable route gives an empty view with the `missing` template.
 * @param {Route} route
 * @param {Model} model
 * @param {ViewOptions} [options]
 * @returns {Promise<View>}
 */
export async function createView(route, model, options = {}) {
  if (!isRouteAvailable(route, model.river.manifest)) return createListView([], "missing", model);
  if (PANEL_VIEWS.includes(route.view)) return createListView([], "", model);
  if (route.view === "search") return createSearchView(route, model);
  if (route.view === "digest") return createDigestView(model);
  if (route.view === "starred") return createStarredView(model);
  if (route.view === "item") return createItemView(route.name, model);
  return createRiverView(route, model, options);
}
