"""Tunable values of the photo simulation. Changing one changes the photos of every seed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GeographyConfig:
    """Parameters of the destinations and sights that are generated beyond the catalog."""

    photos_per_sight: int = 180
    """A destination gets synthetic sights until it has one per this many photos."""
    min_sights: int = 4
    """The minimum number of sights per destination."""
    max_sights: int = 5_000
    """The maximum number of sights per destination."""
    town_spacing_m: float = 15_000
    """The minimum distance between towns, so that each is detected as its own destination."""
    sight_spacing_m: float = 250
    """The approximate distance between synthetic sights."""


@dataclass(frozen=True)
class PhotographerConfig:
    """Parameters of the photographers and their choice of destinations and dates."""

    resident_share: float = 0.08
    """The share of photographers who live in a destination and stay in it."""
    relocation_probability: float = 0.65
    """The probability that a non-resident chooses a destination again for the next day."""
    destination_candidate_count: int = 6
    """Destinations sampled as the candidates of each such choice."""
    year_range: tuple[int, int] = (2012, 2020)
    """The half-open range of the years of the trips."""
    season_std_days: float = 65
    """The standard deviation of the arrival date around the destination's peak month."""
    behaviour_shares: tuple[tuple[str, float], ...] = (
        ("never_tags", 0.12),
        ("tags_whole_album", 0.10),
        ("tags_equipment", 0.25),
        ("keeps_file_names", 0.25),
        ("uses_local_names", 0.20),
        ("uses_default_geotag", 0.02),
        ("has_no_clock", 0.03),
    )
    """The share of photographers with each behaviour that adds noise to the metadata."""


@dataclass(frozen=True)
class TripConfig:
    """Parameters of the sequence of sights in one day."""

    nearby_candidate_count: int = 10
    """The nearest sights that are candidates for the next stop."""
    popular_candidate_count: int = 8
    """Further candidates, sampled from the whole destination by popularity."""
    max_stops: int = 9
    """The maximum number of stops per trip."""
    latest_arrival_hour: float = 22.5
    """The hour of the day after which a trip ends."""
    distance_scale_m: float = 600
    """The distance at which a candidate's weight falls to a quarter."""
    walking_speed_m_per_hour: float = 4_500
    """The speed of a leg on foot."""
    transit_speed_m_per_hour: float = 25_000
    """The speed of a leg by transit, which is used where it is faster."""
    transit_wait_hours: float = 0.3
    """The fixed cost of a leg by transit."""


@dataclass(frozen=True)
class PhotoConfig:
    """Parameters of the photos taken between stops."""

    en_route_share: float = 0.12
    """The share of photos that are taken between two sights."""
    en_route_std_m: float = 60
    """Their standard deviation from the straight line between the sights."""


@dataclass(frozen=True)
class SimulationConfig:
    """All tunable values of the simulation."""

    geography: GeographyConfig = GeographyConfig()
    photographers: PhotographerConfig = PhotographerConfig()
    trips: TripConfig = TripConfig()
    photos: PhotoConfig = PhotoConfig()
