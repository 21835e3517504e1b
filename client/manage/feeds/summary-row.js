// The row of one pending summary, with its Retry button.

import { createElement } from "../theme/js/ui/dom.js";

/**
 * @param {import("../action-queue.js").ActionQueue} actions
 * @param {string} id of the item
 * @returns {import("./keyed-list.js").KeyedRow<PendingSummary>}
 */
export function createSummaryRow(actions, id) {
  const titleElement = createElement("span", { class: "name", dir: "auto" });
  const retryButton = createElement("button", { class: "button" }, "Retry");
  retryButton.onclick = () => actions.sendAction({ action: "summarize", id }, "Asking for the summary", retryButton);
  return {
    element: createElement("li", { class: "line" }, titleElement, retryButton),
    renderValue({ title }) {
      titleElement.textContent = title;
      retryButton.ariaLabel = `Retry the summary of ${title}`;
    },
  };
}
