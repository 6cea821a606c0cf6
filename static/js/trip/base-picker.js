// Sets the trip's base from a click on the map or from the device's position.

import { showHint } from "../form-hint.js";

// About 200 m. The base is part of the URL, so an exact position never leaves the browser.
const GRID_DEGREES = 0.002;

function formatRoundedPosition(lat, lon) {
  const roundedLat = Math.round(lat / GRID_DEGREES) * GRID_DEGREES;
  const lonStep = GRID_DEGREES / Math.max(Math.cos((roundedLat * Math.PI) / 180), 0.01);
  const roundedLon = Math.max(-180, Math.min(180, Math.round(lon / lonStep) * lonStep));
  return `${roundedLat.toFixed(3)},${roundedLon.toFixed(3)}`;
}

export function enableBasePicker(form) {
  const layout = form.closest(".trip");
  function setBase(lat, lon) {
    Object.assign(form.querySelector("[data-point]"), { value: formatRoundedPosition(lat, lon), hidden: false, selected: true });
    form.requestSubmit();
  }

  form.querySelector("[data-pick-base]").addEventListener("click", ({ target }) => {
    const isPicking = layout.classList.toggle("picking-base");
    showHint(isPicking ? target.dataset.prompt : "");
    if (isPicking) layout.querySelector(".map").scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("map-clicked", ({ detail: { lat, lng } }) => {
    if (!layout.classList.contains("picking-base")) return;
    layout.classList.remove("picking-base");
    setBase(lat, lng);
  });
  form.querySelector("[data-locate-base]").addEventListener("click", ({ target }) => {
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => setBase(coords.latitude, coords.longitude),
      () => showHint(target.dataset.failure),
      { timeout: 15_000 },
    );
  });
}
