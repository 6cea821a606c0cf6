"""Selection of relevant, displayable photos from distinct photographers."""

from collections import Counter

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    argsort_stable,
    compute_index_within_group,
    to_int_array,
)
from pipeline.tags.scoring import MAX_TAGS_PER_LANDMARK
from pipeline.tags.topics import TagOccurrences

MAX_VIEW_COUNT = 2**20 - 1
"""The view count takes the lowest 20 bits of the sort key."""

# Reciprocal-rank relevance of a top tag. The sum fits the next 10 bits of the sort key.
_RELEVANCE_BY_TAG_RANK = np.round(100 / np.arange(1, MAX_TAGS_PER_LANDMARK + 1))


class PhotoRanker:
    """Ranks photos by displayability, then descriptive title, then top tags, then view count."""

    def __init__(
        self, photos: pl.DataFrame, has_title: BoolArray, occurrences: TagOccurrences
    ) -> None:
        self.landmark_ranks = to_int_array(photos["landmark_rank"])
        self._photographers = to_int_array(photos["photographer_index"])
        self._occurrences = occurrences
        self._lacks_image = ~photos["showable"].to_numpy()
        self._tiers = 2 * self._lacks_image + ~has_title  # from 0 (best) to 3
        weights = _RELEVANCE_BY_TAG_RANK[occurrences.tag_ranks]
        relevance = np.bincount(occurrences.photo_indices, weights, len(photos)).astype(np.int64)
        view_counts = to_int_array(photos["views"]).clip(0, MAX_VIEW_COUNT)
        sort_keys = (3 - self._tiers) << 30 | relevance << 20 | view_counts
        order = argsort_stable(sort_keys.max(initial=0) - sort_keys)
        self._ranking = order[self.landmark_ranks[order] >= 0]

    def select_landmark_galleries(self, size: int) -> IntArray:
        """Return the indices of the best `size` photos of every landmark, best first."""
        return self._select_round_robin(self._ranking, self.landmark_ranks, size)

    def select_destination_gallery(self, gallery_photos: IntArray, size: int) -> list[int]:
        """Select `size` of the top landmarks' `gallery_photos`, diversified greedily.

        Prefer a displayable photo, then the least used photographer, then the least used landmark.
        """
        order = np.lexsort((self.landmark_ranks[gallery_photos], self._lacks_image[gallery_photos]))
        pool = gallery_photos[order[: size**2]]
        columns = (
            self._lacks_image[pool],
            self._photographers[pool],
            self.landmark_ranks[pool],
            pool,
        )
        candidates = list(zip(*(column.tolist() for column in columns), strict=True))
        selected: list[int] = []
        photographer_uses, landmark_uses = Counter[int](), Counter[int]()
        while candidates and len(selected) < size:
            best = min(
                candidates,
                key=lambda row: (
                    row[0],
                    photographer_uses.get(row[1], 0),
                    landmark_uses.get(row[2], 0),
                ),
            )
            candidates.remove(best)
            _, photographer, rank, photo_index = best
            selected.append(photo_index)
            photographer_uses[photographer] += 1
            landmark_uses[rank] += 1
        return selected

    def select_topic_photos(self, node_topics: IntArray, size: int) -> tuple[IntArray, IntArray]:
        """Select the `size` photos with the most tags of each topic (Chen §4.4).

        `node_topics` holds each top tag's topic index, most frequent topic first, or -1. A photo
        represents only its rarest topic, which has the fewest alternatives. Return the photo
        indices and the topic index of each.
        """
        use_photos = self._occurrences.photo_indices
        use_topics = node_topics[self._occurrences.node_indices]
        photo_topics = np.full(len(self._photographers), -1)
        np.maximum.at(photo_topics, use_photos, use_topics)
        matching_photos = use_photos[use_topics == photo_topics[use_photos]]
        match_counts = np.bincount(matching_photos, minlength=len(photo_topics))
        ranking = self._ranking[photo_topics[self._ranking] >= 0]
        sort_keys = (self._tiers[ranking] + 1) * MAX_TAGS_PER_LANDMARK - match_counts[ranking]
        selected = self._select_round_robin(ranking[argsort_stable(sort_keys)], photo_topics, size)
        return selected, photo_topics[selected]

    def _select_round_robin(self, ranking: IntArray, group_ids: IntArray, size: int) -> IntArray:
        """Select `size` photos per group from `ranking`, one per photographer in each round."""
        photographer_count = self._photographers.max() + 1
        rounds = compute_index_within_group(
            group_ids[ranking] * photographer_count + self._photographers[ranking]
        )
        ranking, rounds = ranking[rounds < size], rounds[rounds < size]
        ranking = ranking[argsort_stable(self._lacks_image[ranking] * size + rounds)]
        return ranking[compute_index_within_group(group_ids[ranking]) < size]
