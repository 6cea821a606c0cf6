// The bottom layer of a map: photographer density in a destination, or inhabited areas on a world map.

import { resolveColor } from "./colors.js";

const EQUATOR_LENGTH_M = 40_075_016;
const UNITS_PER_DEGREE = 1e5;
const TILE_SIZE_PX = 256;
const GRID_SPACING_PX = 64;
const MAX_DOTS_PER_CELL = 96;
const DOTS_PER_PHOTOGRAPHER = 2;

// Each grid is {size, lat: [], lon: [], weight: []}, with `size` in metres and delta-encoded coordinates.
// A cell with a weight is stippled in proportion to it; a cell without one is a single circle.
export function createDensityLayer(grids, options) {
  const cells = grids.flatMap(projectCells);
  const layer = L.gridLayer({ zIndex: 2, className: "density", ...options });
  layer.createTile = (tile) => drawTile(cells, tile, layer.options.hasGridLines);
  return layer;
}

// Converts a grid to cells in pixel coordinates at zoom 0.
function projectCells({ size, lat: latDeltas, lon: lonDeltas, weight: weights }) {
  let latUnits = 0;
  let lonUnits = 0;
  return latDeltas.map((latDelta, index) => {
    latUnits += latDelta;
    lonUnits += lonDeltas[index];
    const latLng = L.latLng(latUnits / UNITS_PER_DEGREE, lonUnits / UNITS_PER_DEGREE);
    const { x, y } = L.CRS.EPSG3857.latLngToPoint(latLng, 0);
    const latitudeFactor = weights ? Math.cos((latLng.lat * Math.PI) / 180) : 1;
    const dotCount = weights && Math.min(DOTS_PER_PHOTOGRAPHER * weights[index], MAX_DOTS_PER_CELL);
    return { x, y, size: (TILE_SIZE_PX * size) / EQUATOR_LENGTH_M / latitudeFactor, dotCount };
  });
}

function drawTile(cells, tile, hasGridLines) {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = TILE_SIZE_PX * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = resolveColor("density");
  if (tile.z > 6 && hasGridLines) drawGridLines(context);
  const scale = 2 ** tile.z;
  const dotSize = Math.min(2.4, Math.max(1.1, (tile.z - 10.5) * 0.35));
  cells.forEach((cell, index) => {
    const x = cell.x * scale - tile.x * TILE_SIZE_PX;
    const y = cell.y * scale - tile.y * TILE_SIZE_PX;
    const size = cell.size * scale;
    if (x < -size || y < -size || x > TILE_SIZE_PX + size || y > TILE_SIZE_PX + size) return;
    if (cell.dotCount) stippleCell(context, x, y, size, cell.dotCount, dotSize, index);
    else drawCircle(context, x, y, Math.min(size * 0.34, 3));
  });
  return canvas;
}

// Without base tiles, a destination with few photos would otherwise have a blank map.
function drawGridLines(context) {
  context.globalAlpha = 0.07;
  for (let offset = 0; offset < TILE_SIZE_PX; offset += GRID_SPACING_PX) {
    context.fillRect(offset, 0, 1, TILE_SIZE_PX);
    context.fillRect(0, offset, TILE_SIZE_PX, 1);
  }
}

function drawCircle(context, x, y, radius) {
  context.globalAlpha = 0.33;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

// A xorshift generator seeded per cell makes adjacent tiles agree. Dots overflow the cell to hide its edges.
function stippleCell(context, x, y, size, dotCount, dotSize, seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const nextRandom = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state / 2 ** 32;
  };
  const sampleOffset = () => (nextRandom() + nextRandom() / 2) * size - dotSize / 2;
  context.globalAlpha = 0.42;
  for (let index = 0; index < dotCount; index++) {
    context.fillRect(x + sampleOffset(), y + sampleOffset(), dotSize, dotSize);
  }
}
