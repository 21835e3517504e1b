// Access to Web Storage, which can throw.

/**
 * Returns the result of `operation`, or undefined if storage is blocked, is full or holds invalid data.
 * @template T
 * @param {() => T} operation
 */
export function tryStorage(operation) {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
