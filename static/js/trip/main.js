// Submits the trip page's forms in place, and keeps the plan's permanent URL in the address bar.
// A change of the visitor's selections never changes the plan: only the settings form plans again.

import { showHint, validateForm } from "../form-hint.js";
import { createLatestFetcher } from "../latest-request.js";
import { swapResults } from "../results-swap.js";
import { addSelectionsToUrl, hasSelections, renderSelections } from "../visitor-selections.js";
import { enableBasePicker } from "./base-picker.js";

const INPUT_DELAY_MS = 300;

const settingsForm = document.querySelector("#trip-settings");
const results = document.querySelector("#results");
const fetchLatest = createLatestFetcher();
const query = new URLSearchParams(location.search);
let inputTimer;

const getPermalink = () => document.querySelector("#trip-edits").dataset.permalink;
const createFormUrl = (form, submitter) => `${location.pathname}?${new URLSearchParams(new FormData(form, submitter))}`;

// `historyMethod` is "pushState" or "replaceState". Resolves to whether the plan was replaced.
async function loadPlan(url, historyMethod = "pushState") {
  results.ariaBusy = true;
  const response = await fetchLatest(url);
  if (!response) return false;
  results.ariaBusy = null;
  const { isReplaced, message } = swapResults(response.text);
  showHint(isReplaced ? "" : (message ?? document.querySelector("[data-form-hint]").dataset.offline));
  if (!isReplaced) return false;
  history[historyMethod](null, "", getPermalink());
  renderSelections(results);
  document.dispatchEvent(new Event("results-changed"));
  return true;
}

// A visitor with no selections of their own keeps those of a shared link.
function planAgain() {
  clearTimeout(inputTimer);
  if (!validateForm(settingsForm)) return;
  const url = createFormUrl(settingsForm);
  const isSharedLink = (query.has("liked") || query.has("seen")) && !hasSelections();
  loadPlan(isSharedLink ? url : addSelectionsToUrl(url));
}

// Keeps the focus on the same control, so that a key press can be repeated.
async function submitEdit(form, button) {
  const editorId = button?.closest(".stop-editor")?.id;
  if (!(await loadPlan(createFormUrl(form, button)))) return;
  const editor = editorId && document.getElementById(editorId);
  if (editor) editor.open = true;
  const sameButton = button?.value && results.querySelector(`button[name="${button.name}"][value="${button.value}"]`);
  (sameButton || editor?.querySelector("summary"))?.focus();
}

document.addEventListener("submit", (event) => {
  if (!event.target.closest(".panel")) return;
  event.preventDefault();
  if (event.target === settingsForm) planAgain();
  else submitEdit(event.target, event.submitter);
});
settingsForm.noValidate = true;
settingsForm.addEventListener("input", () => {
  clearTimeout(inputTimer);
  inputTimer = setTimeout(planAgain, INPUT_DELAY_MS);
});
// Going back undoes an edit. Following the skip link also fires this event, with the same plan.
addEventListener("popstate", () => location.search === new URL(getPermalink(), location.href).search || location.reload());
enableBasePicker(settingsForm);

const isPersonalizable = !["plan", "liked", "seen"].some((name) => query.has(name)) && hasSelections();
if (isPersonalizable) loadPlan(addSelectionsToUrl(location.href), "replaceState");
else history.replaceState(null, "", getPermalink());
