// The podcast player. It is outside the list of stories, so playback continues across navigation.

import { formatRoute } from "../views/route.js";
import { findAudioEnclosure } from "./article.js";
import { findElement } from "./dom.js";
import { showToast } from "./notices.js";
import { settings, updateSettings } from "./settings.js";

const SAVE_INTERVAL_SECONDS = 15;

export class Player {
  #root = findElement("#player");
  /** @type {HTMLAudioElement} */
  #audio = findElement("audio", this.#root);
  #itemId = "";
  /** In seconds. */
  #savedPosition = 0;
  #model;

  /** @param {import("../model.js").Model} model */
  constructor(model) {
    this.#model = model;
    const audio = this.#audio;
    /** @type {HTMLSelectElement} */
    const speedSelect = findElement("select", this.#root);
    speedSelect.value = settings.speed;
    this.#setPlaybackRate(Number(speedSelect.value || 1));
    speedSelect.onchange = () => {
      this.#setPlaybackRate(Number(speedSelect.value || 1));
      updateSettings({ speed: String(audio.playbackRate) });
    };
    audio.ontimeupdate = () => {
      if (Math.abs(audio.currentTime - this.#savedPosition) >= SAVE_INTERVAL_SECONDS) this.#savePosition();
    };
    audio.onpause = () => this.#savePosition();
    audio.onerror = () => showToast("That episode could not be played.");
    // Another device may have advanced the position while this one was paused.
    model.store.onChange((delta) => {
      const position = delta.positions?.[this.#itemId]?.[0] ?? this.#savedPosition;
      if (audio.paused && position !== this.#savedPosition) this.#restorePosition(position);
    });
    addEventListener("pagehide", () => this.#savePosition());
    findElement("button", this.#root).onclick = () => {
      audio.pause();
      this.#root.hidden = true;
    };
  }

  /** @param {number} rate */
  #setPlaybackRate(rate) {
    this.#audio.defaultPlaybackRate = rate;
    this.#audio.playbackRate = rate;
  }

  /** @param {number} position */
  #restorePosition(position) {
    this.#savedPosition = position;
    this.#audio.currentTime = position;
  }

  #savePosition() {
    const { readyState, ended, currentTime } = this.#audio;
    const position = ended ? 0 : Math.floor(currentTime);
    // Until the metadata has loaded, `currentTime` is not the listener's position.
    if (readyState === HTMLMediaElement.HAVE_NOTHING || position === this.#savedPosition) return;
    this.#savedPosition = position;
    this.#model.editor.setMarks("positions", [this.#itemId], position);
  }

  /**
   * @param {string} id
   * @param {Item} item
   */
  #loadEpisode(id, item) {
    this.#savePosition();
    this.#itemId = id;
    this.#audio.src = findAudioEnclosure(item)?.url ?? "";
    this.#restorePosition(this.#model.store.marks.positions.get(id)?.[0] ?? 0);
    const link = findElement("a", this.#root);
    link.textContent = item.title ?? "";
    link.setAttribute("href", formatRoute({ view: "item", name: id }));
    if (navigator.mediaSession) {
      navigator.mediaSession.metadata = new MediaMetadata({ title: item.title, artist: item.author });
    }
  }

  /**
   * Plays the item's audio enclosure from its saved position.
   * @param {string} id
   * @param {Item} item
   */
  playEpisode(id, item) {
    if (id !== this.#itemId || this.#audio.error) this.#loadEpisode(id, item);
    this.#root.hidden = false;
    // The "error" event reports a failure.
    this.#audio.play().catch(() => {});
  }
}
