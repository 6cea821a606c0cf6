"""The model-written catalog of real destinations, their sights, and the themes of sights."""

from importlib.resources import files

import polars as pl

INTERESTS = pl.Enum(["worship", "history", "art", "outdoors", "water", "streets"])
"""The dimensions of a photographer's preferences. Each theme belongs to one."""


def read_destinations() -> pl.DataFrame:
    """Read the destinations, with their row index as `destination`."""
    return _read_table("destinations").with_row_index("destination")


def read_sights() -> pl.DataFrame:
    """Read the sights, which are sorted by descending popularity within each destination."""
    destination_names = pl.Enum(read_destinations()["name"])
    return _read_table("sights").with_columns(
        pl.col("destination").cast(destination_names).to_physical().cast(pl.UInt32),
        pl.col("date").str.to_date(),
    )


def read_themes() -> pl.DataFrame:
    """Read each theme's peak `hour`, mean dwell time in `minutes` and photo `radius` in metres."""
    return _read_table("themes").cast({"interest": INTERESTS}).rename({"tags": "theme_tags"})


def _read_table(name: str) -> pl.DataFrame:
    table = pl.read_csv((files("pipeline") / "data" / "simulation" / f"{name}.csv").read_bytes())
    return table.with_columns(pl.col("tags").str.split(" "))
