// Translates user actions into changes of the marks, and keeps the undo stack.

import { findInheritedMark } from "./inheritance.js";

/** The number of data files over which the database's copies are spread. */
const COPY_SHARD_COUNT = 16;

/**
 * Returns a section in which each of `keys` has `mark`.
 * @template T
 * @param {string[]} keys
 * @param {Stamped<T>} mark
 */
const createSection = (keys, mark) => Object.fromEntries(keys.map((key) => [key, mark]));

export class MarkEditor {
  /** @type {(() => void)[]} */
  #undoStack = [];
  #river;
  #store;
  #readState;
  #starState;

  /**
   * @param {import("../data/river.js").River} river
   * @param {import("./store.js").MarkStore} store
   * @param {import("./read-state.js").ReadState} readState
   * @param {import("./star-state.js").StarState} starState
   */
  constructor(river, store, readState, starState) {
    this.#river = river;
    this.#store = store;
    this.#readState = readState;
    this.#starState = starState;
  }

  /**
   * Sets each of `keys` to `value` under one new stamp.
   * @param {"read" | "stars" | "positions" | "searches" | "silenced"} section
   * @param {string[]} keys
   * @param {boolean | number} value
   */
  setMarks(section, keys, value) {
    this.#store.recordChange({ [section]: createSection(keys, [value, this.#store.createStamp()]) });
  }

  /**
   * Marks the stories of `ids` read, without an undo entry.
   * @param {string[]} ids
   */
  markRead(ids) {
    this.#setStoriesRead(ids, true);
  }

  /**
   * Marks every item of each story, because one read item makes its whole story read.
   * @param {string[]} ids
   * @param {boolean} isRead
   */
  #setStoriesRead(ids, isRead) {
    const { catalog } = this.#river;
    const changedIds = ids.filter((id) => this.#readState.isRead(id) !== isRead);
    const memberIds = changedIds.flatMap((id) => {
      const members = catalog.stories.get(catalog.findSequence(id));
      return members ? members.map((sequence) => catalog.getId(sequence)) : [id];
    });
    if (memberIds.length) this.setMarks("read", memberIds, isRead);
  }

  /**
   * Returns true if the story is read afterwards.
   * @param {string} id
   */
  toggleRead(id) {
    const wasRead = this.#readState.isRead(id);
    this.#setStoriesRead([id], !wasRead);
    this.#undoStack.push(() => this.#setStoriesRead([id], wasRead));
    return !wasRead;
  }

  /**
   * Stars the item, or removes the star from every item of its story. Returns true if the story is starred afterwards.
   * @param {string} id
   */
  toggleStar(id) {
    const starredIds = this.#starState.getStarredIds(id);
    const wasStarred = starredIds !== undefined;
    const changedIds = starredIds ?? [id];
    this.setMarks("stars", changedIds, !wasStarred);
    this.#undoStack.push(() => this.setMarks("stars", changedIds, wasStarred));
    // Asks the browser not to evict this site's storage.
    navigator.storage?.persist?.().catch(() => {});
    return !wasStarred;
  }

  /**
   * Records a range with `endTimes` and a read mark for each of `ids`, as one action.
   * @param {Record<string, number>} endTimes
   * @param {string[]} ids
   */
  recordMarkAll(endTimes, ids) {
    const stamp = this.#store.createStamp();
    this.#store.recordChange({ ranges: { [stamp]: endTimes }, read: createSection(ids, [true, stamp]) });
    this.#undoStack.push(() => {
      this.#store.recordChange({ cancelled: [stamp], read: createSection(ids, [false, this.#store.createStamp()]) });
    });
  }

  /** Marks read each unread story that was read through an item that has left it. */
  inheritReadMarks() {
    const { catalog } = this.#river;
    /** @type {Record<string, Stamped<boolean>>} */
    const read = {};
    for (const former of catalog.formerMembers) {
      if (this.#readState.storyFlags[former.successor]) continue;
      const id = catalog.getId(former.successor);
      const mark = findInheritedMark(this.#store.marks, former, id);
      if (mark) read[id] = mark;
    }
    this.#store.recordChange({ read });
  }

  /**
   * Records a read mark for each unread item in `ids`, and returns their number.
   * @param {string[]} ids
   */
  markAllById(ids) {
    const unreadIds = [...new Set(ids)].filter((id) => !this.#readState.isRead(id));
    this.#setStoriesRead(unreadIds, true);
    if (unreadIds.length) this.#undoStack.push(() => this.#setStoriesRead(unreadIds, false));
    return unreadIds.length;
  }

  /** Returns false if the undo stack is empty. */
  undoLastChange() {
    const revertChange = this.#undoStack.pop();
    if (!revertChange) return false;
    revertChange();
    return true;
  }

  /**
   * Stores a copy of each item in `ids` that is starred and has none. An item that fails to load is skipped, and is
   * retried by the next call.
   * @param {string[]} [ids] defaults to all starred items
   */
  async saveMissingCopies(ids = this.#store.marks.getEnabledKeys("stars")) {
    const { marks } = this.#store;
    const missingIds = ids.filter((id) => marks.isStarred(id) && !marks.copies.has(id));
    /** @type {((id: string) => Promise<ItemCopy | undefined>)[]} */
    const loaders = [(id) => this.#loadCopyFromPack(id), (id) => this.#river.loadPublishedCopy(id)];
    // For many items, the shards of copies take fewer requests than one pack per item.
    if (missingIds.length > COPY_SHARD_COUNT) loaders.reverse();
    /** @type {Record<string, ItemCopy>} */
    const copies = {};
    for (const id of missingIds) {
      for (const loadCopy of loaders) {
        const copy = await loadCopy(id).catch(() => undefined);
        if (!copy) continue;
        copies[id] = copy;
        break;
      }
    }
    this.#store.recordChange({ copies });
  }

  /**
   * @param {string} id
   * @returns {Promise<ItemCopy | undefined>} undefined if the item is not published
   */
  async #loadCopyFromPack(id) {
    const item = await this.#river.loadItem(id, "bodies");
    const { catalog } = this.#river;
    const sequence = catalog.findSequence(id);
    if (!item || sequence < 0) return undefined;
    const feed = catalog.getFeed(sequence);
    /** @type {ItemCopy & Partial<PackedItem>} */
    const copy = { ...item, feed: feed.key, feedTitle: feed.title, time: catalog.times[sequence] };
    delete copy.n;
    delete copy.id;
    return copy;
  }
}
