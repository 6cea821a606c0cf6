"""The catalog places that a curator may want to link to a landmark."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
lazy import shapely

from pipeline.catalog.config import NotabilityConfig
from pipeline.catalog.notability import score_notability
from pipeline.catalog.uniting import format_place_key, project_geometries
from pipeline.core.geo import LocalProjection
from pipeline.curation.config import PlaceCandidateConfig


class PlaceCandidate(NamedTuple):
    """A catalog record near a landmark."""

    key: str
    name: str
    type_text: str | None
    distance_m: float
    """From the landmark's pin to the record's geometry; 0 inside it."""
    notability: float


def rank_place_candidates(
    records: pl.DataFrame,
    coordinates: Sequence[tuple[float, float]],
    max_distance_m: float,
    config: PlaceCandidateConfig = PlaceCandidateConfig(),
) -> list[list[PlaceCandidate]]:
    """Return the `records` within `max_distance_m` of each (lat, lon) in `coordinates`, best first.

    `records` has `DETAILED_PLACE_SCHEMA`. A record ranks by notability, discounted by distance.
    """
    candidates: list[list[PlaceCandidate]] = [[] for _ in coordinates]
    if records.is_empty() or not coordinates:
        return candidates
    records = score_notability(records, NotabilityConfig())
    projection = LocalProjection(*coordinates[0])
    _, geometries = project_geometries(records, projection)
    lat, lon = np.array(coordinates).T
    pins = shapely.points(projection.to_metres(lat, lon))
    pin_indices, indices = shapely.STRtree(geometries).query(pins, "dwithin", max_distance_m)
    distances_m = shapely.distance(pins[pin_indices], geometries[indices]).tolist()
    for pin_index, record, distance_m in zip(
        pin_indices, records[indices].to_dicts(), distances_m, strict=True
    ):
        key, type_text = format_place_key(record), record["type_text"] or record["tag_type"]
        candidate = PlaceCandidate(key, record["name"], type_text, distance_m, record["notability"])
        candidates[pin_index].append(candidate)

    def compute_sort_key(candidate: PlaceCandidate) -> tuple[float, float]:
        discount = 0.5 ** (candidate.distance_m / config.half_distance_m)
        return -candidate.notability * discount, candidate.distance_m

    return [sorted(nearby, key=compute_sort_key) for nearby in candidates]
