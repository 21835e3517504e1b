// Renders the body of an item.

import { EXTERNAL_LINK_ATTRIBUTES, createElement, findElement, toHttpUrl, toImageUrl } from "./dom.js";
import { setImageSource } from "./images.js";

// Published content is already sanitised, but the copy of a starred item can come from any imported file.
const UNSAFE_ELEMENTS =
  "script,style,link,meta,base,iframe,frame,object,embed,form,button,input,select,textarea,dialog,svg,template,noscript,map";
const ALLOWED_ATTRIBUTE =
  /^(href|src|srcset|sizes|poster|alt|title|lang|dir|width|height|colspan|rowspan|scope|start|reversed|value|type|datetime|open|display|kind|srclang|label)$/;
const URL_ATTRIBUTES = ["href", "src", "poster"];
const YOUTUBE_URL =
  /^https?:\/\/(?:(?:www\.|m\.)?youtube(?:-nocookie)?\.com\/(?:watch\?(?:.*&)?v=|embed\/|shorts\/|live\/|v\/)|youtu\.be\/)([\w-]{11})(?![\w-])/;
const HEADINGS = "h1,h2,h3,h4,h5,h6";
const CARD_HEADING_LEVEL = 3;

/**
 * Returns the first audio enclosure that has an http or https URL, or undefined.
 * @param {Item} item
 */
export function findAudioEnclosure(item) {
  return item.enclosures?.find(({ url, type }) => toHttpUrl(url) && type?.startsWith("audio"));
}

