// Shows a snapshot in a sandboxed frame, where no script runs and no link navigates. A click or Enter picks an element.

import { findElement } from "../theme/js/ui/dom.js";
import { findMatches } from "./matches.js";

const PICKABLE_ELEMENTS = "body [data-riverlet]";
const FOCUSABLE_ELEMENTS = "a, area, button, input, select, textarea, summary, [tabindex]";
const MAX_ANNOUNCED_LENGTH = 100;

const FRAME_STYLES = [
  // External style sheets and images are not loaded. In a layer, these defaults yield to the page's remaining styles.
  "@layer { body { margin: 1rem; font: 15px/1.5 system-ui, sans-serif; } }",
  "@layer { svg { max-width: 1.5rem; max-height: 1.5rem; } img { min-width: 1.5rem; min-height: 1.5rem; } }",
  "@layer { img, video { max-width: 10rem; max-height: 6rem; background: #0000000f; } }",
  // Some pages are hidden until a script has run.
  "html, body { visibility: visible !important; opacity: 1 !important; }",
  "* { cursor: crosshair !important; }",
  // Highlights have fixed colours, because they are drawn on the page's colours and not on the theme's.
  "[data-riverlet-item] { outline: 1px dashed #0b8ea3 !important; outline-offset: -1px !important; }",
  "[data-riverlet-match] { outline: 2px solid #0b8ea3 !important; outline-offset: -1px !important; }",
  "[data-riverlet-match] { box-shadow: inset 0 0 0 100vmax #0b8ea322 !important; }",
  "[data-riverlet-cursor] { outline: 2px solid #d9730d !important; outline-offset: -1px !important; }",
].join("\n");

/**
 * Returns true if `element` is visible, and is an image or directly contains text.
 * @param {Element} element
 */
function hasOwnContent(element) {
  if (!element.checkVisibility()) return false;
  if (element.localName === "img") return true;
  return [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim());
}

/** @param {Event} event */
const getPickableTarget = (event) => /** @type {Element} */ (event.target).closest?.(PICKABLE_ELEMENTS) ?? undefined;

export class SnapshotFrame {
  #iframe = /** @type {HTMLIFrameElement} */ (findElement("iframe"));
  #stylesCheckbox = /** @type {HTMLInputElement} */ (findElement("#styled"));
  /** Undefined while a snapshot is loading. @type {Document | undefined} */
  #snapshot;
  /** The element under the pointer or the keyboard cursor. @type {Element | undefined} */
  #cursor;
  /** @type {Map<string, Element[]>} */
  #highlightsByKind = new Map();
  #listeners;

  /** @param {{onLoad: () => void, onPick: (element: Element) => void, onEscape: () => void}} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
    this.#iframe.onload = () => this.#handleLoad();
    this.#stylesCheckbox.onchange = () => this.#applyStylesSetting();
  }

  /** @param {string} url */
  loadSnapshot(url) {
    this.#snapshot = undefined;
    this.#cursor = undefined;
    // Until the listeners are attached, a click would follow a link.
    this.#iframe.inert = true;
    // Unlike setting `src`, this adds no history entry.
    this.#iframe.contentWindow?.location.replace(new URL(url, location.href));
  }

