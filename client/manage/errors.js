// The error message of a management screen. Unlike a toast, it stays until it is dismissed.

import { formatSentence } from "./format.js";
import { createElement, findElement, renderInlineCode } from "./theme/js/ui/dom.js";

export function clearError() {
  findElement("#problem").replaceChildren();
}

/** @param {Error} error */
export function showError({ message }) {
  const dismissButton = createElement("button", { class: "icon i-close", "aria-label": "Dismiss" });
  dismissButton.onclick = clearError;
  const paragraph = createElement("p", {}, ...renderInlineCode(formatSentence(message)));
  findElement("#problem").replaceChildren(paragraph, dismissButton);
}
