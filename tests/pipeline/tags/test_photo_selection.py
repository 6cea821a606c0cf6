from pipeline.tags.config import TagConfig
from tests.factories.captions import describe_rows, make_photo_rows


def select_gallery(rows):
    return describe_rows(rows).landmarks["gallery"][0].to_list()


def test_photos_rank_by_image_then_title_then_tags_then_views():
    rows = [
        {"showable": False, "title": "The keep", "tags": "keep", "views": 900},
        {"views": 5},
        {"views": 800},
        {"tags": "keep"},
        {"title": "The keep"},
    ]
    assert select_gallery(rows) == [4, 3, 2, 1, 0]


def test_gallery_is_round_robin_by_photographer():
    gallery = select_gallery([*make_photo_rows(20, title="The keep", photographer="ann"), {}, {}])
    assert (gallery[:4], len(gallery)) == ([0, 20, 21, 1], TagConfig().gallery_size)


def test_topic_photos_have_most_matching_tags_and_rarer_topics_take_priority():
    rows = [
        *make_photo_rows(3, tags="pond"),
        *make_photo_rows(2, tags="pond,lotus"),
        {"tags": "pond,kiosk"},
        {"tags": "kiosk"},
    ]
    topics = describe_rows(rows).landmarks["topics"][0]
    assert {topic["key"]: topic["photo_indices"] for topic in topics} == {
        "pond": [3, 4, 0],
        "kiosk": [5, 6],
    }


def test_destination_gallery_is_round_robin_by_landmark():
    assert describe_rows([*make_photo_rows(3, 0), *make_photo_rows(2, 1)]).tag_summary.gallery == [
        0,
        3,
        1,
        4,
        2,
    ]
