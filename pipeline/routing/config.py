"""Tunable parameters of street networks and travel costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NetworkConfig:
    """The conversion of ways to a graph."""

    vertex_spacing_m: float = 12
    """Longer segments are subdivided, so that a landmark can join a street between its nodes."""
    max_edge_length_m: float = 150
    """Spacing of graph nodes between junctions, which bounds the snapping error of other points."""
    min_component_share: float = 0.2
    """Components with fewer vertices than this share of the largest are dropped as islands."""
    max_square_entrances: int = 16
    """Entrances of a pedestrian area that are connected across it. The cost is quadratic."""
    steps_speed_factor: float = 0.4
    """The speed on steps, as a share of the walking speed."""
    speed_limit_factor: float = 0.85
    """The highest mean driving speed, as a share of `maxspeed`."""
    precomputed_sight_count: int = 64
    """Top sights between which costs are computed at build time."""


@dataclass(frozen=True)
class ModeConfig:
    """The costs of one mode of travel."""

    speed_m_per_minute: float
    """Used for estimates."""
    circuity_factor: float
    """Street distance divided by straight-line distance, for estimates."""
    overhead_minutes: float = 0
    """Added to every leg, for waiting or parking."""
    max_snap_distance_m: float = 0
    """A point that is farther from the network has no routed legs."""


@dataclass(frozen=True)
class TravelConfig:
    """The modes of travel, and the choice between them."""

    walk: ModeConfig = ModeConfig(75, 1.3, max_snap_distance_m=250)
    drive: ModeConfig = ModeConfig(650, 1.45, overhead_minutes=6, max_snap_distance_m=600)
    transfer: ModeConfig = ModeConfig(420, 1.3, overhead_minutes=25)
    """Public transport or a taxi, door to door."""
    max_walk_m: float = 3000
    """A longer leg of a trip on foot is a transfer."""
    max_walk_from_car_m: float = 700
    """A leg of a trip by car is walked up to this length."""
    sight_radius_m: float = 40
    """This much of the gap between a pin and its street is part of the visit, not of the leg."""
    max_detour_factor: float = 4
    """A route this many times longer than the estimate is attributed to missing streets."""
    max_detour_factor_without_footways: float = 1.5
    """The same on foot if the map data has only roads, so that most shortcuts are missing."""
    min_footway_share: float = 0.15
    """Share of footways in the ways below which the map data counts as having only roads."""


@dataclass(frozen=True)
class DetourConfig:
    """The inference of detours from photographers' trips, for legs that have no streets."""

    max_sight_count: int = 200
    """Top sights that are grouped into regions. The cost is quadratic."""
    min_gap_m: float = 4000
    """Separates two regions, and is the shortest leg that is timed."""
    min_photographer_count: int = 10
    """Per region."""
    fast_quantile: float = 0.1
    """The share of photographers who are assumed to have travelled without a break."""
    min_factor: float = 1.3
    """A smaller difference in pace is noise."""
    max_factor: float = 3


@dataclass(frozen=True)
class RoutingConfig:
    """All parameters of travel costs."""

    network: NetworkConfig = NetworkConfig()
    detours: DetourConfig = DetourConfig()
    travel: TravelConfig = TravelConfig()
