"""The entry of catalog places into the landmark table: as facts of a cluster, or as new rows."""

import numpy as np
import polars as pl

from pipeline.core.arrays import get_coordinates
from pipeline.landmarks.outlines import OUTLINE_DTYPE, compute_padded_hull, create_outline_column

CLUSTERLESS_RADIUS_M = 20.0
"""The radius of the outline of a place that has neither a cluster nor an outline of its own."""

IMAGE_FIELDS = ("image_url", "page_url", "author", "licence")

PLACE_FACT_SCHEMA = pl.Schema(
    {
        "place_key": pl.String(),  # "source:external_id"
        "place_type": pl.String(),  # a key of `PLACE_TYPES_BY_NAME`; inferred if null
        "description": pl.String(),  # one line
        "website": pl.String(),
        "opening_hours": pl.String(),  # in OpenStreetMap's syntax
        "names": pl.String(),  # a JSON object that maps a language code to a name
        "place_image": pl.Struct(dict.fromkeys(IMAGE_FIELDS, pl.String())),
        "member_ranks": pl.List(pl.UInt32),  # the clusters inside the place's outline
        "importance": pl.Float64(),  # photographers added to the ranking score only
    }
)
PLACE_LINK_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),  # the matched cluster; null if the place has none
        **PLACE_FACT_SCHEMA,
        # Each of these replaces the cluster's value unless it is null.
        "id": pl.Int64(),
        "name": pl.String(),
        "local_name": pl.String(),
        "name_source": pl.String(),
        "x": pl.Float64(),
        "y": pl.Float64(),
        "outline": OUTLINE_DTYPE,
        "summary": pl.String(),
        "article_url": pl.String(),
    }
)
_NULL_FACTS = [pl.lit(None, dtype).alias(name) for name, dtype in PLACE_FACT_SCHEMA.items()]
_CLUSTERLESS_VALUES = {
    "radius": CLUSTERLESS_RADIUS_M,
    "photo_count": 0,
    "photographer_count": 0,
    "top_share": 0.0,
    "distinctiveness": 0.0,
    "name_support": 1.0,
    "is_named": True,
}


def apply_place_links(clusters: pl.DataFrame, place_links: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of `PLACE_FACT_SCHEMA` to `clusters`, and append the places with no cluster.

    `place_links` has `PLACE_LINK_SCHEMA`. A place with no cluster needs an id, a name and a pin.
    """
    landmarks = clusters.with_columns(_NULL_FACTS)
    if place_links.is_empty():
        return landmarks
    matched = place_links.drop_nulls("landmark_rank")
    landmarks = landmarks.update(matched, on="landmark_rank")
    places = place_links.filter(pl.col("landmark_rank").is_null())
    circles = [
        compute_padded_hull(point[None], CLUSTERLESS_RADIUS_M) for point in get_coordinates(places)
    ]
    places = places.with_columns(
        *(
            pl.lit(value, landmarks.schema[name]).alias(name)
            for name, value in _CLUSTERLESS_VALUES.items()
        ),
        *(
            pl.lit([], landmarks.schema[name]).alias(name)
            for name in ("themes", "tags", "topics", "gallery")
        ),
        landmark_rank=pl.row_index() + clusters.height,
        outline=pl.coalesce("outline", create_outline_column(np.array(circles))),
    )
    return pl.concat([landmarks, places], how="diagonal")
