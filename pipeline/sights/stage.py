"""The sights stage: types the landmarks, folds spots into their sights, and ranks them anew."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray, count_pairs, to_int_array, to_nullable_indices
from pipeline.core.geo import LocalProjection
from pipeline.core.overrides import LandmarkOverrides
from pipeline.naming.models import NameSource
from pipeline.naming.stage import NamingResult
from pipeline.sights.config import SightConfig
from pipeline.sights.models import CLOSED_EXPRESSIONS, Role, TypeSource
from pipeline.sights.place_links import apply_place_links
from pipeline.sights.roles import NO_SIGHT, assign_sights
from pipeline.sights.spot_content import inherit_spot_content
from pipeline.sights.topics import prune_topics
from pipeline.sights.type_inference import TYPE_SCHEMA, find_town_landmarks, infer_place_types
from pipeline.text.place_types import DEFAULT_PLACE_TYPE, PLACE_TYPES_BY_NAME

ROLE_SCHEMA = pl.Schema(
    {
        "role": pl.String(),  # a `Role`
        "sight_rank": pl.UInt32(),  # a sight's own rank, or a spot's parent
        "parent_rank": pl.UInt32(),  # null for a sight, and for a spot that no sight explains
        "cluster_rank": pl.UInt32(),  # the rank before this stage
        "is_suggested": pl.Boolean(),  # a sight that is recommended and planned unasked
        "visit_minutes": pl.UInt32(),  # typical of the place type; null for a spot
    }
)


@dataclass(frozen=True)
class SightArrangement:
    """The final landmarks of a destination: suggested sights, other sights, then spots."""

    landmarks: pl.DataFrame
    """The input columns, with those of `ROLE_SCHEMA`, `TYPE_SCHEMA` and `PLACE_FACT_SCHEMA`, and
    `displayed_topics` from `prune_topics`."""

    def convert_ranks(self, table: pl.DataFrame) -> pl.DataFrame:
        """Replace the cluster ranks in the `landmark_rank` column of `table` with final ranks."""
        final_ranks = self.landmarks["cluster_rank"].arg_sort()
        return table.with_columns(landmark_rank=final_ranks.gather(table["landmark_rank"]))


def arrange_sights(
    clusters: pl.DataFrame,
    photos: pl.DataFrame,
    naming: NamingResult,
    place_links: pl.DataFrame,
    overrides: Mapping[int, LandmarkOverrides],
    is_snapped: bool,
    projection: LocalProjection,
    config: SightConfig = SightConfig(),
) -> SightArrangement:
    """Decide which of the named `clusters` and of the places in `place_links` are sights.

    `photos`, `naming`, `place_links` (`PLACE_LINK_SCHEMA`) and the keys of `overrides` refer to
    cluster ranks. `is_snapped` says that the photos' coordinates are those of known places.
    """
    are_all_sights = is_snapped or not config.fold_spots
    if naming.locations.height and not are_all_sights:
        clusters = clusters.update(naming.locations, on="landmark_rank")
    landmarks = apply_place_links(clusters, place_links)
    # The terms at a cluster that only a catalog names describe its surroundings, not the place.
    is_catalog_only = (pl.col("name_source") == NameSource.CATALOG.value) & ~pl.col(
        "landmark_rank"
    ).is_in(naming.photographer_named_ranks)
    catalog_only_ranks = landmarks.filter(is_catalog_only)["landmark_rank"].to_list()
    mentions = naming.mentions.filter(~pl.col("landmark_rank").is_in(catalog_only_ranks))
    town_ranks = find_town_landmarks(landmarks, projection, config.max_town_distance_m)
    types = infer_place_types(landmarks, mentions, naming.references, town_ranks, config.types)
    landmarks = _apply_curator_types(landmarks.with_columns(*types), overrides)
    sight_ranks = assign_sights(landmarks, naming, overrides, are_all_sights, config.roles)
    landmarks = landmarks.with_columns(sight_rank=to_nullable_indices(sight_ranks))
    landmarks = inherit_spot_content(landmarks, photos, overrides, config.gallery_size)
    landmarks = _add_type_traits(_fold_spots(landmarks, photos, sight_ranks), overrides)
    landmarks = _rank_landmarks(landmarks, is_catalog_only & pl.lit(not is_snapped), config).drop(
        "member_ranks", "importance"
    )
    topics = prune_topics(landmarks) if config.prune_topics else landmarks["topics"]
    return SightArrangement(landmarks.with_columns(displayed_topics=topics))


def select_sights(
    landmarks: pl.DataFrame, photos: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the sights among the final `landmarks`, and `photos` labelled by sight.

    The photos of a spot get the `landmark_rank` of its parent, or null if it has none.
    """
    sight_ranks = landmarks["sight_rank"].gather(photos["landmark_rank"])
    return landmarks.filter(role=Role.SIGHT.value), photos.with_columns(landmark_rank=sight_ranks)


