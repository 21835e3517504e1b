// Files in a river's themes/ directory override or add to the bundled theme and the client, by path.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { waitForOfflineCache } from "./support/chromium.js";
import { openReader, startRiver } from "./support/fixtures.js";
import { openFeedsScreen } from "./support/manage.js";
import { createPost } from "./support/river.js";

const FEEDS = { blog: { items: [createPost("One", 1), createPost("Two", 2)] } };

const readClientFile = (path) => readFileSync(new URL(`../../client/${path}`, import.meta.url), "utf8");
const readReleasedFile = (path) => readFileSync(new URL(`../fixtures/released-theme/${path}`, import.meta.url), "utf8");

/** Starts a river that uses the theme `name`. `themeFiles` maps paths within that theme to contents. */
function startThemedRiver(t, name, themeFiles) {
  const entries = Object.entries(themeFiles).map(([path, text]) => [`themes/${name}/${path}`, text]);
  return startRiver(t, { feeds: FEEDS, site: { theme: name }, files: Object.fromEntries(entries) });
}

async function fetchText(river, path) {
  const response = await fetch(river.host.url + path);
  assert.equal(response.status, 200, path);
  return response.text();
}

const fetchManifest = async (river) => JSON.parse(await fetchText(river, "manifest.json"));

for (const name of ["river", "terminal", "custom"]) {
  test(`files in static/ and top/ override and add to the theme \`${name}\`, and are published verbatim`, async (t) => {
    const themeFiles = {
      "static/boot.js": `${readClientFile("boot.js")}\n// A comment\nwindow.bootOverride = true;\n`,
      "static/js/util/format.js": `export const formatNumber = (n) => \`[\${n}]\`;\nexport const formatCount = String;\n`,
      "static/css/theme.css": ":root { --override: yes; }\n",
      "static/js/added.js": "// Added\n",
      "top/worker.js": `${readClientFile("worker.js")}\n// Overridden\n`,
      "top/humans.txt": "Added\n",
    };
    const river = await startThemedRiver(t, name, themeFiles);
    const { assets, assetFiles } = await fetchManifest(river);
    assert.ok(assetFiles.includes("js/added.js"));
    for (const [path, text] of Object.entries(themeFiles)) {
      assert.equal(await fetchText(river, path.replace("static/", assets).replace("top/", "")), text);
    }

    const reader = await openReader(t, river);
    await reader.expectTitles(["One", "Two"]);
    await reader.expectText("#tally", "[2]");
    const effects = await reader.page.evaluate(() => ({
      script: window.bootOverride,
      style: getComputedStyle(document.documentElement).getPropertyValue("--override"),
    }));
    assert.deepEqual(effects, { script: true, style: "yes" });
  });
}

test("files in manage/ override and add to the management screens", async (t) => {
  const river = await startThemedRiver(t, "river", {
    "manage/feeds/main.js": `import "../added.js";\n${readClientFile("manage/feeds/main.js")}`,
    "manage/added.js": "window.addedScript = true;\n",
  });
  const screen = await openFeedsScreen(t, river);
  await screen.expectText("#following .feed b", "blog");
  assert.equal(await screen.page.evaluate(() => window.addedScript), true);
});

test("copies of the released templates start the reader, its lazy modules and its offline cache", async (t) => {
  const river = await startThemedRiver(t, "river", {
    "templates/base.html": readReleasedFile("templates/base.html").replace("<body>", '<body class="copy">'),
    "templates/index.html": readReleasedFile("templates/index.html").replace("Manage feeds", "My feeds"),
  });
  const html = await fetchText(river, "index.html");
  const assetPaths = html.match(/assets\/[^"]+/g);
  assert.ok(
    assetPaths.some((path) => path.endsWith("/js/model.js")),
    "the modules are preloaded",
  );
  for (const path of assetPaths) await fetchText(river, path);

  const reader = await openReader(t, river);
  await reader.expectText("body.copy .manage", "My feeds");
  await reader.pressKeys("j");
  await reader.expectRead(["One"]);
  await reader.openSettings();
  await waitForOfflineCache(reader.page);
});

test("a copy of the released manage/index.html starts the Feeds screen", async (t) => {
  const html = readReleasedFile("manage/index.html").replace(">Feeds</h1>", ">My feeds</h1>");
  const screen = await openFeedsScreen(t, await startThemedRiver(t, "river", { "manage/index.html": html }));
  await screen.expectText("h1", "My feeds");
  await screen.expectText("#following .feed b", "blog");
});

test("bundled scripts are minified and written once, and a deleted one is written again", async (t) => {
  const river = await startThemedRiver(t, "river", {});
  const { assets } = await fetchManifest(river);
  const scriptPath = `${assets}js/main.js`;
  const script = await fetchText(river, scriptPath);
  assert.ok(script.startsWith("import{") && !script.includes("@param"), script.slice(0, 100));
  assert.match(await fetchText(river, `${assets}lazy/vendor/lean-qr.txt`), /MIT License/);

  const diskPath = join(river.host.root, scriptPath);
  const { mtimeMs } = await stat(diskPath);
  await river.runCommand("build");
  assert.equal((await stat(diskPath)).mtimeMs, mtimeMs);

  await rm(diskPath);
  await river.runCommand("build");
  assert.equal(await fetchText(river, scriptPath), script);
});
