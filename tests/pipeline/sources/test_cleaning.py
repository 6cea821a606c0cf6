from datetime import datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.core.errors import UserError
from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.sources.cleaning import clean_photos
from pipeline.sources.columns import HEADER_ALIASES
from pipeline.sources.options import ImportOptions
from tests.factories.photos import to_epoch_seconds
from tests.helpers.importing import clean_columns


def test_only_photographer_and_coordinates_are_required():
    photo = clean_columns(photographer=["ann"]).photos.drop("key").row(0, named=True)
    non_null_fields = {field: value for field, value in photo.items() if value is not None}
    assert non_null_fields == {
        "source": "file",
        "photographer": "ann",
        "lat": 45.5,
        "lon": 4.5,
        "has_time": False,
        "title": "",
        "tags": "",
    }


def test_empty_input_gives_empty_photo_table():
    assert clean_photos(pl.DataFrame(), "flickr").photos.schema == PHOTO_SCHEMA


def test_decomposed_accents_are_normalized():
    decomposed, composed = (
        clean_columns(photographer=[f"Zo{e}"], title=[f"No{e}l"], tags=[f"no{e}l"]).photos
        for e in ("e\N{COMBINING DIAERESIS}", "ë")
    )
    assert decomposed.equals(composed)


def test_typed_columns_equal_text_columns():
    typed = clean_columns(
        id=[22653655033.0], lat=[45.5], taken=[datetime(2015, 1, 2, 3, 4, 5)], tags=[["A b"]]
    )
    text = clean_columns(id=["22653655033"], taken=["2015-01-02 03:04:05"], tags=["a b,"])
    assert typed.photos.equals(text.photos)
    assert typed.photos["taken"][0] == to_epoch_seconds("2015-01-02 03:04:05")


@pytest.mark.parametrize(
    ("row", "expected_reason"),
    [
        ({"lat": "0", "lon": "0.0"}, "no position"),
        ({"lat": " "}, "no position"),
        ({"lon": "NULL"}, "no position"),
        ({"photographer": "1@N00", "accuracy": "0"}, "accuracy 0, which means no geotag"),
        ({"obscured": "TRUE"}, "position blurred by the source"),
        ({"obscured": "obscured"}, "position blurred by the source"),
        ({"uncertainty_m": "28000"}, "position uncertain by over 1,000 m"),
        ({"lon_hemisphere": "O"}, "unreadable position"),
        ({"lat": "north"}, "unreadable position"),
        ({"lat": "inf"}, "unreadable position"),
        ({"lat": "90.1"}, "position out of range"),
        ({"lon": "-180.1"}, "position out of range"),
        ({"photographer": ""}, "no photographer"),
        ({"title": "x" * 100_001}, "a field over 100,000 bytes"),
        ({"tags": "x " * 1001}, "over 1,000 tags"),
    ],
)
def test_invalid_rows_are_rejected_with_reason(row, expected_reason):
    result = clean_columns(**{field: [value] for field, value in row.items()})
    assert result.photos.is_empty()
    assert result.rejected_rows["reason"].to_list() == [expected_reason]


def test_equator_prime_meridian_and_poles_are_valid():
    assert clean_columns(lat=["0", "51.5", "-90"], lon=["32", "0", "180"]).photos.height == 3


@pytest.mark.parametrize(
    "text", ["-33.51", "-33,51", "−33.51", " -3.351E1", "33.51 S", "S 33° 30.6'", "33°30′36″S"]
)
def test_decimal_and_sexagesimal_degrees_are_parsed(text):
    assert clean_columns(lat=[text]).photos["lat"].to_list() == [-33.51]


@pytest.mark.parametrize("point", ["45.5, 4.25", "(45.5;4.25)", "POINT (4.25 45.5)"])
def test_point_column_supplies_coordinates(point):
    photos = clean_columns(lat=[None], lon=[None], point=[point]).photos
    assert photos.select("lat", "lon").row(0) == (45.5, 4.25)


def test_swapped_coordinates_require_option():
    tokyo = {"lat": ["139.7", "139.8"], "lon": ["35.6", "35.7"]}
    with pytest.raises(UserError, match="add --swap-coordinates"):
        clean_columns(**tokyo)
    photos = clean_columns(options=ImportOptions(swap_coordinates=True), **tokyo).photos
    assert photos["lat"].to_list() == [35.6, 35.7]


def test_author_is_fallback_for_photographer():
    photos = clean_columns(photographer=["1@N00", None], author=["Ann", "Bob"]).photos
    assert photos.select("photographer", "author").rows() == [("1@N00", "Ann"), ("Bob", None)]


def test_spreadsheet_formatted_integers_are_parsed():
    photos = clean_columns(
        views=["1,234", "1.234", "1234.0", "many"], accuracy=["16.0", "3", "65", ""]
    )
    assert photos.photos["views"].to_list() == [1234, 1234, 1234, None]
    assert photos.photos["accuracy"].to_list() == [16, 3, None, None]


CELLS = st.none() | st.text(max_size=12) | st.text("0123456789.,:-/ eE°N", max_size=22)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(list(HEADER_ALIASES)), st.tuples(CELLS, CELLS), min_size=3))
def test_arbitrary_row_is_either_kept_or_rejected(columns):
    columns = {field: pl.Series(cells, dtype=pl.String) for field, cells in columns.items()}
    result = clean_columns(
        options=ImportOptions(day_first=True, tag_separator=" ", lon_first=True), **columns
    )
    assert result.photos.height + result.rejected_rows.height == 2
    assert result.photos.schema == PHOTO_SCHEMA
    required = result.photos.select(
        "key", "photographer", "lat", "lon", "has_time", "title", "tags"
    )
    assert not any(column.has_nulls() for column in required)
