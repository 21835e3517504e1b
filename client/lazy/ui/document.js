// Shows the rules report and the Markdown pages inside the reader. An encrypted river has no static pages for them.

import { loadJson } from "../../js/data/files.js";
import { baseUrl } from "../../js/data/pairing.js";
import { EXTERNAL_LINK_ATTRIBUTES, findElement } from "../../js/ui/dom.js";
import { formatRoute } from "../../js/views/route.js";

/**
 * Returns the `href` that a link to `url` on this site needs inside the reader, or undefined if its target is not
 * published.
 * @param {URL} url
 * @param {string} href as written in the document
 * @param {Manifest} manifest
 */
function resolveInternalLink(url, href, { documents }) {
  /** @param {string} path */
  const pointsTo = (path) => url.pathname === new URL(path, baseUrl).pathname;
  if (href.startsWith("#/") || pointsTo("") || pointsTo("index.html")) return url.hash || "#/unread";
  const target = documents.find(({ path }) => pointsTo(path));
  if (target) return formatRoute({ view: "page", name: target.path });
  // Output feeds are published in every access mode.
  return url.href.startsWith(`${baseUrl}feeds/`) ? url.href : undefined;
}

/**
 * Makes a link work inside the reader, or replaces it with its content if it cannot.
 * @param {Element} link
 * @param {string} documentPath
 * @param {Manifest} manifest
 */
function rewriteLink(link, documentPath, manifest) {
  const href = link.getAttribute("href") ?? "";
  const documentUrl = new URL(documentPath, baseUrl);
  const url = URL.canParse(href, documentUrl) ? new URL(href, documentUrl) : undefined;
  if (url && !url.href.startsWith(baseUrl.href)) {
    Object.assign(link, EXTERNAL_LINK_ATTRIBUTES);
  } else if (/^#[^/]/.test(href)) {
    link.setAttribute("data-within", "");
  } else {
    const newHref = url ? resolveInternalLink(url, href, manifest) : undefined;
    if (newHref) link.setAttribute("href", newHref);
    else link.replaceWith(...link.childNodes);
  }
}

/**
 * Makes links within the document scroll to their target without changing the route.
 * @param {HTMLElement} container
 */
function bindAnchorLinks(container) {
  container.onclick = (event) => {
    const link = event.target instanceof Element ? event.target.closest("[data-within]") : null;
    const anchor = link?.getAttribute("href")?.slice(1);
    if (!anchor) return;
    event.preventDefault();
    event.stopPropagation();
    const target = [...container.querySelectorAll("[id]")].find(({ id }) => id === anchor || encodeURI(id) === anchor);
    target?.scrollIntoView();
  };
}

/**
 * @param {string} path of a document in the manifest
 * @param {import("../../js/data/river.js").River} river
 * @returns {Promise<PanelRenderer>}
 */
export async function loadDocumentPanel(path, river) {
  const { html } = await river.retryOnNewBuild(() => {
    const entry = river.manifest.documents.find((candidate) => candidate.path === path);
    return loadJson(entry?.name ?? "");
  });
  const container = document.createElement("div");
  container.append(...findElement("main", new DOMParser().parseFromString(html, "text/html")).childNodes);
  // The header shows the title.
  container.querySelector("h1")?.remove();
  for (const link of container.querySelectorAll("a[href]")) rewriteLink(link, path, river.manifest);
  bindAnchorLinks(container);
  return () => [container];
}
