// Greedy placement of numbered markers, so that no number covers another.

export const STOP_RADIUS_PX = 12;
const DIRECTION_COUNT = 12;
const MAX_SPREAD_STOP_COUNT = 10;

function listOffsets(distancesInRadii) {
  const angles = Array.from({ length: DIRECTION_COUNT }, (_, index) => (2 * Math.PI * index) / DIRECTION_COUNT);
  return distancesInRadii.flatMap((distance) => angles.map((angle) => L.point(Math.cos(angle), Math.sin(angle)).multiplyBy(distance * STOP_RADIUS_PX)));
}

// Sets `numberLatLng` of each of `stops` to the position of its number, or to null if none is free at this zoom.
export function placeStopNumbers(map, stops) {
  // Within one radius, a marker still covers its true position. Few markers may move further without filling the map.
  const offsets = listOffsets(stops.length > MAX_SPREAD_STOP_COUNT ? [0, 0.5, 1] : [0, 0.5, 1, 1.5, 2]);
  const occupiedCenters = [];
  const isFree = (center) => occupiedCenters.every((other) => other.distanceTo(center) >= 2 * STOP_RADIUS_PX - 1);
  for (const stop of stops) {
    const anchor = map.project(stop.latLng);
    const center = offsets.map((offset) => anchor.add(offset)).find(isFree);
    if (center) occupiedCenters.push(center);
    stop.numberLatLng = center ? map.unproject(center) : null;
  }
}
