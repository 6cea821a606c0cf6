// Draws the vector tiles of pipeline/street_map/tiles.py on a canvas. The colours are in map.css.

export const TILE_EXTENT = 4096;
export const COLOR_NAMES = ["water", "shore", "park", "forest", "building", "road", "major", "casing", "path", "text"];

const LABEL_FONT = "500 11px system-ui, sans-serif";
const LABEL_HEIGHT_PX = 12;
const MIN_LABEL_ZOOM = 15.5;
const MIN_REPEAT_DISTANCE_PX = 320;
const REFERENCE_ZOOM = 16;
const WIDTH_FACTOR_PER_ZOOM = 1.6;
// In drawing order. Widths are in pixels at REFERENCE_ZOOM.
const ROAD_WIDTHS = { service: 2.4, minor: 4.6, secondary: 6.5, major: 8 };

// Returns the fills and strokes at `zoom`, in drawing order.
function listDrawingSteps(zoom) {
  const scale = WIDTH_FACTOR_PER_ZOOM ** (zoom - REFERENCE_ZOOM);
  const roads = Object.entries(ROAD_WIDTHS).map(([layer, width]) => ({ layer, width: width * scale }));
  return [
    { layer: "forest", fill: "forest" },
    { layer: "park", fill: "park" },
    { layer: "waterway", stroke: "water", width: Math.max(1.5, 7 * scale) },
    { layer: "water", fill: "water", stroke: "shore", width: Math.min(1, 2 * scale) },
    { layer: "path", stroke: "path", width: Math.min(1.3, 0.8 * scale) },
    { layer: "building", fill: "building" },
    // A road that is too narrow for its fill is only a line of the casing's colour.
    ...roads.map(({ layer, width }) => ({ layer, stroke: "casing", width: width < 1.4 ? Math.max(0.5, width) : width + 1.3 })),
    { layer: "square", fill: "road", stroke: "casing", width: 0.6 },
    { layer: "steps", stroke: "path", width: 3 * Math.sqrt(scale), dash: [1, 1.5] },
    ...roads.filter(({ width }) => width >= 1.4).map((road) => ({ ...road, stroke: road.layer === "major" ? "major" : "road" })),
  ];
}

// Converts the JSON of a tile to {paths, labels}, with one Path2D per layer.
export function decodeTile({ label: labels = [], ...layers }) {
  const paths = {};
  for (const [layer, lines] of Object.entries(layers)) {
    paths[layer] = new Path2D(lines.map((deltas) => `m${deltas.join(" ")}`).join(""));
  }
  return { paths, labels };
}

// `origin` is the canvas position of the tile's corner, and `scale` is in pixels per tile unit.
export function drawTile(context, { paths }, { origin, scale }, zoom, colors) {
  context.translate(origin.x, origin.y);
  context.scale(scale, scale);
  context.lineJoin = "round";
  for (const { layer, fill, stroke, width, dash = [] } of listDrawingSteps(zoom)) {
    if (!paths[layer]) continue;
    if (fill) {
      context.fillStyle = colors[fill];
      context.fill(paths[layer], "evenodd");
    }
    if (stroke) {
      Object.assign(context, { strokeStyle: colors[stroke], lineWidth: width / scale, lineCap: dash.length ? "butt" : "round" });
      context.setLineDash(dash.map((length) => length / scale));
      context.stroke(paths[layer]);
    }
  }
}

// Writes each street name that fits its segment and overlaps no other. Each of `views` is {tile, origin, scale}.
export function drawStreetNames(context, views, zoom, colors) {
  if (zoom < MIN_LABEL_ZOOM) return;
  Object.assign(context, { font: LABEL_FONT, textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 2.5 });
  Object.assign(context, { fillStyle: colors.text, strokeStyle: colors.road });
  const canvasBox = L.bounds([0, 0], [context.canvas.clientWidth, context.canvas.clientHeight]);
  const placedLabels = [];
  for (const { tile, origin, scale } of views) {
    for (const [x1, y1, x2, y2, text] of tile.labels) {
      const center = origin.add([((x1 + x2) / 2) * scale, ((y1 + y2) / 2) * scale]);
      if (!canvasBox.contains(center)) continue;
      const { width } = context.measureText(text);
      if (width > Math.hypot(x2 - x1, y2 - y1) * scale) continue;
      const angle = Math.atan((y2 - y1) / (x2 - x1));
      const halfSize = L.point(Math.cos(angle), Math.abs(Math.sin(angle))).multiplyBy(width / 2).add([LABEL_HEIGHT_PX, LABEL_HEIGHT_PX]);
      const box = L.bounds(center.subtract(halfSize), center.add(halfSize));
      const isRepeat = (other) => other.text === text && other.center.distanceTo(center) < MIN_REPEAT_DISTANCE_PX;
      if (placedLabels.some((other) => other.box.overlaps(box) || isRepeat(other))) continue;
      placedLabels.push({ text, center, box });
      context.save();
      context.translate(center.x, center.y);
      context.rotate(angle);
      context.strokeText(text, 0, 0);
      context.fillText(text, 0, 0);
      context.restore();
    }
  }
}
