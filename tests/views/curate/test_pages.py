import json
import math

import pytest

from tests.factories.destinations import (
    LYON,
    build_guide_from_rows,
    make_sparse_destination_rows,
)
from tests.helpers.curation import (
    BRIDGE_ID,
    CATHEDRAL_ID,
    LAWN_ID,
    LYON_CURATION_URL,
    CuratorSession,
)
from tests.helpers.html import fetch_html, select_texts

CATHEDRAL_URL = f"{LYON_CURATION_URL}/landmarks/{CATHEDRAL_ID}"


def parse_tag_table(page):
    return {
        select_texts(row, "th")[0]: select_texts(row, "td") for row in page.select("#tags tbody tr")
    }


def parse_map_config(page, name="first"):
    return json.loads(page.select_one(f"[data-map-config={name}]").string)


def test_tag_table_shows_scores_and_display_status(shared_curator):
    table = parse_tag_table(shared_curator.get_page(CATHEDRAL_URL))
    tf, idf, mtf = 14 / 54, math.log(5 / 2), (14 / 54 + 1) / 4
    values = [float(cell) for cell in table["gothic"][:6]]
    assert values == pytest.approx([14, 14, tf, idf, mtf, tf * idf * 14 / mtf], rel=0.01)
    statuses = [table[tag][6] for tag in ("gothic", "nikon", "cheappills")]
    assert statuses == ["Shown", "On the blacklist", "Too few people"]


def test_fragment_of_a_longer_tag_is_labelled(shared_curator):
    assert (
        parse_tag_table(shared_curator.get_page(f"{LYON_CURATION_URL}/landmarks/{BRIDGE_ID}"))[
            "bridge"
        ][6]
        == "Part of a longer tag"
    )


def test_tag_table_sorts_by_every_heading_in_both_directions(shared_curator):
    for heading in shared_curator.get_page(CATHEDRAL_URL).select("#tags thead a"):
        active_heading = shared_curator.get_page(heading["href"]).select_one("[aria-sort] a")
        assert active_heading.text == heading.text
        assert active_heading["href"] != heading["href"]
    photos = [
        int(row[0])
        for row in parse_tag_table(shared_curator.get_page(f"{CATHEDRAL_URL}?sort=photos")).values()
    ]
    assert photos == sorted(photos, reverse=True)
    assert (
        next(
            iter(
                parse_tag_table(
                    shared_curator.get_page(f"{CATHEDRAL_URL}?sort=key&order=ascending")
                )
            )
        )
        == "buy now"
    )
    shared_curator.get_page(f"{CATHEDRAL_URL}?sort=person", 400)


def test_topic_graph_matches_the_public_topics(shared_curator):
    public = fetch_html(
        shared_curator.visitor_client, f"/destinations/lyon/landmarks/{CATHEDRAL_ID}"
    )
    graph = shared_curator.get_page(CATHEDRAL_URL).select_one("svg.topics")
    seeds = select_texts(graph, "g.strong")
    assert seeds == select_texts(public, ".topic h3")
    assert len(graph.select("[marker-end]")) == len(graph.select("g")) - len(seeds) > 0


def test_tag_page_shows_photos_at_the_selected_landmark_and_all_its_landmarks(shared_curator):
    page = shared_curator.get_page(f"{LYON_CURATION_URL}/tags/gothic?landmark={BRIDGE_ID}")
    assert select_texts(page, ".gallery .image-frame") == ["Iron Bridge"] * 13
    assert select_texts(page, ".tag-landmarks a") == ["Old Cathedral · 14", "Iron Bridge · 13"]
    assert [(marker["id"], marker["weight"]) for marker in parse_map_config(page)["markers"]] == [
        (1, 14),
        (2, 13),
    ]


def test_tag_of_one_photographer_has_no_map(shared_curator):
    page = shared_curator.get_page(f"{LYON_CURATION_URL}/tags/cheappills")
    assert page.select(".gallery li")
    assert not page.select(".map, [data-map-config], .tag-landmarks")


