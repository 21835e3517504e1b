// Accessibility assertions.

import assert from "node:assert/strict";
import axe from "axe-core";

/** Asserts that `page` has no axe-core violation and no horizontal overflow. `label` names the page in a failure. */
export async function assertAccessible(page, label) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const messages = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
  );
  assert.deepEqual(messages, [], label);

  const { scrollWidth, clientWidth } = await page.evaluate(() => ({
    scrollWidth: document.documentElement.scrollWidth,
    clientWidth: document.documentElement.clientWidth,
  }));
  assert.ok(scrollWidth <= clientWidth, `${label}: scrollWidth is ${scrollWidth}; expected at most ${clientWidth}`);
}
