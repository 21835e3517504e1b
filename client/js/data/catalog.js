// The id, time, feed and flags of every item, in typed arrays indexed by sequence number. See docs/site-data.md.

import { parseJsonBytes } from "../util/encoding.js";
import { loadBytes } from "./files.js";

const BLOCK_SIZE = 4096;
const PACK_SIZES = { cards: 64, bodies: 16 };
const PRESENT_FLAG = 1;
const MUTED_FLAG = 2;
/** Decodes the logarithmic length code of an item. */
const WORD_COUNTS = Float32Array.from({ length: 256 }, (_, code) => 2 ** (code / 8) - 1);

export class Catalog {
  /** Sequence numbers by tag. @type {Map<string, number[]>} */
  tags = new Map();
  /** Sequence numbers by rule name. @type {Map<string, number[]>} */
  rules = new Map();
  /**
   * Maps each member of a story with several items to all of its members, earliest first.
   * @type {Map<number, number[]>}
   */
  stories = new Map();
  /** The items that have left a story. @type {FormerMember[]} */
  formerMembers = [];
  /** The sequence numbers of the published items, newest first. @type {Uint32Array} */
  riverOrder = new Uint32Array(0);
  /** Indexed by feed number, with holes. @type {Feed[]} */
  feeds = [];
  /** @type {BlockHeader[]} */
  #headers = [];
  /** @type {number | undefined} */
  #averageWordCount;
  #ids;
  #flags;
  #lengthCodes;
  /** An open-addressing hash table from id to sequence number plus one. A Map is much slower to fill. */
  #idTable;

  /** @param {Manifest} manifest */
  static async load(manifest) {
    const catalog = new Catalog(manifest);
    const blocks = await Promise.all(manifest.catalog.map((name) => (name ? loadBytes(name) : null)));
    for (const [blockIndex, bytes] of blocks.entries()) {
      if (bytes) catalog.#parseBlock(bytes, blockIndex);
    }
    catalog.#buildIndexes();
    return catalog;
  }

  /** @param {Manifest} manifest */
  constructor(manifest) {
    const size = manifest.arrivals;
    this.size = size;
    this.times = new Uint32Array(size);
    this.feedNumbers = new Uint16Array(size);
    /** 1 for each key of `stories`. Faster than a map lookup. */
    this.hasDuplicates = new Uint8Array(size);
    this.#ids = new Float64Array(size);
    this.#flags = new Uint8Array(size);
    this.#lengthCodes = new Uint8Array(size);
    this.#idTable = new Int32Array(2 ** Math.ceil(Math.log2(size * 2 + 2)));
    for (const feed of manifest.feeds) this.feeds[feed.number] = feed;
  }

  /**
   * @param {ArrayBuffer} bytes
   * @param {number} blockIndex
   */
  #parseBlock(bytes, blockIndex) {
    const view = new DataView(bytes);
    const headerLength = view.getUint32(0, true);
    /** @type {BlockHeader} */
    const header = parseJsonBytes(new Uint8Array(bytes, 4, headerLength));
    this.#headers[blockIndex] = header;

    const { count } = header;
    const firstSequence = blockIndex * BLOCK_SIZE;
    const idsOffset = 4 + headerLength;
    const timesOffset = idsOffset + count * 6;
    const feedsOffset = timesOffset + count * 4;
    const flagsOffset = feedsOffset + count * 2;
    for (let row = 0; row < count; row++) {
      const idOffset = idsOffset + row * 6;
      this.#ids[firstSequence + row] = view.getUint16(idOffset + 4, true) * 2 ** 32 + view.getUint32(idOffset, true);
      this.times[firstSequence + row] = view.getUint32(timesOffset + row * 4, true);
      this.feedNumbers[firstSequence + row] = view.getUint16(feedsOffset + row * 2, true);
    }
    this.#flags.set(new Uint8Array(bytes, flagsOffset, count), firstSequence);
    this.#lengthCodes.set(new Uint8Array(bytes, flagsOffset + count, count), firstSequence);

