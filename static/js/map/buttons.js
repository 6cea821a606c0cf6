// The buttons on a map, whose templates are in templates/map_layout.html.

import { translate } from "../translations.js";

export function translateZoomButtons(map) {
  const [zoomIn, zoomOut] = map.zoomControl.getContainer().children;
  zoomIn.title = zoomIn.ariaLabel = translate("Zoom in");
  zoomOut.title = zoomOut.ariaLabel = translate("Zoom out");
}

export function addMapButton(map, name, position, handleClick) {
  const control = L.control({ position });
  control.onAdd = () => document.querySelector(`#map-${name}-button`).content.firstElementChild.cloneNode(true);
  const container = control.addTo(map).getContainer();
  L.DomEvent.disableClickPropagation(container);
  container.querySelector("button").addEventListener("click", handleClick);
}

// On a phone, a map is small so that results fit below it. map.css enlarges it while this button is pressed.
export function addExpandButton(map) {
  addMapButton(map, "expand", "topright", ({ currentTarget: button }) => {
    button.ariaPressed = button.ariaPressed !== "true";
    document.dispatchEvent(new Event("layout-changed"));
    map.getContainer().scrollIntoView({ block: "nearest" });
  });
}
