// Loads the items of one view and renders its rows.

import { formatNumber } from "../util/format.js";
import { getStoryIds } from "../views/rows.js";
import { renderArticle } from "./article.js";
import { createCard } from "./card.js";
import { createElement, findElement, updateAttribute } from "./dom.js";

/** In pixels, by layout. @type {Record<string, number>} */
const ESTIMATED_CARD_HEIGHTS = { compact: 44, cards: 125, expanded: 600 };
const ESTIMATED_HEADING_HEIGHT = 52;

export class RowRenderer {
  #model;
  #view;

  /**
   * @param {import("../model.js").Model} model
   * @param {View} view
   * @param {string} layout ignored for search results, which always use `cards`
   */
  constructor(model, view, layout) {
    this.#model = model;
    this.#view = view;
    this.layout = view.searchResult ? "cards" : layout;
    /** False for search results, each of which can need its own body pack. */
    this.allowsPrefetch = !view.searchResult;
  }

  /** @param {Row} row */
  estimateHeight(row) {
    return row.kind === "story" ? ESTIMATED_CARD_HEIGHTS[this.layout] : ESTIMATED_HEADING_HEIGHT;
  }

  /**
   * Starts loading the card packs of `rows`.
   * @param {Row[]} rows
   */
  prefetchCards(rows) {
    if (this.layout === "expanded") return;
    for (const id of getStoryIds(rows)) this.loadItem(id, "cards");
  }

  /** @param {Row} row */
  async renderRow(row) {
    if (row.kind === "day")
      return createElement("h2", { class: "day" }, this.#model.calendar.formatDayHeading(row.time));
    if (row.kind === "burst") {
      const label = createElement("bdi", {}, `${formatNumber(row.stories.length)} more from ${row.feedTitle}`);
      const button = createElement("button", { class: "i-down", "data-command": "open" }, label);
      return createElement("div", { class: "burst" }, button);
    }
    const isOpen = row.isOpen || this.layout === "expanded";
    const item = await this.loadItem(row.id, isOpen || this.#view.searchResult ? "bodies" : "cards");
    const cardItem = item ?? (await this.loadItem(row.id, "cards")) ?? { title: "This story could not be loaded" };
    const card = createCard(row, cardItem, { model: this.#model, view: this.#view, layout: this.layout });
    if (isOpen) this.openCard(card, item);
    else this.closeCard(card);
    this.updateMarks(card);
    return card;
  }

  /**
   * Returns the published item, or its copy in the marks if loading fails or the published body is less than half as
   * long. Returns undefined if there is neither. Never rejects.
   * @param {string} id
   * @param {PackKind} kind
   * @returns {Promise<Item | undefined>}
   */
  async loadItem(id, kind) {
    const { river, store } = this.#model;
    const copy = store.marks.copies.get(id);
    const item = await river.loadItem(id, kind).catch(() => undefined);
    const isTruncated = kind === "bodies" && 2 * (item?.content?.length ?? 0) < (copy?.content?.length ?? 0);
    return isTruncated ? copy : (item ?? copy);
  }

  /**
   * @param {HTMLElement} card
   * @param {Item | undefined} item undefined if it failed to load
   */
  openCard(card, item) {
    const errorMessage = "This article could not be loaded. You may be offline.";
    this.#setBody(card, item ? renderArticle(item) : createElement("p", { class: "aside" }, errorMessage));
  }

  /** @param {HTMLElement} card */
  closeCard(card) {
    this.#setBody(card, undefined);
  }

  /**
   * @param {HTMLElement} card
   * @param {Node | undefined} body
   */
  #setBody(card, body) {
    const isOpen = body !== undefined;
    findElement(".body", card).replaceChildren(body ?? new DocumentFragment());
    card.classList.toggle("open", isOpen);
    if (this.layout !== "expanded") findElement(".title a", card).ariaExpanded = String(isOpen);
  }

  /**
   * Shows on `card` whether its story is read and starred.
   * @param {HTMLElement} card
   */
  updateMarks(card) {
    const id = card.dataset.id ?? "";
    const isRead = this.#model.readState.isRead(id);
    const isStarred = this.#model.starState.getStarredIds(id) !== undefined;
    updateAttribute(card, "data-read", isRead);
    updateAttribute(card, "data-starred", isStarred);
    for (const button of card.querySelectorAll("[data-command=read]")) updateAttribute(button, "aria-pressed", isRead);
    for (const button of card.querySelectorAll("[data-command=star]"))
      updateAttribute(button, "aria-pressed", isStarred);
  }
}
