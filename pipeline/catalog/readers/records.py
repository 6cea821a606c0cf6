"""What a reader returns, and the conversion of OpenStreetMap tags to a place record."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
import shapely

from pipeline.catalog.osm_tags import format_place_tags
from pipeline.core.catalog_schema import PLACE_SCHEMA, SHAPE_SCHEMA, STREET_SCHEMA
from pipeline.sources.text_fields import normalize_whitespace

type PlaceRecord = dict[str, Any]
"""The columns of `PLACE_SCHEMA` that are known."""

NAME_KEY_PATTERN = re.compile(r"name:([a-z]{2,3}(?:-[A-Z]\w+)?)|((?:alt|short|official|loc)_name)")
WEBSITE_PATTERN = r"(?i)^https?://[^\s/]+\.[^\s]+$"
BARE_HOST_PATTERN = r"(?i)^((?:[\w-]+\.)+[a-z]{2,}(?:/\S*)?)$"


@dataclass(frozen=True)
class CatalogContent:
    """The content of one source. `streets` and `shapes` have an additional `cell` column."""

    places: pl.DataFrame = field(default_factory=PLACE_SCHEMA.to_frame)
    streets: pl.DataFrame = field(
        default_factory=pl.Schema({**STREET_SCHEMA, "cell": pl.Int64()}).to_frame
    )
    shapes: pl.DataFrame = field(
        default_factory=pl.Schema({**SHAPE_SCHEMA, "cell": pl.Int64()}).to_frame
    )
    skipped_counts: Counter[str] = field(default_factory=Counter)
    """The number of skipped records per reason."""


def convert_osm_tags(external_id: str, tags: Mapping[str, str]) -> PlaceRecord:
    """Return the place record, without its location, of the feature `external_id` with `tags`."""
    name = tags.get("name")
    names = {
        match[1] or match[2]: text
        for key, text in tags.items()
        if (match := NAME_KEY_PATTERN.fullmatch(key)) and text != name
    }
    return {
        "external_id": external_id,
        "name": name,
        "names": json.dumps(names, ensure_ascii=False, sort_keys=True) if names else None,
        "tags": format_place_tags(tags),
        "description": tags.get("description:en") or tags.get("description"),
        "website": tags.get("website") or tags.get("contact:website"),
        "opening_hours": tags.get("opening_hours"),
        "wikidata_id": tags.get("wikidata"),
        "wikipedia": tags.get("wikipedia"),
        "is_osm": True,
    }


def convert_geometry(geometry: shapely.Geometry) -> PlaceRecord:
    """Return the `lat`, `lon` and `geometry` columns of a place with the non-empty `geometry`."""
    point = geometry.centroid
    if not geometry.intersects(point):
        point = geometry.representative_point()
    wkb = None if isinstance(geometry, shapely.Point) else geometry.wkb
    return {"lat": point.y, "lon": point.x, "geometry": wkb}


def build_place_table(records: Sequence[PlaceRecord]) -> pl.DataFrame:
    """Convert `records` to `PLACE_SCHEMA`. Invalid websites and Wikidata ids become null."""
    places = pl.DataFrame(records, PLACE_SCHEMA)
    text_columns = places.select("name", "description", "opening_hours", "type_text", "website")
    places = places.with_columns(
        normalize_whitespace(column).str.strip_chars().replace("", None) for column in text_columns
    )
    website = pl.col("website").str.replace(";.*", "").str.replace(BARE_HOST_PATTERN, "https://$1")
    return places.with_columns(
        pl.col("tags").fill_null(""),
        pl.col("is_osm", "is_listed").fill_null(False),
        pl.col("wikidata_id").str.extract(r"^(Q[1-9][0-9]{0,11})(?:;|$)"),
        website=pl.when(website.str.contains(WEBSITE_PATTERN)).then(website),
    )
