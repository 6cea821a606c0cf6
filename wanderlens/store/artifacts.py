"""A build's large per-destination results, which are only read whole."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from pipeline.core.arrays import IntArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.errors import UserError
from pipeline.core.photo_schema import prepare_photos
from pipeline.core.photographers import normalize_name, normalize_names
from pipeline.sights.stage import select_sights
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection
from wanderlens.store.dataframe_io import deserialize_frame, format_column_list, select_frame
from wanderlens.store.photo_columns import read_photos

DESTINATION_SCHEMA = pl.Schema(
    {
        "slug": pl.String,
        "name": pl.String,
        "country_code": pl.String,
        "population": pl.Int64,
        "lat": pl.Float64,
        "lon": pl.Float64,
        "photo_count": pl.Int64,
        "photographer_count": pl.Int64,
    }
)


@dataclass(frozen=True)
class DestinationSnapshot:
    """A destination's photos and landmarks as of the last build, for evaluation and curation."""

    destination: DestinationInfo
    photos: pl.DataFrame
    """The output of `prepare_photos`, with `landmark_rank`."""
    landmarks: pl.DataFrame
    """In rank order, with the columns that the recommenders require."""

    def select_sights(self) -> DestinationSnapshot:
        """Return a copy with only the sights, to which the photos of their spots are assigned."""
        sights, photos = select_sights(self.landmarks, self.photos)
        return replace(self, photos=photos, landmarks=sights)


def read_artifact(db: Connection, slug: str, name: str) -> bytes:
    """Return the content of the artifact `name` of the destination `slug`."""
    sql = "SELECT content FROM artifacts WHERE destination = ? AND name = ?"
    return bytes(db.execute(sql, [slug, name]).fetchone()[0])


def read_artifact_table(db: Connection, slug: str, name: str) -> pl.DataFrame:
    """Return the artifact `name` of the destination `slug` as a data frame."""
    return deserialize_frame(read_artifact(db, slug, name))


def find_photographer_index(db: Connection, slug: str, id_or_name: str) -> int | None:
    """Return the index in `slug` of the photographer `id_or_name`, preferring an exact match."""
    photographers = read_artifact_table(db, slug, "photographers")
    names = photographers.unpivot(index="photographer_index", value_name="name")
    matches = names.filter(normalize_names(pl.col("name")) == normalize_name(id_or_name))
    matches = matches.sort(pl.col("name") != id_or_name, maintain_order=True)
    return next(iter(matches["photographer_index"]), None)


def read_destination_table(db: Connection) -> pl.DataFrame:
    """Return all destinations in `DESTINATION_SCHEMA`, ordered independently of build history."""
    columns = format_column_list(DESTINATION_SCHEMA)
    sql = f"SELECT {columns} FROM destinations ORDER BY lat, lon, photos"
    return select_frame(db, DESTINATION_SCHEMA, sql)


def find_destinations_with_tags(db: Connection, tags: set[str]) -> Iterator[str]:
    """Yield the slug of each destination where a photo has one of `tags`, public or not."""
    if not tags:
        return
    for slug in read_destination_table(db)["slug"]:
        if read_artifact_table(db, slug, "vocabulary")["key"].is_in(tags).any():
            yield slug


def serialize_destination_info(destination: DestinationInfo) -> str:
    """Encode `destination` as JSON. Equal destinations give equal text."""
    return json.dumps(vars(destination), default=sorted)


def parse_destination_info(fields: Mapping[str, Any]) -> DestinationInfo:
    """Convert `fields`, the parsed result of `serialize_destination_info`."""
    set_fields = {name: frozenset(fields[name]) for name in ("aliases", "surroundings")}
    return DestinationInfo(**{**fields, **set_fields})


def serialize_destination_area(destination: DestinationInfo, cells: IntArray) -> bytes:
    """Encode `destination` and its grid `cells` as the `area` artifact."""
    area = {"destination": vars(destination), "cells": cells.tolist()}
    return json.dumps(area, default=sorted).encode()


def read_destination_snapshot(
    guide_db: Connection, photos_db: Connection, slug: str
) -> DestinationSnapshot:
    """Read the snapshot of the destination `slug`, which must exist, from open connections."""
    area = json.loads(read_artifact(guide_db, slug, "area"))
    destination = parse_destination_info(area["destination"])
    labels = read_artifact_table(guide_db, slug, "labels")
    photos = read_photos(photos_db, area["cells"]).join(labels, on="key")
    return DestinationSnapshot(
        destination,
        prepare_photos(photos, destination.projection),
        read_artifact_table(guide_db, slug, "landmarks"),
    )


def load_destination_snapshot(collection: Collection, slug: str) -> DestinationSnapshot:
    """Open `collection` and read the snapshot of `slug`. Raise `UserError` if it is unknown."""
    collection.apply_migrations()
    with (
        collection.guide.open_read_transaction() as guide_db,
        collection.photos.open_read_transaction() as photos_db,
    ):
        if not guide_db.execute("SELECT 1 FROM destinations WHERE slug = ?", [slug]).fetchone():
            raise UserError(
                f"The guide has no destination {slug!r}; check the slug, or run `build`."
            )
        return read_destination_snapshot(guide_db, photos_db, slug)
