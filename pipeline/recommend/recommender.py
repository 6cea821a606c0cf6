"""Recommendations for a site visitor, from a model fitted when the destination is built."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray
from pipeline.core.errors import UserError
from pipeline.core.model_serialization import SerializableModel
from pipeline.core.sparse import create_indicator_row, replace_values
from pipeline.recommend.config import RecommendConfig
from pipeline.recommend.explanations import Explainer
from pipeline.recommend.interactions import count_photos_per_visit
from pipeline.recommend.item_features import extract_landmark_features
from pipeline.recommend.linear_ranker import LinearRanker, fit_linear_ranker
from pipeline.recommend.novelty import compute_engagement, compute_novelty_offsets
from pipeline.recommend.preferences import (
    Preferences,
    compute_label_match,
    compute_selected_theme_offsets,
    encode_label_weights,
)
from pipeline.recommend.recommendation import Recommendation, rank_candidates


@dataclass(frozen=True, eq=False)
class Recommender(SerializableModel):
    """The fitted model of one destination. Landmarks are identified by rank."""

    ranker: LinearRanker
    engagement: FloatArray
    photographers_by_landmark: csr_array
    """The binary matrix of landmarks by photographers, for counting co-visits."""
    config: RecommendConfig

    def recommend_landmarks(
        self,
        liked: Sequence[int],
        seen: Sequence[int] = (),
        themes: Sequence[str] = (),
        preferences: Preferences = Preferences(),
        novelty: float = 0.0,
        limit: int = 10,
    ) -> list[Recommendation]:
        """Return the `limit` best landmarks whose rank is in neither `liked` nor `seen`.

        `themes` are the theme keys that the visitor selected; unknown keys are ignored. A
        landmark that is not suggested unasked, such as an airport, needs one of them.
        `preferences` summarize their likes in other destinations. `novelty` ranges from 0 (favour
        popular landmarks) to 1 (favour the long tail). Raise `UserError` if `novelty` or a rank is
        out of range.
        """
        if not 0 <= novelty <= 1:
            raise UserError(f"novelty must be from 0 to 1, not {novelty}.")
        features, config = self.ranker.features, self.config
        is_liked = self._create_mask(liked, "liked")
        selected_themes = encode_label_weights(features.themes, dict.fromkeys(themes, 1))
        is_eligible = features.is_suggested | (
            compute_label_match(features.themes, selected_themes) > 0
        )
        candidates = np.flatnonzero(is_eligible & ~(is_liked | self._create_mask(seen, "seen")))
        if not len(candidates):
            return []
        liked_ranks = np.flatnonzero(is_liked)
        scores = self.ranker.score_landmarks(create_indicator_row(liked_ranks, len(features)))[0]

        preferred_themes = encode_label_weights(features.themes, preferences.themes)
        preferred_concepts = encode_label_weights(features.concepts, preferences.concepts)
        for bonus, labels, weights in [
            (config.preferences.theme_bonus, features.themes, preferred_themes),
            (config.preferences.concept_bonus, features.concepts, preferred_concepts),
        ]:
            if weights:
                match = compute_label_match(labels, weights)
                scores += bonus * match / np.sqrt(1 + len(liked_ranks))
        if novelty:
            scores += compute_novelty_offsets(self.ranker, self.engagement, novelty, config.novelty)
        if selected_themes:
            scores += compute_selected_theme_offsets(
                features, selected_themes, scores, config.preferences
            )

        explainer = Explainer(
            self.ranker,
            self.photographers_by_landmark,
            is_liked,
            selected_themes,
            preferred_themes,
            preferred_concepts,
            config.explanations,
        )
        return rank_candidates(scores, candidates, limit, explainer.find_reason)

    def _create_mask(self, ranks: Sequence[int], parameter_name: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.ranker.features), bool)
        if invalid := [rank for rank in ranks if not 0 <= rank < len(mask)]:
            raise UserError(
                f"{parameter_name} has rank {invalid[0]}, but there are {len(mask)} landmarks."
            )
        mask[np.array(ranks, int)] = True
        return mask


def fit_recommender(
    photos: pl.DataFrame,
    stops: pl.DataFrame,
    landmarks: pl.DataFrame,
    concepts: pl.DataFrame | None = None,
    config: RecommendConfig = RecommendConfig(),
) -> Recommender:
    """Fit a recommender to a destination's labelled `photos`, trip `stops` and `landmarks`.

    `concepts` is the result of `extract_landmark_concepts`. Without it, preferences from other
    destinations apply through themes only.
    """
    photographer_count = int(photos["photographer_index"].to_numpy().max(initial=0)) + 1
    photo_counts = count_photos_per_visit(photos, (photographer_count, landmarks.height))
    visited = replace_values(photo_counts, 1)
    features = extract_landmark_features(landmarks, concepts, config.features)
    return Recommender(
        ranker=fit_linear_ranker(visited, stops, features, config.ranker),
        engagement=compute_engagement(photo_counts, config.novelty),
        photographers_by_landmark=visited.T.tocsr(),
        config=config,
    )
