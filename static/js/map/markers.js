// Circle markers sized by photographer count. Hovering a marker highlights its list row, and vice versa.
// Untrusted text enters the DOM only through textContent.

import { loadSelections, renderSelections } from "../visitor-selections.js";
import { resolveColor } from "./colors.js";
import { drawLabels } from "./labels.js";
import { placeStopNumbers, STOP_RADIUS_PX } from "./stop-placement.js";
import { translate } from "../translations.js";

// Only the top-ranked markers in the viewport are drawn, so the cost of rendering is bounded.
const MAX_MARKERS = 300;
const MAX_MARKERS_IN_DISTRICT_VIEW = 50;
const AREA_PER_MARKER_PX = 2_200;
const UNNUMBERED_STOP_RADIUS_PX = 5;
const PAN_DELAY_MS = 600;

export class MarkerLayer {
  #circlesById = new Map();
  #markers = [];
  #districts = [];
  #maxDistrictZoom = 0;
  #panTimer;

  constructor({ map, points, areas }) {
    Object.assign(this, { map, points, areas });
    map.on("moveend", () => this.#drawMarkers());
    map.on("zoomstart", () => map.getPane("labels")?.replaceChildren());
    points.on("click", ({ layer }) => this.#openPopup(layer.marker));
    points.on("mouseover mouseout", ({ layer, type }) => this.#setHighlight(layer.marker.id, type === "mouseover"));
    document.addEventListener("selections-changed", () => this.#drawMarkers());
    for (const type of ["mouseover", "mouseout", "focusin", "focusout"]) {
      document.addEventListener(type, ({ target }) => {
        const id = target.closest?.("[data-marker-id]")?.dataset.markerId;
        const isHighlighted = type === "mouseover" || type === "focusin";
        if (id) this.#setHighlight(id, isHighlighted);
        clearTimeout(this.#panTimer);
        if (id && isHighlighted) this.#panTimer = setTimeout(() => this.#panToMarker(id), PAN_DELAY_MS);
      });
    }
  }

  // Replaces the layer's contents. `markers` are in rank order.
  setData(markers, districts) {
    this.#markers = markers;
    this.#districts = districts;
    this.#maxDistrictZoom = Math.min(14, this.map.getZoom() - 1);
    this.#circlesById.clear();
    this.points.clearLayers();
    this.#drawMarkers();
  }

  #drawMarkers() {
    const viewport = this.map.getBounds();
    const paddedViewport = viewport.pad(0.3);
    const { x: width, y: height } = this.map.getSize();
    const isDistrictView = this.#districts.length > 1 && this.map.getZoom() <= this.#maxDistrictZoom;
    const maxCount = Math.min(isDistrictView ? MAX_MARKERS_IN_DISTRICT_VIEW : MAX_MARKERS, (width * height) / AREA_PER_MARKER_PX);
    const markers = this.#markers
      .filter((marker) => paddedViewport.contains(marker.latLng))
      .filter((marker, index) => index < maxCount || marker.isAlwaysDrawn);
    const ids = new Set(markers.map((marker) => String(marker.id)));
    for (const [id, circle] of this.#circlesById) {
      if (!ids.has(id) && this.#circlesById.delete(id)) this.points.removeLayer(circle);
    }
    placeStopNumbers(this.map, this.#markers.filter((marker) => marker.stop));
    const computeStyle = this.#createStyleFunction(markers, isDistrictView);
    for (const marker of markers.toReversed()) {
      const circle = this.#getOrCreateCircle(marker).setStyle(computeStyle(marker)).bringToFront();
      if (marker.stop) circle.setLatLng(marker.numberLatLng ?? marker.latLng);
    }

    const isVisible = ({ latLng, stop, numberLatLng }) => viewport.contains(latLng) && (!stop || numberLatLng);
    if (isDistrictView) drawLabels(this.map, this.#districts.filter(isVisible), "district");
    else drawLabels(this.map, markers.filter((marker) => marker.name && (marker.hasLabel || marker.isLiked) && isVisible(marker)));
    this.areas.setStyle(({ properties }) => (properties.isDistrict ? { stroke: isDistrictView, fill: isDistrictView } : {}));
  }

  #setHighlight(id, isHighlighted) {
    const circle = this.#circlesById.get(String(id));
    circle?.setStyle({ color: resolveColor(isHighlighted ? "foreground" : "surface"), weight: isHighlighted ? 3 : 1.5 });
    if (isHighlighted && circle?.marker.name) {
      const tooltip = Object.assign(document.createElement("span"), { textContent: circle.marker.name });
      circle.bindTooltip(tooltip, { direction: "top", offset: [0, -circle.marker.radius] }).openTooltip();
    } else circle?.unbindTooltip();
    for (const row of document.querySelectorAll(`[data-marker-id="${CSS.escape(id)}"]`)) {
      row.classList.toggle("highlighted", isHighlighted);
    }
  }

  // Pans only if the map is sticky beside its list and the marker is outside the viewport.
  #panToMarker(id) {
    const marker = this.#markers.find((candidate) => String(candidate.id) === id);
    const isSticky = getComputedStyle(this.map.getContainer().parentElement).position === "sticky";
    if (!marker || !isSticky || this.map.getBounds().contains(marker.latLng)) return;
    this.map.once("moveend", () => this.#setHighlight(id, true)).panTo(marker.latLng);
  }

  // The returned function also sets the marker's `isLiked` and `radius`, which label placement reads.
  #createStyleFunction(markers, isDistrictView) {
    const maxWeight = Math.max(1, ...markers.map((marker) => marker.weight ?? 1));
    const maxRadius = isDistrictView ? 7 : Math.min(15, this.map.getSize().x / 40, 5 + this.map.getZoom() * 1.5);
    const { liked, seen } = loadSelections();
    const [defaultColor, likedColor, seenColor, borderColor] = ["accent", "foreground", "muted", "surface"].map(resolveColor);
    return (marker) => {
      const scale = Math.sqrt((marker.weight ?? 1) / maxWeight);
      marker.isLiked = liked.includes(marker.id);
      const stopRadius = marker.numberLatLng ? STOP_RADIUS_PX : UNNUMBERED_STOP_RADIUS_PX;
      marker.radius = marker.stop ? stopRadius : Math.max(3 + (maxRadius - 3) * scale, marker.isLiked ? 10 : 0);
      const style = { radius: marker.radius, color: borderColor, weight: 1.5, fillColor: defaultColor, fillOpacity: 1 };
      if (marker.stop) return style;
      if (marker.isLiked) return { ...style, fillColor: likedColor };
      if (seen.includes(marker.id)) return { ...style, fillColor: seenColor };
      return { ...style, fillOpacity: marker.isDimmed ? 0.3 : 0.55 + 0.4 * scale };
    };
  }

  #getOrCreateCircle(marker) {
    const id = String(marker.id);
    if (!this.#circlesById.has(id)) {
      this.points.once("layeradd", ({ layer }) => this.#circlesById.set(id, Object.assign(layer, { marker })));
      this.points.addData({ type: "Point", coordinates: [marker.latLng.lng, marker.latLng.lat] });
    }
    return this.#circlesById.get(id);
  }

  #openPopup(marker) {
    if (!marker.url) return;
    const popup = document.querySelector("#map-popup").content.firstElementChild.cloneNode(true);
    Object.assign(popup.querySelector("a"), { textContent: marker.name, href: marker.url });
    const count = marker.weight.toLocaleString(document.documentElement.lang);
    popup.querySelector("p").textContent = marker.weight === 1 ? translate("1 photographer") : translate("%(count)s photographers", { count });
    // Only landmarks can be selected. Their ids are numbers, whereas destinations have slugs.
    if (typeof marker.id !== "number") popup.querySelector(".selection-buttons").remove();
    for (const button of popup.querySelectorAll("[data-selection]")) button.dataset.id = marker.id;
    renderSelections(popup);
    this.#setHighlight(marker.id, false);
    this.map.openPopup(popup, marker.latLng, { offset: [0, -marker.radius / 2] });
  }
}
