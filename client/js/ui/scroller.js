// A virtual list: only the rows near the viewport are in the DOM, and two spacers replace the others.

import { createElement } from "./dom.js";

/** How far beyond the viewport rows are mounted, in pixels. */
const OVERSCAN = 600;
/** The minimum number of rows to mount at the start of a list that does not allow prefetching. */
const MIN_ROWS_WITHOUT_PREFETCH = 10;

/**
 * @typedef {{list: import("../views/rows.js").RowList, renderer: import("./row-renderer.js").RowRenderer}} RowSource
 */
/**
 * Row indexes. `end` is exclusive.
 * @typedef {{start: number, end: number}} RowRange
 */
/**
 * Rows that are rendered and ready to be mounted.
 * @typedef {RowRange & {source: RowSource, elementsByRow: Map<Row, HTMLElement>}} RenderedRange
 */

/** Dispatches "update" after rows were mounted or the page was scrolled. */
export class VirtualScroller extends EventTarget {
  /** In document order. @type {Map<Row, HTMLElement>} */
  mountedRows = new Map();
  /** @type {RowSource | undefined} */
  #source;
  /** @type {WeakMap<Row, number>} */
  #measuredHeights = new WeakMap();
  #topSpacer = createElement("div", { class: "spacer" });
  #bottomSpacer = createElement("div", { class: "spacer" });
  /** Incremented by each jump, so that slower work for an earlier position is discarded. */
  #jumpId = 0;
  #isJumping = false;
  #isUpdating = false;
  #needsUpdate = false;

