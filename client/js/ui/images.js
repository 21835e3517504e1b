// Displays images, decrypting the stored ones if the river is encrypted.

import { loadEncryptedImage, siteKeys } from "../data/files.js";

/** Revokes each object URL after its element has been garbage collected. */
const objectUrls = new FinalizationRegistry(URL.revokeObjectURL);

/**
 * Points `attribute` at the image. Dispatches "error" on `element` if an encrypted image fails to load.
 * @param {Element} element
 * @param {string} attribute `src` or `poster`
 * @param {string} url
 */
export async function setImageSource(element, attribute, url) {
  const storedName = /^images\/(.+)/.exec(url)?.[1];
  if (!siteKeys || !storedName) {
    element.setAttribute(attribute, url);
    return;
  }
  element.removeAttribute(attribute);
  try {
    const objectUrl = URL.createObjectURL(await loadEncryptedImage(storedName));
    objectUrls.register(element, objectUrl);
    element.setAttribute(attribute, objectUrl);
  } catch {
    element.dispatchEvent(new Event("error"));
  }
}
