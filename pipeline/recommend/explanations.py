"""Selection of the strongest reason for a recommendation that may be shown in public."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.sparse import get_row_entries
from pipeline.recommend.config import ExplanationConfig
from pipeline.recommend.item_features import LabelMatrix
from pipeline.recommend.linear_ranker import LinearRanker
from pipeline.recommend.preferences import LabelWeights
from pipeline.recommend.recommendation import Reason


class LikedLabels(NamedTuple):
    """The labels of the liked landmarks, by column."""

    max_weights: LabelWeights
    source_ranks: dict[int, int]
    """The liked landmark that has the maximum weight."""


@dataclass(frozen=True, eq=False)
class Explainer:
    """Finds the reasons for the recommendations of one request."""

    ranker: LinearRanker
    photographers_by_landmark: csr_array
    is_liked: NDArray[np.bool_]
    selected_themes: LabelWeights
    preferred_themes: LabelWeights
    """From likes in other destinations, as is `preferred_concepts`."""
    preferred_concepts: LabelWeights
    config: ExplanationConfig

    def find_reason(self, rank: int) -> Reason:
        """Return the first reason that holds for the landmark with `rank`."""
        config = self.config
        return (
            self._explain_by_selected_theme(rank)
            or self._explain_by_similarity(rank, config.strong_match, config.main_concept_count)
            or self._explain_by_preferences(rank, config.strong_match)
            or self._explain_by_transition(rank)
            or self._explain_by_similarity(rank, config.weak_match)
            or self._explain_by_preferences(rank, config.weak_match)
            or self._explain_by_popularity(rank)
        )

    def _explain_by_selected_theme(self, rank: int) -> Reason | None:
        themes = self.ranker.features.themes
        theme, _ = _find_best_label(themes, rank, self.selected_themes)
        return None if theme is None else Reason("theme", theme=str(themes.keys[theme]))

    def _explain_by_similarity(
        self, rank: int, threshold: float, max_concepts: int | None = None
    ) -> Reason | None:
        concepts, liked = self.ranker.features.concepts, self._liked_concepts
        concept, match = _find_best_label(concepts, rank, liked.max_weights, max_concepts)
        if concept is not None and match > threshold:
            key = str(concepts.keys[concept])
            return Reason("similar", liked.source_ranks[concept], concept=key)
        themes, liked = self.ranker.features.themes, self._liked_themes
        theme, match = _find_best_label(themes, rank, liked.max_weights)
        if theme is not None and match > self.config.theme_match_factor * threshold:
            return Reason("similar", liked.source_ranks[theme], theme=str(themes.keys[theme]))
        return None

    def _explain_by_preferences(self, rank: int, threshold: float) -> Reason | None:
        concepts, themes = self.ranker.features.concepts, self.ranker.features.themes
        concept, concept_match = _find_best_label(concepts, rank, self.preferred_concepts)
        theme, theme_match = _find_best_label(themes, rank, self.preferred_themes)
        theme_match /= self.config.theme_match_factor
        if concept is not None and concept_match > max(threshold, theme_match):
            return Reason("concept", concept=str(concepts.keys[concept]))
        if theme is not None and theme_match > threshold:
            return Reason("theme", theme=str(themes.keys[theme]))
        return None

    def _explain_by_transition(self, rank: int) -> Reason | None:
        """Cite the like with the highest transition probability to `rank`."""
        incoming = self.ranker.graph.transposed_transition_matrix
        sources, probabilities = get_row_entries(incoming, rank)
        probabilities = probabilities * self.is_liked[sources]
        if not probabilities.any():
            return None
        liked_rank = int(sources[probabilities.argmax()])
        covisit_count = self._count_shared_photographers(rank, liked_rank)
        if covisit_count >= MIN_PHOTOGRAPHERS_PUBLIC:
            return Reason("covisit", liked_rank, photographer_count=covisit_count)
        xy = self.ranker.features.xy
        distance_m = round(float(np.hypot(*(xy[rank] - xy[liked_rank]))))
        if distance_m <= self.config.max_nearby_distance_m:
            return Reason("nearby", liked_rank, distance_m=distance_m)
        return None

    def _explain_by_popularity(self, rank: int) -> Reason:
        counts = self.ranker.graph.photographer_counts
        count = int(counts[rank])
        is_long_tail = (
            count <= self.config.max_long_tail_share * counts.max()
            and (counts > count).sum() >= self.config.head_count
        )
        return Reason("long_tail" if is_long_tail else "popular", photographer_count=count)

    def _count_shared_photographers(self, rank: int, other_rank: int) -> int:
        matrix = self.photographers_by_landmark
        visited_other = np.zeros(matrix.shape[1], bool)
        visited_other[get_row_entries(matrix, other_rank)[0]] = True
        return int(np.count_nonzero(visited_other[get_row_entries(matrix, rank)[0]]))

    @cached_property
    def _liked_concepts(self) -> LikedLabels:
        return _collect_liked_labels(self.ranker.features.concepts, self.is_liked)

    @cached_property
    def _liked_themes(self) -> LikedLabels:
        return _collect_liked_labels(self.ranker.features.themes, self.is_liked)


def _collect_liked_labels(labels: LabelMatrix, is_liked: NDArray[np.bool_]) -> LikedLabels:
    liked = LikedLabels({}, {})
    for rank in np.flatnonzero(is_liked).tolist():
        columns, weights = get_row_entries(labels.weights, rank)
        for column, weight in zip(columns.tolist(), weights.tolist(), strict=True):
            if weight >= liked.max_weights.get(column, 0):
                liked.max_weights[column], liked.source_ranks[column] = weight, rank
    return liked


def _find_best_label(
    labels: LabelMatrix, rank: int, requested: LabelWeights, max_labels: int | None = None
) -> tuple[int | None, float]:
    """Find the label of landmark `rank` with the largest product of weights with `requested`.

    Consider only the landmark's `max_labels` strongest labels. Return the label's column (None if
    no product is positive) and the product.
    """
    if not requested:
        return None, 0
    columns, weights = get_row_entries(labels.weights, rank)
    strongest = sorted(zip(weights.tolist(), columns.tolist(), strict=True), reverse=True)
    match, column = max(
        ((weight * requested.get(column, 0), column) for weight, column in strongest[:max_labels]),
        default=(0, 0),
    )
    return (column if match else None), match
