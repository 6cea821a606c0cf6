"""Nearest-neighbour search in any table with `lat` and `lon` columns."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.core.geo import METRES_PER_DEGREE, compute_distance_m
from wanderlens.store.database import Connection


def find_nearest_rows(
    db: Connection,
    sql: str,
    parameters: Sequence[object],
    lat: float,
    lon: float,
    limit: int,
    radius_m: float,
) -> dict[Any, float]:
    """Map the keys of the `limit` nearest rows to their distances in metres, nearest first.

    `sql` selects a key, `lat` and `lon`, and ends in a WHERE clause. The search box starts at
    `radius_m` and grows until it holds enough rows.
    """
    # A KDTree would have to read every row per request: 32 ms for 20,000 rows, against 0.3 ms for
    # this indexed search. An R*Tree has no nearest-neighbour query, so it would need the same loop.
    sql += " AND lat BETWEEN ? AND ? AND min(abs(lon - ?), 360 - abs(lon - ?)) <= ?"
    while True:
        lat_radius = radius_m / METRES_PER_DEGREE
        max_abs_lat = min(abs(lat) + lat_radius, 90)
        lon_radius = lat_radius / max(math.cos(math.radians(max_abs_lat)), 1e-9)
        box = [lat - lat_radius, lat + lat_radius, lon, lon, lon_radius]
        rows = db.execute(sql, [*parameters, *box]).fetchall()
        distances_m = compute_distance_m(
            lat, lon, [row["lat"] for row in rows], [row["lon"] for row in rows]
        )
        if np.count_nonzero(distances_m <= radius_m) >= limit or lat_radius >= 180:
            nearest_indices = distances_m.argsort(kind="stable")[:limit]
            return {rows[index][0]: float(distances_m[index]) for index in nearest_indices}
        radius_m *= 4
