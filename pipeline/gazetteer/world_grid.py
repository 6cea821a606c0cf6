"""A grid of the inhabited land, from which a map can be drawn without tiles."""

import numpy as np
import polars as pl

from pipeline.gazetteer.cache import read_rows
from pipeline.gazetteer.lookup import count_towns

GRID_COLUMN_COUNT = 144


def compute_inhabited_grid(
    lat: float = 0, lon: float = 0, width: float = 360
) -> tuple[pl.DataFrame, float]:
    """Return the `lat, lon` of each grid cell that contains a town, and the cell size in degrees.

    The grid is centred on (`lat`, `lon`) and spans `width` degrees. Its rows are evenly spaced in
    the Mercator projection.
    """
    cell_size = width / GRID_COLUMN_COUNT
    towns = read_rows("places", np.arange(count_towns()), "lat", "lon")
    lon_offset = (pl.col("lon") - lon + 180) % 360 - 180
    visible = towns.filter(lon_offset.abs() <= width / 2, (pl.col("lat") - lat).abs() <= width / 2)
    mercator_y = pl.col("lat").radians().tan().arcsinh().degrees()
    cell_y, cell_lon = (
        (degrees // cell_size + 0.5) * cell_size for degrees in (mercator_y, lon_offset + lon)
    )
    cells = visible.select(cell_y.radians().sinh().arctan().degrees(), cell_lon)
    return cells.unique().sort("lat", "lon"), cell_size
