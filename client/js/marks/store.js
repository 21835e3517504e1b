// Persists marks in this browser as an append-only log, so that no tab can overwrite another tab's changes.

import { tryStorage } from "../util/storage.js";
import { Marks, isEmptyDelta } from "./marks.js";

const OBJECT_STORE_NAME = "changes";
const COMPACTION_THRESHOLD = 100;

const createRandomId = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/**
 * Returns the stored device id, creating it on the first call. Throws if storage is unavailable.
 * @returns {string}
 */
function loadDeviceId() {
  localStorage["riverlet:device"] ??= createRandomId();
  return localStorage["riverlet:device"];
}

/** Dispatches "change" with the delta of each merge, and "saveerror" when a change could not be stored anywhere. */
export class MarkStore extends EventTarget {
  marks = new Marks();
  deviceId = tryStorage(loadDeviceId) ?? createRandomId();
  /** The name of the database and the channel, and the prefix of the journal's keys. */
  #storageName;
  #channel;
  /** @type {Promise<IDBDatabase> | undefined} */
  #database;

  /** @param {string} riverId */
  constructor(riverId) {
    super();
    this.#storageName = `riverlet-marks:${riverId}`;
    this.#channel = new BroadcastChannel(this.#storageName);
    this.#channel.onmessage = (event) => this.#mergeWithoutSaving(event.data);
  }

  createStamp() {
    return this.marks.createStamp(this.deviceId, Date.now());
  }

  /**
   * Merges in the log and any journal entries that a closed tab left. Compacts them into one log entry if needed.
   * @param {(marks: Marks) => void} [removeMarks] forces the compaction, and removes marks from its result
   */
  async loadStoredMarks(removeMarks) {
    const journalPrefix = `${this.#storageName}:`;
    const journal =
      tryStorage(() => Object.entries(localStorage).filter(([key]) => key.startsWith(journalPrefix))) ?? [];
    const storedMarks = new Marks();
    for (const [, json] of journal) tryStorage(() => storedMarks.mergeData(JSON.parse(json)));
    try {
      await this.#runTransaction((log) => {
        const request = log.getAll();
        request.onsuccess = () => {
          for (const change of request.result) storedMarks.mergeData(change);
          if (request.result.length < COMPACTION_THRESHOLD && !journal.length && !removeMarks) return;
          removeMarks?.(storedMarks);
          log.clear();
          log.add(storedMarks.toJSON());
        };
      });
      for (const [key] of journal) localStorage.removeItem(key);
    } catch {
      // IndexedDB is unavailable, so the entries stay in the journal.
    }
    this.#mergeWithoutSaving(storedMarks.toJSON());
  }

  /**
   * Merges `change` and notifies listeners synchronously. Resolves to false if the change could not be stored.
   * @param {MarksData} change
   */
  async recordChange(change) {
    const delta = this.marks.mergeData(change);
    if (isEmptyDelta(delta)) return true;
    const isSaved = this.#saveDelta(delta);
    this.#channel.postMessage(delta);
    this.#dispatchChange(delta);
    return isSaved;
  }

  /** @param {(delta: MarksData) => void} listener */
  onChange(listener) {
    this.addEventListener("change", (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /**
   * Resolves to true if `delta` was written to the log or the journal.
   * @param {MarksData} delta
   */
  async #saveDelta(delta) {
    // Closing the page can abort a transaction, so the delta first goes to the journal, which is synchronous.
    const journalKey = `${this.#storageName}:${createRandomId()}`;
    const isInJournal = tryStorage(() => {
      localStorage.setItem(journalKey, JSON.stringify(delta));
      return true;
    });
    try {
      await this.#runTransaction((log) => log.add(delta));
      tryStorage(() => localStorage.removeItem(journalKey));
      return true;
    } catch {
      if (isInJournal) return true;
      this.dispatchEvent(new Event("saveerror"));
      return false;
    }
  }

  /** @param {MarksData} data */
  #mergeWithoutSaving(data) {
    const delta = this.marks.mergeData(data);
    if (!isEmptyDelta(delta)) this.#dispatchChange(delta);
  }

  /** @param {MarksData} delta */
  #dispatchChange(delta) {
    this.dispatchEvent(new CustomEvent("change", { detail: delta }));
  }

  /**
   * Resolves when the transaction has committed, and rejects if it was aborted.
   * @param {(log: IDBObjectStore) => void} operation
   */
  async #runTransaction(operation) {
    this.#database ??= new Promise((resolve, reject) => {
      const request = indexedDB.open(this.#storageName, 1);
      request.onupgradeneeded = () => request.result.createObjectStore(OBJECT_STORE_NAME, { autoIncrement: true });
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    try {
      const transaction = (await this.#database).transaction(OBJECT_STORE_NAME, "readwrite", { durability: "strict" });
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
        operation(transaction.objectStore(OBJECT_STORE_NAME));
      });
    } catch (error) {
      // Browsers close the connections of background pages, so the next transaction opens a new one.
      this.#database = undefined;
      throw error;
    }
  }
}
