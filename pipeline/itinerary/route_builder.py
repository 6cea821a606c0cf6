"""Greedy route construction under a time budget."""

from dataclasses import dataclass

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.itinerary.config import WalkPlanningConfig
from pipeline.itinerary.landmark_costs import LandmarkCosts
from pipeline.itinerary.route_optimization import compute_insertion_costs, optimize_stop_order


@dataclass(eq=False)
class RouteBuilder:
    costs: LandmarkCosts
    stay_minutes: IntArray
    """Of every landmark, by rank."""
    route: list[int]
    """Landmark ranks in visiting order."""
    is_open_ended: bool
    budget_minutes: float
    config: WalkPlanningConfig

    @property
    def leg_minutes(self) -> FloatArray:
        return self.costs.get_minutes(self.route)[:, self.route].diagonal(1)

    @property
    def total_minutes(self) -> float:
        return float(self.leg_minutes.sum() + self.stay_minutes[list(set(self.route))].sum())

    @property
    def remaining_minutes(self) -> float:
        return self.budget_minutes - self.total_minutes

    def insert_stops(
        self,
        candidates: IntArray,
        scores: FloatArray,
        max_stop_count: int,
        detour_penalty_per_minute: float,
        reserve_minutes: float,
        max_detour_minutes: float = np.inf,
    ) -> None:
        """Insert `candidates` until the route has `max_stop_count` stops or none fits the budget.

        Each step takes the highest of `scores` minus the detour penalty, at its cheapest position.
        An insertion must leave `reserve_minutes` for each stop that is still missing, and add at
        most `max_detour_minutes` of travel.
        """
        stay_minutes = self.stay_minutes[candidates]
        scores = scores.copy()
        is_optimized = True
        while len(self.route) < max_stop_count:
            travel_minutes = self.costs.get_minutes(self.route)[:, candidates]
            costs = compute_insertion_costs(travel_minutes, self.leg_minutes, self.is_open_ended)
            detour_minutes = costs.min(axis=0)
            missing_count = max_stop_count - len(self.route) - 1
            available_minutes = self.remaining_minutes - reserve_minutes * missing_count
            utilities = np.where(
                detour_minutes <= np.minimum(available_minutes - stay_minutes, max_detour_minutes),
                scores - detour_penalty_per_minute * detour_minutes,
                -np.inf,
            )
            if utilities.max(initial=-np.inf) > -np.inf:
                best_index = utilities.argmax()
                self.route.insert(costs[:, best_index].argmin() + 1, int(candidates[best_index]))
                scores[best_index] = -np.inf
                is_optimized = False
            elif is_optimized:
                return
            else:  # A shorter order may free enough time for another stop.
                self._optimize_order()
                is_optimized = True
        if not is_optimized:
            self._optimize_order()

    def _optimize_order(self) -> None:
        distances_m = self.costs.get_metres(self.route)[:, self.route]
        order = optimize_stop_order(distances_m, self.is_open_ended, self.config)
        self.route = [self.route[position] for position in order]