    this.#addToIndex(this.tags, header.tags, firstSequence);
    this.#addToIndex(this.rules, header.rules, firstSequence);
    this.formerMembers.push(...(header.former ?? []));
    for (const [row, earlierSequence] of header.stories) {
      const members = this.stories.get(earlierSequence) ?? [];
      if (!members.length && this.hasItem(earlierSequence)) members.push(earlierSequence);
      if (this.hasItem(firstSequence + row)) members.push(firstSequence + row);
      this.stories.set(earlierSequence, members).set(firstSequence + row, members);
    }
  }

  /**
   * Adds the published items of one block to `index`.
   * @param {Map<string, number[]>} index
   * @param {Record<string, number[]>} rowsByName
   * @param {number} firstSequence
   */
  #addToIndex(index, rowsByName, firstSequence) {
    for (const [name, rows] of Object.entries(rowsByName)) {
      const sequences = index.get(name) ?? [];
      for (const row of rows) {
        if (this.hasItem(firstSequence + row)) sequences.push(firstSequence + row);
      }
      if (sequences.length) index.set(name, sequences);
    }
  }

  #buildIndexes() {
    const published = this.filterSequences((sequence) => this.hasItem(sequence));
    for (const sequence of published) this.#idTable[this.#findSlot(this.#ids[sequence])] = sequence + 1;
    for (const [sequence, members] of this.stories) {
      if (this.hasItem(sequence) && members.length > 1) this.hasDuplicates[sequence] = 1;
      else this.stories.delete(sequence);
    }
    this.riverOrder = sortDescending(published, this.times);
  }

  /**
   * Returns the slot of `#idTable` that holds `id`, or the empty slot where it belongs.
   * @param {number} id
   */
  #findSlot(id) {
    const mask = this.#idTable.length - 1;
    let slot = id & mask;
    while (this.#idTable[slot] && this.#ids[this.#idTable[slot] - 1] !== id) slot = (slot + 1) & mask;
    return slot;
  }

  /**
   * Returns the sequence number of the published item with this id, or -1.
   * @param {string} id
   */
  findSequence(id) {
    return this.#idTable[this.#findSlot(Number(`0x${id}`))] - 1;
  }

  /** @param {number} sequence */
  getId(sequence) {
    return this.#ids[sequence].toString(16).padStart(12, "0");
  }

  /**
   * Returns true if an item with this sequence number is published.
   * @param {number} sequence
   */
  hasItem(sequence) {
    return (this.#flags[sequence] & PRESENT_FLAG) !== 0;
  }

  /** @param {number} sequence */
  isMuted(sequence) {
    return (this.#flags[sequence] & MUTED_FLAG) !== 0;
  }

  /** @param {number} sequence */
  getFeed(sequence) {
    return this.feeds[this.feedNumbers[sequence]];
  }

  /**
   * Returns the sequence numbers of every item in the same story, including `sequence`.
   * @param {number} sequence
   */
  getStoryMembers(sequence) {
    return this.stories.get(sequence) ?? [sequence];
  }

  /**
   * Returns the approximate number of words in the item.
   * @param {number} sequence
   */
  getWordCount(sequence) {
    return WORD_COUNTS[this.#lengthCodes[sequence]];
  }

  getAverageWordCount() {
    const { riverOrder } = this;
    this.#averageWordCount ??=
      riverOrder.reduce((sum, sequence) => sum + this.getWordCount(sequence), 0) / riverOrder.length;
    return this.#averageWordCount;
  }

  /** @param {number} sequence */
  getTags(sequence) {
    const { tags } = this.#headers[Math.floor(sequence / BLOCK_SIZE)];
    return Object.keys(tags).filter((tag) => tags[tag].includes(sequence % BLOCK_SIZE));
  }

  /**
   * Returns the name of the pack that holds the item, or null if the site omits that pack.
   * @param {number} sequence
   * @param {PackKind} kind
   */
  getPackName(sequence, kind) {
    const header = this.#headers[Math.floor(sequence / BLOCK_SIZE)];
    return header[kind][Math.floor((sequence % BLOCK_SIZE) / PACK_SIZES[kind])];
  }

  /**
   * Returns the elements of `sequences` that satisfy `predicate`, in the same order.
   * @param {(sequence: number) => unknown} predicate
   * @param {ArrayLike<number>} [sequences] defaults to every sequence number, ascending
   */
  filterSequences(predicate, sequences) {
    const matches = new Uint32Array(sequences?.length ?? this.size);
    let matchCount = 0;
    for (let i = 0; i < matches.length; i++) {
      const sequence = sequences ? sequences[i] : i;
      if (predicate(sequence)) matches[matchCount++] = sequence;
    }
    return matches.subarray(0, matchCount);
  }

  /**
   * Returns false if a sequence number of `previous` refers to another item here, as after the database was lost.
   * @param {Catalog} previous
   */
  preservesSequencesOf(previous) {
    if (this.size < previous.size) return false;
    return previous.riverOrder.every(
      (sequence) => !this.hasItem(sequence) || this.#ids[sequence] === previous.#ids[sequence],
    );
  }
}

/**
 * Returns `sequences` sorted by key and then by sequence number, both descending.
 * @param {Uint32Array} sequences
 * @param {Uint32Array} keys indexed by sequence number
 */
export function sortDescending(sequences, keys) {
  // Each pair is packed into 64 bits, because the native integer sort is much faster than a comparator.
  const pairs = new Uint32Array(sequences.length * 2);
  for (let i = 0; i < sequences.length; i++) {
    pairs[2 * i] = sequences[i];
    pairs[2 * i + 1] = keys[sequences[i]];
  }
  new BigUint64Array(pairs.buffer).sort();
  return sequences.map((_, i) => pairs[2 * (sequences.length - 1 - i)]);
}

/**
 * Returns the paths of the feed's folders and of all their ancestors, without duplicates.
 * @param {Feed} feed
 */
export function getEnclosingFolders(feed) {
  /** @type {Set<string>} */
  const paths = new Set();
  for (const folder of feed.folders) {
    const segments = folder.split("/");
    for (let length = 1; length <= segments.length; length++) paths.add(segments.slice(0, length).join("/"));
  }
  return [...paths];
}
