// The health page, and the banner for an overdue run.

import { formatCount } from "../util/format.js";
import { formatRelativeTime, getUnixTime } from "../views/calendar.js";
import { formatRoute } from "../views/route.js";
import { createElement, renderInlineCode } from "./dom.js";
import { hideBanner, showBanner } from "./notices.js";

const HEALTHY_STATUSES = ["ok", "new", "quiet", "paused", "dormant"];

/** @param {{status: string}} feed */
export const isUnhealthy = ({ status }) => !HEALTHY_STATUSES.includes(status);

/**
 * Shows the banner if the next run is overdue, and hides it otherwise.
 * @param {Manifest} manifest
 */
export function updateOverdueBanner({ lastRun, overdueAt, access }) {
  if (lastRun === null || overdueAt === null || getUnixTime() < overdueAt) {
    hideBanner("overdue");
    return;
  }
  const lastChecked = `Feeds were last checked ${formatRelativeTime(lastRun)}.`;
  // A public river has no health page, and its visitors cannot restart the timer.
  if (access === "public") {
    showBanner("overdue", lastChecked);
    return;
  }
  const cause = navigator.onLine ? "A run is overdue, so the timer may have stopped." : "You are offline.";
  showBanner("overdue", `${lastChecked} ${cause} `, createElement("a", { href: "#/health" }, "See health"));
}

/** @param {Feed} feed */
function renderFeedHealth(feed) {
  const { id, title, status, message, advice, lastSuccess } = feed;
  const listItem = createElement(
    "li",
    { "data-status": status },
    createElement("a", { href: formatRoute({ view: "feed", name: id }), dir: "auto" }, title),
    createElement("span", {}, lastSuccess === null ? "never fetched" : `fetched ${formatRelativeTime(lastSuccess)}`),
    createElement("span", { class: isUnhealthy(feed) ? "label warning" : "label" }, status),
  );
  for (const text of [message, advice]) {
    if (text) listItem.append(createElement("p", {}, ...renderInlineCode(text)));
  }
  return listItem;
}

/** @param {import("../data/river.js").River} river */
export function renderHealthPage({ manifest: { feeds, lastRun }, catalog }) {
  const totals = `${formatCount(feeds.length, "feed")} and ${formatCount(catalog.riverOrder.length, "item")}`;
  const lastChecked = lastRun === null ? "No run has fetched them yet" : `Last checked ${formatRelativeTime(lastRun)}`;
  const elements = [createElement("p", { class: "lede" }, `${totals}. ${lastChecked}.`)];
  const feedsByHeading = {
    "Needs attention": feeds.filter(isUnhealthy),
    Resting: feeds.filter((feed) => !isUnhealthy(feed) && feed.status !== "ok"),
    Working: feeds.filter((feed) => feed.status === "ok"),
  };
  for (const [heading, group] of Object.entries(feedsByHeading)) {
    if (!group.length) continue;
    elements.push(
      createElement("h2", { class: "day" }, `${heading} · ${group.length}`),
      createElement("ul", { class: "directory" }, ...group.map(renderFeedHealth)),
    );
  }
  return elements;
}
