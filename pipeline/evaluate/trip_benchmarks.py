"""Benchmarks of trips between known places, in the format of Chen, Ong and Xie (CIKM 2016).

A benchmark directory contains `poi-CITY.csv` and `traj-CITY.csv` for each city.
"""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.geo import LocalProjection, to_cartesian, to_lat_lon
from pipeline.core.photo_schema import PHOTO_SCHEMA, prepare_photos
from pipeline.text.place_types import DEFAULT_PLACE_TYPE, PLACE_TYPES_BY_NAME

POI_FILE_SCHEMA = pl.Schema(
    {"poiID": pl.Int64, "poiCat": pl.String, "poiLat": pl.Float64, "poiLon": pl.Float64}
)
TRAJECTORY_FILE_SCHEMA = pl.Schema(
    {"userID": pl.String}
    | dict.fromkeys(["trajID", "poiID", "startTime", "endTime", "#photo"], pl.Int64)
)
TAG_LIST_DTYPE = pl.List(
    pl.Struct(
        {"key": pl.String, "label": pl.String, "photographer_count": pl.UInt32, "score": pl.Float64}
    )
)
CITY_NAMES_BY_CODE = {
    "Edin": "Edinburgh",
    "Glas": "Glasgow",
    "Melb": "Melbourne",
    "Osak": "Osaka",
    "Toro": "Toronto",
}


@dataclass(frozen=True, eq=False)
class BenchmarkCity:
    """The input tables of the recommender and the walk planner, in the schemas of a build."""

    name: str
    photos: pl.DataFrame
    stops: pl.DataFrame
    landmarks: pl.DataFrame


def load_benchmark_cities(directory: Path) -> list[BenchmarkCity]:
    """Load every city in `directory`, ordered by code."""
    codes = sorted(path.stem.removeprefix("traj-") for path in directory.glob("traj-*.csv"))
    if not codes:
        raise UserError(f"{directory} contains no traj-CITY.csv; pass a trip benchmark directory.")
    return [load_benchmark_city(directory, code) for code in codes]


def load_benchmark_city(directory: Path, code: str) -> BenchmarkCity:
    """Load the city with `code` from `directory`, with a landmark for each visited place.

    The trips are the benchmark's trajectories; they are not recomputed from time gaps.
    """
    places = _read_csv(directory / f"poi-{code}.csv", POI_FILE_SCHEMA).unique("poiID", keep="first")
    visits = _read_csv(directory / f"traj-{code}.csv", TRAJECTORY_FILE_SCHEMA).filter(
        pl.col("#photo") > 0
    )
    visits = visits.join(places, on="poiID", maintain_order="left")
    if visits.is_empty():
        raise UserError(f"No poiID of traj-{code}.csv occurs in poi-{code}.csv.")
    lat, lon = to_lat_lon(to_cartesian(visits["poiLat"], visits["poiLon"]).mean(axis=0))
    photos = prepare_photos(_create_photos(visits, code), LocalProjection(float(lat), float(lon)))
    landmarks = _aggregate_landmarks(photos)
    photos = photos.join(
        landmarks.select("poiID", "landmark_rank"), on="poiID", maintain_order="left"
    )
    return BenchmarkCity(
        CITY_NAMES_BY_CODE.get(code, code),
        photos.drop("visit_index", "trajID", "poiID", "poiCat"),
        _aggregate_stops(photos),
        landmarks.drop("poiID"),
    )


def _read_csv(path: Path, schema: pl.Schema) -> pl.DataFrame:
    try:
        table = pl.read_csv(path.read_bytes(), infer_schema=False).select(schema.names())
        return table.cast(schema).drop_nulls([name for name in schema if name != "poiCat"])
    except OSError, pl.exceptions.PolarsError:
        columns = ", ".join(schema)
        raise UserError(f"Cannot parse {path}; expected CSV with columns {columns}.") from None


def _create_photos(visits: pl.DataFrame, code: str) -> pl.DataFrame:
    """Create the photos of each of `visits`, evenly spaced from its start time to its end time."""
    start, end, count = pl.col("startTime"), pl.col("endTime"), pl.col("#photo")
    photo_rows = (
        visits.with_row_index("visit_index")
        .with_columns(position=pl.int_ranges(count))
        .explode("position")
    )
    photos = photo_rows.select(
        "visit_index",
        "trajID",
        "poiID",
        "poiCat",
        key=f"visits:{code}:" + pl.row_index().cast(pl.String).str.zfill(9),
        source=pl.lit("file"),
        photographer="userID",
        lat="poiLat",
        lon="poiLon",
        taken=start + (end - start) * pl.col("position") // (count - 1).clip(1),
        has_time=True,
        title=pl.lit(""),
        tags=pl.lit(""),
        showable=False,
    )
    return pl.concat([pl.DataFrame(schema=PHOTO_SCHEMA), photos], how="diagonal")


def _aggregate_landmarks(photos: pl.DataFrame) -> pl.DataFrame:
    return (
        photos.group_by("poiID")
        .agg(
            pl.first("x", "y"),
            photo_count=pl.len(),
            photographer_count=pl.n_unique("photographer_index"),
            name=pl.format("Place {}", pl.first("poiID")),
            themes=pl.first("poiCat").str.split(";").fill_null([]),
        )
        .sort(["photographer_count", "poiID"], descending=[True, False])
        .with_columns(
            radius=0.0,
            is_named=True,
            is_suggested=True,
            stay_minutes=PLACE_TYPES_BY_NAME[DEFAULT_PLACE_TYPE].visit_minutes,
            tags=pl.lit([], dtype=TAG_LIST_DTYPE),
        )
        .with_row_index("landmark_rank")
    )


def _aggregate_stops(photos: pl.DataFrame) -> pl.DataFrame:
    return (
        photos.with_columns(trip=pl.struct("photographer_index", "trajID").rank("dense") - 1)
        .group_by("visit_index")
        .agg(
            pl.first("trip", "photographer_index", "landmark_rank"),
            arrived=pl.min("taken"),
            left=pl.max("taken"),
            photo_count=pl.len(),
        )
        .sort("trip", "arrived", "visit_index")
        .drop("visit_index")
    )
