// The entry point of every page: autocomplete, broken images, printing, sharing and offline guides.

import "./offline/main.js";
import "./visitor-selections.js";
import { enableAutocomplete } from "./autocomplete.js";
import { translate } from "./translations.js";

const TILE_LOAD_DELAY_MS = 1200;

// Many old image URLs are dead. A title or credit goes with its image, and a cover reveals its placeholder.
function removeBrokenImage(image) {
  image.closest("[data-requires-image]")?.remove();
  image.closest("[data-cover]")?.querySelector(".credit")?.remove();
  image.remove();
}

function setPrintLayout(isEnabled) {
  document.body.classList.toggle("print-layout", isEnabled);
  document.dispatchEvent(new Event("layout-changed"));
}

// print() does not wait for map tiles, so the map is resized to its printed size in advance.
function printPage() {
  setPrintLayout(true);
  addEventListener("afterprint", () => setPrintLayout(false), { once: true });
  setTimeout(print, TILE_LOAD_DELAY_MS);
}

// Both APIs require a secure context; a page on plain HTTP shows the URL instead.
async function sharePage(button) {
  if (navigator.share) await navigator.share({ url: location.href }).catch(() => {});
  else if (navigator.clipboard) {
    await navigator.clipboard.writeText(location.href);
    button.textContent = translate("Link copied");
  } else prompt(translate("Copy this link"), location.href);
}

document.querySelectorAll("form.search").forEach(enableAutocomplete);
// On a phone the themes scroll sideways. scrollIntoView would also move the page vertically.
for (const chip of document.querySelectorAll(".scroll-row [aria-current]")) {
  const row = chip.closest(".scroll-row");
  row.scrollLeft += chip.getBoundingClientRect().left - row.getBoundingClientRect().left - (row.clientWidth - chip.offsetWidth) / 2;
}
addEventListener("error", ({ target }) => target.matches?.(".image-frame img") && removeBrokenImage(target), true);
for (const image of document.querySelectorAll(".image-frame img")) {
  if (image.complete && image.currentSrc && !image.naturalWidth) removeBrokenImage(image);
}
document.addEventListener("click", ({ target }) => {
  // Scripts change the query after the page has loaded.
  if (target.matches(".language-switch a")) target.search = location.search;
  if (target.matches("[data-print]")) printPage();
  if (target.matches("[data-share]")) sharePage(target);
});
