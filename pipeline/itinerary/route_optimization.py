"""Insertion costs, and local search for the order of stops."""

from typing import NamedTuple

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.itinerary.config import WalkPlanningConfig

MIN_IMPROVEMENT_M = 1


class _Move(NamedTuple):
    improvement_m: float
    permutation: list[int]


def compute_insertion_costs(
    candidate_costs: FloatArray, leg_costs: FloatArray, is_open_ended: bool
) -> FloatArray:
    """Return the cost of inserting each candidate (column) after each stop (row).

    `candidate_costs` is stops × candidates, and `leg_costs` is between consecutive stops. The last
    stop has a row only if `is_open_ended`.
    """
    costs = candidate_costs[:-1] + candidate_costs[1:] - leg_costs[:, None]
    return np.concatenate([costs, candidate_costs[-1:]]) if is_open_ended else costs


def optimize_stop_order(
    distances: FloatArray, is_open_ended: bool, config: WalkPlanningConfig
) -> IntArray:
    """Return an order of stops that is locally optimal under 2-opt and Or-opt.

    `distances` is their matrix in metres. The first stop is fixed, and so is the last
    unless `is_open_ended`.
    """
    stop_count = len(distances)
    # Routes of equal time can differ in length, and an asymmetry could make the search cycle.
    distances = np.maximum(distances, distances.T)
    if is_open_ended:  # Append a dummy endpoint at distance 0 from every stop.
        distances = np.pad(distances, (0, 1))
    order = np.arange(len(distances))
    while len(order) > 3:
        ordered_distances = distances[order[:, None], order]
        best_move = max(
            _find_best_2opt_move(ordered_distances),
            _find_best_or_opt_move(ordered_distances, config.max_segment_length),
            key=lambda move: move.improvement_m,
        )
        if best_move.improvement_m < MIN_IMPROVEMENT_M:
            break
        order = order[best_move.permutation]
    return order[:stop_count]


def _find_best_2opt_move(distances: FloatArray) -> _Move:
    """Find the best segment to reverse. `distances` is a matrix in the current stop order."""
    leg_lengths = distances.diagonal(1)
    improvements = np.triu(
        leg_lengths[:, None] + leg_lengths - distances[:-1, :-1] - distances[1:, 1:], 2
    )
    first_leg, second_leg = divmod(int(improvements.argmax()), len(leg_lengths))
    permutation = list(range(len(distances)))
    permutation[first_leg + 1 : second_leg + 1] = permutation[second_leg:first_leg:-1]
    return _Move(improvements[first_leg, second_leg], permutation)


def _find_best_or_opt_move(distances: FloatArray, max_segment_length: int) -> _Move:
    """Find the best segment of interior stops to relocate, in either direction."""
    leg_lengths = distances.diagonal(1)
    leg_indices = np.arange(len(leg_lengths))
    is_interior = leg_indices[1:, None] + np.arange(max_segment_length) < len(leg_lengths)
    preceding_stops, extents = np.nonzero(is_interior)
    first_stops = preceding_stops + 1
    last_stops = first_stops + extents

    # Rows are segments, and columns are the legs into which they could be inserted.
    shortcut_lengths = distances[preceding_stops, last_stops + 1]
    removal_gains = leg_lengths[preceding_stops] + leg_lengths[last_stops] - shortcut_lengths
    forward_costs = distances[first_stops, :-1] + distances[last_stops, 1:]
    reversed_costs = distances[last_stops, :-1] + distances[first_stops, 1:]
    is_disjoint = (leg_indices < preceding_stops[:, None]) | (leg_indices > last_stops[:, None])
    improvements = is_disjoint * (
        removal_gains[:, None] + leg_lengths - np.minimum(forward_costs, reversed_costs)
    )

    row, target_leg = divmod(int(improvements.argmax()), len(leg_lengths))
    segment = list(range(first_stops[row], last_stops[row] + 1))
    if reversed_costs[row, target_leg] < forward_costs[row, target_leg]:
        segment.reverse()
    permutation = [stop for stop in range(len(distances)) if stop not in segment]
    position = sum(stop <= target_leg for stop in permutation)
    permutation[position:position] = segment
    return _Move(improvements[row, target_leg], permutation)
