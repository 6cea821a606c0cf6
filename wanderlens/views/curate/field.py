"""The page that shows a destination's data field, and the mean shift baseline on request."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from flask import Blueprint, render_template

from pipeline.guide_records import COORDINATE_DECIMALS
from pipeline.landmarks.config import LandmarkConfig
from wanderlens.store import landmark_queries
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.build_settings import read_build_settings
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.charts import build_entropy_plot
from wanderlens.views.curate.map_config import create_baseline_map, create_field_map
from wanderlens.views.curate.queries import load_tag_inspection
from wanderlens.views.map_config import MapConfig
from wanderlens.views.model_cache import cache_until_next_build
from wanderlens.views.query_parameters import get_destination_or_404, parse_flag
from wanderlens.views.sessions import get_people_connection
lazy from pipeline.curation.field_inspection import compare_with_mean_shift, inspect_field

blueprint = Blueprint("field", __name__)

MAX_MARKERS = 300
MAX_LISTED_LANDMARKS = 20


@blueprint.get("/destinations/<slug>/field")
def show_field(slug: str) -> str:
    """Render the field's contours and entropy curve, and with `compare=1` the baseline."""
    db = get_guide_connection()
    destination = get_destination_or_404(slug)
    inspection = load_tag_inspection(slug)
    built_sigma_m = json.loads(read_artifact(db, slug, "page"))["sigma"]
    config = replace(
        read_build_settings(get_people_connection()).to_config().landmarks, sigma_m=built_sigma_m
    )
    field = inspect_field(inspection.photos, inspection.tags, config)
    projection = inspection.destination.projection
    contour_lines = [
        np.column_stack(projection.to_degrees(line)).round(COORDINATE_DECIMALS).tolist()
        for contour in field.contours
        for line in contour.lines
    ]
    landmarks = landmark_queries.list_ranked_landmarks(db, slug, MAX_MARKERS)
    field_map = create_field_map(destination, landmarks, contour_lines)
    should_compare = parse_flag("compare")
    return render_template(
        "curate/field.html",
        destination=destination,
        field=field,
        plot=build_entropy_plot(field.entropy_curve, field.sigma_m),
        landmarks=landmarks[:MAX_LISTED_LANDMARKS],
        map_config=field_map,
        baseline=_summarize_baseline(slug, config, field_map) if should_compare else None,
    )


def _summarize_baseline(slug: str, config: LandmarkConfig, field_map: MapConfig) -> dict[str, Any]:
    db = get_guide_connection()
    baseline = _compute_baseline(slug, config)
    listed = baseline.head(MAX_LISTED_LANDMARKS)
    matched_ranks = listed["matched_rank"].drop_nulls()
    return {
        "landmark_count": baseline.height,
        "fragment_count": baseline["is_fragment"].sum(),
        "unmatched_count": baseline["matched_rank"].null_count(),
        "rows": listed.to_dicts(),
        "landmarks_by_rank": landmark_queries.get_landmarks_by_rank(db, slug, matched_ranks),
        "map_config": create_baseline_map(field_map, baseline.head(MAX_MARKERS)),
    }


@cache_until_next_build
def _compute_baseline(slug: str, config: LandmarkConfig) -> pl.DataFrame:
    """Run mean shift in the destination `slug`, and add `lat` and `lon` to its landmarks."""
    inspection = load_tag_inspection(slug)
    baseline = compare_with_mean_shift(inspection.photos, inspection.tags, config)
    lat, lon = inspection.destination.projection.to_degrees(baseline.select("x", "y").to_numpy())
    return baseline.with_columns(
        lat=lat.round(COORDINATE_DECIMALS), lon=lon.round(COORDINATE_DECIMALS)
    )
