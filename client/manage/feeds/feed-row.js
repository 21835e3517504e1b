// The row of one feed: its status, its settings and its actions.

import { formatDateTime, formatHost, formatSentence, joinDetails } from "../format.js";
import { applyFeedBadge, cloneTemplate, findElement, renderInlineCode, toHttpUrl } from "../theme/js/ui/dom.js";
import { isUnhealthy } from "../theme/js/ui/health.js";
import { formatCount, formatNumber } from "../theme/js/util/format.js";
import { formatRoute } from "../theme/js/views/route.js";
import { confirmRemoval } from "./confirm.js";

const INTERVAL_LABELS = new Map([
  ["", "as often as it posts"],
  ["15m", "every 15 minutes"],
  ["30m", "every 30 minutes"],
  ["1h", "every hour"],
  ["2h", "every 2 hours"],
  ["6h", "every 6 hours"],
  ["12h", "every 12 hours"],
  ["1d", "every day"],
  ["7d", "every week"],
]);

/**
 * Returns true if the feed is no longer in feeds.toml, but its items are kept.
 * @param {ManagedFeed} feed
 */
export const isRemoved = (feed) => feed.status === "dormant";

/** @param {ManagedFeed} feed */
export const needsAttention = (feed) => isUnhealthy(feed) || (feed.held > 0 && !isRemoved(feed));

/**
 * Returns true if the feed is not fetched until it is resumed.
 * @param {ManagedFeed} feed
 */
const isStopped = ({ status }) => status === "paused" || status === "gone";

/** @param {ManagedFeed} feed */
const getRepairUrl = ({ id }) => `repair.html?${new URLSearchParams({ feed: id })}`;

/**
 * Returns "" if no fetch is scheduled.
 * @param {ManagedFeed} feed
 */
function formatNextFetch({ next_fetch: time }) {
  if (!time) return "";
  return Date.parse(time) > Date.now() ? `next check ${formatDateTime(time)}` : "due to be checked";
}

export class FeedRow {
  element = cloneTemplate("feed");
  #intervalSelect = /** @type {HTMLSelectElement} */ (this.#findPart("[name=every]"));
  #notifyCheckbox = /** @type {HTMLInputElement} */ (this.#findPart("[name=notify]"));
  #actions;
  /** @type {ManagedFeed | undefined} */
  #renderedFeed;

  /** @param {import("../action-queue.js").ActionQueue} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  /**
   * Does nothing if `feed` is the object that was last rendered, as while the user types in the filter.
   * @param {ManagedFeed} feed
   */
  renderValue(feed) {
    if (feed === this.#renderedFeed) return;
    this.#renderedFeed = feed;
    this.#renderSummary(feed);
    this.#renderSettings(feed);
    this.#renderWarning(feed);
    this.#bindControls(feed);
  }

  /** @param {string} selector */
  #findPart(selector) {
    return findElement(selector, this.element);
  }

