"""Queries over a built destination's photos and tags that explain what its guide displays."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pipeline.core.arrays import to_int_array
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import LandmarkOverrides, TagOverrides
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC, TAG_SEPARATOR
from pipeline.tags.config import TagConfig
from pipeline.tags.scoring import mark_fragments, mark_supported_tags
from pipeline.tags.topics import TopicGraph, build_landmark_topic_graph
from pipeline.tags.vocabulary import Tags, build_tags


@dataclass(frozen=True)
class TagInspection:
    """The photos, tags and tag scores of one built destination."""

    destination: DestinationInfo
    photos: pl.DataFrame
    """Prepared photos with a `landmark_rank` column."""
    tags: Tags
    scores: pl.DataFrame
    config: TagConfig

    def explain_landmark_tags(
        self, landmark_rank: int, displayed_keys: Collection[str]
    ) -> pl.DataFrame:
        """Return the scores of every tag at `landmark_rank`, best first, with these columns added:

        - `key` and `label`;
        - `is_dropped_in_destination`;
        - `status`: "shown" for `displayed_keys`, else the reason in `dropped`, "rare", "fragment"
          or "outscored".
        """
        vocabulary = self.tags.vocabulary.select(
            "tag", "key", "label", is_dropped_in_destination=pl.col("dropped").is_not_null()
        )
        tags = self.scores.filter(landmark_rank=landmark_rank).join(
            vocabulary, on="tag", maintain_order="left"
        )
        counts = to_int_array(tags["photographer_count"])
        photographers = self.photos.filter(landmark_rank=landmark_rank)["photographer_index"]
        has_support = mark_supported_tags(counts, np.array([photographers.n_unique()]), self.config)
        # Kept and dropped tags form two groups, so a dropped phrase makes no kept tag a fragment.
        groups = tags["dropped"].is_null().to_numpy().astype(np.int64)
        is_fragment = mark_fragments(groups, tags["key"], tags["label"], counts)
        is_fragment &= self.config.merge_name_variants
        omission_reasons = np.select([~has_support, is_fragment], ["rare", "fragment"], "outscored")
        shown = pl.when(pl.col("key").is_in(displayed_keys)).then(pl.lit("shown"))
        return tags.with_columns(status=pl.coalesce(shown, "dropped", pl.Series(omission_reasons)))

    def build_topic_graph(self, landmark_rank: int, overrides: LandmarkOverrides) -> TopicGraph:
        """Build the tag co-occurrence graph of `landmark_rank`."""
        return build_landmark_topic_graph(
            self.photos, self.tags, self.scores, landmark_rank, overrides, self.config
        )

    def get_tag_scores(self, tag_index: int) -> pl.DataFrame:
        """Return the scores of `tag_index` at each landmark, by falling photographer count.

        Below `MIN_PHOTOGRAPHERS_PUBLIC` return no rows, which would reveal a photographer's route.
        """
        if self.tags.vocabulary["photographer_count"][tag_index] < MIN_PHOTOGRAPHERS_PUBLIC:
            return self.scores.clear()
        return self.scores.filter(tag=tag_index).sort(
            "photographer_count", "landmark_rank", descending=[True, False]
        )

    def list_photos(self, landmark_rank: int | None, tag_index: int | None) -> pl.DataFrame:
        """List the photos at `landmark_rank` that have `tag_index`; None disables either filter.

        The order is round-robin over photographers, by falling `photographer_photo_count`. The
        other columns are `key` and `tags`.
        """
        photos = self.photos.select("key", "tags", "photographer_index", "landmark_rank")
        if tag_index is not None:
            photos = photos[self.tags.uses.filter(tag=tag_index)["photo_index"]]
        if landmark_rank is not None:
            photos = photos.filter(landmark_rank=landmark_rank)
        round_index = pl.int_range(pl.len()).over("photographer_index")
        return (
            photos.with_columns(photographer_photo_count=pl.len().over("photographer_index"))
            .sort(round_index, "photographer_photo_count", "key", descending=[False, True, False])
            .select("key", pl.col("tags").str.split(TAG_SEPARATOR), "photographer_photo_count")
        )

    def list_showable_photos(
        self, landmark_ranks: Sequence[int], lat: float, lon: float, radius_m: float
    ) -> pl.DataFrame:
        """List the `key` of the showable photos at `landmark_ranks` or within `radius_m` of a pin.

        Those at `landmark_ranks` come first. Photographers alternate, nearest photo first.
        """
        [[x, y]] = self.destination.projection.to_metres(np.array([lat]), np.array([lon]))
        return (
            self.photos.filter("showable")
            .with_columns(
                is_elsewhere=~pl.col("landmark_rank").is_in(landmark_ranks).fill_null(False),
                distance_m=((pl.col("x") - x) ** 2 + (pl.col("y") - y) ** 2).sqrt(),
            )
            .filter(~pl.col("is_elsewhere") | (pl.col("distance_m") <= radius_m))
            .sort("is_elsewhere", "distance_m", "key")
            .sort(
                "is_elsewhere",
                pl.int_range(pl.len()).over("photographer_index"),
                maintain_order=True,
            )
            .select("key")
        )


def create_tag_inspection(
    destination: DestinationInfo,
    photos: pl.DataFrame,
    overrides: TagOverrides,
    vocabulary: pl.DataFrame,
    scores: pl.DataFrame,
    config: TagConfig,
) -> TagInspection:
    """Combine a build's stored `vocabulary` and `scores` with the tag occurrences of `photos`.

    The occurrences are too large to store, so they are recomputed.
    """
    current = build_tags(photos, destination, overrides, config)
    # Edits since the build may have changed the tag indices, so map them back by key.
    stored_indices = current.vocabulary.select("key").join(
        vocabulary, on="key", how="left", maintain_order="left"
    )["tag"]
    uses = current.uses.with_columns(stored_indices.gather(current.uses["tag"])).drop_nulls("tag")
    tags = replace(current, uses=uses, vocabulary=vocabulary)
    return TagInspection(destination, photos, tags, scores, config)
