// Measures the transfer size and load time of a first visit and of a return visit.

import {
  LAPTOP,
  PHONE,
  waitForOfflineCache,
  waitForRender,
  observeLayoutShift,
} from "../../tests/browser/support/chromium.js";
import { createMetric } from "./report.js";
import { startTransferMeter } from "./site.js";

/** Loads the reader and returns the milliseconds until its counts and shortcuts work. */
export async function measureTimeToReady(site, page) {
  await page.goto("about:blank");
  await page.addInitScript(() => {
    const recordReadyTime = () => {
      if (document.querySelector("[data-reader=ready]")) window.readyAt ??= performance.now();
    };
    new MutationObserver(recordReadyTime).observe(document, { subtree: true, attributeFilter: ["data-reader"] });
  });
  await page.goto(site.url);
  await waitForRender(page);
  return page.evaluate(() => window.readyAt);
}

export async function benchmarkFirstVisit(site) {
  // The manifest request never completes, so the visible stories are those in the HTML.
  const initialPageKilobytes = await site.withPage(async (page) => {
    const getKilobytes = startTransferMeter(site.host);
    await page.route("**/manifest.json", () => {});
    await page.goto(site.host.url);
    await page.locator("article").first().waitFor();
    return getKilobytes();
  });
  return site.withPage(async (page) => {
    const getKilobytes = startTransferMeter(site.host);
    await observeLayoutShift(page);
    const readyMs = await measureTimeToReady(site, page);
    const dataKilobytes = await getKilobytes(/\.bin$|manifest\.json/);
    await waitForOfflineCache(page);
    const assetKilobytes = await getKilobytes(/\.(js|css)$/);
    const lazyKilobytes = await getKilobytes(/\/lazy\/.*\.js$|worker\.js$/);
    return [
      createMetric("First stories readable, with all that the page asks for", initialPageKilobytes, "KB", 100),
      createMetric("Scripts and styles that the reader starts with", assetKilobytes - lazyKilobytes, "KB", 60),
      createMetric("Scripts loaded afterwards, for sync and offline use", lazyKilobytes, "KB"),
      createMetric("Layout shift", await page.evaluate(() => window.layoutShift), "", 0),
      createMetric("First visit: manifest, catalog and first cards", dataKilobytes, "KB"),
      createMetric("First visit: until counts and keys work", readyMs, "ms"),
    ];
  });
}

export async function benchmarkReturnVisit(site) {
  const measureVisit = (contextOptions) =>
    site.withPage(async (page) => {
      site.host.root = site.previousRoot;
      await site.openReader(page);
      site.host.root = site.currentRoot;
      const getKilobytes = startTransferMeter(site.host);
      const readyMs = await measureTimeToReady(site, page);
      await waitForOfflineCache(page);
      return { readyMs, kilobytes: await getKilobytes() };
    }, contextOptions);
  const laptop = await measureVisit(LAPTOP);
  const phone = await measureVisit(PHONE);
  return [
    createMetric("Return after an hourly run, laptop", laptop.kilobytes, "KB", 100),
    createMetric("The same on a phone", phone.kilobytes, "KB", 100),
    createMetric("Return: until counts and keys work", laptop.readyMs, "ms"),
  ];
}
