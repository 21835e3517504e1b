// Exports the marks to a file, and merges in the marks of a file.

import { createElement, findElement } from "../../js/ui/dom.js";
import { formatCount } from "../../js/util/format.js";
import { parseMarksFile, serializeMarksFile } from "../marks-file.js";

const OBJECT_URL_LIFETIME_MS = 60_000;

/** @typedef {import("../../js/model.js").Model} Model */

/**
 * @param {Model} model
 * @param {import("./unsynced-stars.js").UnsyncedStarsWarning} starsWarning
 */
export function bindExportButton({ store, river, editor }, starsWarning) {
  findElement("#export").onclick = async () => {
    await editor.saveMissingCopies();
    const json = serializeMarksFile(store.marks.toJSON(), river.manifest.river);
    const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    const date = new Date().toISOString().slice(0, 10);
    createElement("a", { href, download: `riverlet-marks-${date}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
    starsWarning.dismissUpTo(starsWarning.getNewestStamp());
  };
}

/**
 * @param {Model} model
 * @param {() => void} onImport called after a valid file was merged
 */
export function bindImportInput({ store, starState }, onImport) {
  /** @type {HTMLInputElement} */
  const input = findElement("#import");
  const status = findElement("#transfer");
  input.onchange = async () => {
    const file = input.files?.[0];
    if (!file) return;
    let marks;
    try {
      marks = parseMarksFile(await file.text());
    } catch (error) {
      status.textContent = `${/** @type {Error} */ (error).message} Nothing was changed.`;
      return;
    } finally {
      input.value = "";
    }
    const isStored = await store.recordChange(marks);
    status.textContent = isStored
      ? `Merged. You now have ${formatCount(starState.idsByStory.size, "star")}.`
      : "Merged for now, but this browser could not store them. Keep the file.";
    onImport();
  };
}
