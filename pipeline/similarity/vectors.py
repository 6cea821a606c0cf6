"""Sparse tag vectors of destinations, and top-k selection."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
lazy from scipy.sparse import csr_array  # Slow to import, and unused with one destination.

from pipeline.core.arrays import BoolArray, FloatArray, IntArray, run_length_encode

SCORE_DECIMALS = 9
"""Scores are rounded, because further digits depend on the number of BLAS threads."""


class ScaledVector(NamedTuple):
    """One scaled row of `TagVectors`."""

    tag_ids: IntArray
    weights: FloatArray
    is_reason: BoolArray
    odds_factor: float = 1


@dataclass(frozen=True)
class TagVectors:
    """One system's tag weights. A score is the cosine of two rows, after `scale_odds`."""

    vocabulary: pl.DataFrame
    """`key` and `label` of each tag id."""
    weights: csr_array[np.float32]
    """Destinations × tags, with sorted indices."""
    is_public: BoolArray
    """For each element of `weights.data`, whether pages may display its tag."""
    scales: FloatArray
    """Factor of each row: the reciprocal of its norm."""
    is_reason: BoolArray
    """For each element of `weights.data`, whether its tag may explain a pair. Implies public."""
    odds_factors: FloatArray | None = None
    """System E's correction of each row's hubness, below 1 for a hub."""

    def __len__(self) -> int:
        return len(self.scales)

    @cached_property
    def scaled_matrix(self) -> csr_array[np.float64]:
        """The rows of `weights` at unit length, with its elements in the same positions."""
        matrix = self.weights
        scaled_weights = matrix.data * self.scales.repeat(np.diff(matrix.indptr))
        return csr_array((scaled_weights, matrix.indices, matrix.indptr), matrix.shape)

    def build_scaled_matrix(self, mask: BoolArray) -> csr_array[np.float64]:
        """Return the elements of `scaled_matrix` that `mask` selects."""
        matrix = self.scaled_matrix.copy()
        matrix.data *= mask
        matrix.eliminate_zeros()
        return matrix

    def get_scaled_row(self, index: int) -> ScaledVector:
        """Return the vector of the destination `index`."""
        matrix = self.scaled_matrix
        row = slice(matrix.indptr[index], matrix.indptr[index + 1])
        odds_factor = 1 if self.odds_factors is None else self.odds_factors[index]
        tag_ids = matrix.indices[row].astype(np.int64, copy=False)
        return ScaledVector(tag_ids, matrix.data[row], self.is_reason[row], odds_factor)


def build_tag_vectors(
    entries: pl.DataFrame, weights: ArrayLike, vocabulary: pl.DataFrame, destination_count: int
) -> TagVectors:
    """Build vectors that are scaled to unit length from the positive values in `weights`.

    `entries` has one row per weight, with `destination_index` (sorted), `tag_id` and `is_public`.
    Without an `is_reason` column, every public tag is a reason.
    """
    weights = np.asarray(weights, dtype=np.float32)
    positions = np.flatnonzero(weights > 0)
    rows = entries["destination_index"].to_numpy()[positions]
    squared_weights = np.square(weights[positions], dtype=float)
    norms = np.sqrt(np.bincount(rows, squared_weights, minlength=destination_count))

    # Sort a matrix of positions, so that one permutation applies to `weights` and `is_public`.
    shape = destination_count, vocabulary.height
    row_offsets = np.searchsorted(rows, np.arange(destination_count + 1))
    order = csr_array((positions, entries["tag_id"].to_numpy()[positions], row_offsets), shape)
    order.sort_indices()
    reason_column = "is_reason" if "is_reason" in entries else "is_public"
    return TagVectors(
        vocabulary,
        weights=csr_array((weights[order.data], order.indices, order.indptr), shape),
        is_public=entries["is_public"].to_numpy()[order.data],
        is_reason=entries[reason_column].to_numpy()[order.data],
        scales=1 / np.where(norms > 0, norms, 1),
    )


def scale_odds(cosines: FloatArray | float, factors: FloatArray | float) -> FloatArray:
    """Multiply the odds c / (1 − c) of `cosines` by `factors`, so that 0 and 1 do not change."""
    scaled_cosines = cosines * factors
    complements = np.maximum(1 - cosines, 0)
    return np.asarray(scaled_cosines / (scaled_cosines + complements))


def build_vocabulary(
    counts: pl.DataFrame, key_column: str = "key", min_document_frequency: int = 2
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Assign an id to each `key_column` value in `min_document_frequency` or more destinations.

    Return `counts` with `tag_id` and `document_frequency` instead of `key` and `label`, and the
    vocabulary. Each tag is spelled as in the destination where it has most photographers.
    """
    # Most keys occur once. Sorting hashes discards them far faster than grouping strings would.
    hashes = counts[key_column].hash()
    values, frequencies = run_length_encode(np.sort(hashes.to_numpy().view(np.int64)))
    is_frequent = frequencies >= min_document_frequency
    frequent = pl.DataFrame(
        {
            "hash": values[is_frequent].view(np.uint64),
            "document_frequency": frequencies[is_frequent],
        }
    )
    entries = (
        counts.drop("key", "label")
        .with_columns(hash=hashes, row=pl.int_range(pl.len(), dtype=pl.UInt32))
        .join(frequent, on="hash", maintain_order="left")
    )
    top_row = pl.col("row").get(pl.col("photographer_count").arg_max())
    tags = entries.group_by("hash").agg(top_row)
    tags = (
        tags.hstack(counts["key", "label"][tags["row"]]).sort(key_column).with_row_index("tag_id")
    )
    entries = entries.join(tags["hash", "tag_id"], on="hash", maintain_order="left")
    return entries.drop("hash", "row"), tags["key", "label"]


def select_top_indices(values: FloatArray, limit: int) -> IntArray:
    """Return the indices of the `limit` largest positive `values`; ties go to the lower index."""
    threshold = np.partition(values, -limit)[-limit] if 0 < limit < len(values) else 0
    indices = np.flatnonzero(values >= threshold if threshold > 0 else values > 0)
    return indices[(-values[indices]).argsort(kind="stable")[:limit]]
