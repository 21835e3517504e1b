// Runs the search benchmark with Pagefind, installed from PyPI, on the same items.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { startStaticHost } from "../../tests/browser/support/servers.js";
import { createMetric } from "./report.js";
import { startTransferMeter } from "./site.js";

const PAGEFIND_VERSION = "1.6.0";

function* readItems(siteRoot) {
  const readDataFile = (name) => gunzipSync(readFileSync(join(siteRoot, "data", `${name}.bin`)));
  for (const block of JSON.parse(readFileSync(join(siteRoot, "manifest.json")))
    .catalog.filter(Boolean)
    .map(readDataFile)) {
    const { bodies } = JSON.parse(block.subarray(4, 4 + block.readUInt32LE(0)));
    for (const pack of bodies.filter(Boolean)) yield* JSON.parse(readDataFile(pack));
  }
}

/** Writes one HTML page for each item, indexes the pages, and returns their directory. */
function buildIndex(siteRoot, directory) {
  const virtualEnv = join(directory, "pagefind-env");
  const pagesDirectory = join(directory, "pagefind-site");
  const python = join(virtualEnv, "bin", "python");
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", virtualEnv]);
  execFileSync(python, [
    "-m",
    "pip",
    "install",
    "--quiet",
    "--disable-pip-version-check",
    `pagefind[bin]==${PAGEFIND_VERSION}`,
  ]);
  rmSync(pagesDirectory, { recursive: true, force: true });
  mkdirSync(pagesDirectory);
  const escapeHtml = (text = "") => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  for (const { id, title, author, content = "" } of readItems(siteRoot)) {
    writeFileSync(
      join(pagesDirectory, `${id}.html`),
      `<html lang="en"><body><h1>${escapeHtml(title)}</h1><p>${escapeHtml(author)}</p>${content}</body></html>`,
    );
  }
  execFileSync(python, ["-m", "pagefind", "--silent", "--site", pagesDirectory]);
  writeFileSync(join(pagesDirectory, "index.html"), '<!doctype html><link rel="icon" href="data:,">');
  return pagesDirectory;
}

/** Returns the milliseconds to load Pagefind and fetch the data of ten results, without rendering them. */
const measureSearch = (page, word) =>
  page.evaluate(async (query) => {
    const start = performance.now();
    const pagefind = await import("/pagefind/pagefind.js");
    const { results } = await pagefind.search(query);
    await Promise.all(results.slice(0, 10).map((result) => result.data()));
    if (!results.length) throw new Error(`Pagefind returned no results for "${query}"`);
    return performance.now() - start;
  }, word);

export async function benchmarkPagefind(site, wordsByKind, directory) {
  const host = await startStaticHost(buildIndex(site.currentRoot, directory));
  const metrics = [];
  for (const [kind, words] of Object.entries(wordsByKind)) {
    const durations = [];
    const kilobytes = [];
    const indexKilobytes = [];
    for (const word of words) {
      await site.withPage(async (page) => {
        await page.goto(host.url);
        const getKilobytes = startTransferMeter(host);
        durations.push(await measureSearch(page, word));
        kilobytes.push(await getKilobytes());
        indexKilobytes.push(await getKilobytes(/\.pf_(index|fragment)$/));
      });
    }
    const name = `Pagefind ${PAGEFIND_VERSION}: first search, ${kind} word`;
    metrics.push(
      createMetric(name, kilobytes, "KB"),
      createMetric(`${name}, less its engine and page list`, indexKilobytes, "KB"),
      createMetric(name, durations, "ms"),
    );
  }
  host.close();
  return metrics;
}
