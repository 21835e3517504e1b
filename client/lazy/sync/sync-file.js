// Encrypts and decrypts the sync file that devices share. See docs/sync.md.

import { NONCE_LENGTH, decryptBytes } from "../../js/data/crypto.js";
import { decodeBase64, encodeBase64 } from "../../js/util/encoding.js";
import { compressMarks, decompressMarks } from "../marks-file.js";

const FORMAT_NAME = "riverlet-sync";
const FORMAT_VERSION = 1;

/** The sync file belongs to this river, but is truncated or was encrypted with another key. */
export class DecryptionError extends Error {}

/** @param {string} key in base64 */
const importKey = (key) => crypto.subtle.importKey("raw", decodeBase64(key), "AES-GCM", false, ["encrypt", "decrypt"]);

/**
 * @param {string} riverId
 * @param {string} ciphertext in base64
 */
function serializeEnvelope(riverId, ciphertext) {
  return JSON.stringify({ format: FORMAT_NAME, version: FORMAT_VERSION, river: riverId, sealed: ciphertext });
}

/**
 * Returns the text of a sync file.
 * @param {MarksData} marks
 * @param {string} riverId
 * @param {string} key
 */
export async function encryptSyncFile(marks, riverId, key) {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_LENGTH));
  const plaintext = await compressMarks(marks, riverId);
  const ciphertext = await crypto.subtle.encrypt({ name: "AES-GCM", iv: nonce }, await importKey(key), plaintext);
  const message = new Uint8Array(await new Blob([nonce, ciphertext]).arrayBuffer());
  return serializeEnvelope(riverId, encodeBase64(message));
}

/**
 * Returns the marks in a sync file. Throws `DecryptionError`, or `Error` if it is another kind of file. Messages are
 * for the user.
 * @param {string} text
 * @param {string} riverId
 * @param {string} key
 */
export async function decryptSyncFile(text, riverId, key) {
  let envelope;
  try {
    envelope = JSON.parse(text);
  } catch {
    const envelopePrefix = serializeEnvelope(riverId, "").slice(0, -'"}'.length);
    if (text.startsWith(envelopePrefix)) throw new DecryptionError("The sync file was cut short.");
  }
  if (envelope?.format !== FORMAT_NAME) throw new Error("Another file is at the sync address. It was left as it is.");
  if (envelope.river !== riverId) throw new Error("The sync file belongs to another river. It was left as it is.");
  if (envelope.version !== FORMAT_VERSION) throw new Error("The sync file comes from another version of Riverlet.");
  let plaintext;
  try {
    plaintext = await decryptBytes(await importKey(key), decodeBase64(envelope.sealed));
  } catch {
    throw new DecryptionError("The sync file does not open with this river’s key.");
  }
  return decompressMarks(plaintext);
}
