// Compares `link` and `encrypted` access on one river. Visits alternate so that machine load affects both equally.

import { execFileSync } from "node:child_process";
import { appendFile, cp, mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { waitForOfflineCache } from "../../tests/browser/support/chromium.js";
import { BINARY_PATH } from "../../tests/browser/support/river.js";
import { startStaticHost } from "../../tests/browser/support/servers.js";
import { measureTimeToReady } from "./loading.js";
import { measureInteraction } from "./reading.js";
import { createMetric, getMedian } from "./report.js";
import { measureSearch } from "./searching.js";
import { Site, startTransferMeter } from "./site.js";

const BUDGET_PERCENT = 120;

/** Copies the site's river to `directory`, builds it with `access`, and returns the hosted Site. */
async function buildSiteCopy({ browser, riverDirectory }, directory, access) {
  for (const name of ["feeds.toml", "rules.toml", ".env", "data"])
    await cp(join(riverDirectory, name), join(directory, name), { recursive: true });
  await appendFile(join(directory, "feeds.toml"), `\n[site]\naccess = "${access}"\n`);
  const env = { ...process.env, CI: undefined, RIVERLET_SECRET: undefined };
  const runCommand = (command) =>
    JSON.parse(execFileSync(BINARY_PATH, ["-C", directory, "--json", command], { env, stdio: "pipe" }));
  const host = await startStaticHost(resolve(directory, runCommand("build").site));
  return Object.assign(new Site(), { browser, host, pairingFragment: runCommand("link").url.replace(/^[^#]*/, "") });
}

/** Visits `site` in a new profile. Returns a `{ name, unit, sample }` for each measurement. */
const measureVisit = (site, word, kind) =>
  site.withPage(async (page) => {
    const getKilobytes = startTransferMeter(site.host);
    const firstVisitMs = await measureTimeToReady(site, page);
    await waitForOfflineCache(page);
    const kilobytes = await getKilobytes();
    const returnVisitMs = await measureTimeToReady(site, page);
    await waitForOfflineCache(page);
    const feedRoutes = await page
      .locator('.places a[href^="#/feed/"]')
      .evaluateAll((links) => links.map(({ hash }) => hash));
    const switchDurations = [];
    const openDurations = [];
    for (const link of feedRoutes.slice(0, 3)) {
      switchDurations.push(
        await measureInteraction(page, { link }, `body:has([href="${link}"][aria-current=page]) [aria-busy=false]`),
      );
      openDurations.push(await measureInteraction(page, { key: "j" }, "#stream .open"));
    }
    await page.getByRole("searchbox").focus();
    await getKilobytes();
    return [
      { name: "First visit, until counts and keys work", unit: "ms", sample: firstVisitMs },
      { name: "First visit, with the offline copy", unit: "KB", sample: kilobytes },
      { name: "Return, until counts and keys work", unit: "ms", sample: returnVisitMs },
      { name: "Switching to a feed", unit: "ms", sample: switchDurations },
      { name: "Opening an article", unit: "ms", sample: openDurations },
      { name: `First search, ${kind} word`, unit: "ms", sample: await measureSearch(page, word) },
    ];
  });

export async function benchmarkEncryption(originalSite, wordsByKind, parentDirectory) {
  const temporaryDirectory = await mkdtemp(join(parentDirectory, "access-"));
  const sites = [];
  const samplesByName = new Map();
  try {
    for (const access of ["link", "encrypted"])
      sites.push(await buildSiteCopy(originalSite, join(temporaryDirectory, access), access));
    for (const [kind, words] of Object.entries(wordsByKind)) {
      for (const [index, word] of words.entries()) {
        for (const siteIndex of index % 2 ? [0, 1] : [1, 0]) {
          for (const { name, unit, sample } of await measureVisit(sites[siteIndex], word, kind)) {
            if (!samplesByName.has(name)) samplesByName.set(name, { unit, samplesBySite: [[], []] });
            samplesByName.get(name).samplesBySite[siteIndex].push(sample);
          }
        }
      }
    }
  } finally {
    for (const site of sites) site.close();
    await rm(temporaryDirectory, { recursive: true });
  }
  return [...samplesByName].flatMap(([name, { unit, samplesBySite }]) => {
    const linkMetric = createMetric(`${name}: link`, samplesBySite[0].flat(), unit);
    const encryptedMetric = createMetric("encrypted", samplesBySite[1].flat(), unit);
    return [
      linkMetric,
      encryptedMetric,
      createMetric(
        "encrypted, as a share",
        (100 * getMedian(encryptedMetric)) / getMedian(linkMetric),
        "%",
        BUDGET_PERCENT,
      ),
    ];
  });
}
