// Answers from the network, or from the saved guides if it fails or is slow. It never stores a response:
// saved-guides.js does, and only for the URLs that the visitor chose to save.

const NETWORK_TIMEOUT_MS = 3_000;
const FALLBACK_URL = new URL("saved", self.registration.scope);
// After a timeout, the rest of the page does not wait for the network again.
const SLOW_NETWORK_PERIOD_MS = 15_000;

let lastTimeoutTime = -Infinity;

function findSavedResponse(request) {
  const url = new URL(request.url);
  url.searchParams.sort();
  return caches.match(url, { ignoreVary: true });
}

async function respondToRequest(request) {
  const networkResponse = fetch(request).catch(() => null);
  const timeoutMs = Date.now() - lastTimeoutTime < SLOW_NETWORK_PERIOD_MS ? 0 : NETWORK_TIMEOUT_MS;
  const response = await Promise.race([networkResponse, new Promise((resolve) => setTimeout(resolve, timeoutMs))]);
  if (response?.status < 500) return response;
  if (response === undefined && timeoutMs) lastTimeoutTime = Date.now();
  return (
    (await findSavedResponse(request)) ??
    (await networkResponse) ??
    (request.mode === "navigate" ? await caches.match(FALLBACK_URL, { ignoreVary: true }) : null) ??
    Response.error()
  );
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { method, url, cache } = event.request;
  if (method === "GET" && cache !== "no-store" && new URL(url).origin === location.origin) event.respondWith(respondToRequest(event.request));
});
