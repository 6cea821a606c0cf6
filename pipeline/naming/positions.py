"""The provider of positional names, for landmarks that no other provider has named."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from pipeline.core.arrays import FloatArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.naming.assignment import NameCandidate, NameRegistry, Referent
from pipeline.naming.config import PositionConfig
from pipeline.naming.localities import find_localities
from pipeline.naming.models import (
    LandmarkName,
    NameSource,
    Relation,
    RelativePosition,
    format_position,
)
from pipeline.naming.phrase_scoring import PhrasesByRank
from pipeline.naming.theme_classification import ThemeClassifier


def propose_positional_names(
    landmark_xy: FloatArray,
    destination: DestinationInfo,
    phrases: PhrasesByRank,
    classifier: ThemeClassifier,
    config: PositionConfig,
    registry: NameRegistry,
) -> Iterator[NameCandidate]:
    """Yield increasingly precise names for each unnamed landmark until one is accepted.

    A view or side of a landmark that its `phrases` mention comes first, then a bearing from a
    nearby named landmark, or else from a locality. `landmark_xy` holds metres east and north of
    the centre of `destination`.
    """
    # Complex numbers (east + north × i) keep the arithmetic per landmark scalar.
    points: list[complex] = (landmark_xy[:, 0] + 1j * landmark_xy[:, 1]).tolist()
    if len(registry.names) == len(points):
        return
    references = _ReferenceIndex(points, registry, config)
    localities = find_localities(landmark_xy, destination, config.localities)

    def generate_names(rank: int) -> Iterator[LandmarkName]:
        for phrase in phrases.get(rank, []):
            referent = registry.get_referent(phrase.parsed)
            if referent and phrase.support >= config.min_reference_support:
                offset = points[rank] - points[referent.rank]
                for position in _generate_views(referent, offset, config):
                    theme = (
                        phrase.parsed.theme if position.relation is Relation.SIDE else "viewpoints"
                    )
                    yield _create_name(position, phrase.support, theme)
        signals = classifier.get_signals(rank, registry)
        has_noun = signals and signals[0].support >= config.min_noun_support
        noun = signals[0].noun if has_noun else None
        reference = references.find_reference(rank, *localities[rank])
        for position in _generate_bearings(*reference, noun):
            yield _create_name(position)

    for rank in range(len(points)):
        names = generate_names(rank)
        while rank not in registry.names:
            yield NameCandidate(rank, next(names))


class _ReferenceIndex:
    """Finds the named landmark that best locates another, weighing distance against rank."""

    def __init__(
        self, points: list[complex], registry: NameRegistry, config: PositionConfig
    ) -> None:
        self._points, self._names, self._config = points, registry.names, config
        self._ranks = sorted(registry.names)[: config.max_references]
        self._reference_points = np.array([points[rank] for rank in self._ranks])
        self._penalties = (np.arange(len(self._ranks)) + config.rank_offset) ** config.rank_exponent

    def find_reference(
        self, rank: int, locality: str | None, locality_point: complex
    ) -> tuple[str | None, complex, float]:
        """Return the reference's name, the offset from it, and the distance that is near it.

        The reference is `locality` (None for the centre) unless a named landmark is close.
        """
        point, config = self._points[rank], self._config
        if self._ranks:
            best = self._ranks[(np.abs(self._reference_points - point) * self._penalties).argmin()]
            offset = point - self._points[best]
            if abs(offset) <= max(config.max_reference_distance_m, abs(point - locality_point)):
                return self._names[best].proper_name, offset, config.max_near_distance_m
        near_distance_m = config.localities.radius_m if locality else config.max_near_distance_m
        return locality, point - locality_point, near_distance_m


def _generate_views(
    referent: Referent, offset: complex, config: PositionConfig
) -> Iterator[RelativePosition]:
    """Yield the side or views of `referent` that fit `offset`. An area has no views."""
    bearing, distance_m = _compute_bearing(offset), abs(offset)
    max_side_m = config.max_area_side_distance_m if referent.is_area else config.max_side_distance_m
    if distance_m <= max_side_m:
        yield RelativePosition(Relation.SIDE, referent.name, bearing, distance_m)
    elif distance_m <= config.max_view_distance_m and not referent.is_area:
        yield RelativePosition(Relation.VIEW, referent.name, bearing, distance_m)
        yield RelativePosition(Relation.DIRECTED_VIEW, referent.name, bearing, distance_m)


def _generate_bearings(
    reference: str | None, offset: complex, near_distance_m: float, noun: str | None
) -> Iterator[RelativePosition]:
    """Yield an infinite sequence of positions of increasing precision."""
    fields = reference, _compute_bearing(offset), abs(offset), noun
    if abs(offset) <= near_distance_m:
        yield RelativePosition(Relation.NEAR, *fields)
        yield RelativePosition(Relation.DIRECTION, *fields)
    for digits in (1, 2, 3):
        position = RelativePosition(Relation.DISTANCE, *fields, significant_digits=digits)
        yield position
    for ordinal in count(2):
        yield position._replace(ordinal=ordinal)


def _compute_bearing(offset: complex) -> float:
    """Return the compass bearing of `offset` in degrees."""
    return (90 - math.degrees(math.atan2(offset.imag, offset.real))) % 360


def _create_name(
    position: RelativePosition, support: float = 0.0, theme: str | None = None
) -> LandmarkName:
    text = format_position(position)
    return LandmarkName(text, NameSource.POSITION, support, position=position, theme=theme)
