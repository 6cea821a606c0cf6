import polars as pl
import pytest

from pipeline.catalog.config import PlaceSightConfig
from pipeline.core.overrides import LandmarkOverrides
from pipeline.sights.catalog_links import build_place_links
from tests.factories.captions import LANDMARK_SPACING_M, describe_rows, make_photo_rows
from tests.factories.places import make_place, make_place_table

OPERA_PHOTOS = make_photo_rows(20, title="Théâtre Graslin")


def match_places(rows, *records, overrides=None):
    """Return the clusters' names, and the links by place name."""
    naming = describe_rows(rows, overrides=overrides, places=make_place_table(*records)).naming
    counts = pl.DataFrame(rows).group_by("landmark_rank").len("photographer_count")
    clusters = counts.sort("landmark_rank").with_columns(
        x=pl.col("landmark_rank") * LANDMARK_SPACING_M, y=0.0, id="landmark_rank"
    )
    links = build_place_links(naming.place_matches, clusters, {}, PlaceSightConfig())
    names_by_key = {
        match.place.keys[0]: match.place.names[0].text for match in naming.place_matches
    }
    return naming.names, {names_by_key[link["place_key"]]: link for link in links.to_dicts()}


def test_words_outweigh_distance_and_the_match_moves_the_pin():
    names, links = match_places(
        OPERA_PHOTOS,
        make_place("Statue de Cambronne", 0, "historic=monument", wikipedia="fr:Cambronne"),
        make_place("Théâtre Graslin", 90, "amenity=theatre", radius_m=20, opening_hours="24/7"),
    )
    link = links["Théâtre Graslin"]
    assert (names[0].text, names[0].source) == ("Théâtre Graslin", "catalog")
    assert (link["landmark_rank"], link["place_type"], link["opening_hours"]) == (
        0,
        "theatre",
        "24/7",
    )
    assert link["x"] == pytest.approx(90, abs=1)
    assert links["Statue de Cambronne"]["landmark_rank"] is None


@pytest.mark.parametrize(
    "place",
    [
        make_place("Maison Radigois", 0),
        make_place("Jardin du Théâtre Graslin", 0, "leisure=garden"),
        make_place("Le Graslin", 0, "amenity=bar"),
        make_place("Cour 8 Théâtre Graslin", 0),
        make_place("Théâtre Graslin", 900, "amenity=theatre"),
    ],
    ids=lambda place: place["name"],
)
def test_a_catalog_without_the_sight_leaves_its_name(place):
    names, links = match_places(OPERA_PHOTOS, place)
    assert (names[0].text, names[0].source) == ("Théâtre Graslin", "photographers")
    assert all(link["landmark_rank"] is None for link in links.values())


@pytest.mark.parametrize(
    ("title", "catalog_name", "expected_name"),
    [
        ("Pont Anne", "Pont Anne de Bretagne", "Pont Anne de Bretagne"),
        ("Eglise Saint Félix", "Église Saint-Félix", "Église Saint-Félix"),
        ("Église Saint-Félix", "Eglise Saint Felix", "Église Saint-Félix"),
        ("Place Graslin", "La Place Graslin", "Place Graslin"),
        ("Musée Dobrée", "Musée d'Archéologie Thomas Dobrée", "Musée Dobrée"),
    ],
)
def test_a_catalog_name_replaces_only_a_less_complete_one(title, catalog_name, expected_name):
    names, links = match_places(make_photo_rows(20, title=title), make_place(catalog_name, 30))
    assert (names[0].text, links[catalog_name]["landmark_rank"]) == (expected_name, 0)


@pytest.mark.parametrize(
    ("rows", "curator_name", "expected_place"),
    [
        (OPERA_PHOTOS, "Old Oak", "Théâtre Graslin"),
        (make_photo_rows(9), "Old Oak", "Théâtre Graslin"),
        (OPERA_PHOTOS, "Musée Dobrée", "Musée Dobrée"),
    ],
)
def test_a_renamed_cluster_keeps_its_place_unless_it_is_named_after_another(
    rows, curator_name, expected_place
):
    (name,), links = match_places(
        rows,
        make_place("Théâtre Graslin", 0, "amenity=theatre", radius_m=20),
        make_place("Musée Dobrée", 90, "tourism=museum"),
        overrides={0: LandmarkOverrides(name=curator_name)},
    )
    assert (name.text, links[expected_place]["landmark_rank"]) == (curator_name, 0)


