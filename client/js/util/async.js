// Helpers for promises.

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Wraps `load` in a least-recently-used cache of `capacity` results. Rejections are not cached.
 * @template T
 * @param {number} capacity
 * @param {(key: string) => Promise<T>} load
 * @returns {(key: string) => Promise<T>}
 */
export function memoize(capacity, load) {
  /** @type {Map<string, Promise<T>>} */
  const cache = new Map();
  return (key) => {
    const result = cache.get(key) ?? load(key);
    result.catch(() => cache.delete(key));
    cache.delete(key);
    cache.set(key, result);
    if (cache.size > capacity) cache.delete([...cache.keys()][0]);
    return result;
  };
}
