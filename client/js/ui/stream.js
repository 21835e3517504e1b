// The list of stories: the current row, the open story, and the footer after the last row.

import { getStoryIds } from "../views/rows.js";
import { cloneTemplate, createElement, findElement, updateAttribute } from "./dom.js";
import { RowRenderer } from "./row-renderer.js";
import { VirtualScroller } from "./scroller.js";
import { settings } from "./settings.js";

/** @typedef {import("../views/rows.js").RowList} RowList */
/** @typedef {{view: View, list: RowList, renderer: RowRenderer}} DisplayedList */

const PREFETCH_ROW_COUNT = 40;
/** How many rows past its expected index to look for a story when a scroll position is restored. */
const MAX_RESTORE_DISTANCE = 50;

/** Returns the y coordinate below the top bar. */
const getViewportTop = () => Math.max(0, findElement("#bar").getBoundingClientRect().bottom);

/** Returns the y coordinate above the toast and the player. */
const getViewportBottom = () => findElement("#dock").getBoundingClientRect().top;

/**
 * Returns the index of the row to scroll to, or -1 for the top of the page. If the story is no longer listed, as in
 * Unread after it was read, a story near it is used.
 * @param {View} view
 * @param {RowList} list
 * @param {ScrollState["top"]} top
 */
async function findTopIndex(view, list, top) {
  if (!top) return -1;
  if (view.showsDates) return list.findStoryIndex(top.id, (_, index) => index > top.index + MAX_RESTORE_DISTANCE);
  return list.findStoryIndex(top.id, (row) => row.time < top.time);
}

/**
 * Returns the row of story `id`, or undefined if it is not within `MAX_RESTORE_DISTANCE` rows after `topIndex` or
 * before it.
 * @param {RowList} list
 * @param {string} id
 * @param {number} topIndex
 */
async function findStoryRow(list, id, topIndex) {
  const storyIndex = await list.findStoryIndex(id, (_, index) => index > Math.max(topIndex, 0) + MAX_RESTORE_DISTANCE);
  const row = list.rows[storyIndex];
  return row?.kind === "story" && row.id === id ? row : undefined;
}

export class Stream {
  /** @type {Row | undefined} */
  currentRow;
  /** @type {DisplayedList} */
  // @ts-expect-error: set by `showView`, which is called before any other method.
  displayed;
  #root = findElement("#stream");
  #scroller = new VirtualScroller(this.#root);
  #footer = createElement("div", { class: "ending", hidden: "" });
  /** The first visible row at the previous scroll update. @type {Row | undefined} */
  #previousTopRow;
  #model;

