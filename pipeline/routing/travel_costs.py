"""The one interface to travel times, distances and paths. Points are x + iy in metres."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from pipeline.core.arrays import BoolArray, ComplexArray, FloatArray
from pipeline.core.model_serialization import SerializableModel
from pipeline.routing.config import ModeConfig, TravelConfig
from pipeline.routing.detours import RegionDetours
from pipeline.routing.network import StreetNetwork, decode_weights

type TravelMode = Literal["walk", "drive"]
type LegMode = Literal["walk", "drive", "transfer"]

RING_VERTEX_COUNT = 48
RING_SAMPLE_COUNT = 40


@dataclass(frozen=True, eq=False)
class CostMatrix:
    """The costs from each origin (row) to each target (column)."""

    minutes: FloatArray
    metres: FloatArray
    is_routed: BoolArray
    """False for an estimate from the straight line."""
    is_walked: BoolArray
    """False for a drive on a trip by car, and for a transfer on a trip on foot."""

    def get_leg(self, row: int, column: int, mode: TravelMode) -> Leg:
        """Return one cell as a leg with no path. `mode` is that of the trip."""
        cell = row, column
        riding_mode: LegMode = "drive" if mode == "drive" else "transfer"
        return Leg(
            "walk" if self.is_walked[cell] else riding_mode,
            round(self.metres[cell]),
            float(self.minutes[cell]),
            bool(self.is_routed[cell]),
        )


@dataclass(frozen=True)
class Leg:
    """The journey between two points."""

    mode: LegMode = "walk"
    metres: int = 0
    minutes: float = 0
    is_routed: bool = False
    path: tuple[complex, ...] = ()
    """Along streets if `is_routed`, else the two ends. Empty for a transfer."""


@dataclass(frozen=True, eq=False)
class Ring:
    """The boundary of the area within `minutes` on foot."""

    minutes: int
    outline: ComplexArray
    is_routed: bool
    """Whether streets determine most of it."""


@dataclass(frozen=True, eq=False)
class TravelCosts(SerializableModel):
    """The travel costs of one destination. Without networks, every cost is an estimate."""

    walking_network: StreetNetwork | None = None
    driving_network: StreetNetwork | None = None
    detours: RegionDetours | None = None
    config: TravelConfig = TravelConfig()

    def compute_matrix(
        self, origins: ComplexArray, targets: ComplexArray, mode: TravelMode = "walk"
    ) -> CostMatrix:
        """Return the costs from `origins` to `targets` on a trip in `mode`."""
        config = self.config
        walking = self._compute_mode_costs(origins, targets, "walk")
        if mode == "walk":
            max_walk_m = config.max_walk_m
            # A transfer is at least as long as the detour that rules out walking.
            minutes = _estimate_minutes(walking.metres, config.transfer)
            riding = CostMatrix(minutes, walking.metres, *np.zeros((2, *minutes.shape), bool))
        else:
            max_walk_m = config.max_walk_from_car_m
            riding = self._compute_mode_costs(origins, targets, "drive")
        is_walked = walking.metres <= max_walk_m
        return CostMatrix(
            minutes=np.where(is_walked, walking.minutes, riding.minutes),
            metres=np.where(is_walked, walking.metres, riding.metres),
            is_routed=np.where(is_walked, walking.is_routed, riding.is_routed),
            is_walked=is_walked,
        )

    def find_legs(self, points: Sequence[complex], mode: TravelMode = "walk") -> list[Leg]:
        """Return the leg between each two consecutive `points` on a trip in `mode`."""
        coordinates = np.array(points, np.complex128)
        costs = self.compute_matrix(coordinates[:-1], coordinates[1:], mode)
        legs = []
        for index, (origin, target) in enumerate(pairwise(coordinates.tolist())):
            leg = costs.get_leg(index, index, mode)
            path: tuple[complex, ...] = () if leg.mode == "transfer" else (origin, target)
            if leg.is_routed and (network := self._get_network(leg.mode)):
                (start, end), _ = network.snap_points(np.array(path))
                path = (origin, *network.find_path(start, end, leg.minutes).tolist(), target)
            legs.append(replace(leg, path=path))
        return legs

    def compute_rings(self, centre: complex, durations_minutes: Sequence[int]) -> list[Ring]:
        """Return how far one can walk from `centre` in each direction in `durations_minutes`."""
        max_radius_m = max(durations_minutes) * self.config.walk.speed_m_per_minute
        radii_m = max_radius_m * np.linspace(0, 1, RING_SAMPLE_COUNT) ** 2
        directions = np.exp(2j * np.pi * np.arange(RING_VERTEX_COUNT) / RING_VERTEX_COUNT)
        samples = centre + directions[:, None] * radii_m
        costs = self._compute_mode_costs(np.array([centre]), samples.ravel(), "walk")
        # The running minimum from outside lets a ring pass an obstacle such as a closed block.
        outside_in = costs.minutes.reshape(samples.shape)[:, ::-1]
        ray_minutes = np.minimum.accumulate(outside_in, axis=1)[:, ::-1]
        reach_m = np.array([np.interp(durations_minutes, ray, radii_m) for ray in ray_minutes])
        reach_m = (np.roll(reach_m, 1, axis=0) + reach_m + np.roll(reach_m, -1, axis=0)) / 3
        is_routed = costs.is_routed.reshape(samples.shape)
        return [
            Ring(
                minutes,
                centre + directions * ring_radii_m,
                bool(
                    is_routed[
                        np.arange(RING_VERTEX_COUNT), radii_m.searchsorted(0.99 * ring_radii_m)
                    ].mean()
                    > 0.5
                ),
            )
            for minutes, ring_radii_m in zip(durations_minutes, reach_m.T, strict=True)
        ]

    def _get_network(self, mode: LegMode) -> StreetNetwork | None:
        return self.walking_network if mode == "walk" else self.driving_network

    def _compute_mode_costs(
        self, origins: ComplexArray, targets: ComplexArray, mode: TravelMode
    ) -> CostMatrix:
        """Return the costs if every leg uses `mode`, routed where the network allows."""
        config = self.config.walk if mode == "walk" else self.config.drive
        metres = config.circuity_factor * np.abs(origins[:, None] - targets)
        if self.detours:
            metres *= self.detours.compute_factors(origins, targets)
        minutes = _estimate_minutes(metres, config)
        is_routed = np.zeros(metres.shape, bool)
        if network := self._get_network(mode):
            origin_nodes, origin_gaps_m = network.snap_points(origins)
            target_nodes, target_gaps_m = network.snap_points(targets)
            max_minutes = get_search_limit_minutes(mode, self.config)
            weights = network.compute_weights(origin_nodes, target_nodes, max_minutes)
            route_minutes, route_metres = decode_weights(weights)
            # The gaps between the points and the network are covered on foot in either mode.
            gaps_m = np.maximum(origin_gaps_m[:, None] - self.config.sight_radius_m, 0)
            gaps_m = gaps_m + np.maximum(target_gaps_m - self.config.sight_radius_m, 0)
            route_metres += gaps_m
            route_minutes += gaps_m / self.config.walk.speed_m_per_minute + config.overhead_minutes
            is_routed = (
                np.isfinite(weights)
                & (np.maximum(origin_gaps_m[:, None], target_gaps_m) <= config.max_snap_distance_m)
                & (route_metres <= network.max_detour_factor * metres + config.max_snap_distance_m)
                & (origin_nodes[:, None] != target_nodes)
            )
            metres = np.where(is_routed, route_metres, metres)
            minutes = np.where(is_routed, route_minutes, minutes)
        return CostMatrix(minutes, metres, is_routed, np.full(metres.shape, mode == "walk"))


def get_search_limit_minutes(mode: TravelMode, config: TravelConfig) -> float:
    """Return the time at which a search in `mode` stops, so that its cost is local on foot.

    The limit exceeds the longest walk, so that a long detour is known to require a transfer.
    """
    max_walk_minutes = config.max_walk_m / config.walk.speed_m_per_minute
    return 2 * max_walk_minutes if mode == "walk" else np.inf


def _estimate_minutes(metres: FloatArray, config: ModeConfig) -> FloatArray:
    return config.overhead_minutes + metres / config.speed_m_per_minute
