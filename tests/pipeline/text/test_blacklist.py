import polars as pl
import pytest

from pipeline.text.blacklist import is_blacklisted


def matches_blacklist(key):
    return pl.select(is_blacklisted(pl.lit(key))).item()


@pytest.mark.parametrize("key", ["canon", "nikond90", "ef50mmf18", "2012", "img1234", "geolat45"])
def test_equipment_dates_and_file_names_are_blacklisted(key):
    assert matches_blacklist(key)


@pytest.mark.parametrize("key", ["canongate", "doge", "pier39", "filmmuseum", "mayfair"])
def test_blacklisted_substring_does_not_match(key):
    assert not matches_blacklist(key)
