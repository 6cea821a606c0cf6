"""Exports of the guide, for the `export` command and the download links."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.core.geo import LocalProjection
from pipeline.sights.models import Role
from wanderlens.services import export_formats
from wanderlens.services.prerequisites import resolve_slug
from wanderlens.store import export_queries, similarity
from wanderlens.store.credits import has_osm_data
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection
lazy from wanderlens.services.research import TABLE_SCHEMAS, iterate_research_tables

LIST_SEPARATOR = "; "
VECTOR_COLUMNS = ("destination", "system", "tag", "label", "weight")
SIMILARITY_COLUMNS = ("destination", "system", "rank", "other", "score", "shared_tags")


@dataclass(frozen=True)
class GuideExporter:
    """Generates the export files of the destination `slug`, or of all if it is None."""

    db: Connection
    simulated: bool
    slug: str | None = None

    def generate_file(self, export_name: str, file_format: str) -> Iterator[str]:
        """Return the file's text in chunks. `EXPORT_FORMATS` lists the valid arguments."""
        title = export_formats.format_export_title("Wanderlens landmarks", self.simulated)
        credit_osm = has_osm_data(self.db)
        rows: Iterable[Iterable[object]]
        match export_name, file_format:
            case "landmarks", "geojson":
                return export_formats.generate_geojson(title, self._iterate_features(), credit_osm)
            case "landmarks", "gpx":
                return export_formats.generate_gpx(title, self._iterate_waypoints(), (), credit_osm)
            case "landmarks", "csv":
                landmarks = export_queries.iterate_landmarks(self.db, self.slug)
                notice = {"attribution": export_formats.OSM_NOTICE} if credit_osm else {}
                rows = ((properties | notice).values() for properties, _ in landmarks)
                columns = [*export_queries.LANDMARK_COLUMNS, *notice]
                return _generate_csv(columns, rows, self.simulated)
            case "tags", "csv":
                rows = export_queries.iterate_tag_rows(self.db, self.slug)
                return _generate_csv(export_queries.TAG_COLUMNS, rows, self.simulated)
            case "vectors", "csv":
                rows = similarity.iterate_vector_rows(self.db, self.slug)
                return _generate_csv(VECTOR_COLUMNS, rows, self.simulated)
            case "similarities", "csv":
                rows = similarity.iterate_similarity_rows(self.db, self.slug)
                return _generate_csv(SIMILARITY_COLUMNS, rows, self.simulated)
        raise ValueError(f"Unsupported export: {export_name!r} as {file_format!r}")

    def _iterate_features(self) -> Iterator[dict[str, Any]]:
        for landmark, outline in export_queries.iterate_landmarks(self.db, self.slug):
            ring = _convert_to_ring(outline, landmark["lon"])
            properties = {name: _flatten_value(value) for name, value in landmark.items()}
            yield {
                "type": "Feature",
                "geometry": {"type": "Polygon", "coordinates": [ring]},
                "properties": properties | {"simulated": self.simulated},
            }

    def _iterate_waypoints(self) -> Iterator[export_formats.Waypoint]:
        for landmark, _ in export_queries.iterate_landmarks(self.db, self.slug):
            if landmark["role"] != Role.SIGHT:
                continue
            note = landmark["description"] or ""
            if count := landmark["photographers"]:
                note = f"{count} photographers. {note or _flatten_value(landmark['tags'])}"
            yield export_formats.Waypoint(landmark["name"], landmark["lat"], landmark["lon"], note)


def export_guide(
    collection: Collection, export_name: str, file_format: str, slug: str | None
) -> Iterator[str]:
    """Yield the text of an export of the non-empty guide of `collection`, from one snapshot.

    Export the destination that `slug` leads to, or all if it is None. Raise `UserError` if `slug`
    is unknown.
    """
    with collection.guide.open_read_transaction() as db:
        current_slug = resolve_slug(db, slug) if slug else None
        exporter = GuideExporter(db, collection.simulated, current_slug)
        yield from exporter.generate_file(export_name, file_format)


def export_private_table(
    collection: Collection, export_name: str, slug: str | None
) -> Iterator[str]:
    """Return the CSV text of the unmasked table `export_name`, for `slug` or for all if None."""
    tables = iterate_research_tables(collection, export_name, slug)
    rows = (row for table in tables for row in table.iter_rows())
    columns = ["destination", *TABLE_SCHEMAS[export_name]]
    return _generate_csv(columns, rows, collection.simulated)


def _generate_csv(
    columns: Sequence[str], rows: Iterable[Iterable[object]], simulated: bool
) -> Iterator[str]:
    flagged_rows = ([*map(_flatten_value, row), simulated] for row in rows)
    return export_formats.generate_csv([*columns, "simulated"], flagged_rows)


def _flatten_value(value: object) -> object:
    return LIST_SEPARATOR.join(value) if isinstance(value, list) else value


def _convert_to_ring(outline: export_queries.Outline, centre_lon: float) -> list[list[float]]:
    """Convert [lat, lon] vertices to a GeoJSON ring: closed, anticlockwise and [lon, lat].

    Longitudes are unwrapped around `centre_lon`, so the ring is continuous at the antimeridian.
    """
    lat, lon = np.array([*outline, outline[0]]).T
    lon = LocalProjection(0, centre_lon).unwrap_longitude(lon).round(5)
    ring: list[list[float]] = np.column_stack([lon, lat]).tolist()
    is_clockwise = np.trapezoid(lat, lon) > 0
    return ring[::-1] if is_clockwise else ring
