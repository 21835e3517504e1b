// What each access mode exposes to visitors, search engines and publishers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/accessibility.js";
import { openPairedReader, openReader, startRiver } from "./support/fixtures.js";
import { createPost } from "./support/river.js";
import { SAMPLE_RIVER } from "./support/sample-river.js";
import { waitUntil } from "./support/wait.js";

const getRobotsMeta = (page) => page.evaluate(() => document.querySelector("meta[name=robots]")?.content);

test("a public river omits private features and allows indexing", async (t) => {
  const river = await startRiver(t, { ...SAMPLE_RIVER, site: { access: "public" } });
  const reader = await openReader(t, river);
  const { page } = reader;
  await reader.pressKeys("j");
  await page.getByText("The rest is on the publisher’s site.").waitFor();
  await reader.openSettings();
  await assertAccessible(page, "the settings");
  assert.doesNotMatch((await reader.getTexts("#sidebar, dialog")).join(), /muted|rule|health|sync|tag:/i);
  assert.equal(await page.locator(".troubled").count(), 0);
  const pageUrls = await page.locator(".about a").evaluateAll((links) => links.map(({ href }) => href));
  assert.equal(pageUrls.length, 3);
  for (const route of ["#/muted", "#/health", "#/silence/rule%3Afilms"]) {
    await reader.loadRoute(route);
    await reader.expectText(".empty h2", "Not in this river");
  }
  for (const url of [reader.baseUrl, ...pageUrls]) {
    assert.equal((await page.goto(url)).status(), 200);
    assert.equal(await getRobotsMeta(page), undefined, url);
  }
});

for (const access of ["link", "encrypted"]) {
  test(`with ${access} access, the site is noindex and sends no referrer to publishers`, async (t) => {
    const createFeeds = (publisher) => {
      const toUrl = (path) => publisher.origin + path;
      const content = `<p><a href="${toUrl("/linked")}" referrerpolicy="unsafe-url">A link</a></p>
        <img src="${toUrl("/picture")}" referrerpolicy="unsafe-url"><video src="${toUrl("/film")}" poster="${toUrl("/poster")}"></video>`;
      const attachments = [{ url: toUrl("/episode"), mime_type: "audio/mpeg" }];
      return {
        daily: {
          items: [
            createPost("Story", 1, {
              url: toUrl("/original"),
              image: toUrl("/thumb"),
              content_html: content,
              attachments,
            }),
          ],
        },
      };
    };
    const river = await startRiver(t, { feeds: createFeeds, site: { access } });
    await river.writeFile("pages/links.md", `# Links\n\n[Elsewhere](${river.publisher.origin}/from-page)\n`);
    await river.publishAndRun();
    const reader = await openPairedReader(t, river);
    const { page } = reader;
    const expectRequest = (path) =>
      waitUntil(() => river.publisher.requests.some((request) => request.path === path), true);
    assert.match(await getRobotsMeta(page), /noindex/);
    await expectRequest("/thumb");
    await reader.getButton("Listen").click();
    await reader.openStory("Story");
    await reader.pressKeys("v");
    await page.getByRole("link", { name: "A link" }).click();
    await page.locator(".body video").evaluate((video) => void video.play().catch(() => {}));
    await page.getByRole("link", { name: "Links" }).click();
    await page.getByRole("link", { name: "Elsewhere" }).waitFor();
    assert.match(await getRobotsMeta(page), /noindex/);
    await page.getByRole("link", { name: "Elsewhere" }).click();
    for (const path of ["/original", "/linked", "/picture", "/poster", "/film", "/episode", "/from-page"])
      await expectRequest(path);
    assert.deepEqual(
      river.publisher.requests.filter(({ referrer }) => referrer),
      [],
    );
  });
}
