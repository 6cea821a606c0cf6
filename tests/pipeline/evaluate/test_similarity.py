import polars as pl
import pytest

from pipeline.core.photo_schema import prepare_photos
from pipeline.evaluate.similarity import (
    NeighborListMetrics,
    build_half_profiles,
    compute_list_metrics,
    compute_split_half_accuracy,
)
from pipeline.similarity.compare import NEIGHBORS_SCHEMA
from tests.factories.photos import make_photo_table
from tests.factories.tag_profiles import (
    REMOTE_DESTINATION,
    make_distant_destinations,
    make_profile,
    make_tagged_rows,
)


def test_list_metrics_match_worked_example():
    rows = [
        (0, 1, 0.9, False, ["Italy", "castle"]),
        (0, 2, 0.8, True, ["temple"]),
        (3, 1, 0.7, True, ["wine"]),
    ]
    metrics = compute_list_metrics(pl.DataFrame(rows, NEIGHBORS_SCHEMA, orient="row"))
    assert metrics == NeighborListMetrics(
        list_count=2, same_country_share=pytest.approx(1 / 3), top_hub_share=1, toponym_share=1 / 4
    )


def test_halves_partition_photographers_and_exclude_toponyms():
    rows = [{"photographer": name, "tags": f"zorb{name},berlin"} for name in "abcdef" * 2]
    photos = prepare_photos(make_photo_table(rows), REMOTE_DESTINATION.projection)
    [halves] = build_half_profiles(photos, REMOTE_DESTINATION, seed_count=1)
    first_keys, second_keys = (half.filter(section="random")["key"].to_list() for half in halves)
    assert len(first_keys) == len(second_keys)
    assert sorted(first_keys + second_keys) == [f"zorb{name}" for name in "abcdef"]


@pytest.mark.parametrize(("keep_unique_tags", "expected"), [(True, 4 / 8), (False, 0)])
def test_split_half_accuracy_counts_ties_as_misses(keep_unique_tags, expected):
    tag_lists = ["castle,zorb"] * 2 + ["castle"] * 2 + ["wine"] * 4
    accuracies = compute_split_half_accuracy(
        make_distant_destinations(list("abcd")),
        [make_profile(make_tagged_rows(5, tags)) for tags in tag_lists],
        keep_unique_tags=keep_unique_tags,
    )
    assert accuracies["D"] == expected
