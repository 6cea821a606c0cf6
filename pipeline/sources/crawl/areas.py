"""The geometry of a crawl: bounding boxes and circles."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from pipeline.core.geo import METRES_PER_DEGREE, compute_distance_m
from pipeline.sources.coordinates import COORDINATE_DECIMALS


class BoundingBox(NamedTuple):
    """A box in degrees that does not cross the antimeridian."""

    south: float
    west: float
    north: float
    east: float

    @property
    def height_m(self) -> float:
        return (self.north - self.south) * METRES_PER_DEGREE

    @property
    def width_m(self) -> float:
        """The width at the latitude nearest to the equator."""
        scale = np.cos(np.radians(np.clip(0, self.south, self.north)))
        return float((self.east - self.west) * METRES_PER_DEGREE * scale)

    @property
    def area_m2(self) -> float:
        return self.width_m * self.height_m

    def split_in_half(self) -> list[Self]:
        """Bisect the longer side."""
        if self.height_m > self.width_m:
            middle = round((self.south + self.north) / 2, COORDINATE_DECIMALS)
            return [self._replace(north=middle), self._replace(south=middle)]
        middle = round((self.west + self.east) / 2, COORDINATE_DECIMALS)
        return [self._replace(east=middle), self._replace(west=middle)]

    def format_edges(self, *edges: str) -> list[str]:
        """Format the fields named in `edges` in fixed-point notation."""
        return [f"{getattr(self, edge):.{COORDINATE_DECIMALS}f}" for edge in edges]


@dataclass(frozen=True)
class Area:
    name: str
    boxes: tuple[BoundingBox, ...]
    """One box, or two if the area crosses the antimeridian."""
    circle: tuple[float, float, float] | None = None
    """The latitude, longitude and radius in metres of a circular area."""

    @classmethod
    def from_bounds(cls, name: str, south: float, west: float, north: float, east: float) -> Self:
        """Create a rectangular area. If `west` exceeds `east`, it crosses the antimeridian."""
        spans = [(west, east)] if west < east else [(west, 180), (-180, east)]
        boxes = (BoundingBox(south, start, north, end) for start, end in spans if start < end)
        return cls(name, tuple(boxes))

    @classmethod
    def from_circle(cls, name: str, lat: float, lon: float, radius_m: float) -> Self:
        """Create the area within `radius_m` metres of `lat`, `lon`."""
        lat_radius = radius_m / METRES_PER_DEGREE
        south, north = max(lat - lat_radius, -90), min(lat + lat_radius, 90)
        lon_radius = lat_radius / float(np.cos(np.radians(max(-south, north))))
        west, east = ((lon + offset + 180) % 360 - 180 for offset in (-lon_radius, lon_radius))
        edges = (south, west, north, east) if lon_radius < 180 else (south, -180, north, 180)
        boxes = cls.from_bounds(name, *(round(edge, COORDINATE_DECIMALS) for edge in edges)).boxes
        return cls(name, boxes, (lat, lon, radius_m))

    @property
    def key(self) -> str:
        """An identifier of the geometry, independent of `name`. Stored crawl names contain it."""
        return str(self.circle or [tuple(box) for box in self.boxes])

    def filter_rows(self, table: pl.DataFrame) -> pl.DataFrame:
        """Return the rows of `table` whose `lat` and `lon` are inside the area."""
        if self.circle:
            lat, lon, radius_m = self.circle
            distances_m = compute_distance_m(
                lat, lon, table["lat"].to_numpy(), table["lon"].to_numpy()
            )
            return table.filter(pl.Series(distances_m <= radius_m))
        return table.filter(
            pl.any_horizontal(
                pl.col("lat").is_between(south, north) & pl.col("lon").is_between(west, east)
                for south, west, north, east in self.boxes
            )
        )
