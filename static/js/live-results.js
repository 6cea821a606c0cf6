// Replaces #results with server-rendered HTML whenever the form or the visitor's selections change.
// A page shows either the visitor's own selections or those of a shared link, and never switches.

import { validateForm } from "./form-hint.js";
import { createLatestFetcher } from "./latest-request.js";
import { swapResults } from "./results-swap.js";
import { addSelectionsToUrl, classifyAsShared, hasSelections, removeSelectionsFromUrl, renderSelections } from "./visitor-selections.js";
import { translate } from "./translations.js";

const form = document.querySelector("form[data-live]");
const results = document.querySelector("#results");
const fetchLatest = createLatestFetcher();
// After back navigation the URL may hold stale selections of the visitor, so the state decides.
const isShared = history.state?.isShared ?? classifyAsShared(new URL(location.href));
history.replaceState({ isShared }, "");

// An empty `seen` tells a recipient's browser that the sender had no selections.
function markEmptySelections(baseUrl) {
  const url = new URL(baseUrl);
  if (form && !url.searchParams.has("liked") && !url.searchParams.has("seen")) url.searchParams.set("seen", "");
  return url;
}

function renderOwnership() {
  for (const element of results.querySelectorAll("[data-owner]")) {
    if ((element.dataset.owner === "shared") === isShared) element.hidden = false;
    else element.remove();
  }
  for (const link of results.querySelectorAll("a[href*='?']")) {
    const isDownload = /\.\w+$/.test(link.pathname);
    if (link.origin !== location.origin || isDownload) continue;
    // The next page reads the visitor's own selections from storage, where they are never stale.
    if (!isShared) link.href = removeSelectionsFromUrl(link.href);
    else if (link.pathname === location.pathname) link.href = markEmptySelections(link.href);
  }
  renderSelections(results);
}

function showEmptyState() {
  results.querySelector("[data-loading]")?.replaceWith(results.querySelector("[data-empty]").content);
}

function showFailure(message) {
  const notice = Object.assign(document.createElement("p"), { role: "alert", className: "notice" });
  const retryButton = Object.assign(document.createElement("button"), { className: "button small plain", textContent: translate("Try again"), onclick: refreshResults });
  notice.append(message ?? translate("This could not be loaded. Your list is safe in this browser."), " ", retryButton);
  notice.dataset.failure = "";
  const placeholder = results.querySelector("[data-loading], [data-failure]");
  if (placeholder) placeholder.replaceWith(notice);
  else results.prepend(notice);
}

async function refreshResults() {
  if (form && !validateForm(form)) return;
  const formUrl = new URL(location.pathname, location.href);
  if (form) formUrl.search = new URLSearchParams(new FormData(form));
  const url = markEmptySelections(isShared ? formUrl : addSelectionsToUrl(formUrl));
  results.ariaBusy = true;
  const response = await fetchLatest(url);
  if (!response) return;
  results.ariaBusy = null;
  const { isReplaced, message } = swapResults(response.text);
  if (!isReplaced) return showFailure(message);
  history.replaceState({ isShared }, "", url);
  renderOwnership();
  showEmptyState();
  document.dispatchEvent(new Event("results-changed"));
}

form?.addEventListener("input", refreshResults);
// Capturing runs this before site.js reads the URL.
addEventListener("click", ({ target }) => {
  if (target.matches("[data-share]")) history.replaceState({ isShared }, "", markEmptySelections(location.href));
}, true);
renderOwnership();
if (isShared || !hasSelections()) showEmptyState();
if (!isShared) {
  document.addEventListener("selections-changed", refreshResults);
  addEventListener("pageshow", ({ persisted }) => persisted && refreshResults());
  if (hasSelections() || removeSelectionsFromUrl(location.href).search !== new URL(location.href).search) refreshResults();
}
