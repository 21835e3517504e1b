// Formats numbers for display.

/**
 * Returns `integer` with thousands separators.
 * @param {number} integer
 */
export const formatNumber = (integer) => String(integer).replace(/\B(?=(\d{3})+$)/g, ",");

/**
 * Returns `count` followed by the matching form of the noun, such as "1 star" or "2 stars".
 * @param {number} count
 * @param {string} singular
 * @param {string} [plural]
 */
export const formatCount = (count, singular, plural = `${singular}s`) =>
  `${formatNumber(count)} ${count === 1 ? singular : plural}`;
