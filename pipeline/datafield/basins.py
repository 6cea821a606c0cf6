"""The basins of attraction of a potential field's maxima, and their merge tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.core.arrays import FloatArray, IntArray, find_roots
from pipeline.datafield.potential import PotentialField
from pipeline.datafield.tiles import PADDED_TILE_SIZE, TILE_INTERIOR, GridArray

NOISE = -1
MIN_POTENTIAL = 1e-30
"""Exceeds the value that the position tag alone gives to a node with zero potential."""
POSITION_TAG_MASK = 0b1111
"""The low mantissa bits of a potential that store its node's x and y, modulo 4."""


class Basins:
    """The maxima and saddles of `field` whose potential exceeds `noise_threshold` (ξ).

    `peaks` (x, y) and `peak_potentials` describe the maxima, and `adjacent_pairs` and
    `saddle_potentials` the saddles. Both are sorted by descending potential.
    """

    def __init__(self, field: PotentialField, noise_threshold: float) -> None:
        values = field.tiles.add_halo(field.values[TILE_INTERIOR])
        self._ascent_targets = _compute_ascent_targets(field, values)
        # Ascent never leaves the nodes above the threshold, so the others are labelled on demand.
        active_nodes = np.flatnonzero(values > max(float(noise_threshold), MIN_POTENTIAL))
        active_indices = np.arange(len(active_nodes))
        self._labels = np.full(values.size, NOISE, dtype=np.int32)
        self._labels[active_nodes] = active_indices
        parents = self._labels.take(self._ascent_targets.take(active_nodes))
        roots = find_roots(parents.astype(np.int64))

        peak_indices = np.flatnonzero(roots == active_indices)
        peaks = field.refine_peaks(active_nodes[peak_indices])
        potentials = values.take(active_nodes[peak_indices]).astype(float)
        sort_order = np.lexsort((*peaks.T, -potentials))
        self.peaks, self.peak_potentials = peaks[sort_order], potentials[sort_order]

        label_by_root = np.empty(len(active_nodes), dtype=np.int32)
        label_by_root[peak_indices[sort_order]] = np.arange(len(peak_indices))
        self._labels[active_nodes] = label_by_root.take(roots)
        self.adjacent_pairs, self.saddle_potentials = self._find_saddles(
            field, values, active_nodes
        )

    def label_nodes(self, nodes: IntArray) -> IntArray:
        """Return the basin that steepest ascent reaches from each of `nodes`, or `NOISE`."""
        labels = self._labels.take(nodes).astype(np.int64)
        pending = np.flatnonzero(labels == NOISE)
        nodes = nodes[pending]
        while len(pending):
            targets = self._ascent_targets.take(nodes)
            labels[pending] = target_labels = self._labels.take(targets)
            is_ascending = (target_labels == NOISE) & (targets != nodes)
            pending, nodes = pending[is_ascending], targets[is_ascending]
        return labels

    def _find_saddles(
        self, field: PotentialField, values: GridArray, active_nodes: IntArray
    ) -> tuple[IntArray, FloatArray]:
        """Return each pair of adjacent basins and the highest potential on their boundary."""
        is_interior = np.zeros(values.shape, dtype=bool)
        is_interior[TILE_INTERIOR] = True
        nodes = active_nodes[is_interior.take(active_nodes)]
        labels, pair_keys, levels = self._labels.take(nodes), [], []
        for stride in field.strides:
            neighbor_labels = self._labels.take(nodes + stride)
            boundary = np.flatnonzero((neighbor_labels != labels) & (neighbor_labels != NOISE))
            first, second = labels[boundary].astype(np.int64), neighbor_labels[boundary]
            pair_keys.append(
                np.minimum(first, second) * len(self.peaks) + np.maximum(first, second)
            )
            boundary_nodes = nodes[boundary]
            levels.append(
                np.minimum(values.take(boundary_nodes), values.take(boundary_nodes + stride))
            )
        unique_keys, pair_codes = np.unique(np.concatenate(pair_keys), return_inverse=True)
        saddle_potentials = np.zeros(len(unique_keys), dtype=np.float32)
        np.maximum.at(saddle_potentials, pair_codes, np.concatenate(levels))
        sort_order = np.argsort(-saddle_potentials, kind="stable")
        pairs = np.column_stack(np.divmod(unique_keys[sort_order], len(self.peaks)))
        return pairs, saddle_potentials[sort_order].astype(float)


