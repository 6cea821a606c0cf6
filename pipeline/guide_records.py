"""Convert the stages' results to the records that pages read: degrees, photo keys and JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import polars as pl

from pipeline.config import RecordConfig
from pipeline.core.arrays import get_coordinates
from pipeline.core.frames import cast_to_schema
from pipeline.core.geo import LocalProjection
lazy from pipeline.landmarks.visit_statistics import VisitStatistics
lazy from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, Tags, is_public_tag

COORDINATE_DECIMALS = 5
"""Decimal places of a degree, which resolve about one metre."""

LANDMARK_ROW_SCHEMA = pl.Schema(
    {
        "id": pl.Int64,
        "landmark_rank": pl.UInt32,
        "name": pl.String,
        "local_name": pl.String,
        "name_source": pl.String,
        "name_support": pl.Float64,
        "name_position": pl.String,
        "role": pl.String,
        "parent_rank": pl.UInt32,
        "place_type": pl.String,
        "type_source": pl.String,
        "is_suggested": pl.Boolean,
        "place_key": pl.String,
        "description": pl.String,
        "website": pl.String,
        "opening_hours": pl.String,
        "names": pl.String,  # JSON object that maps a language code to a name.
        "lat": pl.Float64,
        "lon": pl.Float64,
        "photo_count": pl.Int64,
        "photographer_count": pl.Int64,
        "top_share": pl.Float64,  # The largest share of its photos by one photographer.
        "is_event": pl.Boolean,
        "district": pl.Int64,
        "density_thumbnail": pl.String,
        "cover_photo_key": pl.String,
        "themes": pl.String,  # JSON list of theme keys.
        "tags": pl.String,  # JSON list of tag labels.
        "details": pl.String,  # JSON object that only the landmark's page reads.
    }
)
DESTINATION_TAG_SCHEMA = pl.Schema(
    {"tag": pl.String, "label": pl.String, "photo_count": pl.Int64, "photographer_count": pl.Int64}
)
DESTINATION_CONCEPT_SCHEMA = pl.Schema({"concept": pl.String, "photographer_count": pl.Int64})
LANDMARK_TAG_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32,
        "tag": pl.String,
        "photographer_count": pl.Int64,
        "score": pl.Float64,
    }
)
THEME_SCHEMA = pl.Schema(
    {
        "theme": pl.String,  # Empty for the destination as a whole.
        "landmark_count": pl.Int64,
        "best_landmark": pl.String,  # The name of the theme's top landmark.
        "score": pl.Float64,
        "best_months": pl.Int64,  # Bit mask, with January as the lowest bit.
    }
)


_NO_LANDMARK_ROWS = LANDMARK_ROW_SCHEMA.to_frame()
_NO_TAG_ROWS = LANDMARK_TAG_SCHEMA.to_frame()


@dataclass(frozen=True)
class LandmarkRecords:
    """What pages read about a destination's landmarks. The defaults describe no landmarks."""

    rows: pl.DataFrame = field(default_factory=_NO_LANDMARK_ROWS.clone)
    """`LANDMARK_ROW_SCHEMA`."""
    tag_rows: pl.DataFrame = field(default_factory=_NO_TAG_ROWS.clone)
    """`LANDMARK_TAG_SCHEMA`."""
    sight_count: int = 0
    themes: Sequence[tuple[str, int, str, float]] = ()
    """The first four columns of `THEME_SCHEMA`."""
    districts: Sequence[Mapping[str, object]] = ()
    gallery_keys: Sequence[str] = ()
    highlights: Sequence[str] = ()
    density_thumbnail: str | None = None
    cover_photo_key: str | None = None


def add_geographic_coordinates(areas: pl.DataFrame, projection: LocalProjection) -> pl.DataFrame:
    """Add `lat` and `lon` to landmarks or districts, and convert `outline` to [lat, lon] pairs.

    The `x`, `y` and `outline` of `areas` are metres in `projection`. All outlines must have the
    same number of vertices.
    """
    lat, lon = projection.to_degrees(get_coordinates(areas))
    outlines = pl.Series([], dtype=pl.List(pl.List(pl.Float64)))
    if not areas.is_empty():
        vertices_xy = areas["outline"].explode().explode().to_numpy().reshape(areas.height, -1, 2)
        vertices = np.stack(projection.to_degrees(vertices_xy), axis=-1)
        outlines = pl.Series(vertices.round(COORDINATE_DECIMALS)).cast(outlines.dtype)
    return areas.with_columns(
        lat=lat.round(COORDINATE_DECIMALS + 1),
        lon=lon.round(COORDINATE_DECIMALS + 1),
        outline=outlines,
    )


