import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pipeline.destinations import count_cluster_terms
from tests.factories.photos import make_photo_table


def count_terms(rows):
    return count_cluster_terms(make_photo_table(rows).with_columns(cell_cluster=1))


def test_tags_and_title_phrases_are_counted_together_and_titles_supply_the_label():
    rows = [{"title": "Dawn at Machu Picchu 2"}, {"title": "machu picchu"}, {"tags": "machupicchu"}]
    term_counts = count_terms(rows)[
        "key", "label", "term_count", "title_count", "capitalized_count"
    ]
    assert term_counts.rows() == [("machupicchu", "Machu Picchu", 3, 2, 1)]


def test_photographer_counts_once_per_term():
    rows = [{"photographer": "a", "title": f"Home {index}", "tags": "home"} for index in range(9)]
    assert count_terms([*rows, {"tags": "home"}, {}])["key", "sample_size"].rows() == [(None, 3)]


def test_phrases_end_at_punctuation_and_blacklisted_tags_are_dropped():
    term_counts = count_terms([{"title": "Petra, Jordan", "tags": "nikon"}] * 3)
    assert term_counts["key"].to_list() == ["jordan", "petra"]


def test_cluster_centre_is_correct_on_the_antimeridian():
    term_counts = count_terms([{"lon": 179.999}, {"lon": -179.999}])
    assert abs(term_counts["lon"].item()) == pytest.approx(180)


def test_counts_are_independent_of_row_order_and_other_clusters():
    rows = [{"title": f"Pond {'abc'[index % 3]}", "lat": 45 + index / 1e5} for index in range(400)]
    photos = make_photo_table(rows).with_columns(cell_cluster=pl.int_range(pl.len()) % 2)
    joint_counts = count_cluster_terms(photos.reverse()).filter(cell_cluster=0)
    assert_frame_equal(
        joint_counts, count_cluster_terms(photos.filter(cell_cluster=0)), check_exact=True
    )
