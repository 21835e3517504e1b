// Shows the items that the server extracts with the selectors in the form.

import { callApi } from "../api.js";
import { formatDateTime, formatSentence, joinDetails } from "../format.js";
import { createElement, findElement } from "../theme/js/ui/dom.js";
import { formatCount, formatNumber } from "../theme/js/util/format.js";

/** @typedef {import("../api.js").ApiError} ApiError */
/** @typedef {{items: PreviewItem[], error?: ApiError}} PreviewResult */

/** @param {PreviewItem} item */
function renderItem({ title, url, published, author, excerpt, known }) {
  return createElement(
    "li",
    {},
    createElement("b", { dir: "auto" }, title || "No title"),
    createElement("span", { class: known ? "label" : "label new" }, known ? "known" : "new"),
    createElement("small", { class: "address" }, url ?? "No link"),
    createElement("small", { class: "byline" }, joinDetails(published && formatDateTime(published), author)),
    createElement("p", { dir: "auto" }, excerpt ?? ""),
  );
}

/** @param {PreviewResult} result */
function formatStatus({ items, error }) {
  if (error?.field) return `The ${error.field} selector is not valid`;
  if (error) return formatSentence(error.message);
  if (!items.length) return "No items found";
  const knownCount = items.filter((item) => item.known).length;
  return `${formatCount(items.length, "item")}, ${formatNumber(knownCount)} already known`;
}

export class Preview {
  #apiPath;
  #onResult;
  /** Undefined if no request is in flight. @type {PreviewRequest | undefined} */
  #latestRequest;

  /**
   * @param {string} apiPath
   * @param {(error?: ApiError) => void} onResult called after each rendered result, with its error if it has one
   */
  constructor(apiPath, onResult) {
    this.#apiPath = apiPath;
    this.#onResult = onResult;
  }

  /**
   * Sends one request at a time, and renders only the result of the latest.
   * @param {PreviewRequest} request
   */
  async requestPreview(request) {
    const isInFlight = this.#latestRequest !== undefined;
    this.#latestRequest = request;
    if (isInFlight) return;

    findElement("#preview").ariaBusy = "true";
    let sentRequest;
    /** @type {PreviewResult} */
    let result;
    do {
      sentRequest = this.#latestRequest;
      result = await callApi(this.#apiPath, sentRequest).catch((error) => ({ items: [], error }));
    } while (sentRequest !== this.#latestRequest);
    this.#latestRequest = undefined;

    findElement("#found").textContent = formatStatus(result);
    findElement("#preview ol").replaceChildren(...result.items.map(renderItem));
    this.#onResult(result.error);
    findElement("#preview").ariaBusy = "false";
  }
}
