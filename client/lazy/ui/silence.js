// The target of an alert's "silence" link. Mail scanners open links, so nothing changes without a click.

import { cloneTemplate, createElement, renderInlineCode } from "../../js/ui/dom.js";
import { getSync } from "../sync/sync.js";
import { formatSyncStatus } from "./sync-settings.js";

/** @param {string} argument */
const quoteForShell = (argument) => (/^[\w.-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`);

/**
 * Returns the source's name and the command that silences it, or undefined if it is malformed or an unknown feed.
 * @param {string} source `rule:NAME` or `feed:KEY`
 * @param {Manifest} manifest
 */
function describeSource(source, { feeds }) {
  const ruleName = /^rule:(\P{Cc}+)$/u.exec(source)?.[1];
  if (ruleName)
    return { title: `the rule “${ruleName}”`, command: `riverlet rules disable ${quoteForShell(ruleName)}` };
  const feed = feeds.find(({ key }) => source === `feed:${key}`);
  if (feed) return { title: `“${feed.title}”`, command: `riverlet set ${quoteForShell(feed.id)} notify false` };
  return undefined;
}

/** @param {{isSilenced: boolean, isSyncedWithRuns: boolean}} state */
function getExplanation({ isSilenced, isSyncedWithRuns }) {
  if (!isSyncedWithRuns) {
    return "This river has no sync that its runs read, so this page cannot reach them. Run this in the river’s folder:";
  }
  if (isSilenced) return "The first run after a sync stops sending them. The stories still come into the river.";
  return "The stories will still come into the river, and you can undo this here or from Settings.";
}

/**
 * @param {string} source `rule:NAME` or `feed:KEY`
 * @param {import("../../js/model.js").Model} model
 * @returns {PanelRenderer}
 */
export function createSilencePanel(source, model) {
  const { river, store, editor } = model;
  const description = describeSource(source, river.manifest);
  if (!description) return () => [cloneTemplate("ending-missing")];
  const { title, command } = description;
  const sync = getSync(model);
  const heading = createElement("h2", {});
  const explanation = createElement("p", {});
  const commandBlock = createElement("pre", {}, command);
  const button = createElement("button", { class: "button" });
  const status = createElement("p", { role: "status" });

  function updatePanel() {
    const isSyncedWithRuns = Boolean(sync.endpoint && !sync.endpoint.isDeviceOnly);
    const isSilenced = store.marks.isEnabled("silenced", source);
    heading.textContent = isSilenced ? `Alerts from ${title} are silenced` : `Silence alerts from ${title}?`;
    explanation.textContent = getExplanation({ isSilenced, isSyncedWithRuns });
    button.textContent = isSilenced ? "Send them again" : "Silence";
    button.hidden = !isSyncedWithRuns && !isSilenced;
    commandBlock.hidden = isSyncedWithRuns;
    const showsStatus = isSyncedWithRuns && (sync.lastError || store.marks.silenced.has(source));
    status.replaceChildren(...renderInlineCode(showsStatus ? formatSyncStatus(sync) : ""));
  }

  button.onclick = () => {
    editor.setMarks("silenced", [source], !store.marks.isEnabled("silenced", source));
    sync.syncNow();
  };
  sync.addEventListener("change", updatePanel);
  store.onChange((delta) => {
    if (delta.silenced) updatePanel();
  });
  updatePanel();
  const panel = createElement("div", { class: "empty" }, heading, explanation, commandBlock, button, status);
  return () => [panel];
}
