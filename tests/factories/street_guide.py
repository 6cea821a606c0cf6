"""A built guide of one small destination that has OpenStreetMap streets."""

from tests.factories.captions import NANTES
from tests.factories.destinations import build_guide_from_rows, make_destination_rows
from tests.factories.places import format_osm_xml
from tests.helpers.cli import run_cli

CENTRE = NANTES.lat, NANTES.lon


def build_street_guide(data_directory):
    """Build Nantes with a street along its three sights, and another one 8 km to the east."""
    points = [(20, -200), (20, 1200), (8000, 0), (8000, 100)]
    nodes = {node_id: (x, y, {}) for node_id, (x, y) in enumerate(points, 1)}
    ways = {
        1: ([1, 2], {"highway": "primary", "name": "Rue Haute"}),
        2: ([3, 4], {"highway": "residential"}),
    }
    osm_path = data_directory.parent / f"{data_directory.name}.osm"
    osm_path.write_text(format_osm_xml(nodes, ways), encoding="utf-8")
    run_cli(data_directory, "places", "import", osm_path)
    build_guide_from_rows(data_directory, make_destination_rows(CENTRE))
