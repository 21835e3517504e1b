// Edited items: the label, and the earlier text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openReader, startRiver } from "./support/fixtures.js";
import { createPost } from "./support/river.js";

test("an edited item is labelled, shows its current text, and has its earlier text one step away", async (t) => {
  const order = createPost("Order", 5, { content_html: "<p>Evacuate now, and take the north road.</p>" });
  const river = await startRiver(t, { feeds: { county: { items: [order, createPost("Roadworks", 10)] } } });
  Object.assign(order, { title: "Order withdrawn", content_html: "<p>This order was sent in error.</p>" });
  await river.publishAndRun();

  const reader = await openReader(t, river);
  const { page } = reader;
  await reader.expectText("#stream .revised", "Updated");
  assert.equal(await page.locator("#stream .revised").count(), 1);
  await reader.pressKeys("j");
  const body = page.locator("article .body").first();
  await body.getByText("This order was sent in error.").waitFor();
  assert.doesNotMatch(await body.textContent(), /Evacuate/);

  await body.getByText("Earlier text").click();
  await body.getByText("Evacuate now, and take the north road.").waitFor();
  await body.getByText("Order", { exact: true }).waitFor();
});

test("search finds a phrase that a truncation removed", async (t) => {
  const post = createPost("Essay", 5, { content_html: "<p>The opening sentence.</p><p>A closing argument.</p>" });
  const river = await startRiver(t, { feeds: { blog: { items: [post] } } });
  post.content_html = "<p>The opening sentence. Read more</p>";
  await river.publishAndRun();

  const reader = await openReader(t, river);
  await reader.searchFor('"closing argument"');
  await reader.expectText("#tally", "up to 1 result");
  await reader.expectText("#stream .title", "Essay");
});
