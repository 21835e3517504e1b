// Sends marks to another device in a link or a QR code, and receives them from such a link.

import { siteKeys } from "../../js/data/files.js";
import { baseUrl, loadPairing, updatePairing } from "../../js/data/pairing.js";
import { createElement, findDialog, findElement } from "../../js/ui/dom.js";
import { showToast } from "../../js/ui/notices.js";
import { decodeBase64, encodeBase64 } from "../../js/util/encoding.js";
import { formatCount } from "../../js/util/format.js";
import { compressMarks, decompressMarks } from "../marks-file.js";
import { condenseReadMarks } from "../marks/condense.js";
import { getSync } from "../sync/sync.js";

/** The longest link whose QR code a phone's camera can read from a screen. */
const MAX_QR_CODE_LENGTH = 1700;
/** The longest link that mail and messaging apps keep intact. */
const MAX_LINK_LENGTH = 30_000;

/** @typedef {import("../../js/model.js").Model} Model */
/**
 * Each is undefined if it would be too long. `qrCodeLink` may hold only the stars.
 * @typedef {{link?: string, qrCodeLink?: string}} HandoffLinks
 */

/**
 * @param {MarksData} marks
 * @param {string} riverId
 */
async function createMarksLink(marks, riverId) {
  const base64 = encodeBase64(await compressMarks(marks, riverId));
  const base64Url = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const keyParam = siteKeys ? `key=${loadPairing().keys[0]}&` : "";
  return `${baseUrl}#${keyParam}marks=${base64Url}`;
}

/**
 * @param {Model} model
 * @returns {Promise<HandoffLinks>}
 */
async function createHandoffLinks(model) {
  const riverId = model.river.manifest.river;
  const marks = await getSync(model).collectOutgoingMarks();
  let link = await createMarksLink(marks, riverId);
  if (link.length > MAX_LINK_LENGTH) link = await createMarksLink(condenseReadMarks(marks, model), riverId);
  if (link.length <= MAX_QR_CODE_LENGTH) return { link, qrCodeLink: link };
  const starsLink = await createMarksLink({ stars: marks.stars, copies: marks.copies }, riverId);
  const hasStars = Object.keys(marks.stars ?? {}).length > 0;
  return {
    link: link.length <= MAX_LINK_LENGTH ? link : undefined,
    qrCodeLink: hasStars && starsLink.length <= MAX_QR_CODE_LENGTH ? starsLink : undefined,
  };
}

/** @param {HandoffLinks} links */
function getInstructions({ link, qrCodeLink }) {
  if (link && link === qrCodeLink) return "Scan the code with the other device, or open the link there.";
  const aboutCode = qrCodeLink ? "The code has room only for your stars." : "Your marks do not fit in a QR code.";
  const aboutLink = link ? "The link has everything." : "They are too many for a link, so use Export marks.";
  return `${aboutCode} ${aboutLink}`;
}

/** @param {string} link */
async function renderQrCode(link) {
  /** @type {{generate: Function}} */
  const { generate } = await import("../vendor/lean-qr.js");
  const canvas = createElement("canvas", { role: "img", "aria-label": "QR code of the link" });
  generate(link).toCanvas(canvas, { off: [255, 255, 255] });
  return canvas;
}

/**
 * Returns false if access is denied, or there is no Clipboard API, as on plain http.
 * @param {string} text
 */
async function copyToClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {HandoffLinks} links
 * @param {() => void} onConfirm called when the user confirms that the marks arrived
 */
async function showHandoffDialog(links, onConfirm) {
  const { link, qrCodeLink } = links;
  const linkInput = /** @type {HTMLInputElement} */ (findElement("#handoff-link"));
  const copyButton = findElement("#handoff-copy");
  const doneButton = findElement("#handoff-done");
  const status = findElement("#handoff-said");
  findElement("#handoff-how").textContent = getInstructions(links);
  findElement("#handoff-code").replaceChildren(qrCodeLink ? await renderQrCode(qrCodeLink) : "");
  linkInput.value = link ?? "";
  linkInput.hidden = !link;
  copyButton.hidden = !link;
  doneButton.hidden = !link && !qrCodeLink;
  status.textContent = "";
  copyButton.onclick = async () => {
    linkInput.select();
    status.textContent = (await copyToClipboard(linkInput.value)) ? "Copied." : "Copy the selected link.";
  };
  doneButton.onclick = () => {
    onConfirm();
    findDialog("handoff").close();
  };
  findDialog("settings").close();
  findDialog("handoff").showModal();
}

/**
 * @param {Model} model
 * @param {import("./unsynced-stars.js").UnsyncedStarsWarning} starsWarning
 */
export function bindHandoffButton(model, starsWarning) {
  findElement("#send").onclick = async () => {
    // A star that is set after this point may not be in the link.
    const newestStamp = starsWarning.getNewestStamp();
    try {
      await showHandoffDialog(await createHandoffLinks(model), () => starsWarning.dismissUpTo(newestStamp));
    } catch {
      findElement("#transfer").textContent =
        "The link could not be made. You may be offline; Export marks still works.";
    }
  };
}

/**
 * Returns undefined if `base64` is not a compressed marks file.
 * @param {string} base64
 */
async function decodeLinkMarks(base64) {
  try {
    return await decompressMarks(decodeBase64(base64));
  } catch {
    return undefined;
  }
}

/**
 * If a link has brought marks, asks whether to merge them. Anyone can send a link, so they are never merged unasked.
 * @param {Model} model
 * @param {() => void} onMerge
 */
export async function promptForLinkMarks({ river, store, starState }, onMerge) {
  const encodedMarks = loadPairing().marks;
  if (!encodedMarks) return;
  const marks = await decodeLinkMarks(encodedMarks);
  if (marks?.river !== river.manifest.river) {
    updatePairing({ marks: undefined });
    showToast(marks ? "That link’s marks are another river’s." : "That link was cut short, so it gave no marks.");
    return;
  }
  const starCount = Object.values(marks.stars ?? {}).filter(([isStarred]) => isStarred).length;
  findElement("#handed-what").textContent =
    `This link brings marks from another device, with ${formatCount(starCount, "star")}.`;
  const dialog = findDialog("handed");
  dialog.onclose = async () => {
    if (dialog.returnValue === "add") {
      await store.recordChange(marks);
      showToast(`Merged. You now have ${formatCount(starState.idsByStory.size, "star")}.`);
      onMerge();
    }
    updatePairing({ marks: undefined });
  };
  dialog.showModal();
}