def _compute_ascent_targets(field: PotentialField, values: GridArray) -> GridArray:
    """Return the index of the highest node in each node's 3 × 3 neighbourhood.

    A halo node points to the node that it copies. The low four bits of `values` are overwritten,
    which is a relative change of at most 2e-6.
    """
    # Positive floats sort like their bit patterns. Tagging each with its position breaks ties,
    # and makes a plain maximum filter return the argmax as well.
    residues = np.arange(PADDED_TILE_SIZE, dtype=np.int32) % 4
    tagged = values.view(np.int32)
    tagged &= ~POSITION_TAG_MASK
    tagged |= (4 * residues[:, None] + residues)[..., None]
    maxima = _compute_maximum(tagged[:-2], tagged[1:-1], tagged[2:])
    maxima = _compute_maximum(maxima[:, :-2], maxima[:, 1:-1], maxima[:, 2:])
    tag_pairs = maxima & POSITION_TAG_MASK
    tag_pairs += 16 * (tagged[TILE_INTERIOR][..., :1] & POSITION_TAG_MASK)

    x, y, target_x, target_y = np.indices((4, 4, 4, 4)).reshape(4, -1)
    stride_x, stride_y = field.strides
    steps = ((target_x - x + 1) % 4 - 1) * stride_x + ((target_y - y + 1) % 4 - 1) * stride_y
    index_dtype = np.min_scalar_type(-values.size)
    nodes = np.arange(values.size, dtype=index_dtype).reshape(values.shape)
    targets = field.tiles.add_halo(nodes[TILE_INTERIOR])
    has_potential = maxima > POSITION_TAG_MASK
    targets[TILE_INTERIOR] += steps.astype(index_dtype).take(tag_pairs) * has_potential
    return targets.ravel()


@dataclass(frozen=True)
class MergeTree:
    """A hierarchy in which basin i merges into the higher basin `parents[i]` at `levels[i]`.

    A basin that never merges is its own parent, at level 0.
    """

    parents: IntArray
    levels: FloatArray

    def cut_at_level(self, level: float = 0.0) -> IntArray:
        """Return each basin's root after all merges above the potential `level`."""
        return find_roots(np.where(self.levels > level, self.parents, np.arange(len(self.parents))))


def build_merge_tree(
    basins: Basins, should_merge: Callable[[int, int, float], bool] | None = None
) -> MergeTree:
    """Merge `basins` by union-find over their saddles, in order of descending potential.

    A merge is skipped if `should_merge(higher_root, lower_root, saddle_potential)` is false.
    """
    parents, levels = list(range(len(basins.peaks))), [0.0] * len(basins.peaks)
    compressed_parents = parents.copy()

    def find_root(basin: int) -> int:
        while (parent := compressed_parents[basin]) != basin:
            compressed_parents[basin] = compressed_parents[parent]
            basin = parent
        return basin

    saddles = zip(*basins.adjacent_pairs.T.tolist(), basins.saddle_potentials.tolist(), strict=True)
    for first, second, potential in saddles:
        higher, lower = find_root(first), find_root(second)
        if higher > lower:
            higher, lower = lower, higher
        if higher != lower and (should_merge is None or should_merge(higher, lower, potential)):
            compressed_parents[lower] = parents[lower] = higher
            levels[lower] = potential
    return MergeTree(np.array(parents, dtype=np.int64), np.array(levels))


def _compute_maximum(
    first: NDArray[np.int32], second: NDArray[np.int32], third: NDArray[np.int32]
) -> NDArray[np.int32]:
    maximum = np.maximum(first, second)
    np.maximum(maximum, third, out=maximum)
    return maximum
