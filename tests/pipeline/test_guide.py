import polars as pl
from polars.testing import assert_frame_equal

from pipeline import guide
from pipeline.config import BuildConfig
from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.guide import GuideJob, build_destination_guide
from pipeline.landmarks.id_matching import ANCHOR_SCHEMA
from tests.factories.photo_clusters import TEST_DESTINATION, make_cluster_rows
from tests.factories.photos import make_photo_table


def assert_same_value(actual, expected):
    if isinstance(expected, pl.DataFrame):
        assert_frame_equal(actual, expected)
    else:
        assert actual == expected


def test_skipping_the_landmark_stages_only_omits_the_models(monkeypatch):
    rows = make_cluster_rows("p", 9, spread_m=3000, tags="vineyard,hill", title="Old town hall")
    photos = make_photo_table(rows).with_columns(cell=0, showable=False)
    anchors, articles = ANCHOR_SCHEMA.to_frame(), ARTICLE_SCHEMA.to_frame()
    job = GuideJob(TEST_DESTINATION, photos, [], anchors, articles, BuildConfig())
    skipped = build_destination_guide(job)
    monkeypatch.setattr(guide, "_involves_landmarks", lambda *_: True)
    complete = build_destination_guide(job)

    assert complete.landmarks.is_empty()
    assert complete.destination_tags["tag"].to_list() == ["hill", "vineyard"]
    for name in skipped.artifacts:
        assert_same_value(skipped.artifacts[name], complete.artifacts[name])
    for name in vars(skipped.search_rows):
        assert_same_value(getattr(skipped.search_rows, name), getattr(complete.search_rows, name))
    for name in vars(skipped).keys() - {"artifacts", "search_rows"}:
        assert_same_value(getattr(skipped, name), getattr(complete, name))
    omitted_names = complete.artifacts.keys() - skipped.artifacts.keys()
    assert omitted_names == {
        "recommender",
        "photographer_recommender",
        "walk_planner",
        "sight_table",
        "travel_costs",
    }
