// Conversions between text and bytes.

/**
 * Accepts the standard and the URL-safe alphabet, with or without padding. Throws on other input.
 * @param {string} text
 */
export function decodeBase64(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** @param {Uint8Array} bytes */
export const encodeBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** @param {string} text */
export const encodeUtf8 = (text) => new TextEncoder().encode(text);

/** @param {ArrayBuffer | Uint8Array} bytes */
export const parseJsonBytes = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** @param {BodyInit | null} body */
export const decompressGzip = (body) =>
  new Response(new Response(body).body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();

/**
 * Compares by code point, which is the order of UTF-8 bytes and of Rust strings. The `<` operator compares UTF-16 code
 * units instead.
 * @param {string} a
 * @param {string} b
 * @returns {number} negative if `a` sorts first, positive if `b` does, otherwise 0
 */
export function compareCodePoints(a, b) {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}
