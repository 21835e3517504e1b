// Transferring marks by link or QR code without sync, and the warning about stars stored on one device only.

import assert from "node:assert/strict";
import { test } from "node:test";
import jsQR from "jsqr";
import { assertAccessible } from "./support/accessibility.js";
import { PHONE } from "./support/chromium.js";
import { defineSharedRiver, openPairedReader, openReader, startRiver } from "./support/fixtures.js";
import { createArray, createRandom } from "./support/random.js";
import { createTwoFeeds } from "./support/sync.js";

const getRiver = defineSharedRiver({ feeds: createTwoFeeds() });

async function createHandoffLink(reader) {
  await reader.openSettings();
  await reader.getButton("Send to a device").click();
  await reader.page.locator("#handoff[open]").waitFor();
  return reader.page.getByLabel("Link with your marks").inputValue();
}

/** Returns the QR code's text. jsQR is independent of the client's encoder. */
async function decodeQrCode({ page }) {
  const { pixels, size } = await page.getByRole("img", { name: "QR code" }).evaluate((canvas) => {
    const scaledSize = canvas.width * 3;
    const scaledContext = new OffscreenCanvas(scaledSize, scaledSize).getContext("2d");
    scaledContext.imageSmoothingEnabled = false;
    scaledContext.drawImage(canvas, 0, 0, scaledSize, scaledSize);
    const { data } = scaledContext.getImageData(0, 0, scaledSize, scaledSize);
    return { pixels: data.filter((_, index) => index % 4 === 0).join(), size: scaledSize };
  });
  return jsQR(Uint8ClampedArray.from(pixels.split(",").flatMap((grey) => [grey, grey, grey, 255])), size, size).data;
}

test("a QR code pairs a new device with an encrypted river and transfers the marks", async (t) => {
  const river = await startRiver(t, { feeds: createTwoFeeds(), site: { access: "encrypted" } });
  const laptop = await openPairedReader(t, river);
  await laptop.toggleStar("One");
  await laptop.toggleRead("Two");
  await laptop.expectText("#lone-stars:visible", "1 star is only in this browser");
  await laptop.clickSidebarLink("#/starred");
  await laptop.getButton("Keep a copy").waitFor();
  await assertAccessible(laptop.page, "the warning");
  const link = await createHandoffLink(laptop);
  assert.equal(await decodeQrCode(laptop), link);
  await assertAccessible(laptop.page, "the QR code");

  const phone = await openReader(t, river, new URL(link).hash, PHONE);
  assert.equal(phone.page.url(), phone.baseUrl);
  await phone.getButton("Add them").waitFor();
  await phone.expectStarred([]);
  await phone.getButton("Add them").click();
  await phone.expectTitles(["One", "Three", "Four", "Five", "Six"]);
  await phone.reloadPage();
  await phone.expectStarred(["One"]);
  await phone.expectText("#lone-stars", "");

  await laptop.getButton("They have arrived").click();
  await laptop.expectText("#lone-stars:visible, #banners p");
  await laptop.clickSidebarLink("#/all");
  await laptop.toggleStar("Three");
  await laptop.expectText("#lone-stars", "1 star is only in this browser");
  await laptop.openSettings();
  await laptop.getButton("Export marks").click();
  await laptop.expectText("#lone-stars", "");
});

test("a declined or truncated link, or one for another river, changes no marks", async (t) => {
  const laptop = await openReader(t, await getRiver());
  await laptop.toggleStar("One");
  const { hash } = new URL(await createHandoffLink(laptop));
  const phone = await openReader(t, await getRiver(), hash);
  await phone.getButton("Add them").waitFor();
  await phone.pressKeys("Escape");
  await phone.loadRoute(hash.slice(0, -9));
  await phone.expectText("#toast p", "That link was cut short, so it gave no marks.");
  await phone.expectStarred([]);

  const otherRiver = await startRiver(t, { feeds: createTwoFeeds(), env: { RIVERLET_SECRET: undefined } });
  const otherReader = await openReader(t, otherRiver, hash);
  await otherReader.expectText("#toast p", "That link’s marks are another river’s.");
  await otherReader.expectStarred([]);
});

test("marks that exceed the QR code's capacity use the link, and those that exceed the link's need an export", async (t) => {
  const reader = await openReader(t, await getRiver());
  await reader.toggleStar("One");
  const random = createRandom(1);
  const createRandomId = () => createArray(12, () => random.nextInt(16).toString(16)).join("");
  const cases = [
    {
      positionCount: 300,
      expectedAdvice: "The code has room only for your stars. The link has everything.",
      hasLink: true,
    },
    {
      positionCount: 4000,
      expectedAdvice: "The code has room only for your stars. They are too many for a link, so use Export marks.",
      hasLink: false,
    },
  ];
  for (const { positionCount, expectedAdvice, hasLink } of cases) {
    const positions = Object.fromEntries(
      createArray(positionCount, () => [createRandomId(), [60, "000000000000001-x"]]),
    );
    const buffer = Buffer.from(JSON.stringify({ format: "riverlet-marks", version: 1, positions }));
    await reader.openSettings();
    await reader.page
      .getByLabel("Import marks")
      .setInputFiles({ name: "marks.json", mimeType: "application/json", buffer });
    await reader.expectText("#transfer", "Merged. You now have 1 star.");
    await reader.pressKeys("Escape");
    assert.equal(Boolean(await createHandoffLink(reader)), hasLink);
    await reader.expectText("#handoff-how", expectedAdvice);
    await reader.reloadPage();
  }
});
