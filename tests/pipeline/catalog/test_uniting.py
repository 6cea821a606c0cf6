import pytest

from pipeline.catalog.config import CatalogConfig
from pipeline.catalog.notability import score_notability
from pipeline.catalog.uniting import unite_records
from tests.factories.captions import NANTES
from tests.factories.places import make_place, make_place_table


def unite_places(*records):
    config = CatalogConfig()
    scored = score_notability(make_place_table(*records), config.notability)
    return unite_records(scored, NANTES, config.uniting)


def test_a_united_place_has_the_operators_text_and_the_maps_outline():
    (place,) = unite_places(
        make_place(
            "Musée Dobrée",
            0,
            "tourism=museum",
            radius_m=30,
            opening_hours="24/7",
            description="Map",
        ),
        make_place("Le Musée Thomas Dobrée de Nantes", 50, description="Operator"),
    )
    assert [place.get_fact("description"), place.get_fact("opening_hours")] == ["Operator", "24/7"]
    assert place.geometry.area == pytest.approx(3600, rel=0.01)
    assert [key.partition(":")[0] for key in place.keys] == ["osm", "list"]


def test_records_with_one_wikidata_id_unite_whatever_their_names():
    records = [
        make_place(name, 0, "historic=castle", wikidata_id="Q1") for name in ("Alba", "Brun")
    ]
    assert len(unite_places(*records)) == 1


@pytest.mark.parametrize(
    "other",
    [
        make_place("Place Graslin", 900, "place=square"),
        make_place("Théâtre Graslin", 20, "amenity=theatre"),
        make_place("Graslin", 5, "railway=station"),
        make_place("Place Graslin", 5, "amenity=bar"),
    ],
    ids=["distant", "other type", "station", "bar"],
)
def test_namesakes_stay_apart(other):
    assert len(unite_places(make_place("Place Graslin", 0), other)) == 2
