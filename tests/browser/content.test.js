// Article content: hostile HTML, media, content warnings, footnotes, text direction and summaries.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createReader, defineSharedRiver, openReader, startRiver } from "./support/fixtures.js";
import { createPost } from "./support/river.js";
import { SAMPLE_RIVER } from "./support/sample-river.js";
import { startPublisher } from "./support/servers.js";
import { waitUntil } from "./support/wait.js";

const getRiver = defineSharedRiver(SAMPLE_RIVER);
const getRequestsByPrefix = async (pathPrefix) =>
  (await getRiver()).publisher.requests.filter((request) => request.path.startsWith(pathPrefix));

test("hostile content is inert in the list, the article, search results and the static pages", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/feed/hostile");
  const { page } = reader;
  const assertInert = async () => {
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.equal(
      await page
        .locator("body :is(script, style, iframe, svg, base, meta, [onerror], [onclick], [href^=javascript])")
        .count(),
      0,
    );
    assert.equal(await page.locator("article form, .body [style]").count(), 0);
  };
  await reader.pressKeys("j");
  await page.locator(".body").getByText("Harmless.").click();
  await page.locator(".body").getByText("Click").click();
  assert.match(await page.locator("h1").textContent(), /^Feed "><img src=x/);
  await assertInert();
  await reader.searchFor("attack OR harmless");
  await reader.expectText("#tally", "1 result");
  await assertInert();
  await page.goto(`${reader.baseUrl}feed/hostile.html`);
  await assertInert();
  assert.deepEqual(await getRequestsByPrefix("/taken"), []);
});

