// The confirmation dialog for removing a feed.

import { findDialog, findElement } from "../theme/js/ui/dom.js";

/**
 * Resolves to true if the user confirms.
 * @param {string} feedTitle
 * @returns {Promise<boolean>}
 */
export function confirmRemoval(feedTitle) {
  const dialog = findDialog("confirm");
  findElement("bdi", dialog).textContent = feedTitle;
  for (const button of dialog.querySelectorAll("button")) button.onclick = () => dialog.close(button.value);
  // Escape leaves `returnValue` unchanged, so it would repeat the previous answer.
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "remove");
  });
}
