// Schedules and runs syncs: read the sync file, merge it, and write back the marks that it lacks.

import { hasWebCrypto } from "../../js/data/crypto.js";
import { Marks } from "../../js/marks/marks.js";
import { updateSettings } from "../../js/ui/settings.js";
import { sleep } from "../../js/util/async.js";
import { getUnixTime } from "../../js/views/calendar.js";
import { parseMarksFile, serializeMarksFile } from "../marks-file.js";
import { getActiveEndpoint, isEncryptedByServer } from "./endpoint.js";
import { encodeWithinLimit, hasNewMarks, selectOutgoingMarks, selectRetainedMarks } from "./outgoing.js";
import { DecryptionError, decryptSyncFile, encryptSyncFile } from "./sync-file.js";
import { AuthorizationError, hasWeakEtag, readRemoteFile, writeRemoteFile } from "./transport.js";

/** The delay between a change and its sync. Each write to a gist creates a revision, and GitHub rate-limits them. */
const BATCH_DELAYS_MS = { serve: 1000, webdav: 3000, gist: 20_000 };
const RETRY_DELAY_MS = 60_000;
const MAX_WRITE_ATTEMPTS = 6;
const MAX_CONFLICT_BACKOFF_MS = 500;
/** Apache sends a weak ETag for one second after a write. */
const WEAK_ETAG_DELAY_MS = 1100;
const MAX_WEAK_ETAG_RETRIES = 2;

/** @typedef {import("../../js/model.js").Model} Model */
/** @typedef {import("./endpoint.js").Endpoint} Endpoint */

/**
 * Returns the stamps of the stars that were set on this device, oldest first.
 * @param {Model["store"]} store
 */
export function getLocalStarStamps({ marks, deviceId }) {
  const stamps = [];
  for (const [isStarred, stamp] of marks.stars.values()) {
    if (isStarred && stamp.endsWith(`-${deviceId}`)) stamps.push(stamp);
  }
  return stamps.sort();
}

/** Dispatches "change" when its status changes. */
export class Sync extends EventTarget {
  /** The error of the last sync, if it failed. @type {Error | undefined} */
  lastError;
  /** Some marks did not fit in the sync file, and are sent after the next run. */
  isPartial = false;
  #model;
  #timer = 0;
  /** The number of syncs that are running or queued: at most one of each. */
  #pendingCount = 0;
  #lastSync = Promise.resolve(false);
  #isMergingRemote = false;
  /** Counts the store's "change" events. */
  #changeCount = 0;
  /** @type {{shards: MarksData[], marks: Marks} | undefined} */
  #publishedCache;

