import numpy as np
import pytest

from pipeline.core.overrides import LandmarkOverrides, TagOverrides
from pipeline.tags.config import TagConfig
from pipeline.tags.scoring import MAX_TAGS_PER_LANDMARK
from pipeline.tags.topics import build_landmark_topic_graph, find_seeds
from pipeline.tags.vocabulary import build_tags
from tests.factories.captions import (
    NANTES,
    describe_rows,
    get_keys,
    make_labeled_photos,
    make_photo_rows,
)

GARDEN = [
    *make_photo_rows(4, tags="pond"),
    *make_photo_rows(2, tags="pond,lotus"),
    *make_photo_rows(2, tags="lotus,frog"),
    *make_photo_rows(5, tags="kiosk"),
]


def build_graph(rows, tau=0.5):
    photos = make_labeled_photos(rows)
    tags = build_tags(photos, NANTES, TagOverrides())
    return build_landmark_topic_graph(
        photos, tags, describe_rows(rows).scores, 0, LandmarkOverrides(), TagConfig(tau=tau)
    )


def compute_topics(rows, tau=0.5):
    (topics,) = describe_rows(rows, tau=tau).landmarks["topics"].to_list()
    return {topic["key"]: get_keys(topic["subtopics"]) for topic in topics}


def test_edge_weight_is_the_share_of_target_photographers_who_use_both_tags():
    assert build_graph(GARDEN).edges.rows() == [
        ("pond", "lotus", 2 / 4, True),
        ("lotus", "pond", pytest.approx(2 / 6), False),
        ("lotus", "frog", 2 / 2, True),
        ("frog", "lotus", 2 / 4, True),
    ]


def test_worked_example_of_algorithm_2():
    assert compute_topics(GARDEN) == {"pond": ["lotus", "frog"], "kiosk": []}
    assert build_graph(GARDEN).nodes["topic"].to_list() == ["pond", "kiosk", "pond", "pond"]


def test_higher_tau_splits_topics():
    assert compute_topics(GARDEN, tau=0.6) == {"pond": [], "kiosk": [], "lotus": ["frog"]}


def test_node_belongs_to_the_first_seed_that_reaches_it_per_landmark():
    weights = np.zeros((5, MAX_TAGS_PER_LANDMARK))
    weights[0, 2] = weights[1, 2] = weights[3, 1] = 1
    assert find_seeds(weights, np.array([0, 1, 2, 0, 1]), 0.5).tolist() == [0, 1, 0, 0, 0]


def test_single_album_creates_no_edges():
    album = make_photo_rows(30, tags="pond,kiosk", photographer="ann")
    assert build_graph([*album, {"tags": "pond"}, {"tags": "kiosk"}]).edges.is_empty()


def test_topics_that_repeat_the_name_are_merged():
    rows = [
        *make_photo_rows(4, tags="basiliquesaintnicolas", title="Basilique Saint-Nicolas"),
        *make_photo_rows(5, tags="basilica"),
        *make_photo_rows(2, tags="basilica,organ"),
        *make_photo_rows(3, tags="tram"),
    ]
    assert compute_topics(rows) == {"basilica": ["organ"], "tram": []}
