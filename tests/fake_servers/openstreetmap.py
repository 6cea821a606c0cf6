"""Fakes of BBBike's and Geofabrik's download servers, and of the Overpass API."""

import hashlib
import re

import shapely

from tests.fake_servers import FakeServer, RawResponse

BBBIKE_INDEX = """# City : Real Name : pref. language : local language : area : coord : population
Gent:de!Gent,en!Ghent::nl:eu:3.504 50.938 3.903 51.208:223000::
Swapped:::nl:eu:3.434 51.102 3.029 51.368 :117000::
Unpublished:::nl:eu:4.171 51.00 4.668 51.388:461000::
"""
GEOFABRIK_BOXES = {"europe": (-20, 30, 40, 70), "europe/belgium": (2.5, 49.4, 6.5, 51.6)}


class FakeExtractServer(FakeServer):
    """Serves both indexes, and `content` as every extract but BBBike's `Unpublished`.

    Geofabrik's files redirect to a dated name and have a checksum. `paths` records each request
    with its range. The next transfer stops after `interrupt_after_bytes`, if that is set.
    """

    def __init__(self, content):
        super().__init__()
        self.content = content
        self.checksum = hashlib.md5(content).hexdigest()
        self.interrupt_after_bytes = None
        self.paths = []

    @property
    def environment(self):
        return {
            "WANDERLENS_BBBIKE_URL": f"{self.url}/bbbike",
            "WANDERLENS_BBBIKE_INDEX_URL": f"{self.url}/cities.csv",
            "WANDERLENS_GEOFABRIK_INDEX_URL": f"{self.url}/index-v1.json",
        }

    def handle_request(self, request, query):
        path, byte_range = request.path.removeprefix("/api/"), request.headers["Range"]
        self.paths.append(f"{path} {byte_range}" if byte_range else path)
        if path == "cities.csv":
            return RawResponse(body=BBBIKE_INDEX.encode())
        if path == "index-v1.json":
            return {"features": [self._format_region(*item) for item in GEOFABRIK_BOXES.items()]}
        if "-latest" in path:
            return RawResponse(302, headers={"Location": request.path.replace("latest", "270101")})
        if path.endswith("-270101.osm.pbf.md5"):
            return RawResponse(body=f"{self.checksum}  extract.osm.pbf\n".encode())
        if "Unpublished" in path or not path.endswith(".osm.pbf"):
            return RawResponse(404)
        if byte_range:
            return RawResponse(206, self.content[int(re.search(r"\d+", byte_range)[0]) :])
        body, self.interrupt_after_bytes = self.content[: self.interrupt_after_bytes], None
        return RawResponse(body=body, headers={"Content-Length": len(self.content)})

    def _format_region(self, region_id, box):
        return {
            "properties": {
                "id": region_id,
                "urls": {"pbf": f"{self.url}/{region_id}-latest.osm.pbf"},
            },
            "geometry": shapely.geometry.mapping(shapely.box(*box)),
        }


class FakeOverpassServer(FakeServer):
    """Returns the `nodes` in a query's box. It times out midway above `max_node_count`."""

    def __init__(self, nodes, max_node_count):
        super().__init__()
        self._nodes = nodes
        self.max_node_count = max_node_count

    def handle_request(self, request, query):
        if request.command != "POST" or not request.headers["User-Agent"].startswith("Wanderlens"):
            return RawResponse(406)
        box = re.search(r"\[bbox:(.*?)\]", query["data"])[1]
        south, west, north, east = map(float, box.split(","))
        nodes = [
            node
            for node in self._nodes
            if south <= node["lat"] <= north and west <= node["lon"] <= east
        ]
        if len(nodes) > self.max_node_count:
            return {"elements": nodes[:1], "remark": "runtime error: Query timed out"}
        return {"elements": nodes}
