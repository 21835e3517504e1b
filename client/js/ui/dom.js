// DOM helpers. None of them parses a string as HTML.

export const EXTERNAL_LINK_ATTRIBUTES = { target: "_blank", rel: "noopener noreferrer" };

/**
 * `querySelector`, typed for an element that the templates provide. Returns null if nothing matches.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export const findElement = (selector, root = document) => /** @type {T} */ (root.querySelector(selector));

/** @param {string} id */
export const findDialog = (id) => /** @type {HTMLDialogElement} */ (findElement(`#${id}`));

/**
 * @param {string} tagName
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function createElement(tagName, attributes, ...children) {
  const element = document.createElement(tagName);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Returns the pieces of `message`, with a `code` element for each span in backticks.
 * @param {string} message
 */
export function renderInlineCode(message) {
  return message.split("`").map((piece, i) => (i % 2 === 1 ? createElement("code", {}, piece) : piece));
}

/**
 * Returns a copy of the first element of the `template` with this id.
 * @param {string} id
 */
export function cloneTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (findElement(`template#${id}`));
  return document.importNode(findElement("*", template.content), true);
}

/**
 * Sets an attribute unless it already has this value.
 * @param {Element} element
 * @param {string} name
 * @param {string | boolean} value
 */
export function updateAttribute(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/**
 * Sets the text unless it is unchanged, so that a live region is not announced again.
 * @param {Element} element
 * @param {string} text
 */
export function updateText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns `url` if its scheme is http or https, and otherwise undefined.
 * @param {string | null | undefined} url
 */
export const toHttpUrl = (url) => (url && /^https?:\/\//i.test(url) ? url : undefined);

/**
 * Like `toHttpUrl`, but also accepts the path of an image that is stored on the site.
 * @param {string | undefined} url
 */
export const toImageUrl = (url) => (url && /^images\/\w+\.\w+$/.test(url) ? url : toHttpUrl(url));

/**
 * Gives `element` the initial and hue of a feed, and returns it. A favicon would need a request to the publisher.
 * @param {HTMLElement} element
 * @param {string} feedTitle
 */
export function applyFeedBadge(element, feedTitle) {
  const letters = [...feedTitle.replace(/^The /, "")];
  const hue = letters.reduce((hash, letter) => (hash * 37 + letter.charCodeAt(0)) % 359, 0);
  element.dataset.initial = letters[0] ?? "";
  element.style.setProperty("--hue", String(hue));
  return element;
}
