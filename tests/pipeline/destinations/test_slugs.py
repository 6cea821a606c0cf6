from dataclasses import replace

import pytest

from pipeline.core.destination_info import DestinationInfo
from pipeline.destinations.slugs import IssuedSlug, assign_slugs
from pipeline.gazetteer.lookup import find_towns


def assign_slugs_to(destinations, index_by_cell=None, issued_slugs=()):
    geonameids = [destination.geonameid for destination in destinations]
    return assign_slugs(geonameids, destinations.__getitem__, index_by_cell or {}, issued_slugs)


@pytest.fixture(scope="module")
def towns_by_slug():
    queries = {"rome": "Rome, IT", "rome-us": "Rome, Georgia", "rome-new-york": "Rome, New York"}
    return {slug: find_towns(query)[0] for slug, query in queries.items()}


def test_homonyms_get_the_same_slugs_alone_and_in_any_order(towns_by_slug):
    slugs, towns = list(towns_by_slug), list(towns_by_slug.values())
    assert assign_slugs_to(towns) == slugs
    assert assign_slugs_to(towns[::-1]) == slugs[::-1]
    assert [assign_slugs_to([town])[0] for town in towns] == slugs


def test_second_homonym_in_a_region_is_qualified_by_its_geonameid(towns_by_slug):
    town = replace(towns_by_slug["rome-us"], geonameid=7)
    assert assign_slugs_to([town]) == ["rome-7"]


def test_destination_without_geonameid_does_not_take_the_slug_of_a_town():
    park = DestinationInfo("Rome", -1.5, 35.1, country_code="KE")
    assert assign_slugs_to([park]) == ["rome-ke"]


def test_small_town_does_not_withhold_its_name_from_a_park():
    park = DestinationInfo("Acadia", 44.3, -68.2, country_code="US")
    assert assign_slugs_to([park]) == ["acadia"]


def test_town_keeps_its_slug_when_a_larger_homonym_is_added(towns_by_slug):
    towns = [towns_by_slug["rome"], towns_by_slug["rome-us"]]
    issued_slugs = [IssuedSlug("rome", towns[1].geonameid, 7)]
    assert assign_slugs_to(towns, {}, issued_slugs) == ["rome-it", "rome"]


def test_destination_without_geonameid_keeps_its_slug_by_cell():
    renamed = DestinationInfo("Acadia National Park", 44.3, -68.2)
    assert assign_slugs_to([renamed], {7: 0}, [IssuedSlug("acadia", None, 7)]) == ["acadia"]


def test_accents_and_punctuation_are_removed():
    destinations = [DestinationInfo("Saint-Étienne / Loire", 0, 1), DestinationInfo("???", 0, 2)]
    assert assign_slugs_to(destinations) == ["saint-etienne-loire", "place"]
