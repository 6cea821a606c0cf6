"""Factories for street tables whose coordinates are given in metres."""

import numpy as np
import polars as pl

from pipeline.core.catalog_schema import STREET_SCHEMA
from pipeline.core.geo import LocalProjection
from pipeline.routing.network_builder import build_travel_costs

PROJECTION = LocalProjection(45, 5)


def make_way(*points, highway="footway", **tags):
    """Return a way through `points` (x + iy). Ways connect at equal points."""
    lat, lon = PROJECTION.to_degrees([(point.real, point.imag) for point in points])
    node_ids = [round(point.real) * 100_000 + round(point.imag) for point in points]
    return {"highway": highway, "node_ids": node_ids, "lat": [*lat], "lon": [*lon], **tags}


def make_travel_costs(ways, sights, **options):
    rows = [way | {"way_id": way_id} for way_id, way in enumerate(ways)]
    streets = pl.DataFrame(rows, STREET_SCHEMA)
    return build_travel_costs(streets, PROJECTION, np.array(sights, complex), **options)