  /**
   * Outlines the items and the matches of `field`. Returns the matches of every field.
   * @param {Selectors} selectors
   * @param {ScrapeField} field
   */
  highlightMatches(selectors, field) {
    const matches = findMatches(this.#snapshot ?? new DocumentFragment(), selectors);
    this.#setHighlights("item", matches.item);
    this.#setHighlights("match", matches[field]);
    return matches;
  }

  /** Scrolls the frame, but not the page around it, if the first item is below its middle. */
  scrollToFirstItem() {
    const { clientHeight, contentWindow } = this.#iframe;
    const top = this.#highlightsByKind.get("item")?.[0]?.getBoundingClientRect().top ?? 0;
    if (top > clientHeight / 2) contentWindow?.scrollBy(0, top - clientHeight / 4);
  }

  /**
   * @param {"item" | "match" | "cursor"} kind
   * @param {Element[]} elements
   */
  #setHighlights(kind, elements) {
    for (const element of this.#highlightsByKind.get(kind) ?? []) element.removeAttribute(`data-riverlet-${kind}`);
    for (const element of elements) element.setAttribute(`data-riverlet-${kind}`, "");
    this.#highlightsByKind.set(kind, elements);
  }

  /** The user can disable the page's styles, because a partial set can make it unreadable or hide its list. */
  #applyStylesSetting() {
    for (const sheet of this.#snapshot?.styleSheets ?? []) sheet.disabled = !this.#stylesCheckbox.checked;
  }

  #handleLoad() {
    const frameWindow = /** @type {Window & typeof globalThis} */ (this.#iframe.contentWindow);
    const snapshot = this.#iframe.contentDocument;
    if (!snapshot || snapshot.URL === "about:blank") return;
    this.#snapshot = snapshot;
    // A constructed style sheet adds no element that a selector could match, and the CSP does not treat it as inline.
    const sheet = new frameWindow.CSSStyleSheet();
    sheet.replaceSync(FRAME_STYLES);
    snapshot.adoptedStyleSheets = [sheet];
    this.#applyStylesSetting();

    for (const type of ["click", "auxclick", "submit", "dragstart"]) {
      frameWindow.addEventListener(type, (event) => event.preventDefault());
    }
    frameWindow.addEventListener("click", (event) => this.#pickElement(getPickableTarget(event)));
    frameWindow.addEventListener("mousemove", (event) => this.#setCursor(getPickableTarget(event)));
    snapshot.documentElement.addEventListener("mouseleave", () => this.#setCursor(undefined));
    frameWindow.addEventListener("keydown", (event) => this.#handleKeyDown(event, snapshot));
    // The frame is one tab stop, however many links the page has.
    for (const element of snapshot.querySelectorAll(FOCUSABLE_ELEMENTS)) element.setAttribute("tabindex", "-1");
    snapshot.documentElement.tabIndex = 0;
    this.#iframe.inert = false;
    this.#listeners.onLoad();
  }

  /** @param {Element | undefined} element */
  #setCursor(element) {
    if (element === this.#cursor) return;
    this.#cursor = element;
    this.#setHighlights("cursor", element ? [element] : []);
  }

  /** @param {Element | undefined} element */
  #pickElement(element) {
    if (element) this.#listeners.onPick(element);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Document} snapshot
   */
  #handleKeyDown(event, snapshot) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const cursor = this.#cursor ?? snapshot.documentElement;
    /** @param {number} position a `Node.DOCUMENT_POSITION_*` flag, relative to the cursor */
    const getElementsAt = (position) =>
      [...snapshot.querySelectorAll(PICKABLE_ELEMENTS)].filter(
        (element) => cursor.compareDocumentPosition(element) & position,
      );
    switch (event.key) {
      case "ArrowDown":
        this.#moveCursor(getElementsAt(Node.DOCUMENT_POSITION_FOLLOWING).find(hasOwnContent));
        break;
      case "ArrowUp":
        this.#moveCursor(getElementsAt(Node.DOCUMENT_POSITION_PRECEDING).findLast(hasOwnContent));
        break;
      case "ArrowLeft":
        this.#moveCursor(cursor.parentElement?.closest(PICKABLE_ELEMENTS));
        break;
      case "ArrowRight":
        this.#moveCursor([...cursor.children].find((child) => child.checkVisibility()));
        break;
      case "Enter":
        this.#pickElement(this.#cursor);
        break;
      case "Escape":
        this.#listeners.onEscape();
        break;
      default:
        return;
    }
    event.preventDefault();
  }

  /**
   * Moves the cursor to `element`, if there is one, and announces it to screen readers.
   * @param {Element | null | undefined} element
   */
  #moveCursor(element) {
    if (!element) return;
    this.#setCursor(element);
    element.scrollIntoView({ block: "nearest" });
    const text = element.textContent?.trim().slice(0, MAX_ANNOUNCED_LENGTH);
    findElement("#cursor").textContent = `${element.localName}: ${text}`;
  }
}
