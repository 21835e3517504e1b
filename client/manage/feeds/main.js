// The entry point of the Feeds screen.

import { ActionQueue } from "../action-queue.js";
import { callApi } from "../api.js";
import { showError } from "../errors.js";
import { findElement } from "../theme/js/ui/dom.js";
import { formatNumber } from "../theme/js/util/format.js";
import { FeedRow, isRemoved, needsAttention } from "./feed-row.js";
import { FeedFilter } from "./filter.js";
import { KeyedList, preserveFocus } from "./keyed-list.js";
import { createRuleRow } from "./rule-row.js";
import { bindOpmlImport, bindSubscribeForm, renderStarters } from "./subscribe.js";
import { createSummaryRow } from "./summary-row.js";

const actions = new ActionQueue(reloadState);
const filter = new FeedFilter(renderFeeds);
/** @type {KeyedList<ManagedFeed>} */
const feedList = new KeyedList(
  (feed) => feed.id,
  () => new FeedRow(actions),
);
/** @type {KeyedList<ManagedRule>} */
const ruleList = new KeyedList(
  (rule) => rule.name,
  (name) => createRuleRow(actions, name),
);
/** @type {KeyedList<PendingSummary>} */
const summaryList = new KeyedList(
  (summary) => summary.id,
  (id) => createSummaryRow(actions, id),
);
const collator = new Intl.Collator("en", { numeric: true });

/** Sorted by title. @type {ManagedFeed[]} */
let feeds = [];
/** The last state that the server returned. @type {ManagedRiver | undefined} */
let lastState;
/** Incremented by each request for the state, so that the response to an earlier one is discarded. */
let latestRequestId = 0;

function renderFeeds() {
  const matches = filter.filterFeeds(feeds);
  const healthyFeeds = matches.filter((feed) => !needsAttention(feed) && !isRemoved(feed));
  feedList.renderSection("#troubled", matches.filter(needsAttention));
  feedList.renderSection("#following", healthyFeeds);
  feedList.renderSection("#removed", matches.filter(isRemoved));
}

/** @param {ManagedRiver} state */
function renderScreen(state) {
  feeds = state.feeds.toSorted((a, b) => collator.compare(a.title, b.title));
  const subscriptionCount = feeds.filter((feed) => !isRemoved(feed)).length;
  const isEmpty = subscriptionCount === 0;
  document.title = `Feeds · ${state.title}`;
  findElement(".brand").textContent = state.title;
  findElement("#tally").textContent = isEmpty ? "" : formatNumber(subscriptionCount);
  findElement("#welcome").hidden = !isEmpty;
  for (const control of document.querySelectorAll("[data-needs-feeds]")) control.toggleAttribute("hidden", isEmpty);
  if (isEmpty) {
    filter.clearCriteria();
    if (findElement("#starters").hidden) renderStarters(actions, state.starters);
  }
  renderFeeds();
  ruleList.renderSection("#rules", state.rules);
  summaryList.renderSection("#summaries", state.pending_summaries ?? []);
}

/** Fetches and renders the server's state. If the request fails, renders the last state and then rejects. */
async function reloadState() {
  const requestId = ++latestRequestId;
  try {
    const state = await callApi("state");
    if (requestId === latestRequestId) lastState = state;
  } finally {
    if (lastState && !actions.hasPendingActions) {
      // Rows skip an object that they have rendered. A clone makes them revert controls whose action failed.
      const state = structuredClone(lastState);
      preserveFocus(() => renderScreen(state));
    }
  }
}

bindSubscribeForm(actions, () => {
  // The filter could hide the new feed.
  filter.clearCriteria();
  renderFeeds();
});
bindOpmlImport(actions);
const refreshButton = findElement("#refresh");
refreshButton.onclick = () => actions.sendAction({ action: "refresh" }, "Refreshing every feed", refreshButton);
const retryButton = findElement("#summaries .top button");
retryButton.onclick = () => actions.sendAction({ action: "summarize" }, "Asking for the summaries", retryButton);

// A scheduled run, an editor or the repair screen can change the state while this tab is hidden.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) reloadState().catch(showError);
});

await reloadState().catch(showError);
findElement("main").ariaBusy = "false";
