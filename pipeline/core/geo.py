"""Spherical geometry: great-circle distances, a local projection and the 0.01° cell grid.

Latitudes and longitudes are in degrees, and lengths are in metres.
"""

import numpy as np
from numpy.typing import ArrayLike

from pipeline.core.arrays import FloatArray, IntArray

EARTH_RADIUS_M = 6_371_008.8
METRES_PER_DEGREE = EARTH_RADIUS_M * np.pi / 180
CELLS_PER_DEGREE = 100
CELLS_PER_ROW = 360 * CELLS_PER_DEGREE


def to_cartesian(lat: ArrayLike, lon: ArrayLike) -> FloatArray:
    """Convert `lat` and `lon` to Earth-centred (x, y, z) in metres, on a new last axis.

    Cartesian coordinates have no discontinuity at the antimeridian or the poles.
    """
    lat_radians, lon_radians = np.radians(np.asarray(lat)), np.radians(np.asarray(lon))
    cos_lat = np.cos(lat_radians)
    unit_vectors: FloatArray = np.stack(
        [cos_lat * np.cos(lon_radians), cos_lat * np.sin(lon_radians), np.sin(lat_radians)], axis=-1
    )
    return EARTH_RADIUS_M * unit_vectors


def to_lat_lon(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Convert Cartesian `points`, which need not lie on the sphere, to latitude and longitude."""
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def compute_distance_m(
    lat: ArrayLike, lon: ArrayLike, to_lat: ArrayLike, to_lon: ArrayLike
) -> FloatArray:
    """Return the great-circle distance from (`lat`, `lon`) to (`to_lat`, `to_lon`), broadcast."""
    chords_m = np.linalg.norm(to_cartesian(lat, lon) - to_cartesian(to_lat, to_lon), axis=-1)
    return convert_chord_to_arc(chords_m)


def convert_chord_to_arc(chords_m: FloatArray) -> FloatArray:
    """Convert the straight-line distances `chords_m` to great-circle distances in metres."""
    diameter_m = 2 * EARTH_RADIUS_M
    return np.asarray(diameter_m * np.arcsin(np.minimum(chords_m / diameter_m, 1)))


class LocalProjection:
    """An orthographic projection centred on (`lat`, `lon`): x is metres east, y metres north.

    The length error is below 0.02% within 100 km of the centre.
    """

    def __init__(self, lat: float, lon: float) -> None:
        self._centre_lon = lon
        self._normal = to_cartesian(lat, lon) / EARTH_RADIUS_M
        east = to_cartesian(0, lon + 90) / EARTH_RADIUS_M
        self._axes = np.stack([east, np.cross(self._normal, east)])

    def to_metres(self, lat: ArrayLike, lon: ArrayLike) -> FloatArray:
        """Project `lat` and `lon` to (x, y), on a new last axis."""
        return np.asarray(np.einsum("...k,ak->...a", to_cartesian(lat, lon), self._axes))

    def to_degrees(self, xy: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """Convert the projected coordinates `xy` back to latitude and longitude."""
        tangential = np.einsum("...a,ak->...k", np.asarray(xy, dtype=float), self._axes)
        heights = np.sqrt(EARTH_RADIUS_M**2 - np.square(tangential).sum(axis=-1, keepdims=True))
        return to_lat_lon(tangential + heights * self._normal)

    def unwrap_longitude(self, lon: ArrayLike) -> FloatArray:
        """Shift `lon` to within 180° of the centre, so it is continuous at the antimeridian."""
        return np.asarray((np.asarray(lon) - self._centre_lon + 180) % 360 - 180 + self._centre_lon)


def compute_cell_ids(lat: ArrayLike, lon: ArrayLike) -> IntArray:
    """Return the row-major id of the 0.01° cell (about 1 km) that contains (`lat`, `lon`)."""
    rows = np.floor((np.asarray(lat) + 90) * CELLS_PER_DEGREE).astype(np.int64)
    columns = np.floor((np.asarray(lon) + 180) * CELLS_PER_DEGREE).astype(np.int64)
    rows = np.minimum(rows, 180 * CELLS_PER_DEGREE - 1)  # The North Pole is in the last row.
    return np.asarray(rows * CELLS_PER_ROW + columns % CELLS_PER_ROW)


def compute_cell_centres(cell_ids: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Return the latitude and longitude of the centre of each of `cell_ids`."""
    rows, columns = np.divmod(np.asarray(cell_ids), CELLS_PER_ROW)
    return (rows + 0.5) / CELLS_PER_DEGREE - 90, (columns + 0.5) / CELLS_PER_DEGREE - 180
