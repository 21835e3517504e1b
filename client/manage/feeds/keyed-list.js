// Lists that reuse the element of each key, so that a row stays open and focused when it is rendered again.

import { findElement } from "../theme/js/ui/dom.js";

/**
 * @template T
 * @typedef {{element: HTMLElement, renderValue: (value: T) => void}} KeyedRow
 */

/** @template T */
export class KeyedList {
  /** @type {Map<string, KeyedRow<T>>} */
  #rowsByKey = new Map();
  #getKey;
  #createRow;

  /**
   * @param {(value: T) => string} getKey
   * @param {(key: string) => KeyedRow<T>} createRow
   */
  constructor(getKey, createRow) {
    this.#getKey = getKey;
    this.#createRow = createRow;
  }

  /**
   * Makes `values` the rows of a section, and hides the section if there are none.
   * @param {string} sectionSelector
   * @param {T[]} values
   */
  renderSection(sectionSelector, values) {
    const elements = [];
    for (const value of values) {
      const key = this.#getKey(value);
      const row = this.#rowsByKey.get(key) ?? this.#createRow(key);
      this.#rowsByKey.set(key, row);
      row.renderValue(value);
      elements.push(row.element);
    }
    const list = findElement(`${sectionSelector} ul`);
    const isUnchanged =
      elements.length === list.children.length && elements.every((element, i) => element === list.children[i]);
    if (!isUnchanged) list.replaceChildren(...elements);
    findElement(sectionSelector).hidden = values.length === 0;
  }
}

/**
 * Calls `render`, and then restores the focus. If the focused element is no longer visible, its feed's row or else the
 * heading gets the focus.
 * @param {() => void} render
 */
export function preserveFocus(render) {
  const focusedElement = /** @type {HTMLElement} */ (document.activeElement);
  const feedRow = focusedElement.closest(".feed");
  render();
  if (document.activeElement === focusedElement && focusedElement.checkVisibility()) return;
  const candidates = [focusedElement, feedRow?.querySelector("summary"), findElement("#heading")];
  candidates.find((element) => element?.checkVisibility())?.focus({ preventScroll: true });
}
