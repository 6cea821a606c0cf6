import polars as pl
import pytest

from pipeline.curation.edits import Edit, EditAction
from pipeline.curation.landmark_checks import check_landmarks
from pipeline.curation.review_items import ReviewCategory, ReviewItem, select_unresolved_items
from pipeline.curation.tag_checks import check_tags
from pipeline.naming.alternatives import ALTERNATIVE_SCHEMA
from pipeline.text.normalization import normalize_text

VALID_LANDMARK = {
    "name_support": 0.5,
    "is_named": True,
    "role": "sight",
    "x": 0.0,
    "y": 0.0,
    "photo_count": 50,
    "photographer_count": 20,
    "top_share": 0.1,
}


def make_tag_tables(counts_by_label, photos_per_photographer=1):
    """Create a vocabulary and scores from each tag's photographer counts by landmark rank."""
    not_dropped = pl.lit(None, pl.String)
    vocabulary = pl.DataFrame(
        {
            "tag": tag_index,
            "key": normalize_text(label),
            "label": label,
            "photographer_count": sum(counts),
            "photo_count": sum(counts) * photos_per_photographer,
        }
        for tag_index, (label, counts) in enumerate(counts_by_label.items())
    )
    scores = pl.DataFrame(
        {"landmark_rank": rank, "tag": tag_index, "photographer_count": count}
        for tag_index, counts in enumerate(counts_by_label.values())
        for rank, count in enumerate(counts)
        if count
    )
    return vocabulary.with_columns(dropped=not_dropped), scores.with_columns(dropped=not_dropped)


def run_landmark_checks(*landmarks, alternatives=None):
    rows = [VALID_LANDMARK | {"id": rank + 1} | row for rank, row in enumerate(landmarks)]
    alternatives = ALTERNATIVE_SCHEMA.to_frame() if alternatives is None else alternatives
    return list(check_landmarks(pl.DataFrame(rows), alternatives))


def run_tag_checks(counts_by_label, **options):
    vocabulary, scores = make_tag_tables(counts_by_label, **options)
    return list(check_tags(vocabulary, scores, vocabulary["key"]))


def test_unnamed_landmark_is_offered_only_full_names_that_denote_no_other_landmark():
    alternatives = [
        (1, "Zwinger Palace", "photographers", 9, True, True),
        (1, "Mcdo", "photographers", 6, False, False),
        (1, "Grüner Saal", "photographers", 5, False, True),
    ]
    [item] = run_landmark_checks(
        {"name": "Zwinger"},
        {"name": "90 m east", "name_support": 0.0, "is_named": False},
        alternatives=pl.DataFrame(alternatives, ALTERNATIVE_SCHEMA, orient="row"),
    )
    assert (item.key, item.priority, item.suggestions) == ("name:2", 20, ["Grüner Saal"])


def test_weakly_named_sight_precedes_a_busier_unnamed_spot():
    unnamed_spot = {"name": "Near Zwinger", "name_support": 0.0, "is_named": False, "role": "spot"}
    items = run_landmark_checks({"name": "Church"}, unnamed_spot | {"photographer_count": 60})
    assert [item.label for item in select_unresolved_items(items, [])] == ["Church", "Near Zwinger"]


def test_duplicate_name_is_flagged_only_within_the_maximum_distance():
    [item] = run_landmark_checks(
        {"name": "Zwinger"},
        {"name": "Zwinger, north side"},
        {"name": "Zwingerteich"},
        {"name": "Zwinger 2", "x": 900.0},
    )
    assert (item.key, item.duplicate_of_id) == ("name:2", 1)


@pytest.mark.parametrize(
    ("landmark", "expected_reason"),
    [
        ({"name": "View of Zwinger", "is_named": False}, "after another"),
        ({"name": "Church"}, "everyday word"),
        ({"name": "Zwinger", "name_support": 0.04}, "Only 4%"),
    ],
)
def test_weak_name_is_flagged_with_its_reason(landmark, expected_reason):
    [item] = run_landmark_checks(landmark)
    assert expected_reason in item.reason


def test_dominant_photographer_is_flagged_only_with_many_photos():
    [item] = run_landmark_checks(
        {"name": "Slub", "photo_count": 10, "top_share": 0.8}, {"name": "Yenidze", "top_share": 0.8}
    )
    assert (item.key, item.priority) == ("person:2", pytest.approx(0.8**2 * 20))


@pytest.mark.parametrize(
    ("label", "expected_reason"),
    [("my tripod", "gear"), ("zx81", "digits"), ("fr", "two letters"), ("ab" * 12, "run together")],
)
def test_tag_is_flagged_for_its_spelling(label, expected_reason):
    [item] = run_tag_checks({label: [4], "Saint-Romain-au-Mont-d'Or": [4]})
    assert (item.label, item.priority) == (label, 16)
    assert expected_reason in item.reason


def test_bulk_tag_is_spam_only_with_few_photographers():
    [item] = run_tag_checks({"my band": [2], "portrait": [50]}, photos_per_photographer=30)
    assert item.label == "my band"


def test_word_that_rarely_occurs_without_its_phrase_is_a_fragment():
    [item] = run_tag_checks({"blaues wunder": [9, 0], "wunder": [5, 1], "blaues": [5, 5]})
    assert (item.label, item.suggestions) == ("wunder", ["blaues wunder"])


def test_queue_omits_resolved_items_and_sorts_by_priority():
    items = [
        ReviewItem(ReviewCategory.NAME, "1", "", "", priority=0),
        ReviewItem(ReviewCategory.PHOTOGRAPHER, "1", "", "", priority=1),
        ReviewItem(ReviewCategory.TAG, "x", "", "", priority=2),
        ReviewItem(ReviewCategory.TAG, "y", "", "", priority=3),
    ]
    edits = [
        Edit(EditAction.RENAME_LANDMARK, "lyon", 1),
        Edit(EditAction.HIDE_TAG, "lyon", 1, "x"),
        Edit(EditAction.DISMISS, "lyon", subject="tag:y"),
    ]
    assert [item.key for item in select_unresolved_items(items, edits)] == ["tag:x", "person:1"]
