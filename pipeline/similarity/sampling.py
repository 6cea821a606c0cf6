"""The Random dataset of Eynard et al.: a sample stratified by day and hour."""

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    argsort_stable,
    compute_index_within_group,
    factorize_integers,
    to_int_array,
)
from pipeline.core.time_units import SECONDS_PER_DAY, SECONDS_PER_HOUR
from pipeline.similarity.config import SamplingConfig

UNDATED_SENTINEL = np.iinfo(np.int32).min
"""Less than any real day or hour number."""


def sample_photos(photos: pl.DataFrame, config: SamplingConfig) -> BoolArray:
    """Return a mask of the sampled rows of `photos`, in which no single event dominates.

    Select every row if there are no more than the sample size.
    """
    if photos.height <= config.day_count * config.photos_per_day:
        return np.ones(photos.height, dtype=bool)
    rng = np.random.default_rng(config.seed)
    is_undated, timestamps = photos["taken"].is_null().to_numpy(), to_int_array(photos["taken"])

    # Undated photos are assigned at random to as many synthetic days as they would fill.
    synthetic_day_count = max(1, photos["taken"].null_count() // config.photos_per_day)
    synthetic_days = UNDATED_SENTINEL + rng.integers(synthetic_day_count, size=photos.height)
    unique_days, day_indices = factorize_integers(
        np.where(is_undated, synthetic_days, timestamps // SECONDS_PER_DAY)
    )
    hours = np.where(is_undated, UNDATED_SENTINEL, timestamps // SECONDS_PER_HOUR)

    shuffle_keys = rng.random(photos.height)
    sampled_days = rng.permutation(len(unique_days))[: config.day_count]
    candidates = np.flatnonzero(np.isin(day_indices, sampled_days))
    candidates = candidates[np.argsort(shuffle_keys[candidates])]
    # Round-robin over hours: take one photo from every hour before a second from any.
    candidates = candidates[argsort_stable(compute_index_within_group(hours[candidates]))]
    is_within_quota = compute_index_within_group(day_indices[candidates]) < config.photos_per_day
    is_sampled = np.zeros(photos.height, dtype=bool)
    is_sampled[candidates[is_within_quota]] = True
    return is_sampled
