// Replaces #results with that of the page in `pageText`, and returns {isReplaced}. An error page has
// no results; then `message` is its explanation, or undefined after a network failure.

export function swapResults(pageText) {
  const page = new DOMParser().parseFromString(pageText, "text/html");
  const newResults = page.querySelector("#results");
  if (!newResults) return { isReplaced: false, message: page.querySelector("[role=alert]")?.textContent };

  const results = document.querySelector("#results");
  const hadFocus = results.contains(document.activeElement);
  results.replaceChildren(...newResults.childNodes);
  results.querySelector("noscript")?.remove(); // DOMParser parses its content as elements.
  if (hadFocus) results.focus({ preventScroll: true });
  return { isReplaced: true };
}
