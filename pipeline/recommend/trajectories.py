"""Trajectory similarity between photographers: Chen et al. (2014), Eq. 12–15.

A pattern is a sequence of locations, which are consecutive stops unless gaps are allowed. The
locations are GPS points in Eq. 14 and landmarks in Eq. 15.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pipeline.core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    count_distinct_per_group,
    expand_ranges,
    to_int_array,
)
from pipeline.core.sparse import (
    DenseArray,
    count_row_entries,
    create_matrix,
    normalize_rows_l2,
    replace_values,
    scale_rows,
)
from pipeline.recommend.config import PatternConfig
from pipeline.recommend.interactions import Interactions

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio: the base of the polynomial hash of a pattern."""

type Hashes = NDArray[np.uint64]


class PatternOccurrences(NamedTuple):
    """One element per occurrence of a frequent pattern in a trip."""

    hashes: Hashes
    lengths: IntArray
    masses: FloatArray
    """The sum of the masses of the pattern's locations."""
    photographer_indices: IntArray


@dataclass(frozen=True, eq=False)
class TrajectoryIndex:
    """The frequent patterns and visit profiles of the indexed photographers."""

    location_column: str
    config: PatternConfig
    pattern_hashes: Hashes
    """Sorted."""
    pattern_weights: NDArray[np.float32]
    """M (M − 1) for length M, over the occurrence count and the visit count of the locations."""
    occurrence_counts: csr_array
    """Patterns by photographers."""
    visit_profiles: csr_array
    """Locations by photographers; see `_compute_visit_profiles`."""

    def compute_similarity(self, queries: Interactions) -> DenseArray:
        """Return a matrix of the photographers in `queries` by the indexed photographers."""
        masses = np.zeros(queries.cardinalities[self.location_column])
        occurrences = _find_pattern_occurrences(
            queries.extract_stops(self.location_column),
            self.location_column,
            masses,
            self.config,
            lambda hashes, _: np.isin(hashes, self.pattern_hashes),
        )
        query_counts = create_matrix(
            occurrences.photographer_indices,
            np.searchsorted(self.pattern_hashes, occurrences.hashes),
            (queries.photographer_count, len(self.pattern_hashes)),
        )
        # Tr.score: both photographers' occurrence counts, weighted, summed over shared patterns.
        weighted_counts = scale_rows(self.occurrence_counts, self.pattern_weights)
        weighted_presence = scale_rows(replace_values(weighted_counts, 1), self.pattern_weights)
        query_presence = replace_values(query_counts, 1)
        pattern_scores = query_counts @ weighted_presence + query_presence @ weighted_counts
        query_profiles = _compute_visit_profiles(queries.count_visits(self.location_column))
        mass_similarity = query_profiles @ self.visit_profiles
        return np.asarray(pattern_scores.toarray() * mass_similarity.toarray())


def build_trajectory_index(
    interactions: Interactions, location_column: str, config: PatternConfig
) -> TrajectoryIndex:
    """Index the patterns of `location_column` that occur in at least `config.min_support` trips."""

    def has_min_support(hashes: Hashes, trips: IntArray) -> BoolArray:
        patterns = np.unique(hashes, return_inverse=True)[1]
        return count_distinct_per_group(patterns, trips)[patterns] >= config.min_support

    visits = interactions.count_visits(location_column)
    masses = np.bincount(visits.indices, visits.data, visits.shape[1])
    occurrences = _find_pattern_occurrences(
        interactions.extract_stops(location_column),
        location_column,
        masses,
        config,
        has_min_support,
    )
    hashes, patterns = np.unique(occurrences.hashes, return_inverse=True)
    weights = np.empty(len(hashes))
    weights[patterns] = occurrences.lengths * (occurrences.lengths - 1) / occurrences.masses
    weights /= np.bincount(patterns)
    counts = create_matrix(
        patterns, occurrences.photographer_indices, (len(hashes), visits.shape[0])
    )
    return TrajectoryIndex(
        location_column,
        config,
        pattern_hashes=hashes,
        pattern_weights=weights.astype(np.float32),
        occurrence_counts=counts,
        visit_profiles=_compute_visit_profiles(visits).T.tocsr(),
    )


def _find_pattern_occurrences(
    stops: pl.DataFrame,
    location_column: str,
    location_masses: DenseArray,
    config: PatternConfig,
    is_frequent: Callable[[Hashes, IntArray], BoolArray],
) -> PatternOccurrences:
    """Grow patterns by one stop at a time, keeping those that pass `is_frequent(hashes, trips)`.

    With gaps this is PrefixSpan: a trip has one occurrence of a pattern, the earliest.
    """
    trips, photographers, locations = (
        to_int_array(stops[name]) for name in ("trip", "photographer_index", location_column)
    )
    codes = locations.astype(np.uint64) + np.uint64(1)
    trip_ends = np.bincount(trips).cumsum()[trips]
    previous_visits = np.full(len(trips), -1)
    if config.allow_gaps:
        positions = stops.with_row_index("position")
        previous_visit = pl.col("position").shift().over("trip", location_column)
        previous_visits = to_int_array(positions.select(previous_visit).to_series())
    last_stops = np.flatnonzero(previous_visits < 0)
    hashes, masses = codes[last_stops], location_masses[locations[last_stops]]
    by_length = []
    for length in range(2, config.max_length + 1):
        ends = trip_ends[last_stops]
        if not config.allow_gaps:
            ends = np.minimum(ends, last_stops + 2)
        if length > 2 and (ends - last_stops - 1).sum() > config.max_occurrences:
            break
        prefixes, next_stops = expand_ranges(last_stops + 1, ends)
        is_earliest = previous_visits[next_stops] <= last_stops[prefixes]
        prefixes, next_stops = prefixes[is_earliest], next_stops[is_earliest]
        hashes = hashes[prefixes] * HASH_MULTIPLIER + codes[next_stops]
        is_kept = is_frequent(hashes, trips[next_stops])
        hashes, last_stops = hashes[is_kept], next_stops[is_kept]
        masses = masses[prefixes[is_kept]] + location_masses[locations[last_stops]]
        by_length.append((hashes, np.full(len(hashes), length), masses, photographers[last_stops]))
    return PatternOccurrences(*map(np.concatenate, zip(*by_length, strict=True)))


def _compute_visit_profiles(visits: csr_array) -> csr_array:
    """Scale rows so that a dot product is sim_mass / (N₁ N₂): a cosine over location counts."""
    return scale_rows(normalize_rows_l2(visits), 1 / np.maximum(count_row_entries(visits), 1))
