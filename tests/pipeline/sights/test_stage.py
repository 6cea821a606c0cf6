import polars as pl
import pytest

from pipeline.core.geo import LocalProjection
from pipeline.core.overrides import LandmarkOverrides
from pipeline.landmarks.outlines import OUTLINE_DTYPE
from pipeline.naming.mentions import MENTION_SCHEMA
from pipeline.naming.stage import NAME_SCHEMA, REFERENCE_SCHEMA, NamingResult
from pipeline.sights.place_links import PLACE_LINK_SCHEMA
from pipeline.sights.spot_content import inherit_spot_content
from pipeline.sights.stage import arrange_sights, select_sights
from pipeline.tags.summary import TAG_SUMMARY_SCHEMA

CLUSTER_SCHEMA = pl.Schema(
    {"landmark_rank": pl.UInt32, "id": pl.Int64, "outline": OUTLINE_DTYPE}
    | dict.fromkeys(["x", "y", "radius", "top_share", "distinctiveness"], pl.Float64)
    | dict.fromkeys(["photo_count", "photographer_count"], pl.UInt32)
    | NAME_SCHEMA
    | TAG_SUMMARY_SCHEMA
)


def arrange_clusters(
    clusters,
    references=(),
    links=(),
    overrides=None,
    has_words=True,
    is_snapped=False,
    topics=(),
):
    """Arrange `clusters`: (name or None, x in metres, photographers). `topics` are the first's.

    Return the landmarks by `cluster_rank`, and the photos labelled by sight.
    """
    rows = [
        {
            "landmark_rank": rank,
            "id": rank,
            "name": name or f"Unnamed {rank}",
            "is_named": bool(name),
            "name_source": "photographers" if name else "position",
            "name_support": 0.5 if name else 0.0,
            "x": float(x),
            "y": 0.0,
            "distinctiveness": 0.0,
            "photo_count": len(photographers),
            "photographer_count": len(photographers),
            "themes": ["churches"],
            "tags": [] if rank else list(topics),
            "topics": [] if rank else list(topics),
        }
        for rank, (name, x, photographers) in enumerate(clusters)
    ]
    photos = pl.DataFrame(
        [(rank, index) for rank, (*_, indices) in enumerate(clusters) for index in indices],
        {"landmark_rank": pl.UInt32, "photographer_index": pl.UInt32},
        orient="row",
    )
    mentions = [{"landmark_rank": rank, "key": "word"} for rank in range(len(rows) * has_words)]
    naming = NamingResult(
        [],
        NAME_SCHEMA.to_frame(),
        {},
        pl.DataFrame(mentions, MENTION_SCHEMA),
        pl.DataFrame(references, REFERENCE_SCHEMA, orient="row"),
    )
    arrangement = arrange_sights(
        pl.DataFrame(rows, CLUSTER_SCHEMA),
        photos,
        naming,
        pl.DataFrame(links, PLACE_LINK_SCHEMA),
        overrides or {},
        is_snapped,
        LocalProjection(0, 0),
    )
    _, sight_photos = select_sights(arrangement.landmarks, arrangement.convert_ranks(photos))
    return arrangement.landmarks.sort("cluster_rank"), sight_photos


def list_parent_names(landmarks):
    names = dict(landmarks.select("landmark_rank", "name").iter_rows())
    return [names.get(rank) for rank in landmarks["parent_rank"]]


def test_views_and_corners_count_for_their_sight():
    landmarks, photos = arrange_clusters(
        [
            ("Pont Neuf", 5000, range(12)),
            (None, 9000, range(11)),
            ("Parc Blandan", 0, range(10)),
            (None, 800, range(5, 15)),
            (None, 200, range(14, 18)),
        ],
        references=[(3, 2, 4)],
    )
    assert list_parent_names(landmarks) == [None, None, None, "Parc Blandan", "Parc Blandan"]
    assert landmarks["role"].to_list() == ["sight", "spot", "sight", "spot", "spot"]
    assert landmarks["photographer_count"].to_list() == [12, 11, 18, 10, 4]
    assert landmarks["landmark_rank"].to_list() == [1, 2, 0, 3, 4]
    assert dict(photos["landmark_rank"].value_counts().rows()) == {0: 24, 1: 12, None: 11}


def test_a_sight_inherits_tags_and_photos_in_proportion_to_photographers():
    landmarks = pl.DataFrame(
        {
            "landmark_rank": [0, 1, 2],
            "sight_rank": [0, 0, None],
            "photographer_count": [10, 6, 9],
            "tags": [[{"key": key} for key in keys] for keys in ("abc", "xay", "z")],
            "gallery": [[0, 1, 2], [3, 4], [5]],
        },
        schema_overrides=dict.fromkeys(["landmark_rank", "sight_rank"], pl.UInt32),
    )
    photos = pl.DataFrame({"showable": [True, True, False, True, True, True]})
    overrides = {0: LandmarkOverrides(pinned_tags=("a", "b"), hidden_tags=frozenset("y"))}
    merged = inherit_spot_content(landmarks, photos, overrides, gallery_size=4)
    assert ["".join(tags.struct["key"]) for tags in merged["tags"]] == ["abxc", "xay", "z"]
    assert merged["gallery"].to_list() == [[0, 3, 1, 4], [3, 4], [5]]


