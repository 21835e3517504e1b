// Derives which stories are starred. A star is stored on one item, and applies to every item of its story.

export class StarState {
  /**
   * The ids that have a star of their own, by story key. Each list starts with its earliest published item.
   * @type {Map<number | string, string[]>}
   */
  idsByStory = new Map();
  /** For each item that was deleted from a story, an item that is still in it. @type {Map<string, number>} */
  #successors = new Map();
  #river;
  #marks;

  /**
   * @param {{catalog: import("../data/catalog.js").Catalog}} river
   * @param {import("./marks.js").Marks} marks
   */
  constructor(river, marks) {
    this.#river = river;
    this.#marks = marks;
    this.recomputeAll();
  }

  recomputeAll() {
    const { catalog } = this.#river;
    const deletedMembers = catalog.formerMembers.filter((former) => former.deleted);
    this.#successors = new Map(deletedMembers.map((former) => [former.id, former.successor]));
    // The unsigned conversion sorts -1, for an unpublished item, last.
    const ids = this.#marks
      .getEnabledKeys("stars")
      .sort((a, b) => (catalog.findSequence(a) >>> 0) - (catalog.findSequence(b) >>> 0));
    this.idsByStory.clear();
    for (const id of ids) this.idsByStory.set(this.#getStoryKey(id), [...(this.getStarredIds(id) ?? []), id]);
  }

  /**
   * Returns the sequence number of the first item of the story, or `id` if no item of the story is published.
   * @param {string} id
   */
  #getStoryKey(id) {
    const { catalog } = this.#river;
    const sequence = catalog.findSequence(id);
    const member = sequence < 0 ? this.#successors.get(id) : sequence;
    return member === undefined ? id : catalog.getStoryMembers(member)[0];
  }

  /**
   * Returns the ids through which the story of `id` is starred, or undefined if it is not starred.
   * @param {string} id
   */
  getStarredIds(id) {
    return this.idsByStory.get(this.#getStoryKey(id));
  }

  /**
   * Returns true if the story of the published item is starred.
   * @param {number} sequence
   */
  isStarred(sequence) {
    return this.idsByStory.has(this.#river.catalog.getStoryMembers(sequence)[0]);
  }
}
