"""The novelty ("hidden gems") control: it penalizes popularity and rewards engagement."""

import numpy as np
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray
from pipeline.core.sparse import count_row_entries
from pipeline.recommend.config import NoveltyConfig
from pipeline.recommend.interactions import find_most_visited
from pipeline.recommend.linear_ranker import LinearRanker


def compute_engagement(photo_counts: csr_array, config: NoveltyConfig) -> FloatArray:
    """Return each landmark's mean excess log photo count per photographer, shrunk towards 0.

    `photo_counts` is a matrix of photographers by landmarks.
    """
    log_counts = np.log(np.minimum(photo_counts.data, config.max_engagement_photos), dtype=float)
    excess = log_counts - log_counts.sum() / max(len(log_counts), 1)
    ranks, landmark_count = photo_counts.indices, photo_counts.shape[1]
    sample_sizes = np.bincount(ranks, minlength=landmark_count) + config.engagement_pseudocount
    return np.bincount(ranks, excess, landmark_count) / sample_sizes


def compute_novelty_offsets(
    ranker: LinearRanker, engagement: FloatArray, novelty: float, config: NoveltyConfig
) -> FloatArray:
    """Return the offset to each landmark's log odds for a `novelty` from 0 to 1."""
    strength = novelty**2  # The first demotions change a ranking the most.
    counts = ranker.graph.photographer_counts
    has_theme = count_row_entries(ranker.features.themes.weights) > 0
    bonuses = config.engagement_bonus * engagement + config.theme_bonus * has_theme
    offsets: FloatArray = strength * (bonuses - config.popularity_penalty * np.log1p(counts))
    demoted_count = min(
        round(config.max_demoted_count * strength), round(novelty * len(counts)), len(counts) // 2
    )
    offsets[find_most_visited(counts, demoted_count)] -= config.demotion_penalty
    return offsets
