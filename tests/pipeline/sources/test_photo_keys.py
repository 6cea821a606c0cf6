import polars as pl
import pytest

from pipeline.sources.cleaning import BatchCleaner
from pipeline.sources.options import ImportOptions
from tests.helpers.importing import clean_columns


def compute_keys(cleaner_source="file", **columns):
    return clean_columns(cleaner_source, **columns).photos["key"].to_list()


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ["22653655033"], "photographer": ["1@N00"]},
        {"id": ["22653655033.0"], "photographer": ["1@N00"]},
        {"id": ["22,653,655,033"], "photographer": ["1@N00"]},
        {"id": ["flickr:22653655033"]},
        {"id": ["22653655033"], "source": ["Flickr"]},
        {"id": ["1"], "page_url": ["https://www.flickr.com/photos/ann/22653655033/"]},
        {"id": ["2.27E+10"], "image_url": ["http://static.flickr.com/1/22653655033_ab_b.jpg"]},
    ],
)
def test_flickr_photo_has_same_key_in_any_file(columns):
    assert (
        compute_keys(**columns)
        == compute_keys("flickr", id=[22653655033])
        == ["flickr:22653655033"]
    )


def test_short_id_among_long_ids_is_flickr_id():
    ids = ["299403", "22653655033", "22653655034"]
    assert compute_keys(id=ids, photographer=["1@N00"] * 3)[0] == "flickr:299403"


def test_long_number_without_signs_of_flickr_gets_no_flickr_key_or_link():
    photos = clean_columns(id=["22653655033"]).photos
    assert photos.select("key", "source", "page_url").row(0) == (
        "file:id:22653655033",
        "file",
        None,
    )


def test_id_with_non_flickr_url_is_not_flickr_id():
    assert compute_keys(id=["22653655033"], page_url=["https://a.example/1"])[0].startswith("file:")


def test_equal_row_numbers_in_two_files_give_different_keys():
    common_columns = {"id": ["1", "2"], "photographer": ["1@N00"] * 2}
    assert not set(compute_keys(**common_columns, title=["a", "b"])) & set(
        compute_keys(**common_columns, title=["c", "d"])
    )


def test_renumbering_rows_preserves_keys():
    assert compute_keys(id=["1", "2"], title=["a", "b"]) == compute_keys(
        id=["8", "7"], title=["a", "b"]
    )


@pytest.mark.parametrize("rounded_id", ["2.26537E+10", "2,26537E+10", "22653700000", None])
def test_identical_rows_with_rounded_ids_get_distinct_stable_keys(rounded_id):
    keys = compute_keys(id=[rounded_id] * 3, title=["a", "a", "b"])
    assert len(set(keys)) == 3
    assert keys == compute_keys(id=[rounded_id] * 3, title=["a", "a", "b"])


def test_ids_shared_between_photographers_are_ignored():
    keys = compute_keys(id=["22653655040"] * 2 + ["22653657088"] * 2, photographer=list("abab"))
    assert len(set(keys)) == 4


def test_identical_rows_with_equal_row_number_share_key():
    first, duplicate, other = compute_keys(id=["1", "1", "2"])
    assert first == duplicate != other


def test_identical_rows_are_numbered_across_batches():
    raw_table = pl.DataFrame({"photographer": ["ann"], "lat": [45.5], "lon": [4.5]})
    cleaner = BatchCleaner("file", ImportOptions())
    assert [cleaner.clean_batch(raw_table).photos["key"][0] for _ in range(3)] == compute_keys(
        id=[None] * 3
    )


def test_local_id_is_scoped_to_photographer():
    first, duplicate, other = compute_keys(
        id=["IMG_1"] * 3, photographer=list("aab"), title=list("xyx")
    )
    assert first == duplicate != other


def test_keys_match_stored_format():
    assert compute_keys(id=[None, "IMG_1"]) == [
        "file:9bada26cf62bd2fffdbd-1",
        "file:b7945eee83b3a02cb28c:IMG_1",
    ]
