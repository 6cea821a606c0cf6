import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.landmarks.config import DensityConfig, LandmarkConfig
from pipeline.landmarks.density import (
    DENSITY_SCHEMA,
    THUMBNAIL_SHAPE,
    compute_density_thumbnails,
    compute_public_density,
)
from tests.factories.photo_clusters import make_cluster_rows, prepare_photos_and_tags


def compute_cells(rows, **options):
    photos, _ = prepare_photos_and_tags(rows)
    return compute_public_density(photos, **options)


def test_photo_counts_in_the_smallest_public_cell():
    rows = make_cluster_rows("a", 4, x=10, y=-10, spread_m=1) * 2
    for x in (10, 110, 160):
        rows += make_cluster_rows(f"b{x}", 1, x=x, y=60, spread_m=0)
    assert compute_cells(rows).rows() == [(100, 100, 200, 3), (12.5, -12.5, 25, 4)]


def test_two_photographers_produce_no_cell():
    cells = compute_cells(make_cluster_rows("a", 2) * 100)
    assert cells.is_empty()
    assert cells.schema == DENSITY_SCHEMA


def test_unreliable_geotags_are_excluded():
    rows = make_cluster_rows("a", 4, x=10, y=10, spread_m=1)
    rows += make_cluster_rows("z", 9, x=510, y=10, spread_m=0)
    cells = compute_cells(rows, reliable_photo_indices=np.arange(4))
    assert cells["photographer_count"].to_list() == [4]


@given(st.lists(st.tuples(st.integers(0, 5), *[st.integers(-150, 150)] * 2), min_size=1))
def test_every_cell_reaches_the_privacy_threshold_without_smaller_cells(rows):
    photos = pl.DataFrame(rows, ["photographer_index", "x", "y"], orient="row")
    photos = photos.with_columns(pl.col("x", "y") + 0.5, lat=1.23456, lon=1.23456)
    for x, y, size_m, count in reversed(compute_public_density(photos).rows()):
        is_inside = pl.max_horizontal(abs(pl.col("x") - x), abs(pl.col("y") - y)) < size_m / 2
        assert count == photos.filter(is_inside)["photographer_index"].n_unique()
        assert count >= MIN_PHOTOGRAPHERS_PUBLIC
        photos = photos.filter(~is_inside)


def test_rounded_latitudes_leave_no_empty_grid_rows():
    rows = make_cluster_rows("a", 3000, spread_m=120)
    cells = compute_cells([row | {"lat": round(row["lat"], 3)} for row in rows])
    assert cells.filter(pl.col("y").abs() < 150, size=25)["y"].n_unique() == 300 // 25


def test_cell_budget_is_shared_among_sizes():
    config = LandmarkConfig(density=DensityConfig(max_cells=30))
    cells = compute_cells(make_cluster_rows("a", 1000, spread_m=100), config=config)
    assert cells["size"].to_list() == [200, 100, 100] + [50] * 6 + [25] * 20


def test_thumbnail_is_row_major_from_the_north_west():
    column_count, row_count = THUMBNAIL_SHAPE
    cells = [(12.5, 12.5, 25, 40), (37.5, 12.5, 25, 10), (12.5, 37.5, 25, 3), (0, 0, 3200, 9)]
    density = pl.DataFrame(cells, DENSITY_SCHEMA, orient="row")
    landmarks = pl.DataFrame({"x": [10.0, 9000], "y": [10.0, 0]})
    thumbnail, empty_thumbnail = compute_density_thumbnails(density, landmarks)
    centre = row_count * column_count // 2
    levels = {index - centre: level for index, level in enumerate(thumbnail) if level != "0"}
    assert levels == {0: "3", 1: "2", -column_count: "1"}
    assert empty_thumbnail == "0" * row_count * column_count
