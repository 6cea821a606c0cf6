from dataclasses import replace

import pytest

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import LandmarkOverrides
from tests.factories.captions import NANTES, compute_names, describe_rows, make_photo_rows

BERLIN = DestinationInfo("Berlin", 52.5, 13.4, country_code="DE", population=3_000_000)


def compute_name_pair(rows, **options):
    return describe_rows(rows, **options).landmarks["name", "local_name"].row(0)


def test_full_name_beats_a_more_frequent_tag():
    rows = [
        *make_photo_rows(12, tags="graslin,nantes"),
        *make_photo_rows(3, title="Place Graslin at night"),
    ]
    assert describe_rows(rows).landmarks["name", "name_support"].row(0) == ("Place Graslin", 0.8)


def test_variants_of_a_name_pool_their_photographers():
    variants = ["Torre Grimaldi", "Grimaldi Tower", "Torre di Grimaldi"]
    rows = [row for title in variants for row in make_photo_rows(4, title=title, tags="grimaldi")]
    assert "Grimaldi" in compute_names([*rows, *make_photo_rows(7, title="Due Torri")])[0]


def test_fragment_loses_to_the_name_that_contains_it():
    assert compute_names(make_photo_rows(3, title="Pont Amiral Mai")) == ["Pont Amiral Mai"]


def test_article_makes_no_translation():
    rows = [*make_photo_rows(12, title="Colosseum"), *make_photo_rows(8, title="The Colosseum")]
    assert compute_name_pair(rows)[1] is None


def test_longer_typed_name_gets_no_bonus():
    square = make_photo_rows(5, title="Place Aristide Briand")
    assert compute_names([*square, *make_photo_rows(7, title="Musée Dobrée")]) == ["Musée Dobrée"]


def test_title_phrase_beats_a_tag_only_term():
    assert compute_names(
        [*make_photo_rows(9, title="Trentemoult"), *make_photo_rows(7, tags="fleamarket")]
    ) == ["Trentemoult"]


def test_sentence_is_a_name_only_with_high_support():
    titled = make_photo_rows(6, title="Gardens by the Bay")
    assert compute_names(titled) == ["Gardens by the Bay"]
    assert compute_names([*titled, *make_photo_rows(20)]) == ["Near the centre"]


@pytest.mark.parametrize(
    ("title", "place_type"),
    [("المتحف المصري", "متحف"), ("วัดพระแก้ว", "วัด"), ("जामा मस्जिद", "मस्जिद")],
)
def test_caseless_scripts_yield_names(title, place_type):
    rows = [
        *make_photo_rows(15, title=title, tags=f"{title.replace(' ', '')},{place_type}"),
        *make_photo_rows(5, 1),
    ]
    assert compute_names(rows)[0] == title


def test_tags_alone_yield_a_name():
    assert compute_names(make_photo_rows(4, tags="placedubouffay,night")) == ["Place du Bouffay"]


@pytest.mark.parametrize(
    "rows",
    [
        make_photo_rows(9, title="Nantes", tags="nantes,france"),
        make_photo_rows(9, title="IMG_1234", tags="canon,eos5d"),
        make_photo_rows(9, title="Beautiful sunset", tags="pigeons"),
        [*make_photo_rows(9, title="Maison Dupont", photographer="ann"), {}, {}],
    ],
    ids=["city", "camera", "caption", "one photographer"],
)
def test_implausible_terms_leave_a_positional_name(rows):
    assert describe_rows(rows).landmarks["name", "name_support"].row(0) == ("Near the centre", 0)


def test_destination_without_population_names_its_landmark():
    site = DestinationInfo("Carnac Menhirs", 47.6, -3.1)
    rows = [
        *make_photo_rows(6, title="Carnac Menhirs"),
        *make_photo_rows(2, title="Tomb of Kercado"),
    ]
    assert compute_names(rows, destination=site) == ["Carnac Menhirs"]


def test_park_name_applies_to_a_single_landmark_only():
    park = DestinationInfo("Zion", 37.2, -113.0, aliases=frozenset({"zionnationalpark"}))
    landmark_rows = [make_photo_rows(6, rank, title="Zion National Park") for rank in range(5)]
    assert compute_names(landmark_rows[0], destination=park) == ["Zion National Park"]
    assert "Zion" not in " ".join(
        compute_names([row for rows in landmark_rows for row in rows], destination=park)
    )


