// Filters the list of feeds by text and by category.

import { createElement, findElement } from "../theme/js/ui/dom.js";
import { formatNumber } from "../theme/js/util/format.js";
import { needsAttention } from "./feed-row.js";

/** By label. @type {Record<string, (feed: ManagedFeed) => boolean>} */
const CATEGORY_PREDICATES = {
  "Needs attention": needsAttention,
  Paused: (feed) => feed.status === "paused",
  Quiet: (feed) => feed.status === "quiet",
  Notifying: (feed) => feed.notify,
  Scraped: (feed) => feed.scraped,
};

/**
 * Returns `text` in lower case and without diacritics.
 * @param {string} text
 */
const normalizeText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class FeedFilter {
  #input = /** @type {HTMLInputElement} */ (findElement("#search input"));
  /** Empty if no category is selected. */
  #selectedCategory = "";
  /** @type {Map<string, HTMLElement>} */
  #buttonsByCategory = new Map();

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#input.oninput = onChange;
    for (const category of Object.keys(CATEGORY_PREDICATES)) {
      const button = createElement("button", { class: "chip" });
      button.onclick = () => {
        this.#selectedCategory = this.#selectedCategory === category ? "" : category;
        onChange();
      };
      findElement("#kinds").append(button);
      this.#buttonsByCategory.set(category, button);
    }
  }

  clearCriteria() {
    this.#input.value = "";
    this.#selectedCategory = "";
  }

  /**
   * Returns the feeds that match, and shows their number and the size of each category.
   * @param {ManagedFeed[]} feeds
   */
  filterFeeds(feeds) {
    const category = this.#selectedCategory;
    const words = normalizeText(this.#input.value).split(/\s+/).filter(Boolean);
    const matches = feeds.filter((feed) => {
      if (category && !CATEGORY_PREDICATES[category](feed)) return false;
      const text = normalizeText([feed.title, feed.id, feed.url, feed.status, ...feed.folders].join(" "));
      return words.every((word) => text.includes(word));
    });
    const status = matches.length
      ? `${formatNumber(matches.length)} of ${formatNumber(feeds.length)}`
      : "No feed matches";
    findElement("#shown").textContent = words.length || category ? status : "";
    this.#renderCategories(feeds);
    return matches;
  }

  /** @param {ManagedFeed[]} feeds */
  #renderCategories(feeds) {
    for (const [category, button] of this.#buttonsByCategory) {
      const count = feeds.filter(CATEGORY_PREDICATES[category]).length;
      const isSelected = category === this.#selectedCategory;
      button.textContent = `${category} · ${formatNumber(count)}`;
      button.ariaPressed = String(isSelected);
      button.hidden = count === 0 && !isSelected;
    }
  }
}
