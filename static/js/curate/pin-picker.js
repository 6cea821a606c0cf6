// Fills a form's `coordinates` field from a click on the map, and marks that point.

const PICK_BUTTON = "[data-pick-position]";

function setPicking(button, isPicking) {
  button.ariaPressed = isPicking;
  document.body.classList.toggle("picking-position", isPicking);
}

let previewMarker;

document.addEventListener("click", ({ target }) => {
  const button = target.closest(PICK_BUTTON);
  if (!button) return;
  setPicking(button, button.ariaPressed !== "true");
  document.querySelector(".map").scrollIntoView({ block: "nearest" });
});

document.addEventListener("map-clicked", async ({ detail: { lat, lng } }) => {
  const button = document.querySelector(`${PICK_BUTTON}[aria-pressed=true]`);
  if (!button) return;
  setPicking(button, false);
  const field = button.form.elements.coordinates;
  field.value = `${lat.toFixed(5)}, ${lng.toFixed(5)}`;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  button.form.querySelector("button:not([type])").focus();
  const { map } = await import(document.querySelector(".map").dataset.script);
  previewMarker ??= L.circleMarker([lat, lng], { className: "pin-preview", radius: 9, interactive: false, renderer: L.svg({ pane: "tooltipPane" }) }).addTo(map);
  previewMarker.setLatLng([lat, lng]);
});
