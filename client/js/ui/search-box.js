// The search box, which searches as the user types.

import { loadSegments } from "../search/postings.js";
import { tokenizeText } from "../search/tokenizer.js";
import { formatRoute, getCurrentRoute, parseRoute } from "../views/route.js";
import { findElement } from "./dom.js";

const DEBOUNCE_MS = 140;

/** @type {HTMLInputElement} */
export const searchInput = findElement("#search input");

let debounceTimer = 0;

/**
 * Navigates to the search in the box. An empty box returns to the view in which the search began.
 * @param {import("./router.js").Router} router
 */
export function submitSearch(router) {
  clearTimeout(debounceTimer);
  const route = getCurrentRoute();
  const query = searchInput.value;
  const isSearching = route.view === "search";
  if (query.trim()) {
    const options = isSearching ? route : { from: formatRoute(route) };
    router.navigateTo(formatRoute({ ...options, view: "search", name: query }), { replace: isSearching });
  } else if (isSearching) {
    router.navigateTo(formatRoute(parseRoute(route.from ?? "")), { replace: true });
  }
}

/**
 * Does the work that every search needs, so that it overlaps the typing of the first word.
 * @param {import("../data/river.js").River} river
 */
function warmUpSearch({ manifest, catalog }) {
  loadSegments(manifest).catch(() => {});
  // Engines compile a regular expression once for Latin-1 strings and once for UTF-16 strings.
  for (const sample of ["a", "–a"]) tokenizeText(sample);
  catalog.getAverageWordCount();
}

/**
 * @param {import("./router.js").Router} router
 * @param {import("../data/river.js").River} river
 */
export function bindSearchBox(router, river) {
  searchInput.onfocus = () => warmUpSearch(river);
  searchInput.oninput = (event) => {
    clearTimeout(debounceTimer);
    const isPaste = event instanceof InputEvent && (event.data?.length ?? 0) > 1;
    debounceTimer = setTimeout(() => submitSearch(router), isPaste ? 0 : DEBOUNCE_MS);
  };
  searchInput.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") searchInput.value = "";
    if (searchInput.value !== getCurrentRoute().name) submitSearch(router);
    findElement("#heading").focus({ preventScroll: true });
  };
}
