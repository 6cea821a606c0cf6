"""Paths across pedestrian areas, of which OpenStreetMap maps only the outline."""

import numpy as np
import polars as pl
lazy import shapely


def add_square_crossings(ways: pl.DataFrame, max_entrance_count: int) -> pl.DataFrame:
    """Append a straight way between each two mutually visible entrances of an area in `ways`.

    An entrance is a node that the outline shares with another way. An area with more than
    `max_entrance_count` of them uses an evenly spaced sample.
    """
    node_ids = pl.col("node_ids")
    is_closed = (node_ids.list.first() == node_ids.list.last()) & (node_ids.list.len() > 4)
    areas = ways.filter(pl.col("area") == "yes", is_closed)
    if areas.is_empty():
        return ways
    way_nodes = ways["node_ids"].list.unique().explode()
    shared_ids = set(way_nodes.filter(way_nodes.is_duplicated()))
    area_indices, id_pairs, coordinate_pairs = [], [], []
    for index, (ids, lat, lon) in enumerate(areas.select("node_ids", "lat", "lon").iter_rows()):
        entrances = np.flatnonzero([node_id in shared_ids for node_id in ids[:-1]])
        entrances = entrances[:: -(-len(entrances) // max_entrance_count) or 1]
        pairs = entrances[np.stack(np.triu_indices(len(entrances), 1), axis=1)]
        outline = np.c_[lat, lon]
        area = shapely.make_valid(shapely.Polygon(outline))
        pairs = pairs[shapely.covers(area, shapely.linestrings(outline[pairs]))]
        area_indices += [index] * len(pairs)
        id_pairs.append(np.array(ids)[pairs])
        coordinate_pairs.append(outline[pairs])
    coordinates = np.concatenate(coordinate_pairs)
    columns = {
        "node_ids": np.concatenate(id_pairs),
        "lat": coordinates[..., 0],
        "lon": coordinates[..., 1],
    }
    crossings = areas[area_indices].with_columns(
        pl.Series(name, values).cast(ways.schema[name]) for name, values in columns.items()
    )
    return pl.concat([ways, crossings])
