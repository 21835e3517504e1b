// A benchmark river on a static host, and a meter for the bytes that the host sends.

import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LAPTOP, waitForOfflineCache, waitForRender } from "../../tests/browser/support/chromium.js";
import { startStaticHost } from "../../tests/browser/support/servers.js";

const IDLE_INTERVAL_MS = 250;

/** Returns the directory that contains the front page. With `link` access, it is under a secret path. */
async function findSiteRoot(siteDirectory) {
  const paths = await readdir(siteDirectory, { recursive: true });
  return join(siteDirectory, dirname(paths.find((path) => path.endsWith("manifest.json"))));
}

/**
 * Starts counting the bytes that `host` sends. The returned function waits until the host is idle, then returns the
 * kilobytes sent so far for the paths that match `pathPattern`.
 */
export function startTransferMeter(host) {
  const startIndex = host.responses.length;
  return async (pathPattern = /./) => {
    let responseCount;
    do {
      responseCount = host.responses.length;
      await sleep(IDLE_INTERVAL_MS);
    } while (responseCount !== host.responses.length);

    const responses = host.responses.slice(startIndex).filter(({ path }) => pathPattern.test(path));
    return responses.reduce((total, { byteCount }) => total + byteCount, 0) / 1000;
  };
}

export class Site {
  /** The URL fragment that a first visit needs; it holds the key of an encrypted river. */
  pairingFragment = "";

  /** Hosts the river in `riverDirectory`. `currentRoot` is its site, and `previousRoot` its site one run earlier. */
  static async start(browser, riverDirectory) {
    const currentRoot = await findSiteRoot(join(riverDirectory, "site"));
    const previousRoot = await findSiteRoot(join(riverDirectory, "site-before"));
    const host = await startStaticHost(currentRoot);
    return Object.assign(new Site(), { browser, riverDirectory, currentRoot, previousRoot, host });
  }

  get url() {
    return this.host.url + this.pairingFragment;
  }

  /** Calls `callback` with a blank page in a new profile, and returns its result. */
  async withPage(callback, contextOptions = LAPTOP) {
    const context = await this.browser.newContext(contextOptions);
    try {
      return await callback(await context.newPage());
    } finally {
      await context.close();
    }
  }

  /** Loads the reader and waits until it has filled the offline cache. */
  async openReader(page) {
    await page.goto(this.url);
    await waitForRender(page);
    await waitForOfflineCache(page);
  }

  close() {
    this.host.close();
  }
}
