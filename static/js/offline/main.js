// The "Save for offline" controls of templates/parts/offline.html, and the refreshing of saved guides.

import { isOfflineSupported, loadSavedGuides, refreshGuide, saveGuide } from "./saved-guides.js";

// Set while saving and after a failure. Otherwise the state follows from what is saved.
let transientState;

// A trip page's controls are replaced with its plan, so they are looked up on every use.
const getControls = () => document.querySelector("[data-offline-url]");

// Returns the plan that the page shows, with each day's view and each stop's page.
function readPlan({ dataset }) {
  if (!dataset.planUrl) return undefined;
  const dayUrls = [...document.querySelectorAll("button[name=day]")].map(({ value }) => `${dataset.planUrl}&day=${value}`);
  const stopUrls = [...document.querySelectorAll(".trip-day h3 a")].map((link) => link.href);
  return { url: dataset.planUrl, plannerUrl: location.pathname, urls: [...dayUrls, ...stopUrls] };
}

function computeState({ dataset }) {
  if (!isOfflineSupported) return "unsupported";
  const guide = loadSavedGuides()[dataset.offlineUrl];
  if (!guide) return "unsaved";
  if (!dataset.planUrl || dataset.planUrl === guide.plan?.url) return "saved";
  return guide.plan ? "changed" : "unsaved";
}

function renderControls() {
  const controls = getControls();
  if (!controls) return;
  const state = transientState ?? computeState(controls);
  for (const element of controls.querySelectorAll("[data-states]")) element.hidden = !element.dataset.states.split(" ").includes(state);
  controls.querySelector("button").ariaDisabled = state === "saving";
}

async function saveCurrentPage() {
  if (transientState === "saving") return;
  const controls = getControls();
  transientState = "saving";
  renderControls();
  navigator.storage.persist?.();
  const showProgress = (fraction) => (getControls().querySelector("progress").value = fraction);
  transientState = await saveGuide(controls.dataset.offlineUrl, readPlan(controls), showProgress).catch(() => "failed");
  renderControls();
}

document.addEventListener("click", ({ target }) => target.closest("[data-save-offline]") && saveCurrentPage());
document.addEventListener("results-changed", renderControls);
addEventListener("pageshow", renderControls);
renderControls();
if (isOfflineSupported) {
  const isListPage = document.querySelector("#saved-guides") !== null;
  for (const [listUrl, { url }] of Object.entries(loadSavedGuides())) {
    const isGuidePage = `${location.pathname}/`.startsWith(`${new URL(url, location.href).pathname}/`);
    if (isListPage || isGuidePage) refreshGuide(listUrl);
  }
}
