// Toasts, banners, the button that offers new stories, and announcements for screen readers.

import { formatCount } from "../util/format.js";
import { createElement, findElement } from "./dom.js";

const TOAST_DURATION_MS = 8000;

let toastTimer = 0;

/**
 * Replaces the current toast.
 * @param {string} text
 * @param {{canUndo?: boolean}} [options] `canUndo` adds an Undo button
 */
export function showToast(text, { canUndo } = {}) {
  const toast = createElement("p", {}, text);
  if (canUndo) toast.append(createElement("button", { "data-command": "undo" }, "Undo"));
  findElement("#toast").replaceChildren(toast);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, TOAST_DURATION_MS);
}

export function hideToast() {
  findElement("#toast").replaceChildren();
}

/**
 * Shows the button that loads new stories, or removes it if `storyCount` is 0.
 * @param {number} storyCount
 */
export function updateNewStoriesButton(storyCount) {
  const container = findElement("#news");
  const label = formatCount(storyCount, "new story", "new stories");
  if (storyCount === 0) {
    container.replaceChildren();
  } else if (container.textContent !== label) {
    container.replaceChildren(createElement("button", { class: "i-refresh", "data-command": "refresh" }, label));
  }
}

/**
 * Shows a banner, replacing any other with the same name.
 * @param {string} name its class
 * @param {(string | Node)[]} children
 */
export function showBanner(name, ...children) {
  const banner = createElement("p", { class: name }, ...children);
  if (banner.isEqualNode(findElement(`#banners > .${name}`))) return;
  hideBanner(name);
  findElement("#banners").append(banner);
}

/** @param {string} name */
export function hideBanner(name) {
  findElement(`#banners > .${name}`)?.remove();
}

/**
 * Puts `text` in the live region that only screen readers present.
 * @param {string} text
 */
export function announceStatus(text) {
  findElement("#said").textContent = text;
}