test("the Content Security Policy blocks scripts and requests that bypass the sanitiser", async (t) => {
  const { page } = await openReader(t, await getRiver());
  const violatedDirectives = await page.evaluate(
    async (crossOriginUrl) => {
      const directives = new Set();
      const allReported = new Promise((resolve) =>
        addEventListener(
          "securitypolicyviolation",
          (event) => directives.add(event.effectiveDirective).size === 4 && resolve(),
        ),
      );
      const html = `<img src="data:," onerror="window.ran=1"><script src="${crossOriginUrl}"></script><iframe src="${crossOriginUrl}"></iframe>`;
      document.body.append(document.createRange().createContextualFragment(html));
      fetch(crossOriginUrl).catch(() => {});
      await allReported;
      return [...directives].sort();
    },
    `${(await getRiver()).publisher.origin}/taken`,
  );
  assert.deepEqual(violatedDirectives, ["connect-src", "frame-src", "script-src-attr", "script-src-elem"]);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test("only the site and item media are requested, and media requests have no referrer", async (t) => {
  const reader = await createReader(t, await getRiver());
  const origins = new Set();
  reader.context.on("request", (request) => origins.add(new URL(request.url()).origin));
  await reader.loadRoute();
  await reader.pressKeys("j");
  await waitUntil(() => reader.page.locator(".body img").evaluate((image) => image.naturalWidth), 512);
  await reader.pressKeys("j", "j", "j", "j", "j");
  await reader.expectCounts({ unread: 1 });
  const { host, publisher } = await getRiver();
  assert.deepEqual([...origins].sort(), [host.origin, publisher.origin].sort());
  assert.deepEqual(
    new Set((await getRequestsByPrefix("/picture.png")).map(({ referrer }) => referrer)),
    new Set([undefined]),
  );
});

test("a YouTube embed loads only on a click, with the origin as its referrer", async (t) => {
  const reader = await openReader(t, await getRiver());
  const embedRequests = [];
  await reader.context.route("https://www.youtube-nocookie.com/**", (route) => {
    embedRequests.push([new URL(route.request().url()).pathname, route.request().headers().referer]);
    return route.fulfill({ contentType: "text/html", body: "Mock player" });
  });
  const expected = [];
  for (const [title, videoId] of [
    ["Film", "abcdefghijk"],
    ["Embedded film", "ABCDEFGHIJK"],
  ]) {
    await reader.openStory(title);
    const playButton = reader.getCard(title).getByRole("button", { name: "Play on YouTube" });
    await playButton.waitFor();
    assert.deepEqual(embedRequests, expected);
    await playButton.click();
    expected.push([`/embed/${videoId}`, `${(await getRiver()).host.origin}/`]);
    await waitUntil(() => embedRequests, expected);
  }
});

test("a podcast keeps playing across views, and resumes at its saved position and speed", async (t) => {
  const reader = await openReader(t, await getRiver());
  const audio = reader.page.locator("#player audio");
  const getPlayerState = () =>
    audio.evaluate(({ paused, readyState, currentTime, playbackRate }) => ({
      isPlaying: !paused && readyState > 2,
      isPastOneMinute: currentTime >= 60,
      playbackRate,
    }));
  await reader.getButton("Listen · 2 min").click();
  await waitUntil(getPlayerState, { isPlaying: true, isPastOneMinute: false, playbackRate: 1 });
  await reader.page.getByLabel("Speed").selectOption("1.5");
  await audio.evaluate((element) => (element.currentTime = 60));
  await reader.clickSidebarLink("#/starred");
  await waitUntil(getPlayerState, { isPlaying: true, isPastOneMinute: true, playbackRate: 1.5 });

  await reader.loadRoute();
  await reader.getButton("Listen · 2 min").click();
  await waitUntil(async () => (await getPlayerState()).isPlaying, true);
  assert.deepEqual(await getPlayerState(), { isPlaying: true, isPastOneMinute: true, playbackRate: 1.5 });
});

test("a content warning hides the text and images until it is expanded", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/search/butler");
  await reader.pressKeys("j");
  const warningToggle = reader.page.locator(".open summary");
  await warningToggle.waitFor();
  assert.doesNotMatch(await reader.page.locator("#stream").textContent(), /butler/);
  assert.deepEqual(await getRequestsByPrefix("/spoiler.png"), []);
  await warningToggle.click();
  await reader.page.getByText("The butler did it.").waitFor();
});

test("a footnote link focuses its note without changing the route", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/all");
  await reader.pressKeys("j");
  await reader.page.locator(".body sup a").click();
  await reader.expectText(":focus", "The note.");
  assert.equal(new URL(reader.page.url()).hash, "#/all");
});

test("right-to-left text is rendered with direction rtl", async (t) => {
  const reader = await openReader(t, await getRiver());
  await reader.openStory("مرحبا بالعالم");
  await waitUntil(
    () =>
      reader.page
        .locator(".open :is(.title, .body p)")
        .evaluateAll((elements) => elements.map((element) => getComputedStyle(element).direction)),
    ["rtl", "rtl"],
  );
});

test("a pending summary is labelled, then replaces the excerpt as plain text", async (t) => {
  const modelServer = await startPublisher();
  t.after(modelServer.close);
  const feeds = {
    coast: {
      items: [
        createPost("Seals", 1, { content_html: `<p>${"The survey counted many seals in the bays. ".repeat(40)}</p>` }),
      ],
    },
  };
  const river = await startRiver(t, { feeds, summaries: { endpoint: `${modelServer.origin}/v1`, model: "mock" } });
  const reader = await openReader(t, river);
  await reader.expectText("#stream .machine", "Summary pending");

  const completion = {
    summary: "The survey counted many seals in the bays. Seals & gulls are doing well.",
    why: "The bays are recovering.",
  };
  const body = JSON.stringify({ choices: [{ message: { role: "assistant", content: JSON.stringify(completion) } }] });
  modelServer.files.set("/v1/chat/completions", { type: "application/json", body });
  await river.publishAndRun();
  await reader.reloadPage();
  await reader.expectText(
    "#stream :is(.summary, .excerpt, .machine)",
    `${completion.summary} Why it matters: ${completion.why}`,
    "Machine-written summary",
  );
});
