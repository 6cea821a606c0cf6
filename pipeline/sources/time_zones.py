"""Conversion of UTC instants to the local time at a photo's coordinates."""

import polars as pl
lazy import tzfpy

LOOKUP_DECIMALS = 3  # About 100 m, the precision of the zone boundaries.


def convert_to_local_time(photos: pl.DataFrame) -> pl.Series:
    """Return `taken` of `photos` in epoch seconds, shifted to local time where `is_utc` is true.

    `lat` and `lon` must be in range.
    """
    if not photos["is_utc"].any():
        return photos["taken"]
    instants = photos.with_row_index("index").filter("is_utc")
    instants = instants.select("index", "taken", pl.col("lat", "lon").round(LOOKUP_DECIMALS))
    zones = instants.select("lon", "lat").unique()
    zone_names = [tzfpy.get_tz(lon, lat) or "UTC" for lon, lat in zones.iter_rows()]
    instants = instants.join(zones.with_columns(zone=pl.Series(zone_names)), on=["lon", "lat"])
    taken = photos["taken"].clone()
    for (zone_name,), group in instants.group_by("zone"):
        taken.scatter(group["index"], _shift_to_zone(group["taken"], str(zone_name)))
    return taken


def _shift_to_zone(seconds: pl.Series, zone_name: str) -> pl.Series:
    instants = (seconds * 1000).cast(pl.Datetime("ms", "UTC"))
    return instants.dt.convert_time_zone(zone_name).dt.replace_time_zone(None).dt.epoch("s")
