"""Scoring of tags per landmark (Chen et al. 2014, Eq. 6–10) and selection of the top tags."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    UInt32Array,
    argsort_stable,
    compute_index_within_group,
    look_up_sorted,
    mark_run_starts,
    sort_unique_pairs,
    to_int_array,
)
from pipeline.core.overrides import LandmarkOverrides
from pipeline.tags.config import TagConfig
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, Tags, has_significant_support
from pipeline.text.tokenizer import split_normalized_words

MAX_TAGS_PER_LANDMARK = 30
"""The topic graph stores a set of a landmark's top tags as a 32-bit mask."""

TAG_SCORE_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "tag": pl.UInt32(),
        "photo_count": pl.UInt32(),
        "photographer_count": pl.UInt32(),
        "tf": pl.Float64(),  # the share of the landmark's photos that have the tag
        "idf": pl.Float64(),  # ln((landmarks + smoothing) / landmarks with the tag)
        "mtf": pl.Float64(),  # the tag's mean tf over all landmarks
        "score": pl.Float64(),  # tf × idf × photographer_count / mtf
        "dropped": pl.String(),  # as in the vocabulary, or "curator" at this landmark only
    }
)
TOP_TAG_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "tag": pl.UInt32(),
        "photographer_count": pl.UInt32(),
        "score": pl.Float64(),
        "key": pl.String(),
        "label": pl.String(),
        "tag_rank": pl.Int64(),  # within the landmark, from 0
    }
)
_PAIR_COLUMNS = ["landmark_rank", "tag"]


@dataclass(frozen=True)
class TagUsage:
    """The tag uses inside landmarks, sorted by tag, landmark and photographer.

    There are three levels. A *use* is one tag on one photo. A *run* is the consecutive uses of one
    tag by one photographer at one landmark. A *pair* is one tag at one landmark.
    """

    use_photos: UInt32Array
    run_starts: IntArray
    """The index of each run's first use."""
    run_photographers: IntArray
    run_pairs: IntArray
    """The index of each run's pair."""
    pair_tags: IntArray
    pair_landmarks: IntArray

    @classmethod
    def from_photos(cls, photos: pl.DataFrame, tags: Tags) -> Self:
        """Index the uses of `tags` on the `photos` that have a `landmark_rank`."""
        ranks = to_int_array(photos["landmark_rank"])
        photographers = to_int_array(photos["photographer_index"])
        photographer_count = photographers.max() + 1
        visit_keys = ranks * photographer_count + photographers
        photo_order = argsort_stable(visit_keys)
        photo_positions = argsort_stable(photo_order).astype(np.uint32)

        use_photos, use_tags = (tags.uses[name].to_numpy() for name in ("photo_index", "tag"))
        in_landmark = (ranks >= 0)[use_photos]
        use_tags, positions = sort_unique_pairs(
            use_tags[in_landmark], photo_positions[use_photos[in_landmark]]
        )
        use_visits = visit_keys[photo_order][positions]
        run_starts = np.flatnonzero(mark_run_starts(use_tags) | mark_run_starts(use_visits))
        run_tags = use_tags[run_starts]
        run_landmarks, run_photographers = np.divmod(use_visits[run_starts], photographer_count)
        starts_pair = mark_run_starts(run_tags) | mark_run_starts(run_landmarks)
        return cls(
            use_photos=photo_order.astype(np.uint32)[positions],
            run_starts=run_starts,
            run_photographers=run_photographers,
            run_pairs=np.cumsum(starts_pair) - 1,
            pair_tags=run_tags[starts_pair].astype(np.int64),
            pair_landmarks=run_landmarks[starts_pair],
        )

    @property
    def run_lengths(self) -> IntArray:
        return np.diff(self.run_starts, append=len(self.use_photos))

    def find_pair_rows(self, table: pl.DataFrame) -> IntArray:
        """Return each pair's row in `table`, matched on `landmark_rank` and `tag`, or -1."""
        row_keys = to_int_array(table["tag"]) << 32 | to_int_array(table["landmark_rank"])
        order = np.argsort(row_keys)
        return look_up_sorted(
            row_keys[order], order, self.pair_tags << 32 | self.pair_landmarks, -1
        )


def score_tags(
    usage: TagUsage,
    tags: Tags,
    landmark_photo_counts: IntArray,
    overrides: Mapping[int, LandmarkOverrides],
    idf_smoothing: int,
) -> pl.DataFrame:
    """Score every tag at every landmark. Return `TAG_SCORE_SCHEMA` by rank, then best first.

    Eq. 7 counts `idf_smoothing` extra landmarks without tags. `overrides` is keyed by landmark
    rank.
    """
    ranks, tag_indices = usage.pair_landmarks, usage.pair_tags
    landmark_count = len(landmark_photo_counts)
    photo_counts = np.bincount(usage.run_pairs, usage.run_lengths)
    photographer_counts = np.bincount(usage.run_pairs)
    tf = photo_counts / landmark_photo_counts[ranks]
    idf = np.log((landmark_count + idf_smoothing) / np.bincount(tag_indices)[tag_indices])
    mtf = np.bincount(tag_indices, tf)[tag_indices] / landmark_count
    score = tf * idf * photographer_counts / mtf
    columns = {
        "landmark_rank": ranks.astype(np.uint32),
        "tag": tag_indices.astype(np.uint32),
        "photo_count": photo_counts.astype(np.uint32),
        "photographer_count": photographer_counts.astype(np.uint32),
        "tf": tf,
        "idf": idf,
        "mtf": mtf,
        "score": score,
        "dropped": tags.vocabulary["dropped"][tag_indices],
    }
    # Without smoothing, a tag that is at every landmark scores zero; its photographers rank it.
    order = np.argsort(np.where(score > 0, -score, 1 / photographer_counts), kind="stable")
    scores = pl.DataFrame(columns, TAG_SCORE_SCHEMA)[order[argsort_stable(ranks[order])]]
    return _drop_hidden_tags(scores, tags, overrides)


