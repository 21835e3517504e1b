// The commands that keys, buttons and swipes run. Their names are the values of `data-command` in the templates.

import { formatCount } from "../util/format.js";
import { formatRoute, getCurrentRoute } from "../views/route.js";
import { getStoryIds } from "../views/rows.js";
import { findElement, toHttpUrl } from "./dom.js";
import { announceStatus, showToast } from "./notices.js";
import { Player } from "./player.js";
import { settings, updateSettings } from "./settings.js";

/**
 * @typedef {object} ReaderParts
 * @property {import("../model.js").Model} model
 * @property {import("./stream.js").Stream} stream
 * @property {import("./sidebar.js").Sidebar} sidebar
 * @property {import("./router.js").Router} router
 * @property {() => Promise<void>} checkForUpdates
 */

/**
 * Runs a named command on the row that contains `target`, or navigates if `command` is a URL fragment.
 * @typedef {(command: string, target?: Element) => unknown} CommandRunner
 */

/** @typedef {(row: Row | undefined) => unknown} Command */

/**
 * Returns a command that runs `action` only on a story row.
 * @param {(id: string) => unknown} action
 * @returns {Command}
 */
const createStoryCommand = (action) => (row) => (row?.kind === "story" ? action(row.id) : undefined);

/**
 * @param {import("./stream.js").DisplayedList} displayed
 * @param {import("../model.js").Model} model
 */
async function markAllRead({ view, list }, model) {
  const { river, editor } = model;
  let count;
  if (view.coversWholeFeeds) {
    const { markWholeFeedsRead } = await import("../../lazy/marks/mark-all.js");
    count = markWholeFeedsRead(view.sequences, model);
  } else {
    const ids = Array.from(view.sequences, (sequence) => river.catalog.getId(sequence));
    // The rows add verified phrase matches, and starred items that are no longer published.
    count = editor.markAllById([...ids, ...getStoryIds(list.rows)]);
  }
  if (count > 0) showToast(`Marked ${formatCount(count, "story", "stories")} read`, { canUndo: true });
  else showToast("Nothing here is unread");
}

/**
 * @param {ReaderParts} parts
 * @returns {CommandRunner}
 */
export function createCommandRunner({ model, stream, sidebar, router, checkForUpdates }) {
  const { river, store, editor } = model;
  const player = new Player(model);

  /** @param {string | undefined} fragment */
  function openFragment(fragment) {
    if (!fragment) return;
    sidebar.closeDrawer();
    findElement("#heading").focus({ preventScroll: true });
    router.navigateTo(fragment);
  }

  /**
   * @param {string} id
   * @returns {Promise<Item>}
   */
  const loadCardItem = async (id) => (await stream.displayed.renderer.loadItem(id, "cards")) ?? {};

  /** @param {string} id */
  async function openOriginal(id) {
    const url = toHttpUrl((await loadCardItem(id)).url);
    if (!url) {
      showToast("This story has no link");
      return;
    }
    window.open(url, "_blank", "noopener,noreferrer");
    editor.markRead([id]);
  }

  /** @param {"byDate" | "only"} option */
  function toggleSearchOption(option) {
    const route = getCurrentRoute();
    return router.navigateTo(formatRoute({ ...route, [option]: !route[option] }), { replace: true });
  }

  /** @type {Record<string, Command>} */
  const commands = {
    next: () => stream.openAdjacentStory(1),
    previous: () => stream.openAdjacentStory(-1),
    down: () => stream.selectAdjacentRow(1),
    up: () => stream.selectAdjacentRow(-1),
    open: (row) => (row ? stream.toggleRow(row) : undefined),
    pageOn: () => (stream.getTargetRow() ? stream.pageForward() : scrollBy(0, innerHeight * 0.8)),
    read: createStoryCommand((id) => announceStatus(editor.toggleRead(id) ? "Read" : "Unread")),
    star: createStoryCommand((id) => announceStatus(editor.toggleStar(id) ? "Starred" : "Star removed")),
    listen: createStoryCommand(async (id) => player.playEpisode(id, await loadCardItem(id))),
    original: createStoryCommand(openOriginal),
    markAll: () => markAllRead(stream.displayed, model),
    undo: () => showToast(editor.undoLastChange() ? "Undone" : "Nothing to undo"),
    async refresh() {
      await checkForUpdates();
      const areAssetsCurrent = import.meta.url.includes(river.manifest.assets);
      if (areAssetsCurrent) router.navigateTo(formatRoute(getCurrentRoute()));
      else location.reload();
    },
    nextFeed: () => openFragment(sidebar.revealAdjacentFeed(1)),
    previousFeed: () => openFragment(sidebar.revealAdjacentFeed(-1)),
    sidebar: () => sidebar.openDrawer(),
    skip() {
      sidebar.closeDrawer();
      findElement("#heading").focus();
    },
    async dismiss(row) {
      if (sidebar.isDrawerOpen) sidebar.closeDrawer();
      else if (row?.kind === "story" && row.isOpen) await stream.toggleRow(row);
    },
    unreadOnly() {
      updateSettings({ unreadOnly: !settings.unreadOnly });
      router.navigateTo(formatRoute(getCurrentRoute()));
    },
    byDate: () => toggleSearchOption("byDate"),
    only: () => toggleSearchOption("only"),
    saveSearch() {
      const query = getCurrentRoute().name.trim();
      editor.setMarks("searches", [query], !store.marks.isEnabled("searches", query));
    },
  };

  return async (command, target) => {
    if (command.startsWith("#")) return openFragment(command);
    await router.rendered;
    return commands[command](target ? stream.findRowContaining(target) : stream.getTargetRow());
  };
}
