// The search box, and the search index compared with a linear scan.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { defineSharedRiver, openReader, startRiver } from "./support/fixtures.js";
import { createArray, createRandom } from "./support/random.js";
import { createPost } from "./support/river.js";

const vectors = JSON.parse(readFileSync(new URL("../vectors/text.json", import.meta.url)));

/** Returns the sorted result ids of each query. It calls the client's modules, because scrolling would take minutes. */
function getResultIds(reader, queries) {
  return reader.page.evaluate(async (all) => {
    const load = (path) => import(new URL(path, document.querySelector("script[type=module]").src));
    const [{ loadModel }, { createView }] = await Promise.all([load("model.js"), load("views/views.js")]);
    const model = await loadModel();
    const results = [];
    for (const query of all) {
      const ids = [];
      // The trailing space disables prefix matching of the last word.
      const view = await createView({ view: "search", name: `${query} ` }, model);
      for await (const row of view.rows) ids.push(row.id);
      results.push(ids.sort());
    }
    return results;
  }, queries);
}

test("the shared query vectors give the same matches in the browser", async (t) => {
  const feeds = {};
  const rules = [];
  for (const { id, title, author, content, feed, feedTitle, folders, tags, time, muted, rule } of vectors.items) {
    feeds[feed] ??= { title: feedTitle, folder: folders, items: [] };
    feeds[feed].items.push(
      createPost(title, 0, {
        id,
        url: `https://posts.example/${id}/`,
        content_html: content,
        date_published: time,
        authors: author ? [{ name: author }] : [],
      }),
    );
    const when = `url:posts.example/${id}/`;
    rules.push(
      ...tags.map((tag) => ({ name: `${id} ${tag}`, when, action: "tag", tag })),
      ...(muted ? [{ name: rule, when, action: "mute" }] : []),
    );
  }
  const river = await startRiver(t, { feeds, rules });
  const ids = new Map((await river.listItems()).map((item) => [item.url.split("/").at(-2), item.id]));
  for (const { id, read, starred } of vectors.items) {
    if (read) await river.runCommand("read", `url:posts.example/${id}/`);
    if (starred) await river.runCommand("star", ids.get(id));
  }
  await river.runCommand("build");
  const results = await getResultIds(
    await openReader(t, river),
    vectors.queries.map(({ query }) => query),
  );
  vectors.queries.forEach(({ query, matches }, index) =>
    assert.deepEqual(results[index], matches.map((id) => ids.get(id)).sort(), query),
  );
});

/** Returns generators of text with skewed word frequencies, and of queries that each have a `matches` predicate. */
function createTextGenerator(random) {
  const syllables = ["ba", "ke", "li", "mo", "nu", "ra", "si", "to"];
  const generateWord = () =>
    [...Math.floor(4000 ** random.nextFloat()).toString(8)].map((digit) => syllables[digit]).join("");
  const generateText = (length) => createArray(length, generateWord).join(" ");
  function generateQuery(depth) {
    if (depth && random.nextInt(3)) {
      const [left, right] = [generateQuery(depth - 1), generateQuery(depth - 1)];
      return random.pickOne([
        { text: `(${left.text} ${right.text})`, matches: (item) => left.matches(item) && right.matches(item) },
        { text: `(${left.text} OR ${right.text})`, matches: (item) => left.matches(item) || right.matches(item) },
        { text: `(${left.text} -${right.text})`, matches: (item) => left.matches(item) && !right.matches(item) },
      ]);
    }
    const field = random.pickOne(["", "", "title", "content", "author"]);
    const [words, suffix] = random.pickOne([
      [generateWord(), " "],
      [generateWord(), ""],
      [generateText(2), " "],
      [generateText(3), " "],
    ]);
    const fields = field ? [field] : ["title", "content", "author"];
    return {
      text: `${field && `${field}:`}${suffix ? `"${words}"` : `${words}*`}`,
      matches: (item) =>
        fields.some((name) => ` ${item[name].replace(/<[^>]*>/g, "")} `.includes(` ${words}${suffix}`)),
    };
  }
  return { generateText, generateQuery };
}

