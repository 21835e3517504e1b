// The entry point of the repair screen, which edits the selectors of a scraped feed.

import { ActionQueue } from "../action-queue.js";
import { callApi } from "../api.js";
import { clearError, showError } from "../errors.js";
import { formatDateTime, formatSentence, joinDetails } from "../format.js";
import { findElement, renderInlineCode, toHttpUrl } from "../theme/js/ui/dom.js";
import { hideBreadcrumbs, showBreadcrumbs } from "./breadcrumbs.js";
import { Preview } from "./preview.js";
import { EMPTY_SELECTORS, SelectorForm, areSelectorsEqual } from "./selector-form.js";
import { SnapshotFrame } from "./snapshot-frame.js";

const NO_ITEM_SELECTOR_MESSAGE = "That is not part of a list. Click one of the entries that repeat.";
const NO_FIELD_SELECTOR_MESSAGE = "No selector fits that. Click inside one of the items, or pick the item first.";

const feedId = new URLSearchParams(location.search).get("feed") ?? "";
const apiPath = `repair/${encodeURIComponent(feedId)}`;
const snapshotSelect = /** @type {HTMLSelectElement} */ (findElement("#snapshots"));
const presetButtons = findElement("#sources").querySelectorAll("button");

const actions = new ActionQueue(reloadState);
const preview = new Preview(`${apiPath}/preview`, (error) => form.showFieldError(error));
const form = new SelectorForm({
  onInput: handleSelectorsChange,
  onFieldChange() {
    hideBreadcrumbs();
    updateHighlights();
  },
});
const frame = new SnapshotFrame({
  onLoad() {
    updateHighlights();
    frame.scrollToFirstItem();
  },
  onPick(element) {
    showBreadcrumbs(element, pickElement);
    pickElement(element);
  },
  onEscape: () => findElement("#picking :checked").focus(),
});

/**
 * The selectors that the form can be reset to, by the `name` of each button.
 * @type {Record<string, Selectors | null> & {saved: Selectors}}
 */
let presets = { saved: EMPTY_SELECTORS };
/** Picks run in order, because each uses the selectors of those before it. Saving waits for all of them. */
let pickQueue = Promise.resolve();

function updateHighlights() {
  form.showMatchCounts(frame.highlightMatches(form.selectors, form.activeField));
}

/** @param {Selectors | null} selectors */
const matchesForm = (selectors) => selectors !== null && areSelectorsEqual(selectors, form.selectors);

function handleSelectorsChange() {
  updateHighlights();
  for (const button of presetButtons) {
    const preset = presets[button.name] ?? null;
    button.hidden = !preset;
    button.ariaPressed = String(matchesForm(preset));
  }
  findElement("#unsaved").textContent = matchesForm(presets.saved) ? "As in feeds.toml" : "Not saved yet";
  if (snapshotSelect.length)
    preview.requestPreview({ snapshot: snapshotSelect.selectedIndex, selectors: form.selectors });
}

/** @param {Selectors | null} selectors null for the saved selectors */
function fillForm(selectors) {
  form.selectors = selectors ?? presets.saved;
  handleSelectorsChange();
}

/**
 * Asks the server for selectors that match `element`, and puts them in the active field.
 * @param {Element} element
 */
function pickElement(element) {
  const field = form.activeField;
  const target = {
    snapshot: snapshotSelect.selectedIndex,
    field,
    element: Number(element.getAttribute("data-riverlet")),
  };
  clearError();
  pickQueue = pickQueue
    .then(async () => {
      const { selectors } = await callApi(`${apiPath}/pick`, { ...target, selectors: form.selectors });
      if (!selectors.length) throw new Error(field === "item" ? NO_ITEM_SELECTOR_MESSAGE : NO_FIELD_SELECTOR_MESSAGE);
      fillForm({ ...form.selectors, [field]: selectors });
    })
    .catch(showError);
}

function loadSelectedSnapshot() {
  hideBreadcrumbs();
  frame.loadSnapshot(`api/${apiPath}/page?snapshot=${snapshotSelect.selectedIndex}`);
}

/** @param {RepairState} state */
function renderFeedStatus({ title, url, reason, proposal }) {
  document.title = `Repair ${title}`;
  findElement("#heading bdi").textContent = title;
  Object.assign(findElement("#tally"), { textContent: url, href: toHttpUrl(url) ?? "", hidden: !toHttpUrl(url) });
  const status = reason ? `This feed is held. ${formatSentence(reason)}` : "This feed is not held.";
  findElement("#reason").replaceChildren(...renderInlineCode(status));
  findElement("#reason").classList.toggle("held", Boolean(reason));
  if (!proposal && document.activeElement === findElement("#accept")) findElement("#heading").focus();
  findElement("#proposal").hidden = !proposal;
}

/**
 * Lists the snapshots and loads the newest.
 * @param {RepairState["snapshots"]} snapshots
 */
function renderSnapshots(snapshots) {
  const labels = snapshots.map(({ time, good }, i) =>
    joinDetails(i === 0 && "Latest", formatDateTime(time), good ? "worked" : "broke"),
  );
  snapshotSelect.replaceChildren(...labels.map((label) => new Option(label)));
  const hasSnapshots = snapshots.length > 0;
  for (const selector of ["#page .top", "iframe", "#page .hint", "#preview"])
    findElement(selector).hidden = !hasSnapshots;
  findElement("#no-snapshot").hidden = hasSnapshots;
  if (hasSnapshots) loadSelectedSnapshot();
}

async function reloadState() {
  if (!feedId) throw new Error("Choose a feed to repair on the Feeds screen.");
  /** @type {RepairState} */
  const state = await callApi(apiPath);
  renderFeedStatus(state);
  presets = { proposal: state.proposal, saved: state.selectors, blank: EMPTY_SELECTORS };
  renderSnapshots(state.snapshots);
  // The first load shows the proposal, so that the user can review it. Later loads keep what is in the form.
  const workbench = findElement("#workbench");
  if (workbench.hidden) fillForm(state.proposal);
  else handleSelectorsChange();
  workbench.hidden = false;
}

/**
 * @param {Element} button
 * @param {Selectors | null} [selectors] defaults to those in the form
 */
async function saveSelectors(button, selectors) {
  await pickQueue;
  if (selectors) fillForm(selectors);
  await actions.sendAction(
    { action: "selectors", feed: feedId, selectors: form.selectors },
    "Saving the selectors",
    button,
  );
}

snapshotSelect.onchange = () => {
  loadSelectedSnapshot();
  handleSelectorsChange();
};
for (const button of presetButtons) button.onclick = () => fillForm(presets[button.name]);
findElement("#save").onclick = () => saveSelectors(findElement("#save"));
findElement("#accept").onclick = () => saveSelectors(findElement("#accept"), presets.proposal);
addEventListener("beforeunload", (event) => {
  const hasUnsavedEdits = !Object.values(presets).some(matchesForm);
  if (hasUnsavedEdits) event.preventDefault();
});

await reloadState().catch(showError);
findElement("main").ariaBusy = "false";
