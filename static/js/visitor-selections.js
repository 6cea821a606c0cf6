// The ids of the landmarks that the visitor likes or has seen, kept in localStorage.
// Every change dispatches "selections-changed" on the document.

import { translate } from "./translations.js";

const SELECTION_TYPES = ["liked", "seen"];
// The real and the simulated collection assign landmark ids independently.
const STORAGE_KEY = `wanderlens:${document.body.dataset.collection}`;
const SHARED_LINKS_KEY = `${STORAGE_KEY}:shared`;
const MAX_REMEMBERED_LINKS = 20;

export function loadSelections() {
  const stored = readStorage(STORAGE_KEY);
  const parseIds = (ids) => (Array.isArray(ids) ? ids.filter((id) => Number.isSafeInteger(id) && id >= 0) : []);
  return Object.fromEntries(SELECTION_TYPES.map((type) => [type, parseIds(stored?.[type])]));
}

export function hasSelections() {
  return Object.values(loadSelections()).flat().length > 0;
}

// Returns whether `url` holds someone else's selections. Such a link is remembered, so that it stays
// shared after the visitor has come to like the same landmarks.
export function classifyAsShared(url) {
  if (!SELECTION_TYPES.some((type) => url.searchParams.has(type))) return false;
  const serialize = ({ searchParams }) => SELECTION_TYPES.map((type) => searchParams.getAll(type)).join(";");
  const link = serialize(url);
  const sharedLinks = readStorage(SHARED_LINKS_KEY) ?? [];
  if (sharedLinks.includes(link)) return true;
  if (link === serialize(addSelectionsToUrl(url))) return false;
  localStorage.setItem(SHARED_LINKS_KEY, JSON.stringify([link, ...sharedLinks].slice(0, MAX_REMEMBERED_LINKS)));
  return true;
}

export function removeSelectionsFromUrl(baseUrl) {
  const url = new URL(baseUrl);
  for (const type of SELECTION_TYPES) url.searchParams.delete(type);
  return url;
}

export function addSelectionsToUrl(baseUrl) {
  const url = new URL(baseUrl, location.href);
  for (const [type, ids] of Object.entries(loadSelections())) {
    if (ids.length) url.searchParams.set(type, ids.join(","));
    else url.searchParams.delete(type);
  }
  url.search = url.search.replaceAll("%2C", ",");
  return url;
}

// Updates the buttons and counters under `root` to match the stored selections.
export function renderSelections(root = document) {
  const selections = loadSelections();
  for (const button of root.querySelectorAll("[data-selection]")) {
    const { selection: type, id } = button.dataset;
    button.setAttribute("aria-pressed", selections[type].includes(Number(id)));
  }
  for (const button of root.querySelectorAll("[data-import-selections]")) {
    const shared = JSON.parse(button.dataset.importSelections);
    button.hidden = SELECTION_TYPES.every((type) => shared[type].every((id) => selections[type].includes(id)));
  }
  for (const counter of root.querySelectorAll("[data-liked-count]")) {
    counter.textContent = selections.liked.length || "";
    counter.hidden = !selections.liked.length;
  }
}

export function readStorage(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

// Replaces each stored id with that of the landmark that absorbed it, and drops those that are gone.
async function updateStoredIds() {
  if (!hasSelections()) return;
  const requestedIds = new Set(Object.values(loadSelections()).flat());
  const response = await fetch(addSelectionsToUrl(document.body.dataset.selectionIdsUrl)).catch(() => null);
  const currentIds = response?.ok && (await response.json().catch(() => null));
  if (!currentIds || [...requestedIds].every((id) => currentIds[id] === id)) return;

  // Storage is read again, because the visitor may have changed it during the request.
  const selections = loadSelections();
  const resolveId = (id) => (requestedIds.has(id) ? (currentIds[id] ?? []) : id);
  for (const type of SELECTION_TYPES) selections[type] = [...new Set(selections[type].flatMap(resolveId))];
  saveSelections(selections);
  const droppedCount = [...requestedIds].filter((id) => !(id in currentIds)).length;
  if (droppedCount) showDroppedNotice(droppedCount);
}

function showDroppedNotice(droppedCount) {
  const textContent = droppedCount === 1
    ? translate("One of your sights is no longer in the guide, so it was taken off your list.")
    : translate("%(count)s of your sights are no longer in the guide, so they were taken off your list.", { count: droppedCount });
  document.querySelector("body > header").append(Object.assign(document.createElement("p"), { role: "status", className: "banner", textContent }));
}

function saveSelections(selections) {
  localStorage.setItem(STORAGE_KEY, JSON.stringify(selections));
  dispatchChange();
}

function dispatchChange() {
  renderSelections();
  document.dispatchEvent(new Event("selections-changed"));
}

function toggleSelection(type, id) {
  const selections = loadSelections();
  const ids = selections[type];
  saveSelections({ ...selections, [type]: ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id] });
}

function importSelections(shared) {
  const selections = loadSelections();
  for (const type of SELECTION_TYPES) selections[type] = [...new Set([...selections[type], ...shared[type]])];
  saveSelections(selections);
}

document.addEventListener("click", ({ target }) => {
  const dataset = target.closest("button")?.dataset ?? {};
  if (dataset.selection) toggleSelection(dataset.selection, Number(dataset.id));
  if (dataset.importSelections) importSelections(JSON.parse(dataset.importSelections));
  if ("clearSelections" in dataset && confirm(translate("Clear your whole list?"))) saveSelections({ liked: [], seen: [] });
});
addEventListener("storage", dispatchChange);
addEventListener("pageshow", () => renderSelections());
renderSelections();
updateStoredIds();
