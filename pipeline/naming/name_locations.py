"""The location at which photographers use each name.

A cluster's peak is where most photos are taken, which can be a bridge with a view of the sight.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    get_coordinates,
    list_runs,
    mark_run_starts,
    to_int_array,
)
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.naming.config import NameLocationConfig
from pipeline.naming.models import LandmarkName
from pipeline.naming.phrase_scoring import PhrasesByRank, ScoredPhrase
from pipeline.naming.term_positions import TermPositions
from pipeline.text.normalization import normalize_text

NAME_LOCATION_SCHEMA = pl.Schema(
    {"landmark_rank": pl.UInt32(), "x": pl.Float64(), "y": pl.Float64()}
)


def locate_names(
    positions: TermPositions,
    phrases: PhrasesByRank,
    names: Mapping[int, LandmarkName],
    peaks: FloatArray,
    config: NameLocationConfig,
) -> pl.DataFrame:
    """Return a `NAME_LOCATION_SCHEMA` row for each of `names` that is used away from its peak.

    `names` are the photographers' names by rank, and `peaks` has each cluster's (x, y).
    """
    name_keys = pl.DataFrame(
        [(rank, key) for rank, name in names.items() for key in _list_keys(name, phrases[rank])],
        {"landmark_rank": pl.UInt32, "key": pl.String},
        orient="row",
    )
    points = positions.find_uses(name_keys).sort("landmark_rank", "photographer_index", "x", "y")
    ranks, photographers = (
        to_int_array(points[name]) for name in ("landmark_rank", "photographer_index")
    )
    xy = get_coordinates(points)
    is_near = np.linalg.norm(xy - peaks[ranks], axis=1) <= config.max_distance_m
    ranks, photographers, xy = ranks[is_near], photographers[is_near], xy[is_near]
    rows = []
    for start, end in list_runs(ranks):
        rank = int(ranks[start])
        location = _find_denser_location(
            xy[start:end], photographers[start:end], peaks[rank], config
        )
        if location is not None:
            rows.append((rank, *location.tolist()))
    return pl.DataFrame(rows, NAME_LOCATION_SCHEMA, orient="row")


def _list_keys(name: LandmarkName, phrases: list[ScoredPhrase]) -> set[str]:
    """Return the keys of the `phrases` that equal `name`, word order and language aside."""
    texts = {normalize_text(text) for text in (name.proper_name, name.local_text) if text}
    signatures = {each.parsed.signature for each in phrases if normalize_text(each.text) in texts}
    return {each.key for each in phrases if each.parsed.signature in signatures}


def _find_denser_location(
    xy: FloatArray, photographers: IntArray, peak: FloatArray, config: NameLocationConfig
) -> FloatArray | None:
    """Return the centre of the disc with the most `photographers`, or None if `peak` suffices.

    `xy` has one row per entry of the sorted `photographers`.
    """
    starts = np.flatnonzero(mark_run_starts(photographers))
    points, origin = xy @ [1, 1j], peak @ [1, 1j]
    peak_count = np.logical_or.reduceat(abs(points - origin) <= config.radius_m, starts).sum()
    min_count = max(peak_count + MIN_PHOTOGRAPHERS_PUBLIC, config.min_count_ratio * peak_count)
    if len(starts) < min_count:
        return None
    centres = points[:: len(points) // config.max_candidates + 1]
    is_inside = abs(points[:, None] - centres) <= config.radius_m
    point_counts = np.add.reduceat(is_inside, starts, dtype=np.int64)  # photographer × centre
    counts = np.count_nonzero(point_counts, axis=0)
    best = np.lexsort((abs(centres - origin), -counts))[0]
    if counts[best] < min_count:
        return None
    # Each photographer weighs the same, so the result is no single photo's position.
    totals = np.repeat(point_counts[:, best], np.diff(starts, append=len(points)))
    weights = is_inside[:, best] / np.maximum(totals, 1)
    return np.asarray(np.average(xy, axis=0, weights=weights))