def test_a_cluster_that_only_a_catalog_names_ranks_below_a_smaller_named_one():
    links = [{"landmark_rank": 0, "place_key": "a", "name_source": "catalog"}]
    clusters = [("Pont Royal", 0, range(12)), ("Pont Neuf", 900, range(8))]
    landmarks, _ = arrange_clusters(clusters, links=links)
    assert landmarks["landmark_rank"].to_list() == [1, 0]


def test_themes_follow_the_type_unless_a_curator_sets_them():
    clusters = [("Pont Neuf", 0, range(9)), ("Pont Royal", 900, range(8))]
    landmarks, _ = arrange_clusters(
        clusters, overrides={1: LandmarkOverrides(themes=("churches",))}
    )
    assert landmarks["themes"].to_list() == [["bridges"], ["churches"]]


def test_airport_ranks_last_and_is_not_suggested():
    landmarks, _ = arrange_clusters([("Bron Airport", 0, range(50)), ("Pont Neuf", 900, range(3))])
    assert landmarks["landmark_rank", "is_suggested"].rows() == [(1, False), (0, True)]


@pytest.mark.parametrize(
    "first, second, expected_parents",
    [
        ("Gorham Mountain", "Gorham Mountain Trail", [None, "Gorham Mountain"]),
        ("Pillnitz", "Schloss Pillnitz", ["Schloss Pillnitz", None]),
        ("Place Morand", "Pont Morand", [None, None]),
        ("Place Morand", "Rue Morand", [None, None]),
    ],
)
def test_variants_of_one_name_are_one_sight(first, second, expected_parents):
    landmarks, _ = arrange_clusters([(first, 0, range(10)), (second, 300, range(8))])
    assert list_parent_names(landmarks) == expected_parents


def test_sights_that_name_each_other_leave_one_sight():
    clusters = [("Zwinger", 0, range(10)), ("Kronentor", 50, range(10))]
    landmarks, _ = arrange_clusters(clusters, references=[(0, 1, 8), (1, 0, 9)])
    assert list_parent_names(landmarks) == [None, "Zwinger"]


def test_curator_switches_roles():
    clusters = [("Pont Neuf", 0, range(10)), (None, 50, range(8))]
    overrides = {0: LandmarkOverrides(role="spot"), 1: LandmarkOverrides(role="sight")}
    landmarks, _ = arrange_clusters(clusters, overrides=overrides)
    assert list_parent_names(landmarks) == ["Unnamed 1", None]


def test_busiest_wordless_clusters_are_sights():
    clusters = [(None, 0, range(10)), (None, 150, range(8)), (None, 450, range(5))]
    landmarks, _ = arrange_clusters(clusters, has_words=False)
    assert landmarks["role"].to_list() == ["sight", "spot", "sight"]


def test_every_snapped_cluster_is_a_sight():
    clusters = [(None, 0, range(10)), (None, 20, range(8))]
    landmarks, _ = arrange_clusters(clusters, has_words=False, is_snapped=True)
    assert landmarks["role"].to_list() == ["sight", "sight"]


def test_catalog_places_give_facts_contain_spots_and_become_sights():
    links = [
        {"landmark_rank": 0, "place_key": "a", "place_type": "zoo", "member_ranks": [1]},
        {"id": 7, "place_key": "b", "name": "Musée Fabre", "x": 3e3, "y": 0.0, "importance": 99.0}
        | {"name_source": "catalog"},
    ]
    clusters = [("Blandan", 0, range(10)), (None, 900, range(8, 12))]
    landmarks, _ = arrange_clusters(clusters, links=links)
    assert landmarks["id", "landmark_rank", "place_type", "photographer_count"].rows() == [
        (0, 1, "zoo", 12),
        (1, 2, None, 4),
        (7, 0, "museum", 0),
    ]


def test_topics_omit_neighbors_translations_and_dates():
    labels = ["fountain", "Bellecour", "fontaine", "8decembre", "Bartholdi", "Terreaux"]
    topics = [{"key": label.lower(), "label": label, "subtopics": []} for label in labels]
    clusters = [("Place des Terreaux", 0, range(10)), ("Place Bellecour", 900, range(8))]
    landmarks, _ = arrange_clusters(clusters, topics=topics)
    displayed_labels = [topic["label"] for topic in landmarks["displayed_topics"][0]]
    assert displayed_labels == ["fountain", "Bartholdi"]


def test_topics_omit_a_neighbor_whose_name_has_no_proper_word():
    labels = ["Musée des Beaux-Arts de Lyon", "Bartholdi"]
    topics = [{"key": label.lower(), "label": label, "subtopics": []} for label in labels]
    clusters = [("Place des Terreaux", 0, range(10)), ("Musée des Beaux-Arts", 900, range(8))]
    landmarks, _ = arrange_clusters(clusters, topics=topics)
    assert [topic["label"] for topic in landmarks["displayed_topics"][0]] == ["Bartholdi"]
