"""Score offsets for a visitor's selected themes and for their likes in other destinations."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pipeline.core.arrays import FloatArray
from pipeline.core.sparse import DenseArray
from pipeline.recommend.config import PreferenceConfig
from pipeline.recommend.item_features import LabelMatrix, LandmarkFeatures

type LabelWeights = dict[int, float]
"""Weights for some columns of a `LabelMatrix`."""


@dataclass(frozen=True)
class Preferences:
    """Relative weights by theme key and by concept, from likes in other destinations."""

    themes: Mapping[str, float] = field(default_factory=dict)
    concepts: Mapping[str, float] = field(default_factory=dict)


def encode_label_weights(labels: LabelMatrix, weights: Mapping[str, float]) -> LabelWeights:
    """Key the positive `weights` by their column in `labels` and divide them by the largest.

    Keys that `labels` lacks are dropped, but still count towards the largest weight.
    """
    max_weight = max(weights.values(), default=0)
    return {
        labels.column_by_key[key]: weight / max_weight
        for key, weight in weights.items()
        if weight > 0 and key in labels.column_by_key
    }


def compute_label_match(labels: LabelMatrix, weights: LabelWeights) -> DenseArray:
    """Return the dot product of each landmark's `labels` with `weights`, capped at 1."""
    vector = np.zeros(len(labels.keys), np.float32)
    vector[list(weights)] = list(weights.values())
    return np.asarray(np.minimum(labels.weights @ vector, 1))


def compute_selected_theme_offsets(
    features: LandmarkFeatures,
    selected_themes: LabelWeights,
    scores: FloatArray,
    config: PreferenceConfig,
) -> FloatArray:
    """Return offsets to `scores` that put the best landmarks of all `selected_themes` on top.

    Each theme has its own offset, so that a rare theme ranks as high as a popular one.
    """
    offsets = np.zeros(len(scores))
    target_score = scores.max() + config.selected_theme_bonus
    for theme in selected_themes:
        weights = compute_label_match(features.themes, {theme: 1})
        ranks = np.flatnonzero(weights)
        bonuses = config.selected_theme_bonus * weights[ranks]
        gap = target_score - (scores[ranks] + bonuses).max()
        theme_offset = np.clip(gap, 0, config.max_selected_theme_offset)
        offsets[ranks] = np.maximum(offsets[ranks], theme_offset + bonuses)
    return offsets
