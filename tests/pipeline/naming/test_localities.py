from dataclasses import replace

import numpy as np

from pipeline.gazetteer import find_towns
from pipeline.naming.config import LocalityConfig
from pipeline.naming.localities import find_localities
from tests.factories.captions import compute_names, make_photo_rows


def find_locality_names(destination, *coordinates):
    xy = destination.projection.to_metres(*np.transpose(coordinates))
    return [name for name, _ in find_localities(xy, destination, LocalityConfig())]


def test_districts_locate_the_landmarks_of_a_metropolis():
    tokyo = find_towns("Tokyo")[0]
    coordinates = (35.6595, 139.7005), (35.7148, 139.7967), (35.6896, 139.6918)
    assert find_locality_names(tokyo, *coordinates) == ["Shibuya", "Asakusa", "Shinjuku"]


def test_centre_of_a_town_is_the_reference_unless_a_locality_is_closer():
    dresden = find_towns("Dresden")[0]
    assert find_locality_names(dresden, (51.052, 13.74), (51.056, 13.815)) == [None, "Loschwitz"]


def test_destination_that_is_no_town_refers_to_the_nearest_settlement():
    town = find_towns("Bar Harbor")[0]
    area = replace(town, name="Near Bar Harbor", population=None, geonameid=None)
    assert compute_names(make_photo_rows(3), destination=area) == ["Near Bar Harbor"]
