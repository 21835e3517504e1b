// This browser's settings, and the dialog that edits them. boot.js and manage/colours.js read the same storage key.

import { baseUrl } from "../data/pairing.js";
import { tryStorage } from "../util/storage.js";
import { findElement } from "./dom.js";

const STORAGE_KEY = `riverlet:${baseUrl.pathname}`;

const loadStoredSettings = () => tryStorage(() => JSON.parse(localStorage[STORAGE_KEY]));

/** @type {Settings} */
export const settings = {
  layout: "cards",
  colours: "system",
  typeface: "serif",
  markOnScroll: false,
  offline: true,
  keys: true,
  unreadOnly: false,
  folders: {},
  speed: "1",
  articlesSavedAt: 0,
  returning: false,
  syncedAt: 0,
  starsSafeUpTo: "",
  ...loadStoredSettings(),
};

/**
 * Applies and stores `changes`, keeping what other tabs have stored under other names.
 * @param {Partial<Settings>} changes
 */
export function updateSettings(changes) {
  Object.assign(settings, changes);
  tryStorage(() => localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...loadStoredSettings(), ...changes })));
  const { layout, colours, typeface } = settings;
  Object.assign(document.documentElement.dataset, { layout, colours, typeface });
}

/** @param {(name: keyof Settings) => void} onChange called after the user has changed a setting */
export function bindSettingsDialog(onChange) {
  for (const input of findElement("#settings").querySelectorAll("input")) {
    const name = /** @type {keyof Settings} */ (input.name);
    if (!name) continue;
    input.checked = settings[name] === true || settings[name] === input.value;
    input.onchange = () => {
      updateSettings({ [name]: input.type === "radio" ? input.value : input.checked });
      onChange(name);
    };
  }
}
