// Measures input latency and scrolling performance.

import { createMetric } from "./report.js";

const SCROLL_ITEM_COUNT = 5000;
const PIXELS_PER_FRAME = 300;

/** Clicks `link` or presses `key`. Returns the milliseconds until `doneSelector` matches and layout has finished. */
export async function measureInteraction(page, { link, key, shiftKey }, doneSelector) {
  await page.waitForTimeout(200);
  return page.evaluate(
    async (action) => {
      const changed = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (!document.querySelector(action.doneSelector)) return;
          observer.disconnect();
          resolve();
        });
        observer.observe(document.body, { subtree: true, attributes: true });
      });
      const start = performance.now();
      if (action.link) document.querySelector(`.places a[href="${action.link}"]`).click();
      else dispatchEvent(new KeyboardEvent("keydown", action));
      await changed;
      document.body.getBoundingClientRect();
      return performance.now() - start;
    },
    { link, key, shiftKey, doneSelector },
  );
}

export const benchmarkInteractions = (site) =>
  site.withPage(async (page) => {
    await site.openReader(page);
    const routes = await page
      .locator(".places li > a")
      .evaluateAll((links) => links.map((link) => link.getAttribute("href")));
    const getSampleRoutes = (kind) => routes.filter((route) => route.startsWith(`#/${kind}/`)).slice(0, 3);
    const switchDurations = [];
    const markAllDurations = [];
    const markDurations = [];
    for (const link of [
      "#/all",
      ...getSampleRoutes("folder"),
      ...getSampleRoutes("feed"),
      ...getSampleRoutes("tag"),
      "#/muted",
      "#/digest",
      "#/starred",
      "#/unread",
    ]) {
      switchDurations.push(
        await measureInteraction(page, { link }, `body:has([href="${link}"][aria-current=page]) [aria-busy=false]`),
      );
    }
    const getFirstCardSelector = (isRead) => `#stream article:first-of-type[data-read=${isRead}]`;
    for (let round = 0; round < 5; round++) {
      markAllDurations.push(
        await measureInteraction(page, { key: "A", shiftKey: true }, getFirstCardSelector(true)),
        await measureInteraction(page, { key: "z" }, getFirstCardSelector(false)),
      );
      for (const isRead of [true, false])
        markDurations.push(await measureInteraction(page, { key: "m" }, getFirstCardSelector(isRead)));
    }
    return [
      createMetric("Switching to a view not yet visited, until its cards show", switchDurations, "ms", 50),
      createMetric("Marking everything read, or undoing it, with counts", markAllDurations, "ms", 50),
      createMetric("Marking one story, with counts", markDurations, "ms", 50),
    ];
  });

export const benchmarkScrolling = (site) =>
  site.withPage(async (page) => {
    await site.openReader(page);
    const { frameDurations, gapCount, maxElementCount } = await page.evaluate(
      async ([itemCount, pixelsPerFrame]) => {
        const seenIds = new Set();
        const result = { frameDurations: [], gapCount: 0, maxElementCount: 0 };
        let previousTime = await new Promise(requestAnimationFrame);
        while (seenIds.size < itemCount && !document.querySelector(".ending:not([hidden])")) {
          const cards = document.querySelectorAll("#stream article");
          for (const card of cards) seenIds.add(card.dataset.id);
          result.maxElementCount = Math.max(result.maxElementCount, document.querySelectorAll("#stream *").length);
          if (document.querySelectorAll(".spacer")[1].getBoundingClientRect().top < innerHeight) result.gapCount++;
          scrollBy(0, pixelsPerFrame);
          const frameTime = await new Promise(requestAnimationFrame);
          result.frameDurations.push(frameTime - previousTime);
          previousTime = frameTime;
        }
        return result;
      },
      [SCROLL_ITEM_COUNT, PIXELS_PER_FRAME],
    );
    const toPercentOfFrames = (count) => (100 * count) / frameDurations.length;
    return [
      createMetric(
        `Scrolling through ${SCROLL_ITEM_COUNT.toLocaleString("en")} stories at ${PIXELS_PER_FRAME} px a frame: frame time`,
        frameDurations,
        "ms",
      ),
      createMetric(
        "Scrolling: frames over 20 ms",
        toPercentOfFrames(frameDurations.filter((duration) => duration > 20).length),
        "%",
      ),
      createMetric("Scrolling: frames with a gap in the list", toPercentOfFrames(gapCount), "%"),
      createMetric("Scrolling: most elements in the list", maxElementCount, ""),
    ];
  });
