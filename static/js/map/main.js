// Fills each map on the page from its MapConfig (see wanderlens/views/map_config.py).

import { fetchOptionalJson } from "../fetch-json.js";
import { addExpandButton, translateZoomButtons } from "./buttons.js";
import { resolveColor } from "./colors.js";
import { createDensityLayer } from "./density.js";
import { MarkerLayer } from "./markers.js";
import { addPositionMarker } from "./position-marker.js";
import { StreetLayer } from "./street-layer.js";
import { addWalkingTimeRings } from "./walking-time-rings.js";

async function initializeMap(container) {
  // live-results.js replaces the element, so it is read again on every use.
  const readConfig = () => JSON.parse(document.querySelector(`[data-map-config="${container.dataset.name}"]`).textContent);
  const initialConfig = readConfig();
  // Each layer is drawn when it arrives, so a slow or failed one does not affect the others.
  const densityRequest = fetchOptionalJson(initialConfig.density_url);
  const markerRequest = fetchOptionalJson(initialConfig.marker_layer_url);
  let densityLayer, layerData;
  const layers = await import(container.dataset.script);
  const { map } = layers;
  map.attributionControl.setPrefix(false);
  translateZoomButtons(map);
  if (!container.matches(".split > *")) map.scrollWheelZoom.disable();
  const [[, west], [, east]] = readConfig().bounds;
  const isWorld = east - west > 180;
  container.classList.toggle("world", isWorld);
  const streetLayer = initialConfig.street_index_url && new StreetLayer(map, initialConfig.street_index_url);
  const markerLayer = new MarkerLayer(layers);

  const fitViewport = () => map.fitBounds(readConfig().bounds, { padding: [28, 28], maxZoom: 17, animate: false });
  const drawContents = () => drawLayers(layers, markerLayer, readConfig(), layerData);
  const redrawMap = () => {
    // Fitting discards the loaded tiles, so it happens only if the size has changed.
    if (!map.getSize().equals(map.invalidateSize().getSize())) fitViewport();
    streetLayer?.update();
    densityLayer?.redraw();
    drawContents();
  };
  document.addEventListener("results-changed", () => {
    fitViewport();
    drawContents();
  });
  document.addEventListener("layout-changed", redrawMap);
  for (const query of ["(prefers-color-scheme: dark)", "print"]) matchMedia(query).addEventListener("change", redrawMap);
  fitViewport();
  drawContents();
  map.on("click", ({ latlng }) => document.dispatchEvent(new CustomEvent("map-clicked", { detail: latlng.wrap() })));
  if (!isWorld) addPositionMarker(map);
  if (!isWorld && container.matches(".split > *")) addExpandButton(map);
  const hasGridLines = !streetLayer && !container.querySelector(".basemap");
  await Promise.all([
    streetLayer?.update(),
    densityRequest.then((grids) => (densityLayer = createDensityLayer(grids ?? [], { noWrap: isWorld, hasGridLines }).addTo(map))),
    markerRequest.then((data) => {
      if ((layerData = data)) drawContents();
      // After the markers, whose labels those of the rings avoid.
      const { walking_time_rings: rings, walking_time_points: ringObstacles } = readConfig();
      if (rings.length) addWalkingTimeRings(map, rings, ringObstacles);
    }),
  ]);
  container.dataset.ready = "";
}

function drawLayers({ areas, routes }, markerLayer, config, layerData) {
  const [[, west], [, east]] = config.bounds;
  // Shifts a longitude to the viewport's side of the antimeridian.
  const unwrapLongitude = (lon) => lon + 360 * Math.round(((west + east) / 2 - lon) / 360);
  const addLatLng = (record) => ({ ...record, latLng: L.latLng(record.lat, unwrapLongitude(record.lon)) });
  const convertToGeoJson = (polyline) => polyline.map(([lat, lon]) => [unwrapLongitude(lon), lat]);
  const createPolygon = (outline, isDistrict) => ({
    type: "Feature",
    properties: { isDistrict },
    geometry: { type: "Polygon", coordinates: [convertToGeoJson(outline)] },
  });

  const districts = layerData?.districts ?? [];
  const baseStyle = { color: resolveColor("accent"), interactive: false };
  areas.clearLayers().addData(districts.map((district) => createPolygon(district.outline, true)));
  areas.addData(config.outlines.map((outline) => createPolygon(outline, false)));
  areas.setStyle({ ...baseStyle, weight: 1, fillOpacity: 0.1 });
  const addLine = (polyline, style) =>
    routes.addData({ type: "Feature", properties: { style }, geometry: { type: "LineString", coordinates: convertToGeoJson(polyline) } });
  routes.clearLayers();
  for (const polyline of config.lines) addLine(polyline, { weight: 1 });
  for (const [polyline, isRouted] of config.paths) addLine(polyline, { weight: 3.5, dashArray: isRouted ? null : "1 7" });
  routes.setStyle(({ properties }) => ({ ...baseStyle, ...properties.style }));
  markerLayer.setData(
    mergeMarkers(config, layerData).map(addLatLng),
    districts.map((district) => ({ ...addLatLng(district), radius: 4 })),
  );
}

// Returns the page's own markers, followed by the remaining ones of the fetched layer.
function mergeMarkers(config, layerData) {
  const pageMarkers = config.markers.map((marker) => ({ ...marker, hasLabel: true, isAlwaysDrawn: true }));
  const pageMarkerIds = new Set(pageMarkers.map((marker) => marker.id));
  // Next to numbered markers, any other label would appear to belong to one of them.
  const isNumbered = pageMarkers.some((marker) => marker.stop > 0);
  const layerMarkers = (layerData?.markers ?? [])
    .map(([id, name, lat, lon, weight, themes, isNamed]) => ({
      ...{ id, name, lat, lon, weight, themes, url: layerData.url + id },
      hasLabel: isNamed !== 0 && !isNumbered,
      isDimmed: pageMarkers.length > 0,
    }))
    .filter((marker) => !pageMarkerIds.has(marker.id) && (!config.theme || marker.themes.includes(config.theme)));
  return [...pageMarkers, ...layerMarkers];
}

document.querySelectorAll(".map").forEach(initializeMap);
