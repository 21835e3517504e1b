// Key derivation and decryption for encrypted rivers, with WebCrypto. See docs/site-data.md.

import { decodeBase64, encodeUtf8 } from "../util/encoding.js";

export const NONCE_LENGTH = 12;

/** False on plain-http origins other than localhost. */
export const hasWebCrypto = Boolean(globalThis.crypto?.subtle);

/**
 * @typedef {object} SiteKeys
 * @property {CryptoKey} dataKey decrypts the site's files
 * @property {(name: string) => Promise<string>} hashImageName returns the name under which an image is published
 * @property {() => Promise<string>} deriveSyncToken returns the bearer token for the sync endpoint of `riverlet serve`
 */

/** @param {ArrayBuffer} bytes */
const encodeHex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * Rejects if `key` is wrong or `message` was modified.
 * @param {CryptoKey} key
 * @param {Uint8Array<ArrayBuffer>} message the nonce followed by the AES-GCM ciphertext
 */
export const decryptBytes = (key, message) =>
  crypto.subtle.decrypt(
    { name: "AES-GCM", iv: message.subarray(0, NONCE_LENGTH) },
    key,
    message.subarray(NONCE_LENGTH),
  );

/** @param {string} label must equal the label that the site was built with */
function getHkdfParams(label) {
  return { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: encodeUtf8(`riverlet 1 ${label}`) };
}

/**
 * @param {string} linkKey the base64 key from a pairing link
 * @returns {Promise<SiteKeys>}
 */
export async function deriveKeys(linkKey) {
  const { subtle } = crypto;
  const rootKey = await subtle.importKey("raw", decodeBase64(linkKey), "HKDF", false, ["deriveKey", "deriveBits"]);
  const hmac = { name: "HMAC", hash: "SHA-256", length: 256 };
  const aes = { name: "AES-GCM", length: 256 };
  const nameKey = subtle.deriveKey(getHkdfParams("name"), rootKey, hmac, false, ["sign"]);
  return {
    dataKey: await subtle.deriveKey(getHkdfParams("seal"), rootKey, aes, false, ["decrypt"]),
    hashImageName: async (name) => encodeHex(await subtle.sign("HMAC", await nameKey, encodeUtf8(name))).slice(0, 16),
    deriveSyncToken: async () => encodeHex(await subtle.deriveBits(getHkdfParams("sync token"), rootKey, 128)),
  };
}