  /** @param {HTMLElement} root */
  constructor(root) {
    super();
    root.append(this.#topSpacer, this.#bottomSpacer);
    for (const type of ["scroll", "resize"]) addEventListener(type, () => this.#updateMountedRows(), { passive: true });
  }

  /** True if the list is complete, and is empty or has its last row mounted. */
  get isAtEnd() {
    const list = this.#source?.list;
    if (!list?.isDone) return false;
    const lastRow = list.rows.at(-1);
    return !lastRow || this.mountedRows.has(lastRow);
  }

  /**
   * Scrolls a row to `offset` pixels below the top of the viewport. Returns false if a later jump superseded this one.
   * @param {RowSource} source
   * @param {number} index -1 for the top of the page
   * @param {number} offset
   * @param {() => void} [beforeCommit] runs just before the mounted rows are replaced
   */
  async jumpToRow(source, index, offset, beforeCommit) {
    const jumpId = ++this.#jumpId;
    const row = source.list.rows[index];
    if (source !== this.#source || !this.mountedRows.has(row)) {
      this.#isJumping = true;
      const top = index < 0 ? 0 : this.#sumHeights(source, 0, index) - offset;
      const { start, end } = await this.#findRange(source, top, top + innerHeight);
      const range = { start: row ? Math.min(start, index) : start, end: Math.max(end, index + 1) };
      const rendered = await this.#renderRange(source, range);
      if (jumpId !== this.#jumpId) return false;
      beforeCommit?.();
      this.#mountRange(rendered);
    }
    this.#isJumping = false;
    const element = this.mountedRows.get(row);
    scrollTo(0, element ? scrollY + element.getBoundingClientRect().top - offset : 0);
    this.#updateMountedRows();
    return true;
  }

  /** Mounts the rows near the viewport. A call during an update makes that update run again. */
  async #updateMountedRows() {
    this.#needsUpdate = true;
    if (this.#isUpdating) return;
    this.#isUpdating = true;
    while (this.#needsUpdate && this.#source && !this.#isJumping) {
      this.#needsUpdate = false;
      const jumpId = this.#jumpId;
      const source = this.#source;
      this.#measureRows();
      const top = -this.#topSpacer.getBoundingClientRect().top;
      const overscan = source.renderer.allowsPrefetch || scrollY !== 0 ? OVERSCAN : 0;
      const range = await this.#findRange(source, top - overscan, top + innerHeight + overscan);
      const rendered = await this.#renderRange(source, range);
      if (jumpId !== this.#jumpId) continue;

      const oldLayout = Array.from(this.mountedRows.values(), (element) => ({
        element,
        rect: element.getBoundingClientRect(),
      }));
      const hasNewRows = this.#mountRange(rendered);
      // Measured heights replace the estimates of the new rows, which can change the range.
      if (hasNewRows) this.#needsUpdate = true;
      // Keep the first visible row where it was.
      const anchor = oldLayout.find(({ element, rect }) => element.isConnected && rect.bottom > 0);
      const shift = anchor ? anchor.element.getBoundingClientRect().top - anchor.rect.top : 0;
      if (Math.abs(shift) > 1 && scrollY > 0) scrollBy(0, shift);
      this.dispatchEvent(new Event("update"));
    }
    this.#isUpdating = false;
  }

  #measureRows() {
    for (const [row, element] of this.mountedRows)
      this.#measuredHeights.set(row, element.getBoundingClientRect().height);
  }

  /**
   * Returns the total height of rows `start` to `end`, estimating those that were never measured.
   * @param {RowSource} source
   * @param {number} start
   * @param {number} end
   */
  #sumHeights({ list: { rows }, renderer }, start, end) {
    let height = 0;
    for (let i = start; i < end; i++) height += this.#measuredHeights.get(rows[i]) ?? renderer.estimateHeight(rows[i]);
    return height;
  }

  /**
   * Returns the rows between two offsets from the start of the list, loading them as needed.
   * @param {RowSource} source
   * @param {number} top
   * @param {number} bottom
   * @returns {Promise<RowRange>}
   */
  async #findRange(source, top, bottom) {
    const { list, renderer } = source;
    const minEnd = renderer.allowsPrefetch ? 1 : MIN_ROWS_WITHOUT_PREFETCH;
    let start = 0;
    let end = 0;
    let rowTop = 0;
    while (rowTop < bottom || end < minEnd) {
      if (end >= list.rows.length) await list.loadRows(end + 1);
      if (end >= list.rows.length) break;
      if (rowTop <= top) start = end;
      rowTop += this.#sumHeights(source, end, end + 1);
      end++;
    }
    return { start, end };
  }

  /**
   * Renders the rows of a range that are not mounted yet, without changing the page.
   * @param {RowSource} source
   * @param {RowRange} range
   * @returns {Promise<RenderedRange>}
   */
  async #renderRange(source, { start, end }) {
    const rows = source.list.rows.slice(start, end);
    const reusable = source === this.#source ? this.mountedRows : new Map();
    const elements = await Promise.all(rows.map((row) => reusable.get(row) ?? source.renderer.renderRow(row)));
    return { source, start, end, elementsByRow: new Map(rows.map((row, i) => [row, elements[i]])) };
  }

  /**
   * Replaces the mounted rows. Returns true if any element was added.
   * @param {RenderedRange} rendered
   */
  #mountRange({ source, start, end, elementsByRow }) {
    this.#measureRows();
    for (const [row, element] of this.mountedRows) {
      if (elementsByRow.get(row) !== element) element.remove();
    }
    let hasNewRows = false;
    let previousElement = this.#topSpacer;
    for (const element of elementsByRow.values()) {
      // Moving a mounted element would take its focus and stop its media.
      if (!element.isConnected) {
        previousElement.after(element);
        hasNewRows = true;
      }
      previousElement = element;
    }
    this.mountedRows = elementsByRow;
    this.#source = source;

    const { list } = source;
    const unloadedHeight = list.isDone ? 0 : 2 * innerHeight;
    this.#topSpacer.style.height = `${this.#sumHeights(source, 0, start)}px`;
    this.#bottomSpacer.style.height = `${this.#sumHeights(source, end, list.rows.length) + unloadedHeight}px`;
    return hasNewRows;
  }
}
