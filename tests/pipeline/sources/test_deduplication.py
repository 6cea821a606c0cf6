import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.sources.deduplication import merge_duplicate_photos
from tests.factories.photos import make_photo_table


def make_duplicates(*rows):
    return make_photo_table([{"key": "k", "photographer": "ann"} | row for row in rows])


def test_merge_keeps_most_precise_and_most_complete_fields():
    imprecise = {"lat": 45.758, "lon": 4.8323, "tags": "a,b", "taken": 60, "has_time": True}
    precise = {"lat": 45.757912, "lon": 4.832311, "tags": "longer", "title": "Square", "taken": 0}
    with_nsid = {"photographer": "1@N00", "taken": 75, "has_time": True, "views": 3}
    expected = make_duplicates(precise | {"tags": "a,b"} | with_nsid)
    assert merge_duplicate_photos(make_duplicates(imprecise, precise, with_nsid)).equals(expected)


ROWS = st.fixed_dictionaries(
    {
        "key": st.sampled_from("kl"),
        "lat": st.sampled_from([1.5, 1.6, 1.55]),
        "title": st.sampled_from(["", "a", "b"]),
        "taken": st.sampled_from([None, 0, 60, 61]),
        "licence": st.sampled_from([None, "x", "y"]),
    }
)


@settings(max_examples=100)
@given(st.lists(ROWS, min_size=2, max_size=6), st.integers(1, 5))
def test_merge_is_independent_of_order_and_batching(rows, split_index):
    photos = make_duplicates(*rows)
    merged_in_batches = merge_duplicate_photos(
        pl.concat(
            [
                merge_duplicate_photos(photos[split_index:]),
                merge_duplicate_photos(photos[:split_index].reverse()),
            ]
        )
    )
    assert merged_in_batches.sort("key").equals(merge_duplicate_photos(photos).sort("key"))
