// Lists and maps the sights that are closest to the visitor. It compares the position with the map's
// marker layer, so no request contains it. The page with no destination opens that of the nearest one.

import { fetchOptionalJson } from "./fetch-json.js";
import { dispatchPosition, subscribeToPosition, watchPosition } from "./geolocation.js";
import { renderSelections } from "./visitor-selections.js";

const LISTED_COUNT = 12;
const FITTED_COUNT = 6;
const MIN_MOVEMENT_M = 25;
const MAX_LOCAL_DISTANCE_M = 10_000;

const list = document.querySelector("#nearest");
const configElement = document.querySelector("[data-map-config]");
const config = JSON.parse(configElement.textContent);
const rowTemplate = document.querySelector("#nearest-row").content;
const icons = document.querySelector("#theme-icons").content;
const directions = JSON.parse(list.dataset.directions);
let layer;
let listedPosition;
let isPickingEnabled = false;

function showStatus(status) {
  for (const element of document.querySelectorAll("[data-status]")) element.hidden = element.dataset.status !== status;
}

function formatDistance(metres) {
  const [value, unit] = metres < 995 ? [Math.round(metres / 10) * 10, "meter"] : [metres / 1000, "kilometer"];
  return value.toLocaleString(document.documentElement.lang, { style: "unit", unit, maximumFractionDigits: value < 10 ? 1 : 0 });
}

// Returns the markers of `layer` by their distance from `position`, on its side of the antimeridian.
function sortByDistance(position) {
  return layer.markers
    .map(([id, name, lat, markerLon, weight, themes]) => {
      const lon = markerLon + 360 * Math.round((position.lng - markerLon) / 360);
      return { id, name, lat, lon, weight, themes, url: layer.url + id, metres: position.distanceTo([lat, lon]) };
    })
    .sort((a, b) => a.metres - b.metres);
}

function createRow(marker, position) {
  const row = rowTemplate.firstElementChild.cloneNode(true);
  const eastDegrees = (marker.lon - position.lng) * Math.cos((position.lat * Math.PI) / 180);
  const bearingTurns = Math.atan2(eastDegrees, marker.lat - position.lat) / (2 * Math.PI);
  const direction = directions.at(Math.round(bearingTurns * directions.length));
  row.querySelector(".landmark-row").dataset.markerId = marker.id;
  row.querySelector(".rank").textContent = marker.stop;
  Object.assign(row.querySelector("h3 a"), { textContent: marker.name, href: marker.url });
  row.querySelector("[data-distance]").textContent = direction.replace("{distance}", formatDistance(marker.metres));
  const theme = icons.querySelector(`[data-theme="${CSS.escape(marker.themes[0] ?? "")}"]`);
  if (theme) row.querySelector("[data-theme]").replaceWith(theme.cloneNode(true));
  for (const button of row.querySelectorAll("[data-selection]")) {
    button.dataset.id = marker.id;
    button.ariaLabel = button.ariaLabel.replace("{name}", () => marker.name);
  }
  return row;
}

function showNearestSights(markers, position) {
  const nearest = markers.slice(0, LISTED_COUNT).map((marker, index) => ({ ...marker, stop: index + 1 }));
  const isFirstFix = !list.childElementCount;
  list.replaceChildren(...nearest.map((marker) => createRow(marker, position)));
  renderSelections(list);
  showStatus(nearest[0].metres > MAX_LOCAL_DISTANCE_M ? "distant" : "located");
  const bounds = L.latLngBounds([position, ...nearest.slice(0, FITTED_COUNT).map(({ lat, lon }) => [lat, lon])]);
  const corners = [bounds.getSouthWest(), bounds.getNorthEast()].map(({ lat, lng }) => [lat, lng]);
  configElement.textContent = JSON.stringify({ ...config, markers: nearest, bounds: corners });
  // While the visitor walks, the map keeps the view that they chose.
  document.dispatchEvent(new Event(isFirstFix ? "results-changed" : "layout-changed"));
}

subscribeToPosition(async ({ lat, lng }) => {
  const position = L.latLng(lat, lng);
  layer ??= await fetchOptionalJson(config.marker_layer_url);
  if (!layer?.markers.length) return showStatus(layer ? "empty" : "unloaded");
  if (listedPosition?.distanceTo(position) < MIN_MOVEMENT_M) return;
  listedPosition = position;
  const markers = sortByDistance(position);
  if (list.dataset.redirectSuffix) location.replace(markers[0].url + list.dataset.redirectSuffix);
  else showNearestSights(markers, position);
});
document.addEventListener("position-failed", () => {
  if (listedPosition) return;
  isPickingEnabled = true;
  showStatus("failed");
});
document.addEventListener("map-clicked", ({ detail }) => isPickingEnabled && dispatchPosition({ ...detail, accuracy: 0 }));
for (const button of document.querySelectorAll("[data-locate]")) button.addEventListener("click", watchPosition);
watchPosition();
