"""Vectorized helpers for generating random tables."""

import numpy as np
import polars as pl
from numpy.random import Generator

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.geo import EARTH_RADIUS_M

SYLLABLES = pl.Series([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])
HASH_PRIME = 1_000_003


def sample_per_row(rng: Generator, candidates: IntArray, log_weights: FloatArray) -> IntArray:
    """Sample one element from each row of `candidates` by `log_weights`, with Gumbel-max."""
    columns = (log_weights + rng.gumbel(size=candidates.shape)).argmax(axis=1)
    return np.asarray(candidates[np.arange(len(candidates)), columns])


def shift_coordinates(
    lat: FloatArray, lon: FloatArray, east_m: FloatArray, north_m: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Shift `lat` and `lon` by the small offsets `east_m` and `north_m`."""
    lon = lon + np.degrees(east_m / EARTH_RADIUS_M) / np.cos(np.radians(lat))
    return lat + np.degrees(north_m / EARTH_RADIUS_M), (lon + 180) % 360 - 180


def generate_pseudowords(word_ids: IntArray, syllable_count: int) -> pl.Series:
    """Map `word_ids` to pronounceable words, which are distinct below 70 ** `syllable_count`."""
    base = len(SYLLABLES)
    hashes = word_ids * HASH_PRIME  # Consecutive ids then give dissimilar words.
    syllables = [SYLLABLES.gather(hashes // base**digit % base) for digit in range(syllable_count)]
    return pl.select(pl.concat_str(syllables)).to_series()


def repeat_rows(table: pl.DataFrame, counts: IntArray) -> pl.DataFrame:
    """Repeat row i of `table` `counts[i]` times."""
    return table[np.repeat(np.arange(table.height), counts)]
