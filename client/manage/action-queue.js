// Sends actions to the server one at a time, and shows the progress and the result of each.

import { callApi } from "./api.js";
import { clearError, showError } from "./errors.js";
import { createElement, findElement } from "./theme/js/ui/dom.js";
import { hideToast, showToast } from "./theme/js/ui/notices.js";

export class ActionQueue {
  #reloadState;
  #pendingCount = 0;
  #lastAction = Promise.resolve(true);

  /**
   * @param {() => Promise<void>} reloadState renders the screen from the server's state; called when the queue empties
   */
  constructor(reloadState) {
    this.#reloadState = reloadState;
  }

  /** While this is true, rendering the server's state would revert a control that the user has just changed. */
  get hasPendingActions() {
    return this.#pendingCount > 0;
  }

  /**
   * Resolves to true if the action succeeded. Shows the error otherwise.
   * @param {ActionRequest} request
   * @param {string} progressText shown while the action runs
   * @param {Element} [button] ignored until the action ends; `aria-disabled` is used because `disabled` would take its
   *   focus
   */
  async sendAction(request, progressText, button) {
    if (button?.hasAttribute("aria-disabled")) return false;
    button?.setAttribute("aria-disabled", "true");
    clearError();
    this.#pendingCount++;
    this.#lastAction = this.#lastAction.then(() => this.#runAction(request, progressText));
    const hasSucceeded = await this.#lastAction;
    button?.removeAttribute("aria-disabled");
    return hasSucceeded;
  }

  /**
   * @param {ActionRequest} request
   * @param {string} progressText
   */
  async #runAction(request, progressText) {
    hideToast();
    findElement("#working").replaceChildren(createElement("p", { class: "i-refresh" }, `${progressText}…`));
    const response = await callApi("do", request).catch(showError);
    this.#pendingCount--;
    // Reload after a failure too: a control has to revert, and the files may have changed anyway.
    if (!this.hasPendingActions) {
      await this.#reloadState().catch((error) => {
        if (response) showError(error);
      });
    }
    findElement("#working").replaceChildren();
    if (!response) return false;
    showToast(response.message.replaceAll("`", ""));
    return true;
  }
}
