// Opens and drives the management screens of `riverlet serve`.

import { LAPTOP, PHONE } from "./chromium.js";
import { createReader } from "./fixtures.js";

/** Sets `window.attacked` if it is ever parsed as HTML. */
export const HOSTILE_HTML = '<img src=x onerror="window.top.attacked=1"><script>window.top.attacked=1</script>';

export const DISPLAY_VARIANTS = [
  { name: "light on a laptop", contextOptions: { ...LAPTOP, colorScheme: "light" } },
  { name: "dark on a phone", contextOptions: { ...PHONE, colorScheme: "dark" } },
];

/** Waits until a management screen has rendered the server's state. */
export function waitForScreen(page) {
  return page.locator('main[aria-busy="false"]').waitFor({ state: "attached" });
}

/** Starts the server `command` and opens `path`, relative to the URL that it prints. Returns a Reader. */
export async function openServedPage(t, river, { command = ["serve"], path = "", ...contextOptions }) {
  const server = await river.startServer(command);
  const screen = await createReader(t, river, contextOptions);
  await screen.page.goto(server.url + path);
  await waitForScreen(screen.page);
  return Object.assign(screen, { stopServer: server.stop });
}

export function openFeedsScreen(t, river, contextOptions) {
  return openServedPage(t, river, { path: "manage/", ...contextOptions });
}

/** Calls `action`, which must post to `api/do`, and waits until the screen shows the result. Returns the response. */
export async function submitChange({ page }, action) {
  const [response] = await Promise.all([page.waitForResponse("**/api/do"), action()]);
  await page.locator("#working:empty").waitFor({ state: "attached" });
  return response;
}