def test_a_compound_name_survives_a_match_of_one_part():
    rows = OPERA_PHOTOS + make_photo_rows(20, title="Place Royale")
    names, links = match_places(rows, make_place("Théâtre Graslin", 30))
    assert names[0].text == "Théâtre Graslin, Place Royale"
    assert links["Théâtre Graslin"]["landmark_rank"] == 0


def test_a_view_of_a_named_sight_does_not_take_the_name_of_what_is_underfoot():
    rows = OPERA_PHOTOS + make_photo_rows(3, rank=1, title="Théâtre Graslin")
    names, _ = match_places(rows, make_place("Maison Radigois", LANDMARK_SPACING_M))
    assert names[1].source == "position"


def test_a_square_named_after_a_building_is_not_the_building():
    place = make_place(
        "Place du Belem", 0, "place=square", radius_m=30, wikipedia="fr:Place du Belem"
    )
    (name,), links = match_places(make_photo_rows(20, title="Belem"), place)
    assert (name.text, links) == ("Belem", {})


def test_a_minor_station_is_not_the_quarter_that_it_is_named_after():
    place = make_place("Chantenay", 20, "railway=station", wikipedia="fr:Chantenay (métro)")
    (name,), links = match_places(make_photo_rows(20, title="Chantenay"), place)
    assert name.source == "photographers"
    assert all(link["landmark_rank"] is None for link in links.values())


def test_a_shop_does_not_name_the_nearest_cluster():
    names, links = match_places(make_photo_rows(9), make_place("Bricorama", 0, "shop=diy"))
    assert (names[0].source, links) == ("position", {})


def test_the_assignment_maximizes_the_total_and_not_the_best_pair():
    _, links = match_places(
        make_photo_rows(9) + make_photo_rows(9, rank=1),
        make_place("Parc Procé", 100, "leisure=park", radius_m=120, wikipedia="fr:Procé"),
        make_place("Fontaine Wallace", 10),
    )
    assert [links[name]["landmark_rank"] for name in ("Fontaine Wallace", "Parc Procé")] == [0, 1]
    assert links["Parc Procé"]["member_ranks"] == [0]


def test_a_place_in_another_script_is_shown_in_english():
    place = make_place("浅草寺", 0, "building=temple", radius_m=30, names='{"en": "Senso-ji"}')
    (name,), _ = match_places(make_photo_rows(9), place)
    assert (name.text, name.local_text) == ("Senso-ji", "浅草寺")


def test_places_with_no_cluster_rank_by_mentions_of_three_or_more_photographers():
    mention_counts = {"Musée Dobrée": 4, "Musée Verne": 2, "Musée Cassard": 0}
    rows = OPERA_PHOTOS + [
        row
        for title, count in mention_counts.items()
        for row in make_photo_rows(count, title=title)
    ]
    _, links = match_places(
        rows, *(make_place(name, 99, "tourism=museum") for name in mention_counts)
    )
    first, second, third = (links[name]["importance"] for name in mention_counts)
    assert first > second == third


def test_only_notable_or_listed_local_places_are_sights_without_a_cluster():
    _, links = match_places(
        OPERA_PHOTOS,
        make_place("Musée Dobrée", 900, "tourism=museum"),
        make_place("Chez Nous", 1200),
        make_place("Square Say", 1500, "leisure=park"),
        make_place("Musée Voisin", 1800, "tourism=museum", is_local=False),
        make_place("Aéroport Sud", 2100, "aeroway=aerodrome", sitelink_count=40),
    )
    assert links.keys() == {"Musée Dobrée", "Chez Nous"}