def test_english_name_is_primary_only_if_common():
    local = make_photo_rows(10, title="Brandenburger Tor")
    assert compute_name_pair(
        [*local, *make_photo_rows(5, title="Brandenburg Gate")], destination=BERLIN
    ) == (
        "Brandenburg Gate",
        "Brandenburger Tor",
    )
    rare = [*local, *make_photo_rows(2, title="Brandenburg Gate")]
    assert compute_name_pair(rare, destination=BERLIN) == ("Brandenburger Tor", None)


def test_neighbouring_landmark_is_not_a_translation():
    rows = [
        *make_photo_rows(10, title="Neues Museum"),
        *make_photo_rows(8, title="Alte Nationalgalerie"),
    ]
    assert compute_name_pair(rows, destination=BERLIN)[1] is None


def test_two_well_supported_places_form_a_compound_name():
    palace = make_photo_rows(12, title="Palais Dobrée")
    assert compute_names([*palace, *make_photo_rows(10, title="Place Graslin")]) == [
        "Palais Dobrée, Place Graslin"
    ]
    assert compute_names([*palace, *make_photo_rows(10, title="Tour Bretagne")]) == [
        "Palais Dobrée, Tour Bretagne"
    ]
    assert compute_names([*palace, *make_photo_rows(4, title="Tour Bretagne")]) == ["Palais Dobrée"]


def test_two_names_of_one_building_form_no_compound():
    palace = make_photo_rows(12, title="Palais Dobrée")
    assert compute_names([*palace, *make_photo_rows(10, title="Opéra Dobrée")]) == ["Palais Dobrée"]


def test_name_goes_to_the_dominant_landmark_and_others_refer_to_it():
    rows = [
        *make_photo_rows(3, 0, title="Tour Bretagne"),
        *make_photo_rows(20, 1, title="Tour Bretagne"),
        *make_photo_rows(3, 2, tags="graffiti"),
        *make_photo_rows(3, 3),
    ]
    assert describe_rows(rows).landmarks["name", "name_source", "is_named"].rows() == [
        ("View of Tour Bretagne", "position", False),
        ("Tour Bretagne", "photographers", True),
        ("Street art near Tour Bretagne", "position", False),
        ("400 m east of Tour Bretagne", "position", False),
    ]


def test_shorter_name_with_independent_support_is_distinct():
    rows = [
        *make_photo_rows(20, 0, title="Arc de Triomphe du Carrousel"),
        *make_photo_rows(10, 1, title="Arc de Triomphe"),
    ]
    assert compute_names(rows) == ["Arc de Triomphe du Carrousel", "Arc de Triomphe"]


def test_bare_place_type_gets_the_destination_name():
    assert compute_names(make_photo_rows(5, tags="mairie")) == ["Mairie de Nantes"]
    assert compute_names(
        make_photo_rows(5, tags="zoo"), destination=replace(NANTES, name="Leeds")
    ) == ["Leeds Zoo"]


def test_curator_name_reserves_the_name_it_replaces():
    rows = [
        *make_photo_rows(10, 0, title="Tour Bretagne"),
        *make_photo_rows(8, 1, title="Tour Bretagne"),
    ]
    overrides = {0: LandmarkOverrides(name="{{ Le Nid }}")}
    assert compute_names(rows, overrides=overrides) == ["{{ Le Nid }}", "View of {{ Le Nid }}"]


def test_hidden_tag_is_excluded_from_naming():
    rows = [
        *make_photo_rows(9, tags="tourbretagne", title="Tour Bretagne"),
        *make_photo_rows(4, title="Pont Anne"),
    ]
    overrides = {0: LandmarkOverrides(hidden_tags=frozenset({"tourbretagne"}))}
    assert compute_names(rows, overrides=overrides) == ["Pont Anne"]


def test_district_is_named_by_a_shared_term_or_its_best_landmark():
    tower = make_photo_rows(9, title="Tour Bretagne")
    shared_tags = [row for rank in range(4) for row in make_photo_rows(3, rank, tags="bouffay")]
    assert describe_rows([*tower, *shared_tags]).naming.districts == {0: "Bouffay"}
    assert describe_rows([*tower, *make_photo_rows(3, 1)]).naming.districts == {
        0: "Around Tour Bretagne"
    }
    assert (
        describe_rows(
            [*make_photo_rows(4, title="Tour Bretagne"), *make_photo_rows(3, 1)]
        ).naming.districts
        == {}
    )
