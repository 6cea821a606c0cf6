// The status bar. It polls while edits are pending, and dispatches "live" once they are published.

const POLL_INTERVAL_MS = 400;
const RETRY_INTERVAL_MS = 4000;
const container = document.querySelector("#progress");
let timerId;

export const progressUrl = container.dataset.url;

// Fetch and parse an HTML document. Resolve to null on a network error.
export function fetchDocument(url, options) {
  return fetch(url, options)
    .then((response) => response.text())
    .then((text) => new DOMParser().parseFromString(text, "text/html"), () => null);
}

export function hasLoginEnded(responseDocument) {
  return Boolean(responseDocument?.querySelector("input[type=password]"));
}

// The link reloads this page, which leads through the login form and back.
export function createLoginNotice(message) {
  const notice = Object.assign(document.createElement("p"), { role: "alert", className: "notice" });
  notice.append(`${message} `, Object.assign(document.createElement("a"), { href: location.pathname + location.search, textContent: "Log in again" }));
  return notice;
}

export function updateStatusBar(statusBar) {
  // Replacing identical content would drop the focus and make screen readers announce it again.
  if (statusBar.textContent !== container.firstElementChild.textContent) container.replaceChildren(statusBar);
  clearTimeout(timerId);
  if (statusBar.dataset.state === "pending") timerId = setTimeout(pollStatus, POLL_INTERVAL_MS);
  if (statusBar.dataset.state === "live") document.dispatchEvent(new Event("live"));
}

async function pollStatus() {
  const requestTimerId = timerId;
  const responseDocument = await fetchDocument(progressUrl);
  if (requestTimerId !== timerId) return; // The response to a later edit superseded this one.
  const statusBar = responseDocument?.querySelector(".progress");
  if (statusBar) updateStatusBar(statusBar);
  else if (hasLoginEnded(responseDocument)) container.firstElementChild.replaceChildren(createLoginNotice("Your login has ended."));
  else timerId = setTimeout(pollStatus, RETRY_INTERVAL_MS);
}

container.addEventListener("click", ({ target }) => {
  if (target.matches(".dismiss")) container.firstElementChild.hidden = true;
});
if (container.firstElementChild.dataset.state === "pending") timerId = setTimeout(pollStatus, POLL_INTERVAL_MS);
