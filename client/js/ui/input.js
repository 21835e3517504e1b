// Translates key presses and clicks into commands, and lists the shortcuts in the help dialog.

import { scrollToFootnote } from "./article.js";
import { createElement, findElement } from "./dom.js";
import { settings } from "./settings.js";

/** @typedef {import("./commands.js").CommandRunner} CommandRunner */

const SHORTCUTS = [
  { keys: "j", command: "next", description: "Open the next story" },
  { keys: "k", command: "previous", description: "Open the previous one" },
  { keys: "n", command: "down", description: "Move down" },
  { keys: "p", command: "up", description: "Move up" },
  { keys: "o", command: "open", description: "Open or close; also Enter" },
  { keys: "Space", command: "pageOn", description: "Page on" },
  { keys: "m", command: "read", description: "Read or unread" },
  { keys: "s", command: "star", description: "Star" },
  { keys: "v", command: "original", description: "View the original" },
  { keys: "Shift+A", command: "markAll", description: "Mark all read" },
  { keys: "z", command: "undo", description: "Undo" },
  { keys: "r", command: "refresh", description: "Refresh" },
  { keys: "Shift+J", command: "nextFeed", description: "Next feed" },
  { keys: "Shift+K", command: "previousFeed", description: "Previous feed" },
  { keys: "g u", command: "#/unread", description: "Unread" },
  { keys: "g a", command: "#/all", description: "All" },
  { keys: "g s", command: "#/starred", description: "Starred" },
  { keys: "g d", command: "#/digest", description: "Digest" },
  { keys: "/", command: "search", description: "Search" },
  { keys: "?", command: "help", description: "This help" },
];
/** The maximum time between `g` and the key that follows it. */
const SEQUENCE_TIMEOUT_MS = 2000;

/** Returns false if the reader failed to start, and the static page is shown instead. */
const isReaderActive = () => Boolean(document.documentElement.dataset.reader);

/**
 * Returns the key's name in `SHORTCUTS`. Letter case is ignored, so that Caps Lock cannot trigger Shift+A.
 * @param {KeyboardEvent} event
 */
function getKeyName({ key, shiftKey }) {
  if (/^[a-z]$/i.test(key)) return shiftKey ? `Shift+${key.toUpperCase()}` : key.toLowerCase();
  if (key === " " && !shiftKey) return "Space";
  if (key === "Enter") return "o";
  return key;
}

/**
 * Returns true if the browser activates `target` on `key`.
 * @param {string} key
 * @param {Element} target
 */
function hasNativeAction(key, target) {
  if (key === "Enter" && target.closest("a")) return true;
  return (key === "Enter" || key === " ") && target.closest("button,summary,audio,video") !== null;
}

export function renderShortcutHelp() {
  for (const { keys, description } of SHORTCUTS) {
    const keyElements = keys.split(/[ +]/).map((key) => createElement("kbd", {}, key));
    findElement("#keys").append(createElement("dt", {}, ...keyElements), createElement("dd", {}, description));
  }
}

/** @param {CommandRunner} runCommand */
export function bindKeyboard(runCommand) {
  let sequenceDeadline = 0;
  addEventListener("keydown", (event) => {
    const target = event.target instanceof Element ? event.target : document.body;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (findElement("dialog[open]") || target.closest("input,select")) return;
    if (event.key === "Escape") {
      runCommand("dismiss");
      return;
    }
    if (hasNativeAction(event.key, target) || !settings.keys || !isReaderActive()) return;

    const keys = event.timeStamp < sequenceDeadline ? `g ${getKeyName(event)}` : getKeyName(event);
    sequenceDeadline = keys === "g" ? event.timeStamp + SEQUENCE_TIMEOUT_MS : 0;
    const shortcut = SHORTCUTS.find((candidate) => candidate.keys === keys);
    if (!shortcut) return;
    event.preventDefault();
    runCommand(shortcut.command);
  });
}

/**
 * Returns the command or URL fragment that a click on `target` stands for, or undefined.
 * @param {Element} target
 */
function getClickCommand(target) {
  const control = target.closest("a,button");
  if (!control) {
    const isOnClosedCard = target.closest(".card:not(.open) .head") !== null;
    return isOnClosedCard && getSelection()?.isCollapsed ? "open" : undefined;
  }
  const command = control.getAttribute("data-command");
  if (command !== null) return command;
  if (control.matches(".title a")) return "open";
  const href = control.getAttribute("href");
  return href?.startsWith("#") ? href : undefined;
}

/**
 * @param {HTMLDialogElement} dialog
 * @param {MouseEvent} event
 */
function closeOnBackdropClick(dialog, { clientX, clientY }) {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  if (clientX < left || clientX > right || clientY < top || clientY > bottom) dialog.close();
}

/** @param {CommandRunner} runCommand */
export function bindClicks(runCommand) {
  addEventListener("click", (event) => {
    const { target } = event;
    if (!isReaderActive() || !(target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (target instanceof HTMLDialogElement) {
      closeOnBackdropClick(target, event);
      return;
    }
    const command = getClickCommand(target);
    if (!command) return;
    event.preventDefault();
    const control = target.closest("a,button");
    if (control?.closest(".body")) scrollToFootnote(control);
    else runCommand(command, target);
  });
}
