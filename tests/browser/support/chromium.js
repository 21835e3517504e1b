// Launches Chromium with only loopback reachable, and waits for states of the reader page.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Resolves to loopback but is not a secure context, like a host on a home network. */
export const LAN_HOSTNAME = "river.lan.test";
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const LAPTOP = { viewport: { width: 1440, height: 900 } };

function findExecutable() {
  const candidates = process.env.PATH.split(delimiter).flatMap((directory) =>
    ["chromium", "chromium-browser"].map((name) => join(directory, name)),
  );
  const executable = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executable) throw new Error("Chromium was not found: put `chromium` on PATH, or set CHROMIUM");
  return executable;
}

export function launchChromium() {
  // Resolver rules keep the HTTP cache enabled; request interception would disable it.
  const resolverRules = `--host-resolver-rules=MAP ${LAN_HOSTNAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
  return chromium.launch({
    executablePath: findExecutable(),
    args: [resolverRules, "--no-proxy-server", "--disable-gpu", "--disable-quic"],
  });
}

/** Waits until the reader has rendered the current route. */
export function waitForRender(page) {
  return page.locator('#stream[aria-busy="false"]').waitFor({ state: "attached" });
}

/** Waits until the offline cache holds a river of `itemCount` items, or of any size if `itemCount` is omitted. */
export function waitForOfflineCache(page, itemCount) {
  const selector = itemCount ? `html[data-saved="${itemCount}"]` : "html[data-saved]";
  return page.locator(selector).waitFor({ state: "attached" });
}

/** Sums the layout shifts that no input caused into `window.layoutShift`. Call it before the page loads. */
export function observeLayoutShift(page) {
  return page.addInitScript(() => {
    window.layoutShift = 0;
    new PerformanceObserver((entries) => {
      for (const shift of entries.getEntries()) {
        if (!shift.hadRecentInput) window.layoutShift += shift.value;
      }
    }).observe({ type: "layout-shift", buffered: true });
  });
}
