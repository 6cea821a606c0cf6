// Saves destinations in the Cache API, with one cache per destination and version. localStorage has a
// record of each complete one, {name, url, nearMeUrl, version, plan}, under the URL of its offline.json.
// A plan is {url, plannerUrl, urls}: its address, that of the empty planner, and its other pages.

import { fetchOptionalJson } from "../fetch-json.js";
import { readStorage } from "../visitor-selections.js";

const CONCURRENT_REQUEST_COUNT = 4;
const { serviceWorkerUrl } = document.body.dataset;
const STORAGE_KEY = `wanderlens:offline:${new URL(".", new URL(serviceWorkerUrl, location.href)).pathname}`;

// Service workers need HTTPS or localhost.
export const isOfflineSupported = "serviceWorker" in navigator && "caches" in window;

export function loadSavedGuides() {
  return readStorage(STORAGE_KEY) ?? {};
}

// Saves the destination that `listUrl` describes; without `newPlan`, its saved plan is kept. It fetches
// only what is missing or outdated, so an interrupted call can be resumed. Rejects if a request fails,
// and then the previous version remains.
export function saveGuide(listUrl, newPlan, reportProgress) {
  return navigator.locks.request(listUrl, async () => {
    const list = await fetchOptionalJson(listUrl);
    if (!list) throw new Error(`Cannot load ${listUrl}`);
    await navigator.serviceWorker.register(serviceWorkerUrl);
    const plan = newPlan ?? loadSavedGuides()[listUrl]?.plan;
    const cacheName = formatCacheName(listUrl, list.version);
    const cache = await caches.open(cacheName);
    const planKeys = (plan ? [plan.url, ...plan.urls] : []).map(createCacheKey);
    const keys = new Set([...planKeys, ...list.urls.map(createCacheKey)]);
    const savedKeys = new Set((await cache.keys()).map((request) => request.url));
    await runConcurrently([...keys.difference(savedKeys)], (key) => saveResponse(cache, key, planKeys.includes(key)), reportProgress);
    for (const key of savedKeys.difference(keys)) await cache.delete(key);
    if (plan) await cache.put(plan.plannerUrl, Response.redirect(plan.url));
    await navigator.serviceWorker.ready;
    writeRecord(listUrl, { name: list.name, url: list.url, nearMeUrl: list.near_me_url, version: list.version, plan });
    await deleteCaches(listUrl, cacheName);
  });
}

// Saves the destination again if a build or an upgrade has changed it, or if its cache is gone.
export async function refreshGuide(listUrl) {
  const list = navigator.onLine && (await fetchOptionalJson(listUrl));
  const guide = loadSavedGuides()[listUrl];
  if (!list || !guide) return;
  const isCurrent = list.version === guide.version && (await caches.has(formatCacheName(listUrl, guide.version)));
  if (!isCurrent) await saveGuide(listUrl).catch(() => {}); // The next page resumes.
}

export function removeGuide(listUrl) {
  return navigator.locks.request(listUrl, async () => {
    writeRecord(listUrl, undefined);
    await deleteCaches(listUrl);
    if (!Object.keys(loadSavedGuides()).length) await (await navigator.serviceWorker.getRegistration())?.unregister();
  });
}

function formatCacheName(listUrl, version) {
  return `wanderlens:${listUrl}:${version}`;
}

// The service worker sorts the parameters likewise, so that their order and encoding do not matter.
function createCacheKey(relativeUrl) {
  const url = new URL(relativeUrl, location.href);
  url.searchParams.sort();
  return url.href;
}

// A build can remove a stop of the plan. Its page then keeps the copy of the previous version.
async function saveResponse(cache, key, isPlanPage) {
  // The service worker does not intercept "no-store", so it cannot answer with an outdated copy.
  let response = await fetch(key, { cache: "no-store" });
  if (isPlanPage && (response.redirected || (response.status >= 400 && response.status < 500))) {
    response = await caches.match(key, { ignoreVary: true });
    if (!response) return;
  }
  if (!response.ok) throw new Error(`Status ${response.status} for ${key}`);
  await cache.put(key, response);
}

// The workers share one iterator, so the first failure closes it for all.
async function runConcurrently(items, processItem, reportProgress) {
  const iterator = (function* () {
    yield* items;
  })();
  let finishedCount = 0;
  const runWorker = async () => {
    for (const item of iterator) {
      await processItem(item);
      finishedCount++;
      reportProgress?.(finishedCount / items.length);
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_REQUEST_COUNT }, runWorker));
}

function writeRecord(listUrl, guide) {
  localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...loadSavedGuides(), [listUrl]: guide }));
}

async function deleteCaches(listUrl, keptName) {
  const names = (await caches.keys()).filter((name) => name.startsWith(formatCacheName(listUrl, "")) && name !== keptName);
  await Promise.all(names.map((name) => caches.delete(name)));
}
