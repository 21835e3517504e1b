// Formats the server's messages, times and URLs for display.

const DATE_TIME_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/**
 * Capitalises the first word if it is plain lower case, and adds a full stop if the end has none.
 * @param {string} clause
 */
export function formatSentence(clause) {
  return clause.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/[^.?!]$/, "$&.");
}

/** @param {string} time in RFC 3339 */
export const formatDateTime = (time) => DATE_TIME_FORMAT.format(Date.parse(time));

/**
 * Returns the host of `url`, without a leading `www.`.
 * @param {string} url
 */
export const formatHost = (url) => url.replace(/^\w+:\/\/(www\.)?|[/?#].*/g, "");

/**
 * Joins the truthy elements of `details` with middle dots.
 * @param {(string | false | null)[]} details
 */
export const joinDetails = (...details) => details.filter(Boolean).join(" · ");
