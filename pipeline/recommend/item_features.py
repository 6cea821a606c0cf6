"""Spatial and content features of landmarks, which do not depend on co-visits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, hstack

from pipeline.core.arrays import FloatArray, IntArray, get_coordinates
from pipeline.core.sparse import MAX_DENSE_COLUMNS, DenseArray, create_matrix, multiply_to_dense
from pipeline.core.spatial_index import find_nearest_neighbors
from pipeline.recommend.config import FeatureConfig


@dataclass(frozen=True, eq=False)
class LabelMatrix:
    """IDF-weighted labels (themes, concepts or tags) of each landmark."""

    keys: NDArray[np.str_]
    weights: csr_array
    """Landmarks by `keys`, with rows of unit length."""

    @cached_property
    def column_by_key(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys.tolist())}


@dataclass(frozen=True, eq=False)
class LandmarkFeatures:
    """Features with one row per landmark, in order of rank."""

    xy: FloatArray
    """Projected coordinates in metres."""
    is_suggested: NDArray[np.bool_]
    """Whether the landmark is recommended to a visitor who has not selected its theme."""
    proximity: csr_array
    """Landmarks by landmarks: 1 at distance 0, decaying to 0; nearest neighbours only."""
    themes: LabelMatrix
    concepts: LabelMatrix
    content: csr_array
    """Theme, concept and tag weights concatenated, so that a dot product sums three cosines."""

    def __len__(self) -> int:
        return len(self.xy)

    def compute_content_similarity(self, liked: csr_array) -> DenseArray:
        """Sum each landmark's content similarity to the landmarks in each row of `liked`."""
        if liked.shape[0] == 1:
            return np.asarray(self.content @ multiply_to_dense(liked, self.content)[0])[None]
        if len(self) <= MAX_DENSE_COLUMNS:
            return np.asarray(liked @ self._pairwise_similarity)
        return multiply_to_dense(liked @ self.content, self._transposed_content)

    @cached_property
    def _transposed_content(self) -> csr_array:
        return self.content.T.tocsr()

    @cached_property
    def _pairwise_similarity(self) -> DenseArray:
        return multiply_to_dense(self.content, self._transposed_content)


def extract_landmark_features(
    landmarks: pl.DataFrame, concepts: pl.DataFrame | None, config: FeatureConfig
) -> LandmarkFeatures:
    """Extract the features of `landmarks`.

    `concepts` is the result of `extract_landmark_concepts`, or None if there are no tags.
    """
    count = landmarks.height
    xy = get_coordinates(landmarks)

    ranks, positions, themes = _explode_lists(landmarks["themes"])  # Strongest theme first.
    theme_labels = _build_label_matrix(count, ranks, themes, 1 / (1 + positions) ** 2)

    ranks, _, tags = _explode_lists(landmarks["tags"])
    tag_weights = np.sqrt(tags.struct["photographer_count"].to_numpy())
    tag_labels = _build_label_matrix(count, ranks, tags.struct["key"], tag_weights)

    if concepts is None:
        concepts = pl.DataFrame(schema={"landmark_rank": int, "concept": str, "weight": float})
    concept_labels = _build_label_matrix(
        count, concepts["landmark_rank"], concepts["concept"], concepts["weight"]
    )

    is_suggested = landmarks["is_suggested"].to_numpy()
    content = hstack([theme_labels.weights, concept_labels.weights, tag_labels.weights], "csr")
    proximity = _compute_proximity(xy, config)
    return LandmarkFeatures(xy, is_suggested, proximity, theme_labels, concept_labels, content)


def _explode_lists(lists: pl.Series) -> tuple[IntArray, IntArray, pl.Series]:
    """Return the row index, the position within its list and the value of each list element."""
    rows = np.repeat(np.arange(len(lists)), lists.list.len().to_numpy())
    positions = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return rows, positions, lists.explode(empty_as_null=False)


def _build_label_matrix(
    landmark_count: int, ranks: ArrayLike, labels: pl.Series, weights: ArrayLike
) -> LabelMatrix:
    """Build a matrix from distinct (rank, label) pairs, multiplying `weights` by the IDF."""
    keys, columns = np.unique(np.array(labels.to_list(), np.str_), return_inverse=True)
    rows = np.asarray(ranks, int)
    values = np.log1p(landmark_count / np.bincount(columns))[columns] * np.asarray(weights)
    values /= np.maximum(np.sqrt(np.bincount(rows, values**2)), 1e-12)[rows]
    return LabelMatrix(keys, create_matrix(rows, columns, (landmark_count, len(keys)), values))


def _compute_proximity(xy: FloatArray, config: FeatureConfig) -> csr_array:
    """Compute 1 / (1 + (distance / scale)²) from each landmark to its nearest neighbours."""
    shape = len(xy), len(xy)
    if len(xy) < 2:
        return create_matrix([], [], shape)
    distances, neighbors = find_nearest_neighbors(xy, min(config.neighbor_count + 1, len(xy)))
    is_other = neighbors != np.arange(len(xy))[:, None]
    proximity = 1 / (1 + (distances[is_other] / config.proximity_scale_m) ** 2)
    return create_matrix(is_other.nonzero()[0], neighbors[is_other], shape, proximity)
