// Submits edit forms with fetch, so that the page keeps its scroll position and stays interactive.

import "./pin-picker.js";
import { createLoginNotice, fetchDocument, hasLoginEnded, progressUrl, updateStatusBar } from "./progress.js";
import { markResolved, reopenItem } from "./review-queue.js";

const isQueuePage = Boolean(document.querySelector(".queue"));
const dirtyForms = new Set();
// Submissions run sequentially, so that each response describes its own edit.
let lastSubmission = Promise.resolve();

// A search form holds nothing that a reload could lose.
document.addEventListener("input", ({ target }) => target.form?.method === "post" && dirtyForms.add(target.form));

// Reload to show the rebuilt guide, unless that would reorder the queue or discard input.
document.addEventListener("live", () => {
  if (!isQueuePage && !dirtyForms.size && !document.querySelector(".edit[aria-busy]")) location.reload();
});

// Ignore the second click of a double click: another item's button may have moved under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".edit button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".edit[method=post]")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  const body = new FormData(form, event.submitter);
  body.set("back", progressUrl);
  lastSubmission = lastSubmission.then(() => submitForm(form, body));
});

async function submitForm(form, body) {
  const url = form.getAttribute("action"); // The field named "action" shadows `form.action`.
  const responseDocument = await fetchDocument(url, { method: "POST", body });
  form.ariaBusy = null;
  form.querySelector("[role=alert]")?.remove();

  const statusBar = responseDocument?.querySelector(".progress");
  if (!statusBar) return form.appendChild(createErrorNotice(responseDocument)).scrollIntoView({ block: "nearest" });
  dirtyForms.delete(form);
  const item = form.closest(".review-item");
  if (isQueuePage && form.matches(".undo")) reopenItem(url);
  else if (item) markResolved(item, statusBar);
  updateStatusBar(statusBar);
}

function createErrorNotice(responseDocument) {
  if (hasLoginEnded(responseDocument)) return createLoginNotice("Your login has ended, so this was not saved.");
  const message = responseDocument
    ? (responseDocument.querySelector("[role=alert]")?.textContent ?? "That did not work; reload the page and try again.")
    : "The server did not answer; try again.";
  return Object.assign(document.createElement("p"), { role: "alert", className: "notice", textContent: message });
}
