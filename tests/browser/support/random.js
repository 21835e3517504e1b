// Generators of test data. Randomness is seeded so that a failure is reproducible.

/** Returns a linear congruential generator. */
export function createRandom(seed) {
  let state = seed;

  /** Returns a number in [0, 1). */
  function nextFloat() {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  }

  /** Returns an integer in [0, limit). */
  function nextInt(limit) {
    return Math.floor(nextFloat() * limit);
  }

  return {
    nextFloat,
    nextInt,
    pickOne: (choices) => choices[nextInt(choices.length)],
    toShuffled: (values) =>
      values
        .map((value) => ({ value, sortKey: nextFloat() }))
        .sort((a, b) => a.sortKey - b.sortKey)
        .map(({ value }) => value),
  };
}

/** Returns `[createValue(0), …, createValue(length - 1)]`. */
export function createArray(length, createValue) {
  return Array.from({ length }, (_, index) => createValue(index));
}
