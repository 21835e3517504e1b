// Serializes, parses and validates marks files. See docs/marks.md.

import { decompressGzip } from "../js/util/encoding.js";

const FORMAT_NAME = "riverlet-marks";
const FORMAT_VERSION = 1;
const COPY_TEXT_FIELDS = ["title", "url", "image", "author", "excerpt", "warning", "rule", "summary", "why", "content"];

/** @typedef {(value: any) => boolean} Validator */

/** @type {Validator} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
/** @type {Validator} */
const isString = (value) => typeof value === "string";
/** @type {Validator} */
const isBoolean = (value) => typeof value === "boolean";
/** @type {Validator} */
const isSeconds = (value) => typeof value === "number" && value >= 0 && value < 2 ** 32;
/** The first digit is below 9, so that later stamps still fit in 15 digits. @type {Validator} */
const isStamp = (value) => isString(value) && /^[0-8]\d{14}-\S+$/.test(value);
/** @type {Validator} */
const isItemId = (value) => /^[0-9a-f]{12}$/.test(value);

/**
 * @param {any} value
 * @param {Validator} isValid
 */
const isNullishOr = (value, isValid) => value === undefined || value === null || isValid(value);

/**
 * @param {Validator} isElement
 * @returns {Validator}
 */
const createArrayValidator = (isElement) => (value) => Array.isArray(value) && value.every(isElement);

/**
 * @param {Validator} isKey
 * @param {Validator} isValue
 * @returns {Validator}
 */
function createRecordValidator(isKey, isValue) {
  return (record) => isObject(record) && Object.entries(record).every(([key, value]) => isKey(key) && isValue(value));
}

/**
 * @param {Validator} isValue
 * @returns {Validator}
 */
function createMarkValidator(isValue) {
  return (mark) => Array.isArray(mark) && mark.length === 2 && isValue(mark[0]) && isStamp(mark[1]);
}

/** @type {Validator} */
const isEnclosure = (enclosure) => isString(enclosure?.url) && isNullishOr(enclosure.type, isString);

/** @type {Validator} */
const isItemCopy = (copy) =>
  isObject(copy) &&
  isString(copy.feed) &&
  isString(copy.feedTitle) &&
  isSeconds(copy.time) &&
  COPY_TEXT_FIELDS.every((field) => isNullishOr(copy[field], isString)) &&
  isNullishOr(copy.enclosures, createArrayValidator(isEnclosure));

const SECTION_VALIDATORS = {
  ranges: createRecordValidator(isStamp, createRecordValidator(isString, isSeconds)),
  cancelled: createArrayValidator(isStamp),
  read: createRecordValidator(isItemId, createMarkValidator(isBoolean)),
  stars: createRecordValidator(isItemId, createMarkValidator(isBoolean)),
  copies: createRecordValidator(isItemId, isItemCopy),
  positions: createRecordValidator(isItemId, createMarkValidator(isSeconds)),
  searches: createRecordValidator(isString, createMarkValidator(isBoolean)),
  silenced: createRecordValidator(isString, createMarkValidator(isBoolean)),
};

/**
 * @param {MarksData} marks
 * @param {string} riverId
 */
export function serializeMarksFile(marks, riverId) {
  return JSON.stringify({ format: FORMAT_NAME, version: FORMAT_VERSION, river: riverId, ...marks });
}

/**
 * Throws an error with a message for the user if any part of `text` is invalid.
 * @param {string} text
 * @returns {MarksData & {river?: string}}
 */
export function parseMarksFile(text) {
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    throw new Error("That file is not JSON, or it was cut short.");
  }
  if (file?.format !== FORMAT_NAME) throw new Error("That is not a Riverlet marks file.");
  if (file.version !== FORMAT_VERSION) throw new Error("That file comes from another version of Riverlet.");
  for (const [section, isValid] of Object.entries(SECTION_VALIDATORS)) {
    if (!isNullishOr(file[section], isValid)) throw new Error(`That file has an invalid “${section}” section.`);
  }
  return file;
}

/**
 * Returns a gzipped marks file.
 * @param {MarksData} marks
 * @param {string} riverId
 */
export async function compressMarks(marks, riverId) {
  const stream = new Response(serializeMarksFile(marks, riverId)).body?.pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * The inverse of `compressMarks`. Rejects if `bytes` is not a valid, gzipped marks file.
 * @param {BufferSource} bytes
 */
export const decompressMarks = async (bytes) => parseMarksFile(new TextDecoder().decode(await decompressGzip(bytes)));