/** @param {string} url */
const isSafeUrl = (url) => Boolean(toImageUrl(url)) || /^(mailto:|#|data:image\/)/i.test(url);

/** @param {Element} element */
function sanitizeAttributes(element) {
  const { id } = element;
  for (const { name, value } of [...element.attributes]) {
    const hasUnsafeUrl = URL_ATTRIBUTES.includes(name) && !isSafeUrl(value);
    if (hasUnsafeUrl || !ALLOWED_ATTRIBUTE.test(name)) element.removeAttribute(name);
  }
  // An id could collide with one in the page or in another article.
  if (id) element.setAttribute("data-anchor", id);
}

/** @param {DocumentFragment} root */
function prepareMedia(root) {
  for (const image of root.querySelectorAll("img")) {
    image.setAttribute("loading", "lazy");
    if (!image.hasAttribute("alt")) image.setAttribute("alt", "");
  }
  for (const attribute of ["src", "poster"]) {
    for (const element of root.querySelectorAll(`[${attribute}^="images/"]`)) {
      setImageSource(element, attribute, element.getAttribute(attribute) ?? "");
    }
  }
  for (const media of root.querySelectorAll("audio,video")) Object.assign(media, { controls: true, preload: "none" });
}

/**
 * Opens links in a new tab, and labels those that have no text.
 * @param {DocumentFragment} root
 */
function prepareLinks(root) {
  for (const link of root.querySelectorAll("a[href]")) {
    const href = link.getAttribute("href") ?? "";
    if (!href.startsWith("#")) Object.assign(link, EXTERNAL_LINK_ATTRIBUTES);
    if (!link.textContent?.trim() && !link.querySelector('img:not([alt=""])')) link.ariaLabel = href;
  }
}

/** @param {DocumentFragment} root */
function prepareBlocks(root) {
  for (const block of root.querySelectorAll(`p,li,blockquote,${HEADINGS}`)) {
    if (!block.closest("[dir]")) block.setAttribute("dir", "auto");
  }
  // These scroll horizontally, which keyboard users can do only if they are focusable.
  for (const block of root.querySelectorAll("pre,table")) block.setAttribute("tabindex", "0");
}

/**
 * Nests the headings below the card's title with no level skipped, and unwraps empty ones.
 * @param {DocumentFragment} root
 */
function assignHeadingLevels(root) {
  /** The tag names of the current heading and of those that it is under. @type {string[]} */
  let outline = [];
  for (const heading of root.querySelectorAll(HEADINGS)) {
    if (!heading.textContent?.trim()) {
      heading.replaceWith(...heading.childNodes);
      continue;
    }
    outline = [...outline.filter((tagName) => tagName < heading.tagName), heading.tagName];
    heading.ariaLevel = String(CARD_HEADING_LEVEL + outline.length);
  }
}

/**
 * Returns a button that replaces itself with the player, so that YouTube gets no request before a click.
 * @param {string} videoId
 */
function createYouTubeButton(videoId) {
  const button = createElement("button", { class: "video i-play" }, "Play on YouTube");
  button.onclick = () => {
    const frame = createElement("iframe", {
      class: "video",
      title: "YouTube video",
      // The player requires a referrer. Sending only the origin keeps the river's path secret.
      referrerpolicy: "strict-origin",
      allow: "autoplay; fullscreen; picture-in-picture",
      src: `https://www.youtube-nocookie.com/embed/${videoId}?autoplay=1`,
    });
    button.replaceWith(frame);
    frame.focus();
  };
  return button;
}

/**
 * Replaces YouTube embeds with buttons, and prepends one if `itemUrl` is a video that is not embedded.
 * @param {DocumentFragment} root
 * @param {Iterable<Element>} embedLinks
 * @param {string} itemUrl
 */
function prepareEmbeds(root, embedLinks, itemUrl) {
  const embeddedIds = new Set();
  for (const link of embedLinks) {
    const videoId = YOUTUBE_URL.exec(link.getAttribute("href") ?? "")?.[1];
    if (videoId) {
      link.replaceWith(createYouTubeButton(videoId));
      embeddedIds.add(videoId);
    } else {
      link.className = "embed";
    }
  }
  const itemVideoId = YOUTUBE_URL.exec(itemUrl)?.[1];
  if (itemVideoId && !embeddedIds.has(itemVideoId)) root.prepend(createYouTubeButton(itemVideoId));
}

/** @param {Item} item */
function renderContent(item) {
  const template = document.createElement("template");
  template.innerHTML = item.content ?? "";
  const root = template.content;
  for (const element of root.querySelectorAll(UNSAFE_ELEMENTS)) element.remove();
  // Selected first, because sanitising removes the class.
  const embedLinks = root.querySelectorAll("a.embed");
  for (const element of root.querySelectorAll("*")) sanitizeAttributes(element);
  prepareMedia(root);
  prepareLinks(root);
  prepareBlocks(root);
  assignHeadingLevels(root);
  prepareEmbeds(root, embedLinks, item.url ?? "");
  return root;
}

/**
 * Audio gets only a download link, because the card has a button that plays it.
 * @param {Enclosure} enclosure
 */
function renderEnclosure({ url, type }) {
  if (type?.startsWith("video")) return createElement("video", { src: url, controls: "", preload: "none" });
  if (type?.startsWith("image")) return createElement("img", { src: url, alt: "", loading: "lazy" });
  const fileName = url.split("?")[0].split("/").at(-1);
  return createElement("a", { class: "embed", href: url, ...EXTERNAL_LINK_ATTRIBUTES }, `Download ${fileName}`);
}

/**
 * Returns a collapsed element. It is rendered when it is opened, so that its media is not requested before.
 * @param {string} label
 * @param {() => Node} render
 */
function createDisclosure(label, render) {
  const details = createElement("details", { class: "folded" }, createElement("summary", {}, label));
  details.addEventListener("toggle", () => details.append(render()), { once: true });
  return details;
}

/**
 * @param {Revision} revision
 * @param {Item} item
 */
function renderRevision({ until, title, content }, item) {
  const time = new Date(until * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const details = createDisclosure(`Earlier text, until ${time}`, () => {
    const root = renderContent({ content });
    if (title !== item.title && !item.untitled) root.prepend(createElement("p", {}, createElement("b", {}, title)));
    return root;
  });
  details.classList.add("revision");
  return details;
}

/**
 * Returns the content and the enclosures that it does not include, or the excerpt if there are neither.
 * The earlier versions follow.
 * @param {Item} item
 */
function renderBody(item) {
  const root = renderContent(item);
  const mediaUrls = Array.from(root.querySelectorAll("[src]"), (element) => element.getAttribute("src"));
  for (const enclosure of item.enclosures ?? []) {
    const isRedundant =
      mediaUrls.includes(enclosure.url) || (mediaUrls.length > 0 && enclosure.type?.startsWith("image"));
    if (toHttpUrl(enclosure.url) && !isRedundant) root.append(renderEnclosure(enclosure));
  }
  const isEmpty = !root.hasChildNodes();
  if (isEmpty) root.append(createElement("p", { dir: "auto" }, item.excerpt ?? ""));
  if (isEmpty || document.documentElement.dataset.access === "public") {
    root.append(createElement("p", { class: "aside" }, "The rest is on the publisher’s site."));
  }
  for (const revision of item.revisions ?? []) root.append(renderRevision(revision, item));
  return root;
}

/**
 * Returns the body of `item`, collapsed if it has a content warning.
 * @param {Item} item
 */
export function renderArticle(item) {
  if (!item.warning) return renderBody(item);
  return createDisclosure(`Show despite the warning: ${item.warning}`, () => renderBody(item));
}

/**
 * Focuses and scrolls to the target of a link within an article, without changing the URL.
 * @param {Element} link
 */
export function scrollToFootnote(link) {
  const anchor = CSS.escape(link.getAttribute("href")?.slice(1) ?? "");
  const target = findElement(`[data-anchor="${anchor}"]`, link.closest("article") ?? link);
  if (!target) return;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "center" });
}
