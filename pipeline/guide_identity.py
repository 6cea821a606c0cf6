"""The stage that gives detected landmarks their permanent ids and applies curators' edits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from pipeline.core.frames import cast_to_schema
from pipeline.core.geo import LocalProjection, compute_cell_ids
from pipeline.core.overrides import DestinationOverrides
from pipeline.curation.edit_placement import place_edits
from pipeline.curation.edits import Edit, Placement, compile_overrides, retarget_edits
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.detection import LandmarkDetection, apply_landmark_merges
from pipeline.landmarks.id_matching import (
    ANCHOR_SCHEMA,
    assign_landmark_ids,
    resolve_merge_targets,
)

ID_ROW_SCHEMA = pl.Schema(
    [
        *ANCHOR_SCHEMA.items(),
        ("found", pl.Boolean()),  # The id has its own landmark, even if a curator hid or merged it.
        ("successor", pl.Int64()),  # The id of the landmark that absorbed it, if any.
    ]
)


@dataclass(frozen=True)
class LandmarkIdentification:
    """The result of `identify_landmarks`."""

    detection: LandmarkDetection
    """After curators' merges and removals. Its landmarks have an `id` column."""
    overrides: DestinationOverrides
    """The effect of the edits that were placed, keyed by current ids."""
    placements: list[Placement]
    cluster_ids: pl.DataFrame
    """Every id that was ever issued to a cluster of the destination, in `ID_ROW_SCHEMA`."""


def identify_landmarks(
    detection: LandmarkDetection,
    photos: pl.DataFrame,
    anchors: pl.DataFrame,
    edits: Sequence[Edit],
    generate_names: Callable[[LandmarkDetection], Sequence[str]],
    projection: LocalProjection,
    config: LandmarkConfig,
) -> LandmarkIdentification:
    """Assign ids to the landmarks of `detection`, place `edits`, and apply merges and removals.

    `anchors` holds the issued ids in `ANCHOR_SCHEMA`, oldest first. `generate_names` returns the
    name of each landmark of an unedited detection, or "" for a positional name.
    """
    labelled_photos = photos.with_columns(landmark_rank=detection.labels)
    clusters, anchor_ranks = assign_landmark_ids(
        detection.landmarks, labelled_photos, anchors, projection, config.id_matching
    )
    ids = clusters["id"]
    unedited = replace(detection, landmarks=detection.landmarks.with_columns(ids))
    placements = place_edits(
        edits,
        unedited.landmarks,
        labelled_photos,
        lambda: generate_names(unedited),
        projection,
        config.id_matching,
    )
    overrides = compile_overrides(filter(None, retarget_edits(edits, placements)))
    merge_targets = resolve_merge_targets(ids.to_list(), overrides.landmarks)
    edited = apply_landmark_merges(detection, photos, merge_targets, config)
    edited_ids = ids.gather(edited.landmarks["original_rank"])

    final_ids = ids.gather(pl.Series(merge_targets, dtype=pl.Int64).cast(pl.UInt32, strict=False))
    found_rows = clusters.with_columns(found=True, successor=final_ids)
    retired_rows = anchors.with_columns(found=False, successor=final_ids.gather(anchor_ranks))
    cluster_ids = (
        pl.concat([found_rows, retired_rows])
        .unique("id", keep="first", maintain_order=True)
        .with_columns(successor=pl.when(pl.col("successor") != pl.col("id")).then("successor"))
    )
    edited = replace(edited, landmarks=edited.landmarks.with_columns(edited_ids))
    return LandmarkIdentification(edited, overrides, placements, cluster_ids)


def build_id_rows(
    cluster_ids: pl.DataFrame, landmarks: pl.DataFrame, aliases: Mapping[int, int]
) -> pl.DataFrame:
    """Return `cluster_ids` and the keyed ids of a destination, in `ID_ROW_SCHEMA`.

    `landmarks` has the final `id`, `lat` and `lon`. `aliases` maps the keyed id of a place that has
    no landmark of its own to the id of the landmark that represents it.
    """
    positions = landmarks.select("id", "lat", "lon").with_columns(
        cell=compute_cell_ids(landmarks["lat"].to_numpy(), landmarks["lon"].to_numpy()),
        radius=0.0,
        photographer_count=0,
    )
    alias_rows = pl.DataFrame(
        list(aliases.items()), {"alias": pl.Int64, "id": pl.Int64}, orient="row"
    ).join(positions, on="id", maintain_order="left")
    tables = (
        cluster_ids,
        positions.with_columns(found=True, successor=None),
        alias_rows.with_columns(id="alias", successor="id", found=False),
    )
    rows = pl.concat(cast_to_schema(table, ID_ROW_SCHEMA) for table in tables)
    return rows.unique("id", keep="first", maintain_order=True)
