// Rings of equal walking time, which give a sense of distance on a map without base tiles.

import { translate } from "../translations.js";

const MIN_WIDTH_PX = 140;
const MIN_LABEL_CLEARANCE_PX = 28;

// Each of `rings` has `minutes`, `outline` and `is_routed`. Their labels keep away from `latLngs`.
export function addWalkingTimeRings(map, rings, latLngs) {
  const pane = map.createPane("walking-time");
  // Above the markers, one of which could otherwise cover a digit.
  Object.assign(pane.style, { zIndex: 450, pointerEvents: "none" });
  const style = { renderer: L.svg({ pane: "walking-time" }), className: "walking-time", fill: false, interactive: false, smoothFactor: 0 };
  const polygons = L.layerGroup().addTo(map);
  const labels = L.DomUtil.create("div", "", pane);
  labels.ariaHidden = true;
  const toPoint = (latLng) => map.latLngToContainerPoint(latLng);

  function drawRings() {
    labels.replaceChildren();
    polygons.clearLayers();
    const viewport = L.bounds([110, 20], map.getSize().subtract([70, 30])); // Excludes the zoom control.
    const markerPoints = latLngs.map(toPoint);
    // Marker labels extend sideways, so horizontal distance is discounted.
    const computeClearance = (point) => Math.min(...markerPoints.map(({ x, y }) => Math.hypot((x - point.x) / 4, y - point.y)));
    for (const { minutes, outline, is_routed: isRouted } of rings) {
      const points = outline.map(toPoint);
      if (L.bounds(points).getSize().x < MIN_WIDTH_PX) continue;
      const occupiedBoxes = listLabelBoxes(map);
      const label = L.DomUtil.create("span", "map-label walking-time", labels);
      label.textContent = isRouted ? translate("%(minutes)s min on foot", { minutes }) : translate("about %(minutes)s min on foot", { minutes });
      const halfSize = [label.offsetWidth / 2, label.offsetHeight / 2];
      const coversLabel = (point) => occupiedBoxes.some((box) => box.overlaps([point.subtract(halfSize), point.add(halfSize)]));
      const [labelPoint] = points
        .filter((point) => viewport.contains(point) && computeClearance(point) >= MIN_LABEL_CLEARANCE_PX && !coversLabel(point))
        .sort((a, b) => computeClearance(b) - computeClearance(a));
      if (labelPoint) {
        L.polygon(outline, style).addTo(polygons);
        L.DomUtil.setPosition(label, map.containerPointToLayerPoint(labelPoint).round());
      } else label.remove();
    }
  }
  map.on("moveend", drawRings).on("zoomstart", () => labels.replaceChildren());
  drawRings();
}

// Returns the bounds of the labels on `map`, in container pixels.
function listLabelBoxes(map) {
  const { x, y } = map.getContainer().getBoundingClientRect();
  const rectangles = [...map.getContainer().querySelectorAll(".map-label")].map((label) => label.getBoundingClientRect());
  return rectangles.map(({ left, top, right, bottom }) => L.bounds([left - x, top - y], [right - x, bottom - y]));
}
