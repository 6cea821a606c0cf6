// Greedy label placement: in rank order, each label takes its first candidate position without a collision.

import { STOP_RADIUS_PX } from "./stop-placement.js";

const AREA_PER_LABEL_PX = 17_000;
const MAX_LABELS = 30;
const UNCOVERED_MARKER_COUNT = 8;
const LINE_HEIGHT_PX = 15;
const MAX_LINE_LENGTH = 19;
const MAX_LABEL_LENGTH = 46;
const measurementContext = document.createElement("canvas").getContext("2d");

// Each of `markers` has `name`, `latLng` and `radius`. `labelClass` is "" or "district".
export function drawLabels(map, markers, labelClass = "") {
  const pane = map.getPane("labels") ?? map.createPane("labels");
  pane.style.zIndex = 450;
  pane.replaceChildren();
  const size = map.getSize();
  const viewport = L.bounds([4, 4], size.subtract([4, 20]));
  const centers = markers.map((marker) => map.latLngToContainerPoint(marker.numberLatLng ?? marker.latLng));
  const controlBox = L.bounds([0, 0], [50, 122]);
  const markerBoxes = markers.slice(0, MAX_LABELS).map((marker, index) => createSquare(centers[index], marker.radius - 2));
  const occupiedBoxes = [
    controlBox,
    L.bounds([size.x - 50, 0], [size.x, 50]), // The button that enlarges the map.
    ...markerBoxes.filter((_, index) => index < UNCOVERED_MARKER_COUNT || markers[index].stop || markers[index].isLiked),
  ];
  const labelBoxes = [];
  measurementContext.font = labelClass ? "italic 700 16px serif" : "600 13px system-ui, sans-serif";

  function addLabel(text, topLeft, className) {
    const label = L.DomUtil.create("span", `map-label ${className}`, pane);
    label.textContent = text;
    label.ariaHidden = true;
    L.DomUtil.setPosition(label, map.containerPointToLayerPoint(topLeft).round());
    return label;
  }

  function addSymbol(text, center, className) {
    // Of overlapping symbols, the first is on top.
    pane.prepend(addLabel(text, center.subtract([STOP_RADIUS_PX, STOP_RADIUS_PX]), className));
  }

  // Prefers a position that also leaves the lower-ranked markers uncovered.
  function findPosition(lines, center, radius) {
    const width = Math.max(...lines.map((line) => measurementContext.measureText(line).width)) + 4;
    const positions = listCandidatePositions(center, radius + 3, width, lines.length * LINE_HEIGHT_PX, viewport).filter(
      ({ box }) => viewport.contains(box) && !occupiedBoxes.some((other) => other.overlaps(box)),
    );
    return positions.find(({ box }) => !markerBoxes.some((other) => other.overlaps(box))) ?? positions[0];
  }

  const maxLabelCount = Math.min(MAX_LABELS, Math.round((size.x * size.y) / AREA_PER_LABEL_PX));
  markers.slice(0, 3 * MAX_LABELS).forEach((marker, index) => {
    const center = centers[index];
    if (marker.stop) addSymbol(marker.stop, center, "symbol");
    // A marker under another label would appear to have two names.
    else if (labelBoxes.length >= maxLabelCount || labelBoxes.some((box) => box.contains(center))) return;
    if (marker.is_name_hidden) return;
    const lines = wrapLabel(marker.name);
    const position = findPosition(lines, center, marker.radius);
    if (!position) return;
    addLabel(lines.join("\n"), position.box.min, `${labelClass} ${position.side}`);
    labelBoxes.push(position.box);
    occupiedBoxes.push(position.box, createSquare(center, marker.radius));
  });
  for (const [index, marker] of markers.entries()) {
    if (marker.isLiked && !marker.stop) addSymbol("♥\uFE0E", centers[index], "symbol heart");
  }
}

// Truncates a long `name` and breaks it at the space nearest its middle.
function wrapLabel(name) {
  const text = name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH - 1).trim()}…` : name;
  const getDistanceToMiddle = (index) => Math.abs(index - text.length / 2);
  const spaceIndices = [...text.matchAll(" ")].map(({ index }) => index);
  const [breakIndex] = spaceIndices.sort((a, b) => getDistanceToMiddle(a) - getDistanceToMiddle(b));
  return text.length > MAX_LINE_LENGTH && breakIndex ? [text.slice(0, breakIndex), text.slice(breakIndex + 1)] : [text];
}

function createSquare(center, radius) {
  return L.bounds(center.subtract([radius, radius]), center.add([radius, radius]));
}

// Positions above or below the marker are shifted horizontally to stay inside `viewport`.
function listCandidatePositions({ x, y }, gap, width, height, viewport) {
  const clampLeft = (left) => Math.max(viewport.min.x, Math.min(left, viewport.max.x - width));
  const leftEdges = [x - width / 2, x + gap - width, x - gap].map(clampLeft);
  return [
    ["east", x + gap, y - height / 2],
    ["west", x - gap - width, y - height / 2],
    ...leftEdges.flatMap((left) => [["north", left, y - gap - height], ["south", left, y + gap]]),
  ].map(([side, left, top]) => ({ side, box: L.bounds([left, top], [left + width, top + height]) }));
}
