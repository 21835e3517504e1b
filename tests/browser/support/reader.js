// The page object for the reader. Its `expect…` methods poll until they pass or time out.

import { readFile } from "node:fs/promises";
import { waitForRender } from "./chromium.js";
import { waitUntil } from "./wait.js";

export class Reader {
  constructor(page, baseUrl) {
    this.page = page;
    this.baseUrl = baseUrl;
    this.context = page.context();
  }

  // Navigation

  /** Loads `route` with a full page load, even if only the fragment differs. Returns this Reader. */
  async loadRoute(route = "") {
    await this.page.goto("about:blank");
    await this.page.goto(this.baseUrl + route);
    await waitForRender(this.page);
    return this;
  }

  async reloadPage() {
    await this.page.reload();
    await waitForRender(this.page);
  }

  /** Returns a Reader on a new tab of the same profile. */
  async openTab(route) {
    return new Reader(await this.context.newPage(), this.baseUrl).loadRoute(route);
  }

  async clickSidebarLink(route) {
    const selector = `.places a[href="${route}"]`;
    await this.page.locator(selector).first().click();
    await this.page.locator(`${selector}[aria-current="page"]`).first().waitFor({ state: "attached" });
    await waitForRender(this.page);
  }

  async searchFor(query) {
    await this.page.getByRole("searchbox").fill(query);
    await this.page.waitForURL((url) => url.hash.split("?")[0] === `#/search/${encodeURIComponent(query)}`);
    await waitForRender(this.page);
  }

  // Input

  async pressKeys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  openStory(title) {
    return this.getCard(title).locator(".title a").click();
  }

  toggleStar(title) {
    return this.getCard(title).getByRole("button", { name: "Starred" }).click();
  }

  toggleRead(title) {
    return this.getCard(title).getByRole("button", { name: "Read", exact: true }).click();
  }

  /** Opens Settings and waits for its lazily loaded controls. */
  async openSettings() {
    await this.getButton("Settings").click();
    await this.page.locator("#devices:enabled").waitFor();
  }

  /** Opens Settings, clicks the radio button or checkbox with this label, and closes Settings. */
  async changeSetting(label) {
    await this.getButton("Settings").click();
    await this.page.getByLabel(label).click();
    await this.pressKeys("Escape");
  }

  /** Clicks "Export marks" in Settings, and returns the text of the downloaded file. */
  async exportMarks() {
    await this.openSettings();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.getButton("Export marks").click()]);
    await this.pressKeys("Escape");
    return readFile(await download.path(), "utf8");
  }

  /** Submits a pairing link on the lock screen, or in Settings if that dialog is open. */
  async pasteLink(link) {
    const input = this.page.getByLabel("Link to this river");
    if (await this.page.locator("#settings[open]").count()) {
      await input.evaluate((element) => {
        element.closest("details").open = true;
      });
    }
    await input.fill(link);
    await this.pressKeys("Enter");
  }

  /**
   * Scrolls down by `screenCount` viewport heights, or to the end of the list. Returns the id of every card that was
   * rendered, and the largest number of cards in the DOM at one time.
   */
  scrollDown(screenCount = Infinity) {
    return this.page.evaluate(async (maxScreenCount) => {
      const ids = new Set();
      let maxCardCount = 0;
      let scrolledCount = 0;
      while (true) {
        await new Promise(requestAnimationFrame);
        const cards = [...document.querySelectorAll("#stream article")];
        for (const card of cards) ids.add(card.dataset.id);
        maxCardCount = Math.max(maxCardCount, cards.length);
        if (document.querySelector("#stream .ending:not([hidden])")) break;

        const isViewportFilled = cards.at(-1)?.getBoundingClientRect().bottom >= innerHeight;
        if (!isViewportFilled) continue;
        if (scrolledCount >= maxScreenCount) break;
        scrollBy(0, innerHeight - 100);
        scrolledCount++;
      }
      return { ids: [...ids], maxCardCount };
    }, screenCount);
  }

  // Environment

  /** Dispatches the `focus` event that a tab receives when the user switches back to it. */
  focusTab() {
    return this.page.evaluate(() => dispatchEvent(new Event("focus")));
  }

  /** Makes the river's host drop every connection, and clears the browser's HTTP cache. */
  async disconnectHost(river) {
    river.host.shouldDropRequest = () => true;
    const session = await this.context.newCDPSession(this.page);
    await session.send("Network.clearBrowserCache");
  }

  // Queries

  getButton(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  getCard(title) {
    return this.page.locator("#stream article", {
      has: this.page.locator(".title", { hasText: new RegExp(`^${title}$`) }),
    });
  }

  getTexts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  /** Returns the `title` of the first card in the viewport, and its `top` offset in pixels. */
  getScrollPosition() {
    return this.page.evaluate(() => {
      const cards = [...document.querySelectorAll("#stream article")];
      const firstVisible = cards.find((card) => card.getBoundingClientRect().bottom > 100);
      if (!firstVisible) return undefined;
      return {
        title: firstVisible.querySelector(".title").textContent,
        top: Math.round(firstVisible.getBoundingClientRect().top),
      };
    });
  }

  // Assertions

  /** Asserts the text of every element that matches `selector`. With no `expectedTexts`, asserts that none matches. */
  expectText(selector, ...expectedTexts) {
    return waitUntil(() => this.getTexts(selector), expectedTexts);
  }

  /** Asserts the titles, in order, of the cards that match `cardSelector`. */
  expectTitles(titles, cardSelector = "") {
    return this.expectText(`#stream article${cardSelector} .title`, ...titles);
  }

  expectRead(titles) {
    return this.expectTitles(titles, '[data-read="true"]');
  }

  expectStarred(titles) {
    return this.expectTitles(titles, '[data-starred="true"]');
  }

  /** Asserts the sidebar's counts. The keys of `countsByRoute` omit the leading `#/`. */
  async expectCounts(countsByRoute) {
    for (const [route, count] of Object.entries(countsByRoute)) {
      await this.expectText(`.places a[href="#/${route}"] b`, count ? String(count) : "");
    }
  }
}