  /** @param {Model} model */
  constructor(model) {
    super();
    this.#model = model;
    model.store.onChange(() => {
      this.#changeCount++;
      if (!this.#isMergingRemote && !this.isUnauthorized) this.#scheduleSync();
    });
    // A hidden page may be frozen or discarded before the timer fires.
    document.addEventListener("visibilitychange", () => {
      if (document.hidden && this.#timer) this.syncNow();
    });
  }

  /** True while a sync is running, queued or scheduled. */
  get isBusy() {
    return this.#timer !== 0 || this.#pendingCount > 0;
  }

  /** True if the last sync failed in a way that only the user can fix. */
  get isUnauthorized() {
    return this.lastError instanceof AuthorizationError;
  }

  get endpoint() {
    return getActiveEndpoint(this.#model.river.manifest);
  }

  #scheduleSync() {
    const { endpoint } = this;
    if (!endpoint || this.#timer) return;
    this.#timer = setTimeout(() => this.syncNow(), this.lastError ? RETRY_DELAY_MS : BATCH_DELAYS_MS[endpoint.kind]);
    this.dispatchEvent(new Event("change"));
  }

  /** Like `syncNow`, but does nothing while `isUnauthorized` is true. */
  syncIfAuthorized() {
    return this.isUnauthorized ? Promise.resolve(false) : this.syncNow();
  }

  /**
   * Syncs after any sync that is running. Resolves to true if new marks were received. Never rejects: a failure sets
   * `lastError`.
   */
  syncNow() {
    const hasQueuedSync = this.#pendingCount > 1;
    if (hasQueuedSync) return this.#lastSync;
    this.#pendingCount++;
    this.dispatchEvent(new Event("change"));
    this.#lastSync = this.#lastSync.then(() => this.#runSync());
    return this.#lastSync;
  }

  async #runSync() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    try {
      const { endpoint } = this;
      const hasReceivedMarks = endpoint ? await this.#exchangeMarks(endpoint) : false;
      this.lastError = undefined;
      return hasReceivedMarks;
    } catch (error) {
      this.lastError = /** @type {Error} */ (error);
      return false;
    } finally {
      this.#pendingCount--;
      this.dispatchEvent(new Event("change"));
    }
  }

  /**
   * Returns true if new marks were received.
   * @param {Endpoint} endpoint
   */
  async #exchangeMarks(endpoint) {
    if (!endpoint.url) {
      throw new AuthorizationError("This device needs the sync address, which is in the link from `riverlet link`.");
    }
    if (!hasWebCrypto && !isEncryptedByServer(endpoint)) throw new Error("Browsers can encrypt marks only on https.");
    let hasReceivedMarks = false;
    for (let attempt = 0; attempt < MAX_WRITE_ATTEMPTS; attempt++) {
      const remoteFile = await readRemoteFile(endpoint);
      const remoteMarks = await this.#decodeMarks(endpoint, remoteFile.text);
      if (this.#mergeRemoteMarks(remoteMarks)) hasReceivedMarks = true;

      const newestStarStamp = getLocalStarStamps(this.#model.store).at(-1);
      const upload = await this.#prepareUpload(endpoint, remoteMarks);
      if (upload && hasNewMarks(upload.marks, remoteMarks)) {
        if (hasWeakEtag(remoteFile) && attempt < MAX_WEAK_ETAG_RETRIES) {
          await sleep(WEAK_ETAG_DELAY_MS);
          continue;
        }
        const outcome = await writeRemoteFile(endpoint, upload.text, remoteFile);
        if (outcome === "conflict") {
          await sleep(Math.random() * MAX_CONFLICT_BACKOFF_MS);
          continue;
        }
        // Another device may have overwritten this write, which the next sync detects and repairs.
        if (outcome === "unconditional") this.#scheduleSync();
      }
      this.isPartial = upload?.isPartial ?? false;
      updateSettings({ syncedAt: getUnixTime() });
      if (newestStarStamp) updateSettings({ starsSafeUpTo: newestStarStamp });
      return hasReceivedMarks;
    }
    throw new Error(`Another device changed the sync file during each of ${MAX_WRITE_ATTEMPTS} attempts to write it.`);
  }

  /**
   * Merges without scheduling another sync. Returns true if the local marks changed.
   * @param {MarksData} remoteMarks
   */
  #mergeRemoteMarks(remoteMarks) {
    const previousChangeCount = this.#changeCount;
    this.#isMergingRemote = true;
    this.#model.store.recordChange(remoteMarks);
    this.#isMergingRemote = false;
    return this.#changeCount !== previousChangeCount;
  }

  /**
   * Returns undefined if the sync file already has every outgoing and retained mark.
   * @param {Endpoint} endpoint
   * @param {MarksData} remoteMarks
   */
  async #prepareUpload(endpoint, remoteMarks) {
    const outgoing = await this.collectOutgoingMarks(remoteMarks);
    const retained = selectRetainedMarks(await this.#loadPublishedMarks());
    if (!hasNewMarks(outgoing, remoteMarks) && !hasNewMarks(retained, remoteMarks)) return undefined;
    return encodeWithinLimit(outgoing, (marks) => this.#encodeMarks(endpoint, marks), retained);
  }

  /** Returns the merge of the published shards, which is cached until one of them changes. */
  async #loadPublishedMarks() {
    const shards = await this.#model.river.loadPublishedMarks();
    const cache = this.#publishedCache;
    if (cache?.shards.length === shards.length && shards.every((shard, i) => shard === cache.shards[i]))
      return cache.marks;
    this.#publishedCache = { shards, marks: Marks.from(shards) };
    return this.#publishedCache.marks;
  }

  /**
   * Returns the marks and copies that a device with only the site's data lacks.
   * @param {MarksData} [remoteMarks]
   */
  async collectOutgoingMarks(remoteMarks) {
    const { river, store } = this.#model;
    const publishedMarks = await this.#loadPublishedMarks();
    const outgoing = selectOutgoingMarks(store.marks, publishedMarks, river.catalog, remoteMarks);
    for (const [id, copy] of store.marks.copies) {
      if (!store.marks.isStarred(id) || river.catalog.findSequence(id) >= 0) continue;
      if (await river.loadPublishedCopy(id)) continue;
      outgoing.copies ??= {};
      outgoing.copies[id] = copy;
    }
    return outgoing;
  }

  /**
   * @param {Endpoint} endpoint
   * @param {MarksData} marks
   */
  async #encodeMarks(endpoint, marks) {
    const { manifest } = this.#model.river;
    if (isEncryptedByServer(endpoint)) return serializeMarksFile(marks, manifest.river);
    return encryptSyncFile(marks, manifest.river, manifest.sync?.key ?? "");
  }

  /**
   * Returns no marks if the file is empty, or cannot be decrypted with the key of the latest build.
   * @param {Endpoint} endpoint
   * @param {string} text
   * @returns {Promise<MarksData>}
   */
  async #decodeMarks(endpoint, text) {
    if (!text.trim()) return {};
    if (isEncryptedByServer(endpoint)) return parseMarksFile(text);
    const { river } = this.#model;
    const decryptText = () => decryptSyncFile(text, river.manifest.river, river.manifest.sync?.key ?? "");
    try {
      return await decryptText();
    } catch (error) {
      if (!(error instanceof DecryptionError)) throw error;
      // This tab's key may be outdated. The file may be overwritten only if the latest key fails too.
      await river.refreshManifest().catch(() => Promise.reject(error));
    }
    try {
      return await decryptText();
    } catch (error) {
      if (!(error instanceof DecryptionError)) throw error;
      return {};
    }
  }
}

/** @type {Sync | undefined} */
let instance;

/**
 * Returns the page's only `Sync`, creating it on the first call.
 * @param {Model} model
 */
export function getSync(model) {
  instance ??= new Sync(model);
  return instance;
}
