"""The tunable values of the street map."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StreetMapConfig:
    """Lengths are in tile units: a tile is 4,096 wide, and is displayed at 1,024 pixels or more."""

    tile_zooms: tuple[int, ...] = (8, 9, 10, 11, 12, 13, 14)
    max_tile_bytes: int = 60_000
    """After compression. A map of up to 2,048 by 1,024 pixels loads at most six tiles."""
    precisions: tuple[int, ...] = (1, 2, 4)
    """A layer is simplified and rounded to the first of these at which it fits in its tiles."""
    min_polygon_area: float = 100.0
    tile_margin: int = 48
    """Geometry extends this far beyond its tile, so that wide strokes continue across edges."""
    label_tolerance: float = 8.0
    """The deviation from a straight line of the part of a street that carries its name."""
    min_label_length: float = 90.0
    sea_width_m: float = 4_000.0
    """The distance from the coastline up to which the sea is drawn."""
    max_coastline_samples: int = 10_000
    min_coastline_spacing_m: float = 8.0