def _apply_curator_types(
    landmarks: pl.DataFrame, overrides: Mapping[int, LandmarkOverrides]
) -> pl.DataFrame:
    rows = [
        (rank, override.place_type, TypeSource.CURATOR.value)
        for rank, override in overrides.items()
        if override.place_type
    ]
    if not rows:
        return landmarks
    schema = pl.Schema({"landmark_rank": pl.UInt32(), **TYPE_SCHEMA})
    return landmarks.update(pl.DataFrame(rows, schema, orient="row"), on="landmark_rank")


def _fold_spots(
    landmarks: pl.DataFrame, photos: pl.DataFrame, sight_ranks: IntArray
) -> pl.DataFrame:
    """Add the role of each landmark, and count each sight's photos over all its spots."""
    landmark_count = landmarks.height
    photo_sights = np.append(sight_ranks, NO_SIGHT)[to_int_array(photos["landmark_rank"])]
    is_assigned = photo_sights != NO_SIGHT
    photographers = to_int_array(photos["photographer_index"])[is_assigned]
    visit_sights, _, visit_photo_counts = count_pairs(photo_sights[is_assigned], photographers)
    photo_counts = np.bincount(photo_sights[is_assigned], minlength=landmark_count)
    top_photo_counts = np.zeros(landmark_count, np.int64)
    np.maximum.at(top_photo_counts, visit_sights, visit_photo_counts)
    totals = {
        "photo_count": photo_counts,
        "photographer_count": np.bincount(visit_sights, minlength=landmark_count),
        "top_share": top_photo_counts / np.maximum(photo_counts, 1),
    }
    is_sight = pl.Series(sight_ranks == np.arange(landmark_count))
    return landmarks.with_columns(
        *(
            pl.when(is_sight)
            .then(pl.Series(values, dtype=landmarks.schema[name]))
            .otherwise(name)
            .alias(name)
            for name, values in totals.items()
        ),
        role=pl.when(is_sight).then(pl.lit(Role.SIGHT.value)).otherwise(pl.lit(Role.SPOT.value)),
        cluster_rank="landmark_rank",
    )


def _add_type_traits(
    landmarks: pl.DataFrame, overrides: Mapping[int, LandmarkOverrides]
) -> pl.DataFrame:
    """Derive the themes and visit length of each sight from its type. A spot has no type.

    A closed sight is not suggested, and has no theme by which a visitor could ask for it.
    """
    is_open = ~pl.col("opening_hours").is_in(CLOSED_EXPRESSIONS).fill_null(False)
    is_sight = pl.col("role") == Role.SIGHT.value
    landmarks = landmarks.with_columns(
        pl.when(is_sight).then(pl.col("place_type").fill_null(DEFAULT_PLACE_TYPE)),
        pl.when(is_sight).then("type_source"),
    )
    types = [PLACE_TYPES_BY_NAME.get(name) for name in landmarks["place_type"]]
    themes = landmarks["themes"].to_list()
    for rank, place_type in enumerate(types):
        if place_type and overrides.get(rank, LandmarkOverrides()).themes is None:
            themes[rank] = list(place_type.themes)
    return landmarks.with_columns(
        themes=pl.when(is_open).then(pl.Series(themes, dtype=pl.List(pl.String))).otherwise([]),
        is_suggested=is_open
        & pl.Series([bool(each and each.is_suggested) for each in types], dtype=pl.Boolean),
        visit_minutes=pl.Series([each and each.visit_minutes for each in types], dtype=pl.UInt32),
    )


def _rank_landmarks(
    landmarks: pl.DataFrame, is_catalog_only: pl.Expr, config: SightConfig
) -> pl.DataFrame:
    """Sort `landmarks` into their final order, and convert the columns that hold ranks."""
    score = pl.col("photographer_count") * (1 + pl.col("distinctiveness"))
    catalog_only_score = pl.col("photographer_count") * config.catalog_only_share
    score = pl.when(is_catalog_only).then(catalog_only_score).otherwise(score)
    weight = pl.col("visit_minutes").fill_null(1) ** config.visit_length_exponent
    ranked = landmarks.sort(
        pl.col("role") == Role.SIGHT.value,
        "is_suggested",
        (score + pl.col("importance").fill_null(0)) * weight,
        descending=True,
        maintain_order=True,
    )
    sight_ranks = ranked["cluster_rank"].arg_sort().gather(ranked["sight_rank"])
    return ranked.with_columns(
        landmark_rank=pl.row_index(),
        sight_rank=sight_ranks,
        parent_rank=pl.when(role=Role.SPOT.value).then(sight_ranks),
    )
