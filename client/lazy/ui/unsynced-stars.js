// Warns while stars exist only in this browser, whose storage can be cleared without notice.

import { createElement, findElement } from "../../js/ui/dom.js";
import { hideBanner, showBanner } from "../../js/ui/notices.js";
import { settings, updateSettings } from "../../js/ui/settings.js";
import { formatCount } from "../../js/util/format.js";
import { getLocalStarStamps } from "../sync/sync.js";

export class UnsyncedStarsWarning {
  #store;
  #sync;

  /**
   * @param {import("../../js/marks/store.js").MarkStore} store
   * @param {import("../sync/sync.js").Sync} sync
   */
  constructor(store, sync) {
    this.#store = store;
    this.#sync = sync;
    store.onChange((delta) => {
      if (delta.stars) this.#updateWarning();
    });
    sync.addEventListener("change", () => this.#updateWarning());
    this.#updateWarning();
  }

  /** Returns the stamp of the newest star that was set on this device, or undefined. */
  getNewestStamp() {
    return getLocalStarStamps(this.#store).at(-1);
  }

  /**
   * Records that the stars up to `stamp` have a copy outside this browser.
   * @param {string | undefined} stamp
   */
  dismissUpTo(stamp) {
    if (stamp) updateSettings({ starsSafeUpTo: stamp });
    this.#updateWarning();
  }

  #countUnsyncedStars() {
    const isSyncWorking = this.#sync.endpoint && !this.#sync.lastError;
    if (isSyncWorking) return 0;
    return getLocalStarStamps(this.#store).filter((stamp) => stamp > settings.starsSafeUpTo).length;
  }

  #updateWarning() {
    const count = this.#countUnsyncedStars();
    const warning = count ? `${formatCount(count, "star is", "stars are")} only in this browser` : "";
    const sidebarButton = findElement("#lone-stars");
    if (sidebarButton) {
      sidebarButton.hidden = !warning;
      sidebarButton.textContent = warning;
    }
    if (warning) {
      const button = createElement("button", { "data-command": "devices" }, "Keep a copy");
      showBanner("stars", `${warning}, which can lose its storage. `, button);
    } else {
      hideBanner("stars");
    }
  }
}
