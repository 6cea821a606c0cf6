import math

import pytest

from pipeline import gazetteer

ROME_GEONAMEID = 3169070


@pytest.mark.parametrize(
    ("query", "name", "region"),
    [
        ("Rome", "Rome", "Lazio"),
        ("roma", "Rome", "Lazio"),
        ("Rome, Italia", "Rome", "Lazio"),
        ("Rome, Georgia, US", "Rome", "Georgia"),
        ("Rome, New York, USA,", "Rome", "New York"),
        ("MÜNCHEN", "Munich", "Bavaria"),
        ("Köln", "Cologne", "North Rhine-Westphalia"),
        ("Venice", "Venice", "Veneto"),
        ("東京", "Tokyo", "Tokyo"),
    ],
)
def test_find_towns_ranks_the_most_probable_town_first(query, name, region):
    town = gazetteer.find_towns(query)[0]
    assert (town.name, town.region) == (name, region)


@pytest.mark.parametrize("query", ["", ",", ".*", "Rome, Japan", "Italy, Europe, x", "rome" * 99])
def test_find_towns_returns_nothing_for_an_unknown_name(query):
    assert gazetteer.find_towns(query) == []


def test_town_has_aliases_and_enclosing_areas():
    rome = gazetteer.get_town_by_geonameid(ROME_GEONAMEID)
    assert (rome.country, rome.country_code, rome.timezone) == ("Italy", "IT", "Europe/Rome")
    assert rome.population > 2_000_000
    assert {"rome", "roma", "rom"} <= rome.aliases
    assert {"lazio", "italy", "italien", "イタリア", "europe", "europa"} <= rome.surroundings


@pytest.mark.parametrize("geonameid", [0, -1, 10**30])
def test_unknown_geonameid_gives_none(geonameid):
    assert gazetteer.get_town_by_geonameid(geonameid) is None


def test_prefix_search_returns_unique_towns_by_descending_weight():
    results = gazetteer.search_towns_by_prefix("rom", 8)
    assert (results[0].geonameid, results[0].key, results[0].exact) == (
        ROME_GEONAMEID,
        "rome",
        True,
    )
    assert len({result.geonameid for result in results}) == 8
    assert all(result.key.startswith("rom") for result in results)
    assert (
        gazetteer.search_towns_by_prefix("rom", 0)
        == gazetteer.search_towns_by_prefix("zzzq", 8)
        == []
    )


def test_name_search_reports_the_matching_key():
    result = gazetteer.search_towns_by_names(["firenze", "nosuchplace"])[0]
    assert (result.name, result.key, result.exact) == ("Florence", "firenze", False)
    assert gazetteer.search_towns_by_names([]) == []


def test_place_names_include_towns_and_areas():
    names = gazetteer.look_up_place_names(["toscana", "deutschland", "asie", "bath"])
    assert {
        ("toscana", "region", "IT"),
        ("deutschland", "country", "DE"),
        ("asie", "continent", ""),
        ("bath", "town", "GB"),
    } <= set(names["key", "kind", "country_code"].rows())


def test_inhabited_grid_covers_land_and_not_sea():
    cells = gazetteer.compute_inhabited_grid()[0].rows()
    assert 2_000 < len(cells) < 6_000
    assert min(math.dist(cell, (48.9, 2.3)) for cell in cells) < 2
    assert min(math.dist(cell, (31, -41)) for cell in cells) > 5


def test_regional_grid_is_finer_and_continuous_across_the_antimeridian():
    fiji, cell_size = gazetteer.compute_inhabited_grid(-17, 179, width=20)
    assert cell_size < 0.2
    assert 169 < fiji["lon"].min() < 180 < fiji["lon"].max() < 190


@pytest.mark.parametrize(
    ("town", "region"),
    [("Munich", "Bavaria"), ("Florence, Toscana", "Tuscany"), ("Madrid", "Madrid")],
)
def test_region_has_its_english_name(town, region):
    assert gazetteer.find_towns(town)[0].region == region


def test_homonyms_in_one_region_are_deduplicated():
    assert [result.region for result in gazetteer.search_towns_by_names(["rome"])].count(
        "Wisconsin"
    ) == 1
