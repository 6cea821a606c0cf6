"""Catalog records and OpenStreetMap files for tests, in metres from the centre of Nantes."""

from xml.sax.saxutils import quoteattr

import polars as pl
import shapely

from pipeline.catalog.readers.records import build_place_table, convert_geometry
from pipeline.core.catalog_schema import DETAILED_PLACE_SCHEMA
from tests.factories.captions import NANTES


def convert_to_lon_lat(x, y):
    lat, lon = NANTES.projection.to_degrees([x, y])
    return round(float(lon), 7), round(float(lat), 7)


def make_place(name, x, tags=None, y=0, radius_m=0, **fields):
    """Return a record from OpenStreetMap if it has `tags`, and else from an operator's list."""
    geometry = shapely.Point(convert_to_lon_lat(x, y))
    if radius_m:
        corners = (convert_to_lon_lat(x + offset, y + offset) for offset in (-radius_m, radius_m))
        geometry = shapely.box(*(value for corner in corners for value in corner))
    external_id = f"{'list' if tags is None else 'way'}/{name} {x}"
    source = {"tags": tags, "is_osm": tags is not None, "is_listed": tags is None}
    return {
        "external_id": external_id,
        "name": name,
        **source,
        **convert_geometry(geometry),
    } | fields


def make_place_table(*records):
    details = pl.DataFrame(
        [{"is_local": True} | record for record in records], DETAILED_PLACE_SCHEMA
    )
    return details.with_columns(*build_place_table(records))


def format_osm_xml(nodes, ways=None, relations=None):
    """Format dicts by id of (x, y, tags), of (node ids, tags) and of (way ids, tags)."""

    def format_tags(tags):
        return "".join(
            f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items()
        )

    elements = []
    for way_id, (node_ids, tags) in (ways or {}).items():  # Overpass also writes ways first.
        references = "".join(f'<nd ref="{node_id}"/>' for node_id in node_ids)
        elements.append(f'<way id="{way_id}">{references}{format_tags(tags)}</way>')
    for node_id, (x, y, tags) in nodes.items():
        lon, lat = convert_to_lon_lat(x, y)
        elements.append(f'<node id="{node_id}" lat="{lat}" lon="{lon}">{format_tags(tags)}</node>')
    for relation_id, (way_ids, tags) in (relations or {}).items():
        members = "".join(f'<member type="way" ref="{way_id}" role=""/>' for way_id in way_ids)
        elements.append(f'<relation id="{relation_id}">{members}{format_tags(tags)}</relation>')
    return f'<?xml version="1.0"?>\n<osm version="0.6">{"\n".join(elements)}</osm>'
