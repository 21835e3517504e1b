// The most recently loaded build of the site.

import { memoize } from "../util/async.js";
import { Catalog } from "./catalog.js";
import { IncompatibleSiteError, loadJson, loadManifest } from "./files.js";

/** @type {(name: string) => Promise<PackedItem[]>} */
const loadPack = memoize(500, loadJson);
/** @type {(name: string) => Promise<MarksData>} */
const loadMarksShard = memoize(500, loadJson);

/** Dispatches "change" after a newer build has been loaded. */
export class River extends EventTarget {
  /** Incremented when a build assigns existing sequence numbers to other items. */
  generation = 0;
  /** @type {Promise<void> | undefined} */
  #pendingRefresh;

  static async load() {
    const manifest = await loadManifest({ allowCached: true });
    return new River(manifest, await Catalog.load(manifest));
  }

  /**
   * @param {Manifest} manifest
   * @param {Catalog} catalog
   */
  constructor(manifest, catalog) {
    super();
    this.manifest = manifest;
    this.catalog = catalog;
  }

  /** Loads a newer build if there is one. Concurrent calls share one request. */
  refreshManifest() {
    this.#pendingRefresh ??= this.#loadLatestBuild().finally(() => {
      this.#pendingRefresh = undefined;
    });
    return this.#pendingRefresh;
  }

  async #loadLatestBuild() {
    const manifest = await loadManifest();
    if (JSON.stringify(manifest) === JSON.stringify(this.manifest)) return;
    if (manifest.access !== this.manifest.access) {
      throw new IncompatibleSiteError(`The site’s access changed from ${this.manifest.access} to ${manifest.access}`);
    }
    const catalog = await Catalog.load(manifest);
    if (!catalog.preservesSequencesOf(this.catalog)) this.generation++;
    this.manifest = manifest;
    this.catalog = catalog;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Runs `operation`. If it fails and there is a newer build, which may have deleted a file, runs it once more.
   * @template T
   * @param {() => Promise<T>} operation
   */
  async retryOnNewBuild(operation) {
    const { manifest } = this;
    try {
      return await operation();
    } catch (error) {
      await this.refreshManifest();
      if (manifest === this.manifest) throw error;
      return operation();
    }
  }

  /** Returns the shards of the database's marks, without copies. An unchanged shard is the same object each time. */
  loadPublishedMarks() {
    return this.retryOnNewBuild(() => Promise.all(this.manifest.marks.map(loadMarksShard)));
  }

  /**
   * Returns the database's copy of a starred item, or undefined if it has none.
   * @param {string} id
   */
  loadPublishedCopy(id) {
    return this.retryOnNewBuild(async () => {
      const name = this.manifest.copies[id[0]];
      return name ? (await loadMarksShard(name)).copies?.[id] : undefined;
    });
  }

  /**
   * Returns the item, or undefined if it is not published. Falls back to the card if the site omits the body.
   * @param {string} id
   * @param {PackKind} kind
   */
  loadItem(id, kind) {
    return this.retryOnNewBuild(async () => {
      const sequence = this.catalog.findSequence(id);
      if (sequence < 0) return undefined;
      const name = this.catalog.getPackName(sequence, kind) ?? this.catalog.getPackName(sequence, "cards");
      return name ? (await loadPack(name)).find((item) => item.id === id) : undefined;
    });
  }
}
