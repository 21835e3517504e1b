// The view's title and count, and the options below them.

import { parseRoute } from "../views/route.js";
import { PANEL_VIEWS, getRouteTitle, isScopedRoute } from "../views/views.js";
import { findElement, toHttpUrl, updateText } from "./dom.js";
import { settings } from "./settings.js";

/** A search that began in one of these views has no "Only in" option. */
const UNSCOPED_VIEWS = ["all", "item", ...PANEL_VIEWS];
const COMPLETION_SKIPPED_NOTE = "Many words start like that, so this is the whole word only. Add * for them all.";

/**
 * Shows an option and assigns `properties` to it, or hides it.
 * @param {string} selector
 * @param {{isVisible: boolean} & Record<string, unknown>} state
 */
function updateOption(selector, { isVisible, ...properties }) {
  const option = findElement(`#options ${selector}`);
  option.hidden = !isVisible;
  if (isVisible) Object.assign(option, properties);
}

/**
 * @param {string} command
 * @param {{isVisible: boolean, isPressed?: boolean, textContent?: string}} state
 */
function updateToggle(command, { isPressed, ...state }) {
  updateOption(`[data-command=${command}]`, { ...state, ariaPressed: String(Boolean(isPressed)) });
}

/**
 * @param {Route} route
 * @param {View} view
 * @param {import("../model.js").Model} model
 */
export function renderHeader(route, view, { river: { manifest }, store }) {
  const title = getRouteTitle(route, manifest);
  updateText(findElement("#heading"), title);
  updateText(findElement("#tally"), view.formatCount?.() ?? "");
  document.title = `${title} · ${manifest.title}`;

  const isSearch = route.view === "search";
  const searchOrigin = parseRoute(route.from ?? "#/all");
  updateToggle("unreadOnly", { isVisible: isScopedRoute(route), isPressed: settings.unreadOnly });
  updateToggle("byDate", { isVisible: isSearch, isPressed: route.byDate });
  updateToggle("only", {
    isVisible: isSearch && !UNSCOPED_VIEWS.includes(searchOrigin.view),
    isPressed: route.only,
    textContent: `Only in ${getRouteTitle(searchOrigin, manifest)}`,
  });
  updateToggle("saveSearch", { isVisible: isSearch, isPressed: store.marks.isEnabled("searches", route.name.trim()) });

  const feed = route.view === "feed" ? manifest.feeds.find(({ id }) => id === route.name) : undefined;
  const websiteUrl = toHttpUrl(feed?.site);
  const note = view.searchResult?.isCompletionSkipped ? COMPLETION_SKIPPED_NOTE : feed?.message;
  updateOption("a", { isVisible: Boolean(websiteUrl), href: websiteUrl });
  updateOption("p", { isVisible: Boolean(note), textContent: note });
}