def build_landmark_records(
    photos: pl.DataFrame,
    landmarks: pl.DataFrame,
    sights: pl.DataFrame,
    transitions: pl.DataFrame,
    districts: pl.DataFrame,
    district_names: Mapping[int, str],
    gallery: Sequence[int],
    config: RecordConfig,
) -> LandmarkRecords:
    """Convert the final `landmarks`, which start with `sights`. `gallery` has photo indices."""
    keys = photos["key"]
    columns = sights.head(config.highlight_count)["name", "is_named", "gallery"]
    names, is_named, galleries = (column.to_list() for column in columns)
    return LandmarkRecords(
        rows=_build_landmark_rows(photos, landmarks, transitions, config),
        tag_rows=_build_landmark_tag_rows(sights, config),
        sight_count=sights.height,
        themes=_score_themes(sights, config),
        districts=_describe_districts(sights, districts, district_names, config),
        gallery_keys=[keys[index] for index in gallery] if sights.height else [],
        highlights=list(compress(names, is_named)),
        density_thumbnail=next(iter(sights["density_thumbnail"]), None),
        cover_photo_key=next((keys[indices[0]] for indices in galleries if indices), None),
    )


def build_destination_tag_rows(tags: Tags) -> pl.DataFrame:
    """Return the public tags of a destination, in `DESTINATION_TAG_SCHEMA`."""
    public_tags = tags.vocabulary.filter(is_public_tag())
    return cast_to_schema(public_tags.with_columns(tag="key"), DESTINATION_TAG_SCHEMA)


def build_destination_concept_rows(profile: pl.DataFrame) -> pl.DataFrame:
    """Return the public concepts of a similarity `profile`, in `DESTINATION_CONCEPT_SCHEMA`."""
    is_public = pl.col("photographer_count") >= MIN_PHOTOGRAPHERS_PER_TAG
    concepts = profile.filter(is_public, section="concept").with_columns(concept="label")
    return cast_to_schema(concepts, DESTINATION_CONCEPT_SCHEMA)


def build_theme_rows(
    records: LandmarkRecords, visits: VisitStatistics, photographer_count: int
) -> pl.DataFrame:
    """Return the destination as a whole and each of its themes, in `THEME_SCHEMA`."""
    month_mask = sum(1 << (month - 1) for month in visits.destination["best_months"])
    rows = [("", records.sight_count, None, photographer_count), *records.themes]
    return pl.DataFrame([(*row, month_mask) for row in rows], THEME_SCHEMA, orient="row")


def encode_destination_page(
    records: LandmarkRecords, tag_cloud: pl.DataFrame, visits: VisitStatistics, sigma_m: float
) -> bytes:
    """Encode the tag cloud, gallery, districts and visit statistics of a destination as JSON."""
    page = {
        "cloud": tag_cloud.to_dicts(),
        "gallery": records.gallery_keys,
        "districts": records.districts,
        "sigma": sigma_m,
    }
    return json.dumps(page | visits.destination).encode()


def encode_destination_card(
    records: LandmarkRecords, tag_cloud: pl.DataFrame, config: RecordConfig
) -> str:
    """Encode the summary that a list of destinations displays as JSON."""
    return json.dumps(
        {
            "highlights": records.highlights,
            "tags": tag_cloud["label"].head(config.summary_tag_count).to_list(),
            "density_thumbnail": records.density_thumbnail,
            "cover_photo_key": records.cover_photo_key,
        }
    )


def encode_density_layers(density: pl.DataFrame, projection: LocalProjection) -> bytes:
    """Encode the grid cells of `density` as JSON: one point layer per cell size, largest first."""
    if density.is_empty():
        return b"[]"
    lat, lon = projection.to_degrees(get_coordinates(density))
    points = density.with_columns(
        lat=lat, lon=projection.unwrap_longitude(lon), weight="photographer_count"
    )
    groups = points.sort("size", "y", "x", descending=True).partition_by("size")
    layers = [encode_point_layer(group, group["size"][0]) for group in groups]
    return json.dumps(layers, separators=(",", ":")).encode()


def encode_point_layer(points: pl.DataFrame, size_m: float) -> dict[str, object]:
    """Encode the `lat`, `lon` and optional `weight` of `points` as map dots of `size_m` metres.

    Coordinates are fixed-point integers, delta-encoded so that they compress well.
    """
    layer: dict[str, object] = {"size": size_m}
    for axis in "lat", "lon":
        fixed_point = np.round(points[axis].to_numpy() * 10**COORDINATE_DECIMALS).astype(np.int64)
        layer[axis] = np.diff(fixed_point, prepend=0).tolist()
    if "weight" in points:
        layer["weight"] = points["weight"].to_list()
    return layer


