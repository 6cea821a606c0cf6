// The device's position, which is never sent anywhere. A position is {lat, lng, accuracy}, the last in
// metres. A failure before the first fix dispatches "position-failed" on the document.

const WATCH_OPTIONS = { enableHighAccuracy: true, maximumAge: 10_000, timeout: 20_000 };

let watchId;
let lastPosition;

// Calls `listener` with the last position, if there is one, and with each later one.
export function subscribeToPosition(listener) {
  if (lastPosition) listener(lastPosition);
  document.addEventListener("position-changed", ({ detail }) => listener(detail));
}

export function dispatchPosition(position) {
  lastPosition = position;
  document.dispatchEvent(new CustomEvent("position-changed", { detail: position }));
}

// Restarts the watch, so every call leads to an event.
export function watchPosition() {
  let hasFix = false;
  const handleFix = ({ coords }) => {
    hasFix = true;
    dispatchPosition({ lat: coords.latitude, lng: coords.longitude, accuracy: coords.accuracy });
  };
  const handleError = () => hasFix || document.dispatchEvent(new Event("position-failed"));
  if (watchId) navigator.geolocation.clearWatch(watchId);
  watchId = navigator.geolocation.watchPosition(handleFix, handleError, WATCH_OPTIONS);
}
