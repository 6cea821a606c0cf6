// Fills templates/saved.html from the guides that are saved in this browser.

import { loadSavedGuides, removeGuide } from "./saved-guides.js";

const list = document.querySelector("#saved-guides");

function createRow([listUrl, { name, url, nearMeUrl, plan }]) {
  const row = document.querySelector("#saved-guide").content.firstElementChild.cloneNode(true);
  Object.assign(row.querySelector("h2 a"), { textContent: name, href: url });
  row.querySelector("[data-sights]").href = url;
  row.querySelector("[data-near-me]").href = nearMeUrl;
  Object.assign(row.querySelector("[data-plan]"), { href: plan?.url ?? "", hidden: !plan });
  row.querySelector("button").addEventListener("click", async ({ target }) => {
    if (!confirm(target.dataset.question)) return;
    await removeGuide(listUrl);
    renderList();
  });
  return row;
}

function renderList() {
  list.replaceChildren(...Object.entries(loadSavedGuides()).map(createRow));
  document.querySelector("[data-empty]").hidden = list.childElementCount > 0;
}

// The service worker answers with this page under the URL of any page that is not saved.
document.querySelector("[data-substitute]").hidden = location.pathname === list.dataset.path;
renderList();
