// Loads the river and the marks, and keeps the state derived from them up to date. Does not use the DOM.

import { River } from "./data/river.js";
import { MarkEditor } from "./marks/editor.js";
import { ReadState } from "./marks/read-state.js";
import { StarState } from "./marks/star-state.js";
import { MarkStore } from "./marks/store.js";
import { Calendar } from "./views/calendar.js";

/**
 * @typedef {object} Model
 * @property {River} river
 * @property {MarkStore} store
 * @property {ReadState} readState
 * @property {StarState} starState
 * @property {MarkEditor} editor
 * @property {Calendar} calendar
 */

/** @returns {Promise<Model>} */
export async function loadModel() {
  const river = await River.load();
  const store = new MarkStore(river.manifest.river);
  const mergedShards = new WeakSet();
  async function mergePublishedMarks() {
    for (const shard of await river.loadPublishedMarks().catch(() => [])) {
      if (!mergedShards.has(shard)) store.recordChange(shard);
      mergedShards.add(shard);
    }
  }
  await store.loadStoredMarks();
  await mergePublishedMarks();

  const readState = new ReadState(river, store.marks);
  const starState = new StarState(river, store.marks);
  const editor = new MarkEditor(river, store, readState, starState);
  store.onChange((delta) => {
    readState.applyDelta(delta);
    if (delta.stars) starState.recomputeAll();
    if (delta.read || delta.ranges) editor.inheritReadMarks();
    editor.saveMissingCopies(Object.keys(delta.stars ?? {}));
  });
  river.addEventListener("change", () => {
    readState.recomputeAll();
    starState.recomputeAll();
    editor.inheritReadMarks();
    mergePublishedMarks();
  });
  editor.inheritReadMarks();
  return { river, store, readState, starState, editor, calendar: new Calendar(river.manifest.timezone) };
}
