"""The sea as a polygon. OpenStreetMap only has coastlines, with the water on their right."""

import numpy as np
lazy import shapely

from pipeline.street_map.config import StreetMapConfig

SAMPLE_OFFSET_M = 0.25


def build_sea_polygon(coastline: shapely.Geometry, config: StreetMapConfig) -> shapely.Geometry:
    """Return the area that is nearer to the right side of `coastline` than to its left.

    `coastline` is in metres. An extract cuts it anywhere, so it rarely forms rings. The Voronoi
    cells of points on either side of it need none.
    """
    spacing_m = max(config.min_coastline_spacing_m, coastline.length / config.max_coastline_samples)
    lines = shapely.get_parts(coastline.simplify(spacing_m / 8).segmentize(spacing_m))
    xy, line_indices = shapely.get_coordinates(lines, return_index=True)
    vertices = xy[:, 0] + 1j * xy[:, 1]
    steps = np.diff(vertices)
    is_segment = (np.diff(line_indices) == 0) & (steps != 0)
    starts, steps = vertices[:-1][is_segment], steps[is_segment]
    right_offsets = -1j * SAMPLE_OFFSET_M * steps / np.abs(steps)
    midpoints = starts + steps / 2
    # Overlapping sources repeat segments, and GEOS refuses duplicate points.
    sides = np.concatenate([midpoints + right_offsets, midpoints - right_offsets])
    samples, indices = np.unique(sides.round(2), return_index=True)
    extent = coastline.convex_hull.buffer(config.sea_width_m)
    points = shapely.multipoints(np.column_stack([samples.real, samples.imag]))
    cells = shapely.get_parts(shapely.voronoi_polygons(points, extend_to=extent, ordered=True))
    sea_cells = shapely.make_valid(cells[indices < len(midpoints)])
    return shapely.union_all(sea_cells).intersection(extent)
