// Starts the features that move marks between devices. Loaded after the first view is rendered.

import { findElement } from "../js/ui/dom.js";
import { getCurrentRoute } from "../js/views/route.js";
import { isScopedRoute } from "../js/views/views.js";
import { compactStoredMarks } from "./marks/maintenance.js";
import { getSync } from "./sync/sync.js";
import { bindHandoffButton, promptForLinkMarks } from "./ui/handoff.js";
import { bindExportButton, bindImportInput } from "./ui/import-export.js";
import { bindPairingForm } from "./ui/pairing-form.js";
import { bindSyncSettings } from "./ui/sync-settings.js";
import { UnsyncedStarsWarning } from "./ui/unsynced-stars.js";
// Preloaded, so that the first mark-all and the first search do not wait for the network.
import "./marks/mark-all.js";
import "./search/search.js";

/**
 * Binds the controls for sync, export, import and handoff, and starts the first sync. Returns the page's `Sync`.
 * @param {import("../js/model.js").Model} model
 * @param {import("../js/ui/router.js").Router} router
 * @param {import("../js/ui/stream.js").Stream} stream
 */
export function startDeviceFeatures(model, router, stream) {
  const sync = getSync(model);
  const reloadView = () => router.navigateTo(location.hash, { replace: true });
  const starsWarning = new UnsyncedStarsWarning(model.store, sync);
  bindExportButton(model, starsWarning);
  bindImportInput(model, reloadView);
  bindHandoffButton(model, starsWarning);
  if (findElement("#sync")) bindSyncSettings(model, sync);
  const pairingForm = findElement("#settings .link-form");
  if (pairingForm) bindPairingForm(pairingForm);
  findElement("#devices").removeAttribute("disabled");
  promptForLinkMarks(model, reloadView);

  // Stories that were read on another device would stay in the list, so reload it if the user has not used it yet.
  sync.syncIfAuthorized().then((hasReceivedMarks) => {
    const route = getCurrentRoute();
    const dependsOnMarks = ["unread", "starred"].includes(route.view) || isScopedRoute(route);
    if (hasReceivedMarks && dependsOnMarks && !scrollY && !stream.currentRow) reloadView();
    compactStoredMarks(model);
  });
  return sync;
}
