// The form for pasting a pairing link, which an installed app needs because it has no address bar, and the lock screen.

import { LockedError, loadManifest } from "../../js/data/files.js";
import { applyPairingParams, baseUrl, loadPairing, parsePairingFragment } from "../../js/data/pairing.js";
import { cloneTemplate, findElement, renderInlineCode } from "../../js/ui/dom.js";

const BARE_KEY = /^[\w-]{43}$/;

/**
 * Returns true if `link` is another path on this origin, where `rotate` or a change of access mode moves a river.
 * @param {string} link
 */
function isOtherRiverPath(link) {
  return link.startsWith(`${location.origin}/`) && new URL(".", link).pathname !== baseUrl.pathname;
}

/**
 * Returns an error message, or undefined if `key` decrypts the manifest.
 * @param {string} key a stored key
 */
async function verifyKey(key) {
  try {
    await loadManifest();
    if (loadPairing().keys[0] === key) return undefined;
  } catch (error) {
    if (!(error instanceof LockedError)) return "The site cannot be reached. Try again when you are online.";
  }
  return "That key does not open this river. After `rotate`, only the newest link does.";
}

/**
 * Stores the link's parameters and reloads the page. Returns an error message instead if they are not usable.
 * @param {string} link a whole link, its fragment, or only the key
 */
async function applyPastedLink(link) {
  const params = parsePairingFragment(BARE_KEY.test(link) ? `#key=${link}` : link.replace(/^[^#]*/, ""));
  if (!params) return "That link has no key, credential or marks. Copy all of it, with the part after #.";
  const isStored = applyPairingParams(params);
  const key = params.get("key");
  const errorMessage = key ? await verifyKey(key) : undefined;
  if (errorMessage) return errorMessage;
  // Without storage, the URL carries the parameters across the reload.
  if (!isStored) history.replaceState(null, "", `#${params}`);
  location.reload();
  return undefined;
}

/** @param {HTMLElement} form */
export function bindPairingForm(form) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const input = /** @type {HTMLInputElement} */ (findElement("input", form));
    const link = input.value.replace(/\s/g, "");
    if (isOtherRiverPath(link)) {
      location.assign(link);
      return;
    }
    const errorMessage = await applyPastedLink(link);
    input.value = "";
    findElement("[role=status]", form).replaceChildren(...renderInlineCode(errorMessage ?? ""));
  };
}

/**
 * Replaces the page with the parts of the `lock` template that apply to `reason`.
 * @param {LockedError["reason"]} reason
 */
export function showLockScreen(reason) {
  const lockScreen = cloneTemplate("lock");
  for (const part of lockScreen.querySelectorAll("[data-when]")) {
    if (!part.getAttribute("data-when")?.includes(reason)) part.remove();
  }
  delete document.documentElement.dataset.reader;
  document.body.replaceChildren(lockScreen);
  const form = lockScreen.querySelector("form");
  if (form) bindPairingForm(form);
}