  /**
   * Hides the link if there is no `url`.
   * @param {string} selector
   * @param {string | null | undefined} url
   */
  #updateLink(selector, url) {
    const link = this.#findPart(selector);
    link.hidden = !url;
    link.setAttribute("href", url ?? "");
  }

  /** @param {ManagedFeed} feed */
  #renderSummary(feed) {
    Object.assign(this.element.dataset, { feed: feed.id, status: feed.status });
    applyFeedBadge(this.#findPart(".badge"), feed.title);
    this.#findPart("b").textContent = feed.title;
    this.#findPart(".place").textContent = joinDetails(
      formatHost(feed.url),
      feed.folders.join(", "),
      feed.scraped && "scraped",
      feed.every && `every ${feed.every}`,
      feed.notify && "notifies",
    );
    const statusLabel = this.#findPart(".label");
    statusLabel.textContent = feed.status === "ok" || isRemoved(feed) ? "" : feed.status;
    statusLabel.classList.toggle("warning", needsAttention(feed));
    this.#findPart(".unread").textContent = feed.unread ? `${formatNumber(feed.unread)} unread` : "";
  }

  /** @param {ManagedFeed} feed */
  #renderSettings(feed) {
    this.#findPart(".facts").textContent = joinDetails(formatCount(feed.total, "item"), formatNextFetch(feed));
    this.#findPart(".address").textContent = feed.url;
    this.#updateLink(".address", toHttpUrl(feed.url));
    this.#updateLink(".items", `../${formatRoute({ view: "feed", name: feed.id })}`);
    this.#updateLink(".mirror", feed.mirror);
    this.#updateLink(".selectors", feed.scraped && !isRemoved(feed) ? getRepairUrl(feed) : undefined);
    this.#renderIntervalOptions(feed.every ?? "");
    this.#notifyCheckbox.checked = feed.notify;

    this.#findPart("[name=pause]").textContent = isStopped(feed) ? "Resume" : "Pause";
    for (const selector of [".controls", "[name=pause]", "[name=remove]"])
      this.#findPart(selector).hidden = isRemoved(feed);
    this.#findPart("[name=refresh]").hidden = isRemoved(feed) || isStopped(feed);
    this.#findPart("[name=return]").hidden = !isRemoved(feed);
  }

  /**
   * Selects `interval`, adding an option for it if it is not a preset.
   * @param {string} interval "" for adaptive
   */
  #renderIntervalOptions(interval) {
    const select = this.#intervalSelect;
    if (select.length > 0 && select.value === interval) return;
    const labels = new Map(INTERVAL_LABELS);
    if (!labels.has(interval)) labels.set(interval, `every ${interval}`);
    select.replaceChildren(...Array.from(labels, ([value, label]) => new Option(label, value)));
    select.value = interval;
  }

  /** @param {ManagedFeed} feed */
  #renderWarning(feed) {
    const needsRepair = feed.scraped && ["held", "broken"].includes(feed.status);
    const hasButtons = needsRepair || feed.held > 0;
    this.#findPart(".concern").hidden = isRemoved(feed) || !(needsAttention(feed) || feed.advice);
    this.#findPart(".message").replaceChildren(...renderInlineCode(formatSentence(feed.message ?? "")));
    this.#findPart(".advice").replaceChildren(...renderInlineCode(feed.advice ?? ""));
    // The buttons replace the commands that the advice names.
    this.#findPart(".advice").hidden = hasButtons;
    this.#findPart(".concern .pager").hidden = !hasButtons;
    this.#updateLink(".repair", needsRepair ? getRepairUrl(feed) : undefined);
    this.#findPart("[name=release]").textContent = `Release ${formatCount(feed.held, "held item")}`;
    for (const button of this.element.querySelectorAll("[name^=release], [name=discard]")) {
      button.toggleAttribute("hidden", !feed.held);
    }
  }

  /** @param {ManagedFeed} feed */
  #bindControls(feed) {
    /**
     * @param {ActionRequest} request
     * @param {string} verb
     * @param {Element} [button]
     */
    const sendAction = (request, verb, button) =>
      this.#actions.sendAction({ feed: feed.id, ...request }, `${verb} ${feed.title}`, button);
    /** By the button's `name`. @type {Record<string, (button: Element) => unknown>} */
    const clickHandlers = {
      refresh: (button) => sendAction({ action: "refresh" }, "Refreshing", button),
      pause(button) {
        if (isStopped(feed)) sendAction({ action: "resume" }, "Resuming", button);
        else sendAction({ action: "pause" }, "Pausing", button);
      },
      return: (button) => sendAction({ action: "add", url: feed.url, feed: undefined }, "Subscribing to", button),
      async remove(button) {
        if (await confirmRemoval(feed.title)) sendAction({ action: "remove" }, "Removing", button);
      },
      release: (button) => sendAction({ action: "release", as_seen: false }, "Releasing", button),
      "release-seen": (button) => sendAction({ action: "release", as_seen: true }, "Releasing", button),
      discard(button) {
        const question = `Discard ${formatCount(feed.held, "held item")} of ${feed.title}? This cannot be undone.`;
        if (confirm(question)) sendAction({ action: "discard" }, "Discarding the held items of", button);
      },
    };
    for (const button of this.element.querySelectorAll("button"))
      button.onclick = () => clickHandlers[button.name](button);
    this.#intervalSelect.onchange = () => sendAction({ action: "every", value: this.#intervalSelect.value }, "Saving");
    this.#notifyCheckbox.onchange = () =>
      sendAction({ action: "notify", value: this.#notifyCheckbox.checked }, "Saving");
  }
}
