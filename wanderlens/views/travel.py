"""A destination's travel costs in geographic coordinates, for pages, JSON and downloads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pipeline.core.geo import LocalProjection
from pipeline.routing.travel_costs import Leg, TravelCosts
from wanderlens.services.export_formats import LegPath
from wanderlens.store.destination_queries import Destination, get_destinations_by_slug
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.model_cache import cache_until_next_build, load_model

COORDINATE_DECIMALS = 6
RING_MINUTES = 5, 15, 30, 60


@dataclass(frozen=True)
class DestinationTravel:
    """Converts between landmarks or degrees and the metres of `costs`."""

    destination: Destination
    costs: TravelCosts

    @classmethod
    def load(cls, destination: Destination) -> Self:
        """Return the cached travel costs of `destination`."""
        return cls(destination, load_model(TravelCosts, destination.slug, "travel_costs"))

    @cached_property
    def projection(self) -> LocalProjection:
        return LocalProjection(self.destination.lat, self.destination.lon)

    def to_point(self, lat: float, lon: float) -> complex:
        """Project `lat` and `lon` to x + iy."""
        return complex(*self.projection.to_metres(lat, lon))

    def to_polyline(self, points: Iterable[complex]) -> list[tuple[float, float]]:
        """Convert `points` to pairs of latitude and longitude."""
        xy = np.fromiter(points, np.complex128).view(np.float64).reshape(-1, 2)
        lat, lon = np.round(self.projection.to_degrees(xy), COORDINATE_DECIMALS).tolist()
        return list(zip(lat, lon, strict=True))

    def list_paths(self, legs: Iterable[Leg]) -> list[LegPath]:
        """Return the geometry of each of `legs` that is drawn; a transfer is not."""
        return [
            LegPath(self.to_polyline(leg.path), leg.is_routed)
            for leg in legs
            if leg.path and leg.metres
        ]

    def serialize_leg(self, leg: Leg) -> dict[str, Any]:
        """Return the JSON fields of `leg`."""
        return {
            "metres": leg.metres,
            "minutes": round(leg.minutes),
            "mode": leg.mode,
            "routed": leg.is_routed,
            "path": [(lon, lat) for lat, lon in self.to_polyline(leg.path)],
        }

    def find_nearest(
        self, origin: Landmark, candidates: Sequence[Landmark], limit: int
    ) -> list[tuple[Landmark, Leg]]:
        """Return the `limit` `candidates` that are nearest to `origin` on foot, with their legs."""
        points = np.array([self.to_point(place.lat, place.lon) for place in (origin, *candidates)])
        costs = self.costs.compute_matrix(points[:1], points[1:])
        order = np.argsort(costs.metres[0], kind="stable")[:limit]
        return [(candidates[index], costs.get_leg(0, index, "walk")) for index in order]


@cache_until_next_build
def compute_walking_time_rings(slug: str, lat: float, lon: float) -> list[dict[str, Any]]:
    """Return the `minutes`, `outline` and `is_routed` of the rings around `lat` and `lon`."""
    destination = get_destinations_by_slug(get_guide_connection(), [slug])[slug]
    travel = DestinationTravel.load(destination)
    return [
        {
            "minutes": ring.minutes,
            "outline": travel.to_polyline(ring.outline),
            "is_routed": ring.is_routed,
        }
        for ring in travel.costs.compute_rings(travel.to_point(lat, lon), RING_MINUTES)
    ]
