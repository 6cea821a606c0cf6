from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from pipeline import gazetteer
from pipeline.core.geo import compute_cell_ids, compute_distance_m
from pipeline.destinations import (
    cluster_cells,
    count_cluster_terms,
    describe_groups,
    group_clusters,
)
from pipeline.destinations.cluster_evidence import collect_evidence
from pipeline.destinations.config import TownMatchingConfig
from tests.factories.photos import make_photo_table

LOUVRE, DEFENSE, VERSAILLES = (48.861, 2.336), (48.892, 2.236), (48.805, 2.120)
STONEHENGE = (51.1789, -1.8262)
CADILLAC, JORDAN_POND, BASS_HARBOR = (44.352, -68.225), (44.322, -68.253), (44.222, -68.337)


def make_rows(location, photographer_count=5, title="", tags=""):
    return [
        {"lat": location[0], "lon": location[1], "title": title, "tags": tags}
    ] * photographer_count


def detect_destinations(photos):
    photos = photos.with_columns(
        cell=compute_cell_ids(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    )
    cells = photos.group_by("cell").agg(
        photo_count=pl.len(), photographer_count=pl.n_unique("photographer")
    )
    clustered_cells = cluster_cells(cells)
    term_counts = count_cluster_terms(photos.join(clustered_cells, on="cell"))
    groups = group_clusters(clustered_cells, collect_evidence(term_counts, TownMatchingConfig()))
    infos = describe_groups(groups, term_counts)
    assert [info.geonameid for info in infos] == groups["geonameid"].to_list()
    destinations = [
        SimpleNamespace(info=info, cells=cell_ids.to_numpy())
        for info, cell_ids in zip(infos, groups["cells"], strict=True)
    ]
    assigned_cells = [cell for item in destinations for cell in item.cells]
    assert len(assigned_cells) == len(set(assigned_cells))
    omitted_cells = cells.filter(~pl.col("cell").is_in(assigned_cells))
    assert (omitted_cells["photographer_count"] < 3).all()
    return destinations


def detect_infos(rows):
    return [destination.info for destination in detect_destinations(make_photo_table(rows))]


def detect_names(rows):
    return sorted(info.name for info in detect_infos(rows))


@pytest.mark.parametrize(
    ("locations", "expected"),
    [
        ([LOUVRE, DEFENSE, VERSAILLES], ["Paris", "Versailles"]),
        ([(45.434, 12.339)], ["Venice"]),
        ([(25.197, 55.274), (25.141, 55.185)], ["Dubai"]),
        ([(29.657, 91.117), (29.67, 91.19)], ["Lhasa"]),
        ([(28.656, 77.241), (28.613, 77.229), (28.524, 77.185)], ["Delhi"]),
        ([(41.890, 12.492), (41.902, 12.454)], ["Rome"]),
        ([(40.758, -73.985), (40.66, -73.969), (40.574, -73.979)], ["New York City"]),
        ([(51.501, -0.125), (51.477, 0.0), (51.478, -0.296)], ["London"]),
        ([(45.758, 4.832), (45.771, 4.89)], ["Lyon"]),
        ([(44.978, -93.265), (44.954, -93.09)], ["Minneapolis", "Saint Paul"]),
        ([(42.331, -83.046), (42.3, -83.017)], ["Detroit", "Windsor"]),
        ([(78.223, 15.647)], ["Longyearbyen"]),
    ],
)
def test_location_alone_identifies_the_city(locations, expected):
    assert detect_names([row for location in locations for row in make_rows(location)]) == expected


@pytest.mark.parametrize("summit_photographer_count", [5, 40])
def test_distant_cluster_that_uses_a_town_name_merges_into_the_town(summit_photographer_count):
    village, summit = (46.02, 7.749), (45.9385, 7.73)
    rows = make_rows(village, 20, tags="zermatt") + make_rows(
        summit, summit_photographer_count, tags="zermatt"
    )
    assert detect_names(rows) == ["Zermatt"]


def test_district_merges_into_its_city_regardless_of_tags():
    assert detect_names(
        make_rows(LOUVRE, tags="paris") + make_rows(DEFENSE, 20, tags="ladefense")
    ) == ["Paris"]


def test_terms_decide_whether_a_suburb_merges_into_its_city():
    paris, orly = make_rows(LOUVRE, 60, tags="paris"), (48.729, 2.366)
    assert detect_names(paris + make_rows(orly, tags="paris")) == ["Paris"]
    assert detect_names(paris + make_rows(orly, tags="orly")) == ["Orly", "Paris"]


def test_landmark_term_does_not_name_a_city():
    assert detect_names(make_rows(LOUVRE, title="Mona Lisa")) == ["Paris"]


def test_town_keeps_gazetteer_attributes_and_gains_compound_aliases():
    (paris,) = detect_infos(make_rows(LOUVRE, tags="paris,parisfrance,parishilton"))
    town = gazetteer.find_towns("Paris")[0]
    assert (paris.lat, paris.geonameid) == (town.lat, town.geonameid)
    assert paris.aliases == town.aliases | {"parisfrance"}


def test_town_centre_moves_to_distant_photos():
    (xian,) = detect_infos(make_rows((34.385, 109.273), tags="xian"))
    assert (xian.name, xian.lat, xian.lon) == ("Xi’an", 34.385, 109.273)


def test_terms_name_a_destination_that_is_not_in_the_gazetteer():
    (info,) = detect_infos(make_rows(STONEHENGE, tags="stonehenge,england,uk,sunset,nikon"))
    assert (info.name, info.country, info.region) == ("Stonehenge", "United Kingdom", "England")
    assert (info.timezone, info.population, info.geonameid) == ("Europe/London", None, None)
    assert (info.lat, info.lon, info.aliases) == (51.179, -1.826, {"stonehenge"})


@pytest.mark.parametrize(
    ("location", "caption", "expected_name"),
    [
        ((48.636, -1.511), {"title": "Mont Saint-Michel at dusk"}, "Mont Saint-Michel"),
        ((48.636, -1.511), {"tags": "mont saint-michel"}, "Mont Saint-Michel"),
        ((-13.163, -72.545), {"title": "MACHU PICCHU"}, "Machu Picchu"),
        ((36.016, -114.737), {"title": "The Hoover Dam", "tags": "nevada"}, "Hoover Dam"),
        ((36.016, -114.737), {"title": "Sunset", "tags": "nevada,usa"}, "Near Boulder City"),
    ],
)
def test_name_is_expanded_and_capitalized(location, caption, expected_name):
    assert detect_names(make_rows(location, **caption)) == [expected_name]


def test_landmarks_of_a_park_merge_into_one_destination():
    rows = [
        *make_rows(CADILLAC, 10, "Cadillac Mountain") + make_rows(CADILLAC, 9, "Acadia"),
        *make_rows(JORDAN_POND, 10, "Jordan Pond") + make_rows(JORDAN_POND, 9, "Acadia"),
        *make_rows(BASS_HARBOR, 10, "Bass Harbor") + make_rows(BASS_HARBOR, 3, "Acadia"),
    ]
    assert detect_names(rows) == ["Acadia"]


def test_distant_clusters_with_the_same_name_stay_separate():
    rows = make_rows((40.43, 116.57), title="Great Wall") + make_rows(
        (40.2, 98.9), title="Great Wall"
    )
    assert detect_names(rows) == ["Great Wall", "Great Wall"]


def test_destination_spans_the_antimeridian():
    rows = make_rows((-16.8, 179.97), title="Taveuni") + make_rows(
        (-16.8, -179.97), title="Taveuni"
    )
    (info,) = detect_infos(rows)
    assert info.country == "Fiji"


@pytest.mark.parametrize("location", [(36.016, -114.737), (-48.9, -123.4), (90, 0), (-90, 180)])
def test_two_photographers_make_no_destination(location):
    assert detect_infos(make_rows(location, 2, "Smith Cabin", "smithcabin")) == []


def test_photographers_in_separate_clusters_make_no_destination():
    rows = make_rows((-48.9, -123.4), 2, "Smith Cabin") + make_rows((-48.8, -123.4), 2, "Cabin")
    assert detect_infos(rows) == []


def test_destination_far_from_every_town_has_no_country():
    (info,) = detect_infos(make_rows((-77.85, 166.67), 5, "McMurdo Station", "mcmurdostation"))
    assert (info.name, info.country, info.timezone) == ("McMurdo Station", None, None)


def test_empty_input_gives_no_destinations():
    assert detect_infos([]) == []


def test_result_is_independent_of_photo_order():
    locations = np.random.default_rng(0).normal((45.8, 5), 0.3, (200, 2))
    photos = make_photo_table(
        [row for location in locations for row in make_rows(location, 3, tags="lyon")]
    )
    forward, reversed_order = (
        [(item.info, item.cells.tolist()) for item in detect_destinations(table)]
        for table in (photos, photos.reverse())
    )
    assert forward == reversed_order


@pytest.mark.parametrize(
    ("city", "expected_name"),
    [
        ("Edin", "Edinburgh"),
        ("Glas", "Glasgow"),
        ("Melb", "Melbourne"),
        ("Osak", "Osaka"),
        ("Rome", "Rome"),
        ("Toro", "Toronto"),
    ],
)
def test_real_visits_without_terms_form_one_city(shared_data_directory, city, expected_name):
    points_of_interest = pl.read_csv(shared_data_directory / "visits" / f"poi-{city}.csv")
    visits = pl.read_csv(shared_data_directory / "visits" / f"traj-{city}.csv").join(
        points_of_interest, on="poiID"
    )
    photos = visits.select(
        photographer="userID", lat="poiLat", lon="poiLon", title=pl.lit(""), tags=pl.lit("")
    )
    main, *others = (item.info for item in detect_destinations(photos))
    assert main.name == expected_name
    assert all(
        compute_distance_m(main.lat, main.lon, other.lat, other.lon) > 40_000 for other in others
    )


def test_tie_between_the_names_of_a_town_does_not_depend_on_row_order():
    photos = make_photo_table(make_rows((20.056, -102.715), tags="Sahuayo,Sahuayo de Morelos"))
    cells = cluster_cells(pl.DataFrame({"cell": 1, "photo_count": 5, "photographer_count": 5}))
    term_counts = count_cluster_terms(photos.with_columns(cell_cluster=1))
    evidence = collect_evidence(term_counts, TownMatchingConfig())
    assert evidence.town_mentions.height == 2
    for mentions in evidence.town_mentions, evidence.town_mentions.reverse():
        [root] = group_clusters(cells, evidence._replace(town_mentions=mentions))["root"]
        assert root["key"] == "sahuayo"