def select_top_tags(
    scores: pl.DataFrame,
    tags: Tags,
    landmark_photographer_counts: IntArray,
    overrides: Mapping[int, LandmarkOverrides],
    config: TagConfig,
) -> pl.DataFrame:
    """Select each landmark's pinned tags, then its best `scores`. Return `TOP_TAG_SCHEMA`."""
    ranks = to_int_array(scores["landmark_rank"])
    counts = to_int_array(scores["photographer_count"])
    is_supported = mark_supported_tags(counts, landmark_photographer_counts[ranks], config)
    rows = np.flatnonzero(scores["dropped"].is_null().to_numpy() & is_supported)
    if config.merge_name_variants:
        keys, labels = tags.vocabulary[["key", "label"]][scores["tag"][rows]]
        rows = rows[~mark_fragments(ranks[rows], keys, labels, counts[rows])]
    selected = scores[[*_PAIR_COLUMNS, "photographer_count", "score"]][rows]
    selected = _prepend_pinned_tags(selected, scores, tags, overrides)
    tag_ranks = compute_index_within_group(to_int_array(selected["landmark_rank"]))
    rows = np.flatnonzero(tag_ranks < MAX_TAGS_PER_LANDMARK)
    selected = selected[rows]
    keys, labels = tags.vocabulary[["key", "label"]][selected["tag"]]
    return pl.DataFrame([*selected, keys, labels, pl.Series(tag_ranks[rows])], TOP_TAG_SCHEMA)


def mark_supported_tags(
    photographer_counts: IntArray, total_counts: IntArray, config: TagConfig
) -> BoolArray:
    """Test whether each tag has enough of its landmark's `total_counts` photographers to show."""
    is_significant = has_significant_support(
        photographer_counts, total_counts, config.support_factor
    )
    return is_significant & (photographer_counts >= MIN_PHOTOGRAPHERS_PER_TAG)


def mark_fragments(
    group_ids: IntArray, keys: pl.Series, labels: pl.Series, photographer_counts: IntArray
) -> BoolArray:
    """Test whether each tag is a word of a longer tag in its group with as many photographers.

    Flickr splits unquoted input at spaces, so "Louis XIV" also occurs as "louis" and "xiv".
    """
    multiword = np.flatnonzero(labels.str.contains(r"[\s'’-]").to_numpy())
    # In ascending order, so that the dictionary keeps the maximum count.
    multiword = multiword[argsort_stable(photographer_counts[multiword])]
    rows = zip(
        group_ids[multiword].tolist(),
        map(split_normalized_words, labels[multiword].to_list()),
        photographer_counts[multiword].tolist(),
        strict=True,
    )
    max_counts = {
        (group, word): count for group, words, count in rows if len(words) > 1 for word in words
    }
    group_keys = zip(group_ids.tolist(), keys.to_list(), strict=True)
    containing_counts = np.fromiter(map(max_counts.get, group_keys, repeat(0)), np.int64, len(keys))
    return photographer_counts <= containing_counts


def _drop_hidden_tags(
    scores: pl.DataFrame, tags: Tags, overrides: Mapping[int, LandmarkOverrides]
) -> pl.DataFrame:
    keys = {rank: each.hidden_tags for rank, each in overrides.items() if each.hidden_tags}
    if not keys:
        return scores
    hidden = _resolve_tag_keys(keys, tags).with_columns(reason=pl.lit("curator"))
    scores = scores.join(hidden, on=_PAIR_COLUMNS, how="left", maintain_order="left")
    return scores.with_columns(dropped=pl.coalesce("reason", "dropped")).drop("reason")


def _prepend_pinned_tags(
    selected: pl.DataFrame,
    scores: pl.DataFrame,
    tags: Tags,
    overrides: Mapping[int, LandmarkOverrides],
) -> pl.DataFrame:
    keys = {rank: each.pinned_tags for rank, each in overrides.items() if each.pinned_tags}
    if not keys:
        return selected
    pinned = _resolve_tag_keys(keys, tags)
    pinned = pinned.join(scores, on=_PAIR_COLUMNS, how="left", maintain_order="left")
    return (
        pl.concat([pinned.select(selected.columns).fill_null(0), selected])
        .unique(_PAIR_COLUMNS, keep="first", maintain_order=True)
        .sort("landmark_rank", maintain_order=True)
    )


def _resolve_tag_keys(keys_by_rank: Mapping[int, Iterable[str]], tags: Tags) -> pl.DataFrame:
    """Convert `keys_by_rank` to `landmark_rank, tag` rows, omitting keys that no photo has."""
    rows = [(rank, key) for rank, keys in keys_by_rank.items() for key in keys]
    table = pl.DataFrame(rows, {"landmark_rank": pl.UInt32, "key": pl.String}, orient="row")
    return table.join(tags.vocabulary, on="key", maintain_order="left").select(_PAIR_COLUMNS)
