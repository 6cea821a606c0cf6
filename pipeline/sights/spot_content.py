"""The tags and photos that a sight inherits from its spots."""

from collections.abc import Mapping

import polars as pl

from pipeline.core.overrides import LandmarkOverrides
from pipeline.tags.scoring import MAX_TAGS_PER_LANDMARK


def inherit_spot_content(
    landmarks: pl.DataFrame,
    photos: pl.DataFrame,
    overrides: Mapping[int, LandmarkOverrides],
    gallery_size: int,
) -> pl.DataFrame:
    """Extend the `tags` and `gallery` of each sight in `landmarks` with those of its spots.

    `landmarks` has `sight_rank` and each cluster's own `photographer_count`. `overrides` is keyed
    by rank.
    """
    is_spot = pl.col("sight_rank") != pl.col("landmark_rank")
    members = landmarks.select(
        "sight_rank", "photographer_count", "tags", "gallery", is_spot=is_spot
    ).filter(pl.col("is_spot").any().over("sight_rank"))
    if members.is_empty():
        return landmarks
    for content in _merge_tags(members, overrides), _merge_galleries(members, photos, gallery_size):
        landmarks = landmarks.update(content, left_on="landmark_rank", right_on="sight_rank")
    return landmarks


def _merge_tags(members: pl.DataFrame, overrides: Mapping[int, LandmarkOverrides]) -> pl.DataFrame:
    """Interleave the tags. A sight's pinned tags stay first, and its hidden tags stay out."""
    edited_tags = pl.DataFrame(
        [
            (rank, key, key in override.hidden_tags)
            for rank, override in overrides.items()
            for key in {*override.hidden_tags, *override.pinned_tags}
        ],
        {"sight_rank": pl.UInt32, "key": pl.String, "is_hidden": pl.Boolean},
        orient="row",
    )
    return (
        _interleave_lists(members, "tags")
        .with_columns(pl.col("tags").struct["key"])
        .join(edited_tags, ["sight_rank", "key"], "left", maintain_order="left")
        .filter(pl.col("is_hidden").ne_missing(True))
        .sort(pl.col("is_hidden").is_null() | pl.col("is_spot"), maintain_order=True)
        .unique(["sight_rank", "key"], keep="first", maintain_order=True)
        .group_by("sight_rank")
        .agg(pl.col("tags").head(MAX_TAGS_PER_LANDMARK))
    )


def _merge_galleries(members: pl.DataFrame, photos: pl.DataFrame, size: int) -> pl.DataFrame:
    """Interleave the galleries, with displayable photos first, and keep `size` photos."""
    candidates = _interleave_lists(members, "gallery")
    if not candidates.is_empty():
        is_showable = photos["showable"].gather(candidates["gallery"])
        candidates = candidates.sort(pl.lit(~is_showable), maintain_order=True)
    return candidates.group_by("sight_rank").agg(pl.col("gallery").head(size))


def _interleave_lists(members: pl.DataFrame, column: str) -> pl.DataFrame:
    """Explode the ranked lists in `column`, in the order of the D'Hondt method.

    Each cluster then fills a share of any prefix that is proportional to its photographers.
    """
    positions = pl.int_ranges(1, pl.col(column).list.len() + 1)
    return (
        members.select("sight_rank", "is_spot", "photographer_count", column, position=positions)
        .explode(column, "position", empty_as_null=False, keep_nulls=False)
        .sort(pl.col("position") / pl.col("photographer_count"), "is_spot", maintain_order=True)
    )