def test_photos_are_paginated_round_robin_by_photographer(shared_curator):
    first, second = (
        select_texts(shared_curator.get_page(f"{CATHEDRAL_URL}/photos?page={page}"), ".credit")
        for page in (1, 2)
    )
    assert (len(first), len(second)) == (30, 24)
    assert first[0].startswith("spammer0")
    assert "took 40" in first[0]
    assert len(set(first[:15])) == 15


def test_field_page_shows_contours_entropy_and_the_requested_baseline(shared_curator):
    page = shared_curator.get_page(f"{LYON_CURATION_URL}/field")
    assert parse_map_config(page)["lines"][0][0] == pytest.approx(LYON, abs=0.02)
    assert len(page.select(".entropy circle")) > 1
    assert not page.select("[data-map-config=second]")
    compared = shared_curator.get_page(f"{LYON_CURATION_URL}/field?compare=1")
    assert len(parse_map_config(compared, "second")["markers"]) == 4
    assert select_texts(compared, "[data-marker-id=baseline-1] a") == ["Old Cathedral"]


def test_tag_table_is_limited_to_the_shown_tags(shared_curator):
    page = shared_curator.get_page(f"{LYON_CURATION_URL}/landmarks/{CATHEDRAL_ID}?shown=1")
    labels = set(select_texts(page, "#tags tbody th"))
    assert labels == {"Old Cathedral", "church", "gothic", "kirche", "zx81"}
    assert page.select_one("#tags .find [name=shown]")["value"] == "1"


def test_merge_form_preselects_no_target(shared_curator):
    page = shared_curator.get_page(f"{LYON_CURATION_URL}/landmarks/{CATHEDRAL_ID}")
    first_option, *targets = page.select("select[name=into][required] option")
    assert first_option["value"] == ""
    assert [target.has_attr("selected") for target in targets] == [False] * 2


def test_lists_are_filtered_by_query_parameters(shared_curator):
    assert select_texts(
        shared_curator.get_page(f"{LYON_CURATION_URL}/landmarks?q=iron"), "tbody a"
    ) == ["Iron Bridge"]
    assert list(
        parse_tag_table(shared_curator.get_page(f"{LYON_CURATION_URL}/tags?dropped=1"))
    ) == ["nikon"]
    assert select_texts(shared_curator.get_page("/curate"), "tbody tr") == [
        "Lyon France 1 1",
        "Turin Italy 0 0",
    ]
    shared_curator.get_page(f"{LYON_CURATION_URL}/tags/unknown", 404)


def test_queue_drops_resolved_items_and_restores_them_on_undo(curator):
    def list_reason_keywords():
        return [
            reason.split()[1]
            for reason in select_texts(curator.get_page(LYON_CURATION_URL), ".review-item .reason")
        ]

    assert sorted(list_reason_keywords()) == ["has", "has", "person"]
    curator.submit_edit("rename_landmark", landmark=LAWN_ID, name="Great Lawn")
    curator.submit_edit("hide_tag", tag="zx81")
    curator.submit_edit("dismiss", concern=f"person:{CATHEDRAL_ID}", name="Old Cathedral")
    assert list_reason_keywords() == []
    curator.undo_last_edit()
    assert list_reason_keywords() == ["person"]


def test_pages_render_without_a_guide_and_without_landmarks(data_directory):
    curator = CuratorSession(data_directory)
    assert "nothing to curate" in curator.get_page("/curate").text
    build_guide_from_rows(data_directory, make_sparse_destination_rows(LYON))
    for path in (
        "",
        "/landmarks",
        "/tags",
        "/field?compare=1",
        "/photographer?name=person0",
        "/edits",
    ):
        assert curator.get_page(LYON_CURATION_URL + path).h1.text == "Lyon"