  /** @param {import("../model.js").Model} model */
  constructor(model) {
    this.#model = model;
    this.#root.append(this.#footer);
    this.#scroller.addEventListener("update", () => {
      this.updateRowStates();
      this.#updateFooter();
      if (scrollY) this.#prefetchRows();
      this.#markScrolledRowsRead();
    });
    // Shortcuts act on the story that has the focus.
    this.#root.addEventListener("focusin", (event) => {
      this.#setCurrentRow(this.findRowContaining(event.target) ?? this.currentRow);
    });
  }

  /**
   * Displays a view at its saved scroll position. Returns false if it was cancelled or superseded.
   * @param {{view: View, list: RowList, scrollState: ScrollState}} entry
   * @param {{isCancelled: () => boolean, beforeCommit: () => void}} callbacks `beforeCommit` runs just before the rows
   *   are replaced
   */
  async showView({ view, list, scrollState }, { isCancelled, beforeCommit }) {
    const displayed = { view, list, renderer: new RowRenderer(this.#model, view, settings.layout) };
    const topIndex = await findTopIndex(view, list, scrollState.top);
    const currentRow = scrollState.current ? await findStoryRow(list, scrollState.current, topIndex) : undefined;
    if (currentRow && scrollState.open) currentRow.isOpen = true;
    if (isCancelled()) return false;
    return this.#scroller.jumpToRow(displayed, topIndex, scrollState.top?.offset ?? 0, () => {
      this.displayed = displayed;
      this.currentRow = currentRow;
      this.#previousTopRow = undefined;
      this.#footer.replaceChildren();
      this.#footer.hidden = true;
      this.#root.dataset.layout = displayed.renderer.layout;
      beforeCommit();
    });
  }

  getScrollState() {
    const currentStory = this.currentRow?.kind === "story" ? this.currentRow : undefined;
    /** @type {ScrollState} */
    const state = { current: currentStory?.id, open: currentStory?.isOpen };
    const topRow = this.#getVisibleRows().find((row) => row.kind === "story");
    if (scrollY && topRow) {
      const index = this.displayed.list.rows.indexOf(topRow);
      state.top = { id: topRow.id, time: topRow.time, index, offset: this.#getRowRect(topRow)?.top ?? 0 };
    }
    return state;
  }

  /** Shows on each mounted row whether it is read, starred and current. */
  updateRowStates() {
    for (const [row, element] of this.#scroller.mountedRows) {
      if (row.kind === "story") this.displayed.renderer.updateMarks(element);
      if (row.kind !== "day") updateAttribute(element, "aria-current", row === this.currentRow);
    }
  }

  /**
   * Returns the mounted row that `target` is in, or undefined.
   * @param {EventTarget | null} target
   */
  findRowContaining(target) {
    if (!(target instanceof Element)) return undefined;
    // Stories are matched by id, because `target` can be in a pre-rendered card that has been replaced.
    const id = target.closest("article[data-id]")?.getAttribute("data-id");
    for (const [row, element] of this.#scroller.mountedRows) {
      if (row.kind === "story" ? row.id === id : element.contains(target)) return row;
    }
    return undefined;
  }

  /**
   * Returns the row that shortcuts act on: the current row if it is visible, or else the first visible story or burst.
   */
  getTargetRow() {
    if (this.#isRowVisible(this.currentRow)) return this.currentRow;
    return this.#getVisibleRows().find((row) => row.kind !== "day");
  }

  /**
   * Returns the index of the story or burst after or before the current row, or -1. If `targetRow` is not the current
   * row, returns its own index.
   * @param {Row} targetRow
   * @param {1 | -1} direction
   */
  async #findAdjacentIndex(targetRow, direction) {
    const { list } = this.displayed;
    const targetIndex = list.rows.indexOf(targetRow);
    if (targetRow !== this.currentRow) return targetIndex;
    if (direction > 0) return list.findIndex((row) => row.kind !== "day", targetIndex + 1);
    return list.rows.findLastIndex((row, index) => index < targetIndex && row.kind !== "day");
  }

  /** @param {1 | -1} direction */
  async selectAdjacentRow(direction) {
    const { list } = this.displayed;
    const targetRow = this.getTargetRow();
    if (!targetRow) return;
    const index = await this.#findAdjacentIndex(targetRow, direction);
    if (index >= 0 && list === this.displayed.list) await this.#selectRow(list.rows[index]);
  }

  /**
   * Opens the next or previous story, expanding a burst to reach it.
   * @param {1 | -1} direction
   */
  async openAdjacentStory(direction) {
    const { list } = this.displayed;
    const targetRow = this.getTargetRow();
    if (!targetRow) return;
    let index = list.rows.indexOf(targetRow);
    if (targetRow.kind !== "burst") index = await this.#findAdjacentIndex(targetRow, direction);
    if (index < 0 || list !== this.displayed.list) return;
    if (list.rows[index].kind === "burst") {
      const storyCount = list.expandBurst(index);
      if (direction < 0) index += storyCount - 1;
    }
    await this.#openStory(list.rows[index], { scrollToTop: true });
  }

  /**
   * Opens or closes a story, or expands a burst.
   * @param {Row} row
   */
  async toggleRow(row) {
    const { list, renderer } = this.displayed;
    if (row.kind === "burst") {
      const offset = this.#getRowRect(row)?.top;
      list.expandBurst(list.rows.indexOf(row));
      await this.#selectRow(row.stories[0], offset);
    } else if (row.kind === "story" && row.isOpen && renderer.layout !== "expanded") {
      this.#closeStory(row);
      await this.#selectRow(row);
    } else {
      await this.#openStory(row, { scrollToTop: false });
    }
  }

  /** Scrolls down within the open story, or opens the next story if its end is visible. */
  async pageForward() {
    const row = this.currentRow;
    const isReading = row?.kind === "story" && row.isOpen && this.#isRowVisible(row);
    const viewportBottom = getViewportBottom();
    if (isReading && (this.#getRowRect(row)?.bottom ?? 0) > viewportBottom) {
      scrollBy(0, (viewportBottom - getViewportTop()) * 0.9);
    } else {
      await this.openAdjacentStory(1);
    }
  }

  /**
   * Opens a story, closes any other, marks it read if it loaded, and prefetches the next.
   * @param {Row} row
   * @param {{scrollToTop: boolean}} options without `scrollToTop`, a row in the upper half of the viewport stays where
   *   it is
   */
  async #openStory(row, { scrollToTop }) {
    if (row.kind !== "story") return;
    const { displayed } = this;
    const { list, renderer } = displayed;
    const item = await renderer.loadItem(row.id, "bodies");
    if (displayed !== this.displayed) return;

    const top = this.#getRowRect(row)?.top ?? Infinity;
    for (const otherRow of list.rows) {
      if (otherRow.kind === "story" && otherRow.isOpen) this.#closeStory(otherRow);
    }
    row.isOpen = true;
    const card = this.#getCollapsibleCard(row);
    if (card) renderer.openCard(card, item);
    if (item) this.#model.editor.markRead([row.id]);
    await this.#selectRow(row, scrollToTop || top >= innerHeight / 2 ? 0 : top);

    const nextRow = list.rows[list.rows.indexOf(row) + 1];
    if (nextRow?.kind === "story") renderer.loadItem(nextRow.id, "bodies");
  }

  /** @param {StoryRow} row */
  #closeStory(row) {
    row.isOpen = false;
    const card = this.#getCollapsibleCard(row);
    if (card) this.displayed.renderer.closeCard(card);
  }

  /**
   * Returns undefined if the row is not mounted, or the layout keeps every card open.
   * @param {StoryRow} row
   */
  #getCollapsibleCard(row) {
    return this.displayed.renderer.layout === "expanded" ? undefined : this.#scroller.mountedRows.get(row);
  }

  /**
   * Scrolls `row` into view, makes it current and focuses it.
   * @param {Row} row
   * @param {number} [offset] its distance from the top of the viewport; by default the page scrolls as little as
   *   possible
   */
  async #selectRow(row, offset) {
    const rect = this.#getRowRect(row);
    const preferredOffset = offset ?? (rect ? Math.min(rect.top, getViewportBottom() - rect.height) : 0);
    const scrollPadding = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    const minOffset = Math.min(getViewportTop(), scrollPadding);
    const index = this.displayed.list.rows.indexOf(row);
    if (!(await this.#scroller.jumpToRow(this.displayed, index, Math.max(preferredOffset, minOffset)))) return;
    this.#setCurrentRow(row);
    findElement(".title a, .burst button", this.#scroller.mountedRows.get(row))?.focus({ preventScroll: true });
  }

  /** @param {Row | undefined} row */
  #setCurrentRow(row) {
    this.currentRow = row;
    this.updateRowStates();
  }

  /**
   * Returns undefined if the row is not mounted.
   * @param {Row | undefined} row
   */
  #getRowRect(row) {
    return row ? this.#scroller.mountedRows.get(row)?.getBoundingClientRect() : undefined;
  }

  /** @param {Row | undefined} row */
  #isRowVisible(row) {
    const rect = this.#getRowRect(row);
    return rect !== undefined && rect.bottom > getViewportTop() + 1 && rect.top < innerHeight;
  }

  #getVisibleRows() {
    return [...this.#scroller.mountedRows.keys()].filter((row) => this.#isRowVisible(row));
  }

  async #prefetchRows() {
    const { list, renderer } = this.displayed;
    if (!renderer.allowsPrefetch) return;
    const lastMountedRow = [...this.#scroller.mountedRows.keys()].at(-1) ?? list.rows[0];
    const start = list.rows.lastIndexOf(lastMountedRow) + 1;
    await list.loadRows(start + PREFETCH_ROW_COUNT);
    renderer.prefetchCards(list.rows.slice(start, start + PREFETCH_ROW_COUNT));
  }

  /** Returns the NAME of the `ending-NAME` template for the footer, or "" for none. */
  #getFooterTemplate() {
    const { view, list } = this.displayed;
    if (list.hasFailed) return "failed";
    if (list.rows.length === 0) return view.emptyTemplate;
    return list.rows.length > 1 ? "end" : "";
  }

  #updateFooter() {
    const { isAtEnd } = this.#scroller;
    const name = this.#getFooterTemplate();
    this.#footer.hidden = !isAtEnd;
    if (name && isAtEnd && !this.#footer.hasChildNodes()) this.#footer.append(cloneTemplate(`ending-${name}`));
  }

  /** Marks the stories that have left the top of the viewport, if `markOnScroll` is set. */
  #markScrolledRowsRead() {
    const [topRow] = this.#getVisibleRows();
    if (!topRow) return;
    const previousTopRow = this.#previousTopRow;
    this.#previousTopRow = topRow;
    if (!previousTopRow || !settings.markOnScroll) return;
    const { rows } = this.displayed.list;
    this.#model.editor.markRead(getStoryIds(rows.slice(rows.indexOf(previousTopRow), rows.indexOf(topRow))));
  }
}
