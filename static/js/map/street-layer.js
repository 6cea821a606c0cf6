// Our own base map of streets, water and parks. It is drawn whenever raster tiles are disabled or fail.

import { fetchOptionalJson } from "../fetch-json.js";
import { resolveColor } from "./colors.js";
import { COLOR_NAMES, TILE_EXTENT, decodeTile, drawStreetNames, drawTile } from "./street-style.js";

// A tile is displayed two zoom levels above its own or more, so at least 1,024 pixels wide.
const ZOOM_OFFSET = 2;
const MIN_MAP_ZOOM = 7;
// From this zoom, the density dots would obscure streets and buildings.
const STREET_LEVEL_ZOOM = 15.5;
const CANVAS_PADDING = 0.25;
const MAX_PIXEL_RATIO = 2;

export class StreetLayer {
  #map;
  #indexUrl;
  #indexRequest;
  #index;
  #isEnabled = true;
  #requestsByKey = new Map();
  #tilesByKey = new Map();
  #canvas = document.createElement("canvas");
  #overlay;

  // `indexUrl` lists the tiles. Nothing is fetched while the raster tiles of `map` load.
  constructor(map, indexUrl) {
    this.#map = map;
    this.#indexUrl = indexUrl;
    map.createPane("streets").style.zIndex = 150;
    this.#overlay = L.svgOverlay(this.#canvas, map.getBounds(), { pane: "streets" }).addTo(map);
    map.eachLayer((layer) => layer instanceof L.TileLayer && this.#watchRasterTiles(layer));
    map.on("moveend", () => this.update());
  }

  // Draws the viewport at once from the loaded tiles, and again when its missing tiles have loaded.
  async update() {
    this.#draw();
    if (!this.#isEnabled) return;
    this.#index ??= await (this.#indexRequest ??= this.#loadIndex());
    if (!this.#index) return;
    const missingTiles = this.#listTiles(this.#map.getPixelBounds()).filter((tile) => !this.#tilesByKey.has(formatKey(tile)));
    if (!missingTiles.length) return;
    await Promise.all(missingTiles.map((tile) => this.#loadTile(tile)));
    this.#draw();
  }

  #watchRasterTiles(rasterLayer) {
    this.#isEnabled = false;
    let hasFailed = false;
    const setEnabled = (isEnabled) => {
      if (this.#isEnabled === isEnabled) return;
      this.#isEnabled = isEnabled;
      this.update();
    };
    rasterLayer.on("loading", () => (hasFailed = false));
    rasterLayer.on("tileerror", () => setEnabled((hasFailed = true)));
    rasterLayer.on("load", () => setEnabled(hasFailed));
  }

  async #loadIndex() {
    const urlsByKey = await fetchOptionalJson(this.#indexUrl);
    if (!urlsByKey) {
      this.#indexRequest = null;
      return null;
    }
    const zooms = [...new Set(Object.keys(urlsByKey).map((key) => Number.parseInt(key)))].sort((a, b) => b - a);
    return { urlsByKey, zooms };
  }

  // A saved guide lacks the detailed tiles far from its sights, so a failure loads the enclosing tile.
  async #loadTile(tile) {
    const key = formatKey(tile);
    const url = this.#index.urlsByKey[key];
    if (!url || this.#tilesByKey.has(key)) return;
    if (!this.#requestsByKey.has(key)) this.#requestsByKey.set(key, fetchOptionalJson(url));
    const content = await this.#requestsByKey.get(key);
    this.#requestsByKey.delete(key);
    const [parent] = this.#listAncestors(tile);
    if (content) this.#tilesByKey.set(key, decodeTile(content));
    else if (parent) await this.#loadTile(parent);
  }

  #listAncestors({ z, x, y }) {
    return this.#index.zooms.filter((zoom) => zoom < z).map((zoom) => ({ z: zoom, x: x >> (z - zoom), y: y >> (z - zoom) }));
  }

  #computeTileSize(tileZoom) {
    return 256 * 2 ** (this.#map.getZoom() - tileZoom);
  }

  #listTiles({ min, max }) {
    const { zooms } = this.#index;
    if (this.#map.getZoom() < MIN_MAP_ZOOM) return [];
    const z = zooms.find((zoom) => zoom <= this.#map.getZoom() - ZOOM_OFFSET) ?? zooms.at(-1);
    const [first, last] = [min, max].map((point) => point.divideBy(this.#computeTileSize(z)).floor());
    const tiles = [];
    for (let x = first.x; x <= last.x; x++) for (let y = first.y; y <= last.y; y++) tiles.push({ z, x, y });
    return tiles;
  }

  #draw() {
    const map = this.#map;
    const { min, max } = map.getPixelBounds();
    const padding = map.getSize().multiplyBy(CANVAS_PADDING).round();
    const bounds = L.bounds(min.subtract(padding), max.add(padding));
    const pixelRatio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const size = bounds.getSize().multiplyBy(pixelRatio);
    const tiles = this.#isEnabled && this.#index ? this.#listTiles(bounds) : [];
    Object.assign(this.#canvas, { width: tiles.length && size.x, height: size.y });
    this.#overlay.setBounds(L.latLngBounds(map.unproject(bounds.min), map.unproject(bounds.max)));
    const context = this.#canvas.getContext("2d");
    context.scale(pixelRatio, pixelRatio);
    const colors = Object.fromEntries(COLOR_NAMES.map((name) => [name, resolveColor(`map-${name}`)]));
    const getOrigin = ({ z, x, y }) => L.point(x, y).multiplyBy(this.#computeTileSize(z)).subtract(bounds.min);
    // Clipping at whole device pixels leaves no seam between tiles.
    const snapToPixel = (point) => point.multiplyBy(pixelRatio).round().divideBy(pixelRatio);
    const views = [];
    for (const tile of tiles) {
      const source = [tile, ...this.#listAncestors(tile)].find((candidate) => this.#tilesByKey.has(formatKey(candidate)));
      if (!source) continue;
      const view = { tile: this.#tilesByKey.get(formatKey(source)), origin: getOrigin(source), scale: this.#computeTileSize(source.z) / TILE_EXTENT };
      const [start, end] = [tile, { z: tile.z, x: tile.x + 1, y: tile.y + 1 }].map(getOrigin).map(snapToPixel);
      context.save();
      context.beginPath();
      context.rect(start.x, start.y, end.x - start.x, end.y - start.y);
      context.clip();
      drawTile(context, view.tile, view, map.getZoom(), colors);
      context.restore();
      views.push(view);
    }
    drawStreetNames(context, views, map.getZoom(), colors);
    map.getContainer().classList.toggle("has-streets", views.length > 0);
    map.getContainer().classList.toggle("street-level", map.getZoom() >= STREET_LEVEL_ZOOM);
  }
}

// Wraps `x` at the antimeridian.
function formatKey({ z, x, y }) {
  return `${z}/${x & (2 ** z - 1)}/${y}`;
}
