"""Maps of the curation pages. Their markers link to curation pages instead of public ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl
from flask import url_for

from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.map_config import (
    HasCoordinates,
    MapConfig,
    Polyline,
    compute_bounds,
    create_landmark_marker,
    create_overview_map,
)

MAX_LANDMARKS_IN_VIEWPORT = 20
FIELD_VIEWPORT_MARGIN_M = 600
"""Small enough to distinguish individual contours."""


def create_landmark_list_map(
    destination: Destination,
    landmarks: Sequence[Landmark],
    weights_by_rank: Mapping[int, int] | None = None,
) -> MapConfig:
    """Mark `landmarks` and fit the viewport to the first ones.

    Marker sizes follow `weights_by_rank`, or by default the photographer counts.
    """
    markers = [
        create_landmark_marker(
            landmark,
            url=url_for(
                "curate.landmarks.show_landmark", slug=landmark.destination, landmark_id=landmark.id
            ),
            weight=weights_by_rank[landmark.rank]
            if weights_by_rank
            else landmark.photographer_count,
        )
        for landmark in landmarks
    ]
    overview = create_overview_map(destination, landmarks[:MAX_LANDMARKS_IN_VIEWPORT])
    return replace(overview, markers=markers)


def create_landmark_map(
    destination: Destination, landmark: Landmark, outline: Polyline
) -> MapConfig:
    """Show one `landmark` with its `outline`."""
    base_map = create_landmark_list_map(destination, [landmark])
    return replace(base_map, bounds=compute_bounds([landmark]), outlines=[outline])


def create_tag_map(
    destination: Destination, landmarks: Sequence[Landmark], counts_by_rank: Mapping[int, int]
) -> MapConfig:
    """Show only the `landmarks` where a tag is used, sized by its photographer counts."""
    return replace(
        create_landmark_list_map(destination, landmarks, counts_by_rank), marker_layer_url=None
    )


def create_field_map(
    destination: Destination, landmarks: Sequence[Landmark], contour_lines: Sequence[Polyline]
) -> MapConfig:
    """Show `contour_lines` and `landmarks`, centred on the first landmark."""
    centre: HasCoordinates = landmarks[0] if landmarks else destination
    return replace(
        create_landmark_list_map(destination, landmarks),
        bounds=compute_bounds([centre], FIELD_VIEWPORT_MARGIN_M),
        lines=contour_lines,
        marker_layer_url=None,
    )


def create_baseline_map(field_map: MapConfig, baseline: pl.DataFrame) -> MapConfig:
    """Show the landmarks of `baseline`, labelled by rank, in the viewport of `field_map`."""
    ordinal = pl.col("landmark_rank") + 1
    markers = baseline.select(
        "lat",
        "lon",
        id=pl.format("baseline-{}", ordinal),
        name=ordinal.cast(pl.String),
        weight="photographer_count",
    )
    return replace(field_map, markers=markers.to_dicts(), lines=())
