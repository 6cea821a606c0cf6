// The visitor's position on a map, and the button that shows it.

import { addMapButton } from "./buttons.js";
import { subscribeToPosition, watchPosition } from "../geolocation.js";

const MIN_LOCATED_ZOOM = 16;

export function addPositionMarker(map) {
  const pane = map.createPane("position");
  Object.assign(pane.style, { zIndex: 460, pointerEvents: "none" });
  const style = { renderer: L.svg({ pane: "position" }), interactive: false };
  const accuracyCircle = L.circle([0, 0], { ...style, radius: 0, className: "position-accuracy" });
  const dot = L.circleMarker([0, 0], { ...style, radius: 8, className: "position-dot" });
  let isCenteringPending = false;

  addMapButton(map, "locate", "topleft", () => {
    isCenteringPending = true;
    watchPosition();
  });
  subscribeToPosition(({ lat, lng, accuracy }) => {
    const latLng = L.latLng(lat, lng + 360 * Math.round((map.getCenter().lng - lng) / 360));
    accuracyCircle.setLatLng(latLng).setRadius(accuracy).addTo(map);
    dot.setLatLng(latLng).addTo(map);
    if (isCenteringPending) map.setView(latLng, Math.max(map.getZoom(), MIN_LOCATED_ZOOM));
    isCenteringPending = false;
  });
  document.addEventListener("position-failed", () => {
    if (isCenteringPending) map.openPopup(document.querySelector("#map-position-error").content.firstElementChild.cloneNode(true), map.getCenter());
    isCenteringPending = false;
  });
}
