// The service worker, which starts the reader offline. The page fills the cache and reads data files from it directly.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const baseUrl = new URL(worker.registration.scope);
const NETWORK_TIMEOUT_MS = 4000;

/** @param {URL} url */
const getCachedResponse = (url) => caches.match(url, { cacheName: `riverlet:${baseUrl.pathname}` });

/**
 * Returns the front page from the network, or the cached one after a network error, a 5xx status or a timeout.
 * @param {Request} request
 */
async function fetchFrontPage(request) {
  const networkResponse = fetch(request);
  const cachedResponse = await getCachedResponse(baseUrl);
  if (!cachedResponse) return networkResponse;
  const timeout = new Promise((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS, cachedResponse));
  try {
    const response = await Promise.race([networkResponse, timeout]);
    return response.status >= 500 ? cachedResponse : response;
  } catch {
    return cachedResponse;
  }
}

worker.addEventListener("install", (event) => {
  worker.skipWaiting();
  // In browsers with the Static Routing API, requests for data files bypass this worker.
  const router = /** @type {{addRoutes?: (route: object) => Promise<void>}} */ (event);
  const routesAdded = router.addRoutes?.({ condition: { urlPattern: "data/*" }, source: "network" });
  event.waitUntil(Promise.resolve(routesAdded).catch(() => {}));
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const url = new URL(request.url);
  if (url.origin !== baseUrl.origin) return;
  if (request.mode === "navigate" && [baseUrl.pathname, `${baseUrl.pathname}index.html`].includes(url.pathname)) {
    event.respondWith(fetchFrontPage(request));
  } else if (url.pathname.startsWith(`${baseUrl.pathname}assets/`)) {
    event.respondWith(getCachedResponse(url).then((response) => response ?? fetch(request)));
  }
});
