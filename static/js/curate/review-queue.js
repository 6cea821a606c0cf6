// Collapses and reopens the items of the review queue.

// Collapse `item` to the summary and Undo form of `statusBar`, and focus the next open item.
export function markResolved(item, statusBar) {
  const outcome = Object.assign(document.createElement("div"), { className: "outcome" });
  for (const element of statusBar.querySelectorAll(".last-change, .undo")) outcome.append(element.cloneNode(true));
  item.append(outcome);
  item.classList.add("resolved");
  const openItems = [...document.querySelectorAll(".review-item:not(.resolved)")];
  if (!openItems.length) return location.reload();
  const nextItem = openItems.find((other) => item.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
  (nextItem ?? openItems[0]).querySelector("h2 a").focus();
}

// Expand the item whose Undo form posts to `undoUrl`. If it is not on the page, reload once live.
export function reopenItem(undoUrl) {
  const item = document.querySelector(`.review-item:has(.undo[action="${CSS.escape(undoUrl)}"])`);
  if (!item) return document.addEventListener("live", () => location.reload());
  item.querySelector(".outcome").remove();
  item.classList.remove("resolved");
  item.querySelector("h2 a").focus();
}