def _build_landmark_rows(
    photos: pl.DataFrame,
    landmarks: pl.DataFrame,
    transitions: pl.DataFrame,
    config: RecordConfig,
) -> pl.DataFrame:
    """Return one row of `LANDMARK_ROW_SCHEMA` per landmark, in rank order.

    In `details`, galleries and topics hold photo indices, which `keys` maps to photo keys.
    """
    successors = transitions.group_by("landmark_rank").agg(
        next=pl.struct("photographer_count", rank="next_landmark_rank")
    )
    for columns in _collect_displayed_photo_keys(photos, landmarks), successors:
        landmarks = landmarks.join(columns, on="landmark_rank", how="left", maintain_order="left")
    details = pl.struct(
        *("outline", "months", "hours", "best_months", "local_share", "next"),
        *("stay_minutes", "stay_source"),
        *("is_yearly", "event_start", "event_end", "season_causes", "gallery", "keys"),
        *("summary", "article_url", "place_image"),
        cloud="tags",
        topics="displayed_topics",
    )
    top_tags = landmarks["tags"].list.head(config.summary_tag_count)
    rows = landmarks.with_columns(
        themes=_encode_json_lists(landmarks["themes"]),
        tags=_encode_json_lists(top_tags.list.eval(pl.element().struct["label"])),
        details=details.struct.json_encode(),
    )
    return cast_to_schema(rows, LANDMARK_ROW_SCHEMA)


def _build_landmark_tag_rows(landmarks: pl.DataFrame, config: RecordConfig) -> pl.DataFrame:
    """Return the top tags of each of `landmarks`, in `LANDMARK_TAG_SCHEMA`."""
    tags = landmarks.select("landmark_rank", pl.col("tags").list.head(config.indexed_tag_count))
    tags = tags.explode("tags").drop_nulls().unnest("tags")
    return cast_to_schema(tags.with_columns(tag="key"), LANDMARK_TAG_SCHEMA)


def _score_themes(sights: pl.DataFrame, config: RecordConfig) -> list[tuple[str, int, str, float]]:
    """Return each theme of `sights` with its sight count, its top sight's name and its score."""
    names, counts = defaultdict(list), Counter[str]()
    for name, count, themes in sights["name", "photographer_count", "themes"].iter_rows():
        for theme in themes:
            names[theme].append(name)
            counts[theme] += count
    # Without this normalization, the largest cities would rank first for every theme.
    normalizer = max(int(sights["photographer_count"].sum()), 1) ** config.theme_size_exponent
    return [
        (theme, len(names[theme]), names[theme][0], count / normalizer)
        for theme, count in counts.items()
    ]


def _describe_districts(
    sights: pl.DataFrame, districts: pl.DataFrame, names: Mapping[int, str], config: RecordConfig
) -> list[dict[str, object]]:
    """Return the first `districts` that have `names` and `sights`."""
    sight_names = defaultdict(list)
    for district, name in sights["district", "name"].iter_rows():
        sight_names[district].append(name)
    rows = districts["district", "lat", "lon", "photographer_count", "outline"].to_dicts()
    return [
        {
            **row,
            "landmarks": len(members),
            "highlights": members[: config.highlight_count],
            "name": names[row["district"]],
        }
        for row in rows
        if row["district"] in names and (members := sight_names[row["district"]])
    ][: config.max_district_count]


def _collect_displayed_photo_keys(photos: pl.DataFrame, landmarks: pl.DataFrame) -> pl.DataFrame:
    """Return the `keys` of each landmark's gallery and topic photos, and its `cover_photo_key`."""
    topic_photos = pl.col("displayed_topics").list.eval(
        pl.element().struct["photo_indices"].explode()
    )
    displayed = (
        landmarks.select("landmark_rank", photo_index=pl.concat_list("gallery", topic_photos))
        .explode("photo_index")
        .drop_nulls()
        .unique(maintain_order=True)
    )
    return (
        displayed.with_columns(photos["key"].gather(displayed["photo_index"]))
        .group_by("landmark_rank")
        .agg(keys=pl.struct("photo_index", "key"), cover_photo_key=pl.first("key"))
    )


def _encode_json_lists(lists: pl.Series) -> pl.Series:
    encoded = [json.dumps(values, ensure_ascii=False) for values in lists.to_list()]
    return pl.Series(encoded, dtype=pl.String)