test("results equal a linear scan across segment merges, edits and prunes", async (t) => {
  const random = createRandom(7);
  const { generateText, generateQuery } = createTextGenerator(random);
  let articleCount = 0;
  const createArticle = () => ({
    title: `${generateText(4)} n${articleCount++}`,
    content_html: `<p>${generateText(40)}</p>`,
    authors: [{ name: generateText(2) }],
  });
  const createPosts = (count) =>
    createArray(count, () => createPost(`p${articleCount}`, 5000 - articleCount, createArticle()));
  const river = await startRiver(t, { feeds: { a: { items: createPosts(200) }, b: { items: createPosts(100) } } });
  const reader = await openReader(t, river);
  const editPosts = (feed) =>
    createArray(15, () => Object.assign(random.pickOne(river.feeds[feed].items), createArticle()));
  const stages = {
    "first build": () => {},
    "edits in a sealed segment": () => editPosts("a"),
    "two segments merge": () => (river.feeds.c = { items: createPosts(260) }),
    "more edits": () => ["a", "b", "c"].forEach(editPosts),
    "a prune": () => Object.assign(river.feeds.b, { keep: 90, items: river.feeds.b.items.slice(-90) }),
    "a larger merge": () => (river.feeds.d = { items: createPosts(500) }),
  };
  const itemCounts = [];
  for (const [stage, applyChange] of Object.entries(stages)) {
    applyChange();
    await river.publishAndRun();
    const items = await river.listItems();
    itemCounts.push(items.length);
    const queries = createArray(40, () => generateQuery(2));
    const results = await getResultIds(
      reader,
      queries.map((query) => query.text),
    );
    queries.forEach((query, index) =>
      assert.deepEqual(
        results[index],
        items
          .filter(query.matches)
          .map((item) => item.id)
          .sort(),
        `${stage}: ${query.text}`,
      ),
    );
    assert.ok(results.filter((ids) => ids.length).length > 10, `${stage}: too few queries match anything`);
  }
  assert.deepEqual(itemCounts, [300, 300, 560, 560, 550, 1050]);
});

const FILLER_TEXT = "Nothing to see in this sentence. ".repeat(30);
const createContent = (text) => ({ content_html: `<p>${text}</p>` });
const getRiver = defineSharedRiver({
  feeds: {
    birds: {
      title: "Birds",
      items: [
        createPost(
          "Notes from the marsh",
          10,
          createContent(`${FILLER_TEXT} A Héron stood in the reeds. ${FILLER_TEXT}`),
        ),
        createPost("Heron season", 500, createContent("They are back.")),
        createPost("Heron season of old", 900_000, createContent("They are back.")),
      ],
    },
    shop: { items: [createPost("Sponsored binoculars", 20, createContent(`See every heron. ${FILLER_TEXT}`))] },
  },
  rules: [{ name: "ads", when: "sponsored", action: "mute" }],
});
const TITLES_BY_RANK = ["Heron season", "Heron season of old", "Sponsored binoculars", "Notes from the marsh"];

test("results update while typing, rank titles and recent stories first, label muted ones and highlight matches", async (t) => {
  const reader = await openReader(t, await getRiver());
  await reader.page.getByRole("searchbox").pressSequentially("hero");
  await reader.expectText("#tally", "4 results");
  await reader.page.getByRole("searchbox").pressSequentially("n");
  await reader.expectTitles(TITLES_BY_RANK);
  await reader.expectTitles(["Sponsored binoculars"], ":has(.muted)");
  await reader.expectText("#stream mark", "Heron", "Heron", "heron", "Héron");
  assert.match(await reader.getCard("Notes from the marsh").locator(".excerpt").textContent(), /^….{1,60}Héron stood/);
  await reader.pressKeys("Enter", "j");
  await reader.expectText(".open .body", "They are back.");
  await reader.page.goBack();
  await reader.expectText("h1", "Unread");
});

test("results can be sorted by date and scoped to the view where the search started", async (t) => {
  const reader = await openReader(t, await getRiver(), "#/feed/birds");
  await reader.searchFor("heron");
  await reader.getButton("Newest first").click();
  await reader.expectTitles(["Notes from the marsh", "Sponsored binoculars", "Heron season", "Heron season of old"]);
  await reader.getButton("Only in Birds").click();
  await reader.expectText("#tally", "3 results");
  await reader.reloadPage();
  await reader.expectTitles(["Notes from the marsh", "Heron season", "Heron season of old"]);
  await reader.page.getByRole("searchbox").fill("");
  await reader.expectText("h1", "Birds");
});

test("a search has a route and can be saved", async (t) => {
  const route = `#/search/${encodeURIComponent('rule:"ads" after:2020-01-01')}`;
  const reader = await openReader(t, await getRiver(), route);
  await reader.expectTitles(["Sponsored binoculars"]);
  await reader.getButton("Save search").click();
  await reader.page.locator(".places .i-search").waitFor();
  await reader.loadRoute();
  await reader.clickSidebarLink(route);
  await reader.expectTitles(["Sponsored binoculars"]);
  await reader.getButton("Save search").click();
  await reader.expectText(".places .i-search");
  await reader.searchFor("zebra");
  await reader.expectText(".empty h2", "Nothing matches");
});

test("a search whose index fails to load shows an error and can be retried", async (t) => {
  const { host } = await getRiver();
  const reader = await openReader(t, await getRiver());
  host.shouldDropRequest = (path) => /-\d+\.bin$/.test(path);
  await reader.searchFor("heron");
  await reader.expectText(".empty h2", "That did not load");
  host.shouldDropRequest = () => false;
  await reader.getButton("Try again").click();
  await reader.expectTitles(TITLES_BY_RANK);
});
