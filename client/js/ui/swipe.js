// Swipe gestures on cards: right toggles read, and left toggles the star.

/** In pixels. */
const MIN_DRAG_DISTANCE = 12;
const MIN_COMMAND_DISTANCE = 72;

/** @typedef {import("./commands.js").CommandRunner} CommandRunner */

/**
 * Returns the command of a swipe, or "" if it is too short.
 * @param {number} distance positive to the right
 */
function getSwipeCommand(distance) {
  if (Math.abs(distance) < MIN_COMMAND_DISTANCE) return "";
  return distance > 0 ? "read" : "star";
}

/**
 * Moves a card's head with the pointer until the touch ends.
 * @param {HTMLElement} head
 * @param {number} startX
 * @param {CommandRunner} runCommand
 */
function trackSwipe(head, startX, runCommand) {
  const controller = new AbortController();
  const { signal } = controller;
  const { dataset } = /** @type {HTMLElement} */ (head.closest("article"));

  /** @param {PointerEvent} event */
  function moveHead({ clientX }) {
    const distance = clientX - startX;
    if (Math.abs(distance) < MIN_DRAG_DISTANCE) return;
    head.style.translate = `${distance}px`;
    dataset.swipe = getSwipeCommand(distance);
  }

  /**
   * Without this, the browser starts an invisible fling and consumes the next tap to stop it.
   * @param {TouchEvent} event
   */
  function preventFling(event) {
    if ("swipe" in dataset && event.cancelable) event.preventDefault();
  }

  /** @param {PointerEvent} event */
  function endSwipe({ type }) {
    controller.abort();
    if (type === "pointerup" && dataset.swipe) runCommand(dataset.swipe, head);
    delete dataset.swipe;
    head.style.translate = "";
  }

  addEventListener("pointermove", moveHead, { signal });
  head.addEventListener("touchmove", preventFling, { signal });
  addEventListener("pointerup", endSwipe, { signal });
  // The browser cancels the pointer when it starts to scroll.
  addEventListener("pointercancel", endSwipe, { signal });
}

/** @param {CommandRunner} runCommand */
export function bindSwipe(runCommand) {
  addEventListener("pointerdown", ({ target, pointerType, isPrimary, clientX }) => {
    if (pointerType !== "touch" || !isPrimary || !(target instanceof Element)) return;
    const head = target.closest("#stream .head");
    if (head instanceof HTMLElement) trackSwipe(head, clientX, runCommand);
  });
}
