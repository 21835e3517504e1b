// Measures a first search: each word is entered into the search box of a new profile.

import { createMetric } from "./report.js";
import { startTransferMeter } from "./site.js";

const BUDGETS = { ordinary: { kilobytes: 300, milliseconds: 150 }, common: { kilobytes: 1000 } };

/** Returns the milliseconds until ten results, or all if there are fewer, are rendered with their snippets. */
export const measureSearch = (page, word) =>
  page.evaluate(async (query) => {
    const hasEnoughResults = () =>
      document.querySelectorAll("#stream article").length >= 10 || document.querySelector(".ending:not([hidden])");
    const rendered = new Promise((resolve) => {
      new MutationObserver(() => {
        if (document.querySelector("#stream mark") && hasEnoughResults()) resolve();
      }).observe(document.body, { subtree: true, childList: true });
    });
    const searchInput = document.querySelector("input[type=search]");
    const start = performance.now();
    searchInput.value = query;
    searchInput.dispatchEvent(new InputEvent("input", { data: query }));
    await rendered;
    document.body.getBoundingClientRect();
    return performance.now() - start;
  }, word);

export async function benchmarkSearch(site, wordsByKind) {
  const metrics = [];
  for (const [kind, words] of Object.entries(wordsByKind)) {
    const durations = [];
    const kilobytes = [];
    for (const word of words) {
      await site.withPage(async (page) => {
        await site.openReader(page);
        const getKilobytes = startTransferMeter(site.host);
        await page.getByRole("searchbox").focus();
        await getKilobytes();
        durations.push(await measureSearch(page, word));
        kilobytes.push(await getKilobytes());
      });
    }
    const name = `First search, ${kind} word`;
    metrics.push(
      createMetric(name, kilobytes, "KB", BUDGETS[kind].kilobytes),
      createMetric(name, durations, "ms", BUDGETS[kind].milliseconds),
    );
  }
  return metrics;
}
