"""The tables of the catalog: known places, streets, and the shapes of water and parks.

Readers and crawlers write them, the store keeps them, and a build reads them. Geometries are WKB
with (longitude, latitude) in degrees.
"""

from dataclasses import dataclass, field

import polars as pl

PLACE_SCHEMA = pl.Schema(
    {
        "external_id": pl.String(),  # "way/123" in OpenStreetMap; unique within a source
        "name": pl.String(),  # the local name
        "names": pl.String(),  # a JSON object of other names, by language code or OSM key
        "tags": pl.String(),  # the space-separated OSM tags that determine the type, or ""
        "type_text": pl.String(),  # the `type` in an operator's list, as written
        "lat": pl.Float64(),  # a point on or inside the geometry
        "lon": pl.Float64(),
        "geometry": pl.Binary(),  # null for a point
        "description": pl.String(),
        "website": pl.String(),  # HTTP or HTTPS only
        "opening_hours": pl.String(),
        "wikidata_id": pl.String(),  # matches Q\d+
        "wikipedia": pl.String(),  # "de:Zwinger (Dresden)"
        "is_osm": pl.Boolean(),  # needs the OpenStreetMap credit
        "is_listed": pl.Boolean(),  # from an operator's list
    }
)

PLACE_DETAIL_SCHEMA = pl.Schema(
    {
        "wikidata_id": pl.String(),
        "labels": pl.String(),  # a JSON object of names by language code
        "short_description": pl.String(),  # Wikidata's one line
        "sitelink_count": pl.Int64(),
        "image_url": pl.String(),  # set only with all three credit columns, for an open licence
        "image_page_url": pl.String(),
        "image_author": pl.String(),
        "image_licence": pl.String(),
        "summary": pl.String(),  # from Wikipedia
        "article_url": pl.String(),
    }
)
"""What Wikidata and Wikipedia add to places, by `wikidata_id`. All else is optional."""

DETAILED_PLACE_SCHEMA = pl.Schema({**PLACE_SCHEMA, **PLACE_DETAIL_SCHEMA, "is_local": pl.Boolean()})
"""A place as a build receives it. `is_local` is false if another destination is nearer to it."""

STREET_TAG_KEYS = (
    *("highway", "route", "name", "area", "bridge", "tunnel", "service", "junction", "maxspeed"),
    *("access", "foot", "vehicle", "motor_vehicle", "motorcar", "oneway", "sidewalk"),
)
STREET_SCHEMA = pl.Schema(
    {
        "way_id": pl.Int64(),
        **dict.fromkeys(STREET_TAG_KEYS, pl.String()),  # the OSM values; null if absent
        "node_ids": pl.List(pl.Int64),  # two or more; ways connect where they share an id
        "lat": pl.List(pl.Float64),  # of each node
        "lon": pl.List(pl.Float64),
    }
)
"""A way with a `highway` tag, or a ferry. A way with missing nodes has a row per complete run."""

SHAPE_SCHEMA = pl.Schema(
    {
        "external_id": pl.String(),
        "kind": pl.String(),  # polygons: water, park, forest; lines: waterway, coastline
        "geometry": pl.Binary(),
    }
)
"""A feature of the base map. It is clipped to grid cells, so its rows share an `external_id`."""


@dataclass(frozen=True)
class Catalog:
    """The catalog around one destination."""

    places: pl.DataFrame = field(default_factory=DETAILED_PLACE_SCHEMA.to_frame)
    streets: pl.DataFrame = field(default_factory=STREET_SCHEMA.to_frame)
    shapes: pl.DataFrame = field(default_factory=SHAPE_SCHEMA.to_frame)
