"""How long a visit takes: typical for the place type, unless photos or a curator say otherwise."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.overrides import LandmarkOverrides
from pipeline.itinerary.config import StayConfig

STAY_STEP_MINUTES = 5
DURATION_SCHEMA = pl.Schema({"stay_minutes": pl.Int64, "stay_source": pl.String})


def estimate_visit_durations(
    landmarks: pl.DataFrame,
    stops: pl.DataFrame,
    overrides: Mapping[int, LandmarkOverrides],
    config: StayConfig = StayConfig(),
) -> pl.DataFrame:
    """Return `stay_minutes` and `stay_source` (type, photos or curator) for each of `landmarks`.

    `landmarks` is in rank order and has `id`, `visit_minutes` and `photographer_count`. `stops` are
    the photographers' trip stops, and `overrides` is keyed by landmark id.
    """
    photographer_counts = landmarks["photographer_count"].to_numpy()
    prominence = photographer_counts / max(photographer_counts.max(initial=0), config.min_top_count)
    priors = landmarks["visit_minutes"].to_numpy() * (1 + config.prominence_gain * prominence)

    observed = _summarize_photographed_stays(stops, config)
    ranks, counts = observed["landmark_rank"].to_numpy(), observed["photographer_count"].to_numpy()
    ratios = observed["minutes"].to_numpy() / priors[ranks]
    # Photos span only part of a long visit, so they can lengthen it but barely shorten it.
    min_ratios = np.where(priors[ranks] >= config.long_visit_minutes, 1, config.min_ratio)
    weights = counts / (counts + config.prior_strength)
    estimates = priors.copy()
    estimates[ranks] *= ratios.clip(min_ratios, config.max_ratio) ** weights

    minutes = round_stay_minutes(estimates.clip(max=config.max_minutes))
    typical_minutes = round_stay_minutes(priors.clip(max=config.max_minutes))
    sources = np.where(minutes == typical_minutes, "type", "photos").tolist()
    for rank, landmark_id in enumerate(landmarks["id"]):
        if curated_minutes := overrides.get(landmark_id, LandmarkOverrides()).stay_minutes:
            minutes[rank], sources[rank] = curated_minutes, "curator"
    return pl.DataFrame([minutes, sources], DURATION_SCHEMA, orient="col")


def round_stay_minutes(minutes: FloatArray) -> IntArray:
    """Round `minutes` to a positive multiple of `STAY_STEP_MINUTES`."""
    step_counts = np.round(minutes / STAY_STEP_MINUTES).astype(np.int64)
    return np.maximum(step_counts, 1) * STAY_STEP_MINUTES


def _summarize_photographed_stays(stops: pl.DataFrame, config: StayConfig) -> pl.DataFrame:
    """Return the median of the photographers' median `minutes`, for well-observed landmarks."""
    span_seconds, photo_count = pl.col("left") - pl.col("arrived"), pl.col("photo_count")
    return (
        stops.lazy()
        .filter(span_seconds >= config.min_span_seconds, photo_count >= config.min_photo_count)
        # On average, n photos at uniformly random times span (n - 1) / (n + 1) of a stay.
        .with_columns(minutes=span_seconds / 60 * (photo_count + 1) / (photo_count - 1))
        .group_by("landmark_rank", "photographer_index")
        .agg(pl.median("minutes"))
        .group_by("landmark_rank")
        .agg(pl.median("minutes"), photographer_count=pl.len())
        .filter(pl.col("photographer_count") >= config.min_photographer_count)
        .collect(engine="in-memory")  # The streaming engine starts too slowly for a small table.
    )
