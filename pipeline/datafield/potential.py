"""The potential of Eq. 3, φ(x) = Σ mᵢ exp(-(|x - xᵢ| / σ)²), on a grid, in linear time.

The masses are binned linearly onto a sparse grid and convolved with a separable Gaussian kernel.
"""

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.datafield.tiles import PADDED_TILE_SIZE, TILE_SIZE, GridArray, SparseTileGrid

NODES_PER_SIGMA = 2
KERNEL_RADIUS_NODES = 5
"""The kernel is truncated here; the next node would have a weight of 1e-4."""
BINNING_VARIANCE = 1 / 3
"""The mean increase of σ² that linear binning causes, in squared nodes."""
BINNING_BATCH_SIZE = 1 << 14
"""Points per batch, chosen so that the temporary arrays fit in the CPU cache."""


def _build_kernel_matrix() -> GridArray:
    """Return the matrix that convolves one axis of a padded tile, corrected for binning."""
    output_nodes = np.arange(-KERNEL_RADIUS_NODES, PADDED_TILE_SIZE + KERNEL_RADIUS_NODES)
    offsets = output_nodes[:, None] - np.arange(PADDED_TILE_SIZE)
    sigma_squared = NODES_PER_SIGMA**2 - BINNING_VARIANCE
    weights = np.exp(-(offsets**2) / sigma_squared) * NODES_PER_SIGMA / np.sqrt(sigma_squared)
    return np.where(abs(offsets) <= KERNEL_RADIUS_NODES, weights, 0).astype(np.float32)


KERNEL_MATRIX = _build_kernel_matrix()


class PotentialField:
    """The potential of `points` (n, 2) with `masses`, at grid nodes that are `sigma` / 2 apart.

    `values` has a one-node halo around each tile. A node index refers to the flattened `values`;
    `nearest_nodes` holds the one nearest to each point.
    """

    def __init__(self, points: FloatArray, masses: FloatArray, sigma: float) -> None:
        self.node_spacing = sigma / NODES_PER_SIGMA
        node_x, self._offsets_x = self._snap_to_nodes(points[:, 0])
        node_y, self._offsets_y = self._snap_to_nodes(points[:, 1])
        self.tiles = SparseTileGrid(node_x, node_y)
        stride_x, stride_y = self.strides
        self.nearest_nodes = (
            ((node_x & TILE_SIZE - 1) + 1) * stride_x
            + ((node_y & TILE_SIZE - 1) + 1) * stride_y
            + self.tiles.tile_indices
        )
        convolved_x = KERNEL_MATRIX @ self._bin_masses(masses).reshape(PADDED_TILE_SIZE, -1)
        convolved = KERNEL_MATRIX @ convolved_x.reshape(len(KERNEL_MATRIX), PADDED_TILE_SIZE, -1)
        self.values = self.tiles.add_overlaps(convolved, halo_width=1)

    @property
    def strides(self) -> tuple[int, int]:
        """The differences in node index between neighbours along x and along y."""
        return PADDED_TILE_SIZE * self.tiles.count, self.tiles.count

    def interpolate_at_points(self, selection: slice = slice(None)) -> FloatArray:
        """Interpolate the potential biquadratically at a `selection` of the field's points."""
        steps_x, steps_y = (np.arange(-1, 2)[:, None] * stride for stride in self.strides)
        stencils = self.values.take(self.nearest_nodes[selection] + steps_x[:, None] + steps_y)
        weights_x, weights_y = (
            np.stack([offset * (offset - 1) / 2, 1 - offset * offset, offset * (offset + 1) / 2])
            for offset in (self._offsets_x[selection], self._offsets_y[selection])
        )
        potentials = np.einsum("ijn,in,jn->n", stencils, weights_x, weights_y)
        return np.asarray(potentials.clip(0), dtype=float)

    def refine_peaks(self, nodes: IntArray) -> FloatArray:
        """Return the sub-grid (x, y) of the maxima at `nodes`, from a parabola through log φ."""
        x, y, tile = np.unravel_index(nodes, self.values.shape)
        tile_origins = np.stack([self.tiles.x[tile], self.tiles.y[tile]]) * TILE_SIZE
        peaks = tile_origins + np.stack([x, y]) - 1.0
        for axis, stride in zip(peaks, self.strides, strict=True):
            stencils = self.values.take(nodes + np.array([[-stride], [0], [stride]]))
            before, centre, after = np.log(np.maximum(stencils, np.finfo(np.float32).tiny))
            curvature = np.maximum(2 * (2 * centre - before - after), 1e-6)
            axis += np.clip((after - before) / curvature, -1, 1)
        return np.asarray(peaks.T * self.node_spacing)

    def _snap_to_nodes(self, coordinates: FloatArray) -> tuple[IntArray, GridArray]:
        """Return the nearest node along one axis, and the offset from it in nodes."""
        scaled = coordinates / self.node_spacing
        nodes = np.rint(scaled)
        scaled -= nodes
        return nodes.astype(np.int64), scaled.astype(np.float32)

    def _bin_masses(self, masses: FloatArray) -> GridArray:
        """Split each mass bilinearly among its four nodes, which preserves its centroid."""
        binned = np.zeros(PADDED_TILE_SIZE**2 * self.tiles.count, dtype=np.float32)
        stride_x, stride_y = self.strides
        for start in range(0, len(masses), BINNING_BATCH_SIZE):
            batch = slice(start, start + BINNING_BATCH_SIZE)
            nearest, mass = self.nearest_nodes[batch], masses[batch].astype(np.float32)
            offset_x, offset_y = self._offsets_x[batch], self._offsets_y[batch]
            step_x = np.sign(offset_x).astype(np.int64) * stride_x
            step_y = np.sign(offset_y).astype(np.int64) * stride_y
            mass_x = mass * abs(offset_x)
            for nodes, column_mass in ((nearest, mass - mass_x), (nearest + step_x, mass_x)):
                mass_y = column_mass * abs(offset_y)
                np.add.at(binned, nodes, column_mass - mass_y)
                np.add.at(binned, nodes + step_y, mass_y)
        return binned


def build_field_for_queries(
    queries: FloatArray, points: FloatArray, masses: FloatArray, sigma: float
) -> PotentialField:
    """Build the field of `points` on a grid that also covers `queries`.

    The queries are the first points of the result, and have zero mass.
    """
    all_masses = np.append(np.zeros(len(queries)), masses)
    return PotentialField(np.vstack([queries, points]), all_masses, sigma)


def compute_potentials(
    queries: FloatArray, points: FloatArray, masses: FloatArray, sigma: float
) -> FloatArray:
    """Evaluate Eq. 3 at `queries` for `points` with `masses`. `sigma` has the points' unit."""
    field = build_field_for_queries(queries, points, masses, sigma)
    return field.interpolate_at_points(slice(len(queries)))
