// Adds feeds from a URL, an OPML file or the suggested starters.

import { showError } from "../errors.js";
import { formatHost } from "../format.js";
import { applyFeedBadge, createElement, findElement } from "../theme/js/ui/dom.js";

/** @typedef {import("../action-queue.js").ActionQueue} ActionQueue */

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function readFileAsBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

/**
 * @param {ActionQueue} actions
 * @param {() => void} onSubscribe called after a feed was added
 */
export function bindSubscribeForm(actions, onSubscribe) {
  const input = /** @type {HTMLInputElement} */ (findElement("#add input"));
  findElement("#add").onsubmit = async (event) => {
    event.preventDefault();
    const url = input.value.trim();
    const isAdded = await actions.sendAction(
      { action: "add", url },
      "Looking for the feed",
      findElement("#add button"),
    );
    if (!isAdded) return;
    // The user may have started to type another URL.
    if (input.value.trim() === url) input.value = "";
    onSubscribe();
  };
}

/** @param {ActionQueue} actions */
export function bindOpmlImport(actions) {
  const input = /** @type {HTMLInputElement} */ (findElement("#import"));
  input.onchange = async () => {
    const file = input.files?.[0];
    if (!file) return;
    try {
      // The bytes are sent undecoded, because the file declares its own encoding.
      const base64 = await readFileAsBase64(file);
      await actions.sendAction({ action: "import", base64 }, `Importing ${file.name}`);
    } catch (error) {
      showError(/** @type {Error} */ (error));
    }
    // Otherwise, choosing the same file again would dispatch no "change" event.
    input.value = "";
  };
}

/**
 * Shows a button for each starter. A button stays until its own feed is added.
 * @param {ActionQueue} actions
 * @param {ManagedRiver["starters"]} starters
 */
export function renderStarters(actions, starters) {
  const section = findElement("#starters");
  section.replaceChildren();
  for (const { title, url } of starters) {
    const button = createElement(
      "button",
      { class: "button" },
      createElement("span", { class: "unseen" }, "Subscribe to"),
      applyFeedBadge(createElement("span", { class: "badge" }), title),
      createElement(
        "span",
        { class: "name" },
        createElement("span", {}, title),
        createElement("small", {}, formatHost(url)),
      ),
    );
    button.onclick = async () => {
      const isAdded = await actions.sendAction({ action: "add", url }, `Subscribing to ${title}`, button);
      if (!isAdded) return;
      if (document.activeElement === button) findElement("#heading").focus();
      button.remove();
      section.hidden = !section.querySelector("button");
    };
    section.append(button);
  }
  section.hidden = false;
}
