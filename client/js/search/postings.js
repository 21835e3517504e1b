// Reads the search index, fetching only the chunks that can hold the requested terms. See docs/site-data.md.

import { loadBytes, loadJson } from "../data/files.js";
import { memoize } from "../util/async.js";
import { compareCodePoints, encodeUtf8 } from "../util/encoding.js";

/**
 * @typedef {object} Segment
 * @property {string} name
 * @property {number} first the sequence number from which the first gap of a posting list counts
 * @property {string[]} starts the first term of each chunk
 * @property {Set<number>} [staleSequences] edited items, whose current postings are in the patch segment
 */

/** @typedef {{term: string, isPrefix: boolean}} TermLookup */
/** @typedef {(sequence: number, weight: number, followerMask: number, term: string) => void} PostingVisitor */

const textDecoder = new TextDecoder();
const loadDirectory = memoize(40, loadJson);
const loadChunk = memoize(150, async (name) => new Uint8Array(await loadBytes(name)));

class ByteReader {
  /**
   * @param {Uint8Array} bytes
   * @param {number} offset
   */
  constructor(bytes, offset) {
    this.bytes = bytes;
    this.offset = offset;
  }

  /** Reads an unsigned LEB128 integer. */
  readVarint() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.offset++];
      value |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return value;
    }
  }

  /** Skips a length-prefixed field, and returns the offset of its content. */
  skipField() {
    const length = this.readVarint();
    this.offset += length;
    return this.offset - length;
  }
}

/**
 * Returns the segments of the index with their directories loaded. The patch segment, if any, is last.
 * @param {Manifest} manifest
 * @returns {Promise<Segment[]>}
 */
export async function loadSegments({ search, patch }) {
  const entries = patch ? [...search, { first: 0, name: patch }] : search;
  const segments = await Promise.all(
    entries.map(async (entry) => ({ ...entry, ...(await loadDirectory(entry.name)) })),
  );
  if (patch) {
    const staleSequences = new Set(segments.at(-1).items);
    for (const segment of segments.slice(0, -1)) segment.staleSequences = staleSequences;
  }
  return segments;
}

/**
 * Returns the chunks that can hold a matching term.
 * @param {Segment[]} segments
 * @param {TermLookup} lookup
 */
export function findChunks(segments, { term, isPrefix }) {
  const chunks = [];
  for (const segment of segments) {
    let index = segment.starts.findLastIndex((firstTerm) => compareCodePoints(firstTerm, term) <= 0);
    if (index < 0) continue;
    do {
      chunks.push({ segment, name: `${segment.name}-${index}` });
      index++;
    } while (isPrefix && segment.starts[index]?.startsWith(term));
  }
  return chunks;
}

/**
 * Calls `visitPosting` for each current posting of a matching term in one chunk.
 * @param {Uint8Array} bytes
 * @param {Segment} segment
 * @param {TermLookup} lookup
 * @param {PostingVisitor} visitPosting
 */
function scanChunk(bytes, { first, staleSequences }, lookup, visitPosting) {
  const lookupBytes = encodeUtf8(lookup.term);
  const reader = new ByteReader(bytes, 0);
  while (reader.offset < bytes.length) {
    const termOffset = reader.skipField();
    const termBytes = bytes.subarray(termOffset, reader.offset);
    const postingCount = reader.readVarint();
    const gapReader = new ByteReader(bytes, reader.skipField());
    const weightsOffset = reader.offset;
    const followersOffset = weightsOffset + postingCount;
    reader.offset = followersOffset + postingCount;
    if (!lookup.isPrefix && termBytes.length !== lookupBytes.length) continue;
    if (!lookupBytes.every((byte, i) => byte === termBytes[i])) continue;

    const term = textDecoder.decode(termBytes);
    let sequence = first;
    for (let i = 0; i < postingCount; i++) {
      sequence += gapReader.readVarint();
      if (!staleSequences?.has(sequence))
        visitPosting(sequence, bytes[weightsOffset + i], bytes[followersOffset + i], term);
    }
  }
}

/**
 * Fetches the chunks for `lookup`, and returns a function that iterates over the matching postings.
 * @param {Segment[]} segments
 * @param {TermLookup} lookup
 * @returns {Promise<(visitPosting: PostingVisitor) => void>}
 */
export async function loadPostings(segments, lookup) {
  const chunks = findChunks(segments, lookup);
  const contents = await Promise.all(chunks.map(({ name }) => loadChunk(name)));
  return (visitPosting) => {
    for (const [i, { segment }] of chunks.entries()) scanChunk(contents[i], segment, lookup, visitPosting);
  };
}
