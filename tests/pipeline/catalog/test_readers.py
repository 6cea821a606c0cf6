import gzip
import json

import pytest
import shapely

from pipeline.catalog.osm_tags import interpret_tags
from pipeline.catalog.readers.format_detection import read_place_file
from pipeline.core.errors import UserError
from pipeline.sources.archives import iterate_files
from pipeline.sources.options import ImportOptions
from pipeline.text.data_files import read_data_rows
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from tests.factories.places import format_osm_xml

CORNERS = [(0, 0), (400, 0), (400, 400), (0, 400), (100, 100), (300, 100), (300, 300), (100, 300)]
NODES = {index: (x, y, {}) for index, (x, y) in enumerate(CORNERS, start=1)}


def read_path(path, **options):
    (content,) = [read_place_file(file, ImportOptions(**options)) for file in iterate_files(path)]
    return content


@pytest.fixture
def read_content(tmp_path):
    def read_from_file(content, **options):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_path(path, **options)

    return read_from_file


def test_every_osm_tag_maps_to_a_known_place_type():
    assert {row["type"] for row in read_data_rows("osm_tags.csv")} - {
        ""
    } <= PLACE_TYPES_BY_NAME.keys()


def test_a_heritage_building_does_not_take_the_type_of_its_shop():
    assert interpret_tags("shop=mall").place_type == "mall"
    assert interpret_tags("historic=building shop=mall").place_type == "building"


def test_a_node_keeps_its_facts_and_loses_invalid_ones(read_content):
    tags = {"name": "Musée", "name:en": "Museum", "tourism": "museum", "opening_hours": "24/7"}
    nodes = {
        1: (0, 0, tags | {"website": "musee.example", "wikidata": "Q1;Q2"}),
        2: (9, 9, tags | {"website": "javascript:alert(1)", "wikidata": "none"}),
        3: (9, 9, {"name": "Bench", "amenity": "bench"}),
    }
    places = read_content(gzip.compress(format_osm_xml(nodes).encode())).places
    assert places["external_id", "names", "opening_hours", "website", "wikidata_id"].rows() == [
        ("node/1", '{"en": "Museum"}', "24/7", "https://musee.example", "Q1"),
        ("node/2", '{"en": "Museum"}', "24/7", None, None),
    ]


def test_a_multipolygon_is_assembled_with_its_hole_and_pinned_inside(read_content):
    ways = {1: ([1, 2, 3], {}), 2: ([1, 4, 3], {}), 3: ([5, 6, 7, 8, 5], {})}
    relations = {9: ([1, 2, 3], {"type": "multipolygon", "leisure": "park", "name": "Parc"})}
    content = read_content(format_osm_xml(NODES, ways, relations))
    ((external_id, lat, lon, wkb),) = content.places["external_id", "lat", "lon", "geometry"].rows()
    polygon = shapely.from_wkb(wkb)
    assert (external_id, len(polygon.interiors)) == ("relation/9", 1)
    assert polygon.contains(shapely.Point(lon, lat))
    shape_area = shapely.area(shapely.from_wkb(content.shapes["geometry"])).sum()
    assert shape_area == pytest.approx(polygon.area)


def test_a_street_is_split_at_a_missing_node(read_content):
    ways = {
        1: ([1, 2, 99, 3, 4], {"highway": "residential", "oneway": "yes"}),
        2: ([5, 6], {"highway": "proposed"}),
    }
    streets = read_content(format_osm_xml(NODES, ways)).streets
    assert streets["node_ids", "oneway"].rows() == [([1, 2], "yes"), ([3, 4], "yes")]


def test_names_are_trimmed_and_a_null_name_is_missing(read_content):
    elements = [
        {
            "type": "node",
            "id": index,
            "lat": 47,
            "lon": 1,
            "tags": {"name": name, "historic": "fort"},
        }
        for index, name in enumerate([" Fort ", None], start=1)
    ]
    assert read_content(json.dumps({"elements": elements})).places["name"].to_list() == ["Fort"]


def test_overpass_elements_are_located_by_centre_or_geometry(read_content):
    line = [{"lat": 47.0, "lon": 1.0}, {"lat": 47.001, "lon": 1.0}]
    tags = {"name": "Fort", "historic": "fort"}
    elements = [
        {"type": "way", "id": 1, "center": line[0], "nodes": [7, 8], "tags": tags},
        {"type": "way", "id": 2, "geometry": line, "tags": {"highway": "path"}},
        {"type": "relation", "id": 1, "tags": tags},
    ]
    content = read_content(json.dumps({"elements": elements}))
    assert content.places["external_id", "lat"].rows() == [("way/1", 47.0)]
    assert content.streets["lat"].to_list() == [[47.0, 47.001]]
    assert content.skipped_counts == {"no coordinates": 1}


@pytest.mark.parametrize(
    "content",
    [
        "name,lat,lon,type,website\nÉglise,47.5,-1.5,church,https://a.example\n",
        "Our list\r\n\r\nType;Name ;Latitude;Lng;URL\r\nchurch;Église;47,5;-1,5;a.example\r\n",
        "name\tlat\tlon\ttype\turl\nÉglise\t47°30'N\t1°30'W\tchurch\ta.example".encode("utf-16"),
        '{"type": "Feature", "geometry": {"type": "Point", "coordinates": [-1.5, 47.5, 9]},'
        '"properties": {"Name": "Église", "type": "church", "website": "a.example"}}',
        '<gpx version="1.1"><wpt lat="47.5" lon="-1.5"><name>Église</name>'
        '<link href="https://a.example"/><type>church</type></wpt></gpx>',
    ],
    ids=["csv", "spreadsheet", "utf-16", "geojson", "gpx"],
)
def test_every_list_format_gives_the_same_record(read_content, content):
    places = read_content(content).places
    assert places["name", "lat", "lon", "type_text", "website", "is_listed", "is_osm"].rows() == [
        ("Église", 47.5, -1.5, "church", "https://a.example", True, False)
    ]


def test_unusable_rows_are_counted_by_reason(read_content):
    content = read_content("name,lat,lon\nA,1,2\nA,1,2\n,1,2\nB,,2\nC,0,0\nD, E,1,2\n")
    assert content.places["name"].to_list() == ["A"]
    assert content.skipped_counts == {
        "duplicate": 1,
        "no name": 1,
        "no valid coordinates": 2,
        "more cells than the header": 1,
    }


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "empty"),
        ("label,a,b\nA,1,2", "expected the columns name, lat and lon"),
        ('name,lat,lon\n"A,1,2\nB,1,2', "quotation marks"),
        ("name,lat,lon\nA,139,35\nB,139,36", "--swap-coordinates"),
        ('{"elements": [], "remark": "runtime error"}', "incomplete"),
        ('<osm version="0.6"><remark> runtime error </remark></osm>', "incomplete"),
        ('{"elements": [1]}', "invalid Overpass element"),
        ('{"type": "FeatureCollection", "features": [', "invalid JSON"),
        ('<osm version="0.6"><node id="1"', "invalid OpenStreetMap data"),
        ("<html></html>", "unsupported XML root"),
        (b"\xff\xd8\xff\0\0", "unsupported file format"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(read_content, content, expected_message):
    with pytest.raises(UserError, match=expected_message):
        read_content(content)


def test_geojson_from_openstreetmap_keeps_its_ids_and_credit(shared_data_directory):
    places = read_path(shared_data_directory / "places/dresden-landmarks.geojson").places
    (zwinger,) = places.filter(name="Zwinger").to_dicts()
    assert (zwinger["external_id"], zwinger["is_osm"]) == ("relation/4283218", True)
