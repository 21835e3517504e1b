// Finds the elements of a snapshot that the selectors match. Used only for highlighting: the preview is authoritative.

/** @typedef {Record<ScrapeField, Element[]>} Matches */

/**
 * The server makes a snapshot's URLs absolute, so a prefix match on one becomes a substring match.
 * @param {string} selector
 */
const adaptToSnapshot = (selector) => selector.replace(/\[(href|src)\^=/g, "[$1*=");

/**
 * Returns the matches of the first selector that has any. Skips invalid selectors.
 * @param {string[]} selectors
 * @param {(selector: string) => Element[]} runQuery
 */
function queryWithFallbacks(selectors, runQuery) {
  for (const selector of selectors) {
    try {
      const elements = runQuery(adaptToSnapshot(selector));
      if (elements.length) return elements;
    } catch {
      // The user is still typing it. The preview reports the syntax error.
    }
  }
  return [];
}

/**
 * Returns how many following siblings can belong to `item`.
 * @param {Element} item
 */
function getMaxSiblingCount(item) {
  if (item.matches("h1, h2, h3, h4, h5, h6, dt")) return 4;
  return item.matches("tr") ? 1 : 0;
}

/**
 * Returns the elements in which the fields of `item` are looked for, in order of preference.
 * @param {Element} item
 * @param {Set<Element>} items all items
 */
function getFieldCandidates(item, items) {
  const candidates = [...item.querySelectorAll("*")];
  let sibling = item.nextElementSibling;
  for (let remaining = getMaxSiblingCount(item); remaining > 0; remaining--) {
    if (!sibling || items.has(sibling)) break;
    candidates.push(sibling, ...sibling.querySelectorAll("*"));
    sibling = sibling.nextElementSibling;
  }
  // The item is its own link or title only if none of the others matches.
  candidates.push(item);
  return candidates;
}

/**
 * Returns every item, and for each other field its first match in each item that has one.
 * @param {ParentNode} snapshot
 * @param {Selectors} selectors
 */
export function findMatches(snapshot, { item: itemSelectors, ...fieldSelectors }) {
  const items = new Set(queryWithFallbacks(itemSelectors, (selector) => [...snapshot.querySelectorAll(selector)]));
  const candidatesByItem = Array.from(items, (item) => getFieldCandidates(item, items));
  /** @type {Record<string, Element[]>} */
  const matches = { item: [...items] };
  for (const [field, selectors] of Object.entries(fieldSelectors)) {
    matches[field] = [];
    for (const candidates of candidatesByItem) {
      const [match] = queryWithFallbacks(selectors, (selector) =>
        candidates.filter((element) => element.matches(selector)),
      );
      if (match) matches[field].push(match);
    }
  }
  return /** @type {Matches} */ (matches);
}
