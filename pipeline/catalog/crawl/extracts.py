"""The OpenStreetMap extracts that BBBike and Geofabrik publish, and the choice among them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urljoin

import shapely
import shapely.affinity
import shapely.errors

from pipeline.core.errors import UserError
from pipeline.sources.crawl.areas import Area

ATTRIBUTION = "Places and streets are © OpenStreetMap contributors, under the ODbL."
MAX_INDEX_BYTES = 50_000_000  # Geofabrik's has 4 MB.
# A row of cities.csv: the name, four other fields, and "west south east north".
BBBIKE_ROW_PATTERN = re.compile(
    r"^(\w+)(?::[^:\n]*){4}:" + r" *(-?\d+(?:\.\d+)?)\b" * 4 + " *(?::|$)", re.MULTILINE
)


@dataclass(frozen=True)
class Extract:
    """A downloadable `.osm.pbf` file."""

    provider: str
    name: str
    url: str
    outline: shapely.Geometry
    """The region that it covers, as (longitude, latitude) in degrees."""

    @property
    def filename(self) -> str:
        """The name of the local copy. `name` is outside text, so only safe characters are kept."""
        return re.sub(r"[^a-z0-9]+", "-", f"{self.provider} {self.name}".lower()) + ".osm.pbf"


def parse_bbbike_index(content: bytes, base_url: str) -> list[Extract]:
    """Parse BBBike's list of cities, whose directories are under `base_url`."""
    extracts = []
    for name, *edges in BBBIKE_ROW_PATTERN.findall(content.decode(errors="replace")):
        west, south, east, north = map(float, edges)
        box = shapely.box(min(west, east), south, max(west, east), north)  # Some rows swap them.
        url = f"{base_url.rstrip('/')}/{name}/{name}.osm.pbf"
        extracts.append(Extract("BBBike", name, url, box))
    if not extracts:
        raise UserError("BBBike's index lists no city; check WANDERLENS_BBBIKE_INDEX_URL.")
    return extracts


def parse_geofabrik_index(content: bytes, index_url: str) -> list[Extract]:
    """Parse Geofabrik's GeoJSON index, which was downloaded from `index_url`."""
    try:
        return [
            Extract(
                "Geofabrik",
                feature["properties"]["id"],
                urljoin(index_url, feature["properties"]["urls"]["pbf"]),
                shapely.make_valid(shapely.geometry.shape(feature["geometry"])),
            )
            for feature in json.loads(content)["features"]
            if "pbf" in feature["properties"].get("urls", {})
        ]
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        shapely.errors.ShapelyError,
    ) as error:
        raise UserError(
            f"Geofabrik's index is invalid ({type(error).__name__}); check "
            "WANDERLENS_GEOFABRIK_INDEX_URL."
        ) from error


def find_covering_extracts(extracts: Iterable[Extract], area: Area) -> list[Extract]:
    """Return the `extracts` whose outline contains all of `area`, smallest first."""
    outline = shapely.union_all(
        [shapely.box(box.west, box.south, box.east, box.north) for box in area.boxes]
    )
    if area.circle and len(area.boxes) == 1:
        (box,) = area.boxes
        radii = (box.east - box.west) / 2, (box.north - box.south) / 2
        outline = shapely.affinity.scale(outline.centroid.buffer(1), *radii)
    covering_extracts = (extract for extract in extracts if extract.outline.covers(outline))
    return sorted(covering_extracts, key=lambda extract: extract.outline.area)
