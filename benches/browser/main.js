// Measures the reader against its budgets, on the rivers that `cargo bench --bench river -- --keep DIR` writes.

import { readFile, readdir } from "node:fs/promises";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { launchChromium } from "../../tests/browser/support/chromium.js";
import { benchmarkEncryption } from "./encrypted.js";
import { benchmarkFirstVisit, benchmarkReturnVisit } from "./loading.js";
import { benchmarkPagefind } from "./pagefind.js";
import { benchmarkInteractions, benchmarkScrolling } from "./reading.js";
import { printReport } from "./report.js";
import { benchmarkSearch } from "./searching.js";
import { Site } from "./site.js";

/** Pagefind writes a file for each item, so it is compared only on the river of this size. */
const PAGEFIND_ITEM_COUNT = 20_000;
const WORDS_PER_KIND = 7;
const BENCHMARKS = {
  first: benchmarkFirstVisit,
  return: benchmarkReturnVisit,
  actions: benchmarkInteractions,
  scrolling: benchmarkScrolling,
  search: benchmarkSearch,
  pagefind: benchmarkPagefind,
  encrypted: benchmarkEncryption,
};

const directory = process.argv[2] && resolve(process.argv[2]);
const itemCounts = directory
  ? (await readdir(directory).catch(() => []))
      .map(Number)
      .filter(Boolean)
      .sort((a, b) => a - b)
  : [];
const selectedNames = process.argv.length > 3 ? process.argv.slice(3) : Object.keys(BENCHMARKS);
if (!itemCounts.length || !selectedNames.every((name) => name in BENCHMARKS)) {
  console.error(
    `Usage: npm run bench -- DIR [${Object.keys(BENCHMARKS).join("|")}]...\nMake DIR with: cargo bench --bench river -- --keep DIR`,
  );
  process.exit(2);
}

const browser = await launchChromium();
console.log(
  `Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}. A KB is 1,000 bytes, as sent gzipped.`,
);
for (const itemCount of itemCounts) {
  const riverDirectory = join(directory, String(itemCount));
  const site = await Site.start(browser, riverDirectory);
  const wordLists = Object.entries(JSON.parse(await readFile(join(riverDirectory, "words.json"))));
  const wordsByKind = Object.fromEntries(
    wordLists.map(([kind, words]) => [
      kind,
      words.filter((_, index) => index % Math.ceil(words.length / WORDS_PER_KIND) === 0),
    ]),
  );
  const metrics = [];
  for (const name of selectedNames) {
    if (name !== "pagefind" || itemCount === PAGEFIND_ITEM_COUNT)
      metrics.push(...(await BENCHMARKS[name](site, wordsByKind, directory)));
  }
  printReport(`${itemCount.toLocaleString("en")} items`, metrics);
  site.close();
}
await browser.close();
