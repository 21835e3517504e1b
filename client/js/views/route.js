// Converts between routes and URL fragments: `#/view` or `#/view/name`, with a search's options after a `?`.

/**
 * Returns `text` unchanged if it is not valid percent-encoding.
 * @param {string} text
 */
function decodeComponent(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * Returns the Unread route if `fragment` is not a route.
 * @param {string} fragment
 * @returns {Route}
 */
export function parseRoute(fragment) {
  const [, view = "unread", name = "", query] = /^#\/([^/?]+)(?:\/([^?]*))?(?:\?(.*))?/.exec(fragment) ?? [];
  const params = new URLSearchParams(query);
  return {
    view,
    name: decodeComponent(name),
    from: params.get("from") ?? undefined,
    only: params.has("only"),
    byDate: params.has("date"),
  };
}

export const getCurrentRoute = () => parseRoute(location.hash);

/**
 * Returns the URL fragment of `route`, including the `#`.
 * @param {Route} route
 */
export function formatRoute({ view, name, from, only, byDate }) {
  let fragment = `#/${view}`;
  // encodeURIComponent throws on a lone surrogate.
  if (name) fragment += `/${encodeURIComponent(name.replace(/\p{Cs}/gu, ""))}`;
  const params = [];
  if (from) params.push(`from=${encodeURIComponent(from)}`);
  if (only) params.push("only");
  if (byDate) params.push("date");
  return params.length ? `${fragment}?${params.join("&")}` : fragment;
}
