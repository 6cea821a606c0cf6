"""The printed map of one day. It is SVG, so it needs neither tiles nor scripts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.core.arrays import ComplexArray
from pipeline.itinerary.multiday.models import TripDay
from wanderlens.views.trip_planning import ResolvedTrip

WIDTH, HEIGHT, MARGIN = 720, 380, 40
MIDPOINT = complex(WIDTH, HEIGHT) / 2
MIN_EXTENT_M = 500
MARKER_SPACING = 28
SEPARATION_STEP_COUNT = 30
SCALE_LENGTHS_M = tuple(factor * 10**power for power in range(2, 6) for factor in (1, 2, 5))


@dataclass(frozen=True)
class Marker:
    number: int | None
    """None for the base."""
    anchor: complex
    centre: complex
    """Of its label, which is moved away from other labels."""
    is_outside: bool


@dataclass(frozen=True)
class Sketch:
    """All coordinates are x + iy in SVG units."""

    paths: list[tuple[str, bool]]
    """The `points` attribute of each leg, and whether the leg is routed."""
    markers: list[Marker]
    scale_m: int
    scale_length: float
    view_box: str = f"0 0 {WIDTH} {HEIGHT}"


def create_sketch(trip: ResolvedTrip, day: TripDay) -> Sketch:
    """Draw the base, stops and paths of `day`, with north at the top."""
    ranks = [stop.landmark_rank for stop in day.stops]
    locations = np.append(trip.request.base, trip.sights.coordinates[ranks])
    local_paths = (
        [trip.sights.coordinates[stop.landmark_rank], *stop.leg.path] for stop in day.local_stops
    )
    points = np.concatenate([[trip.request.base, *day.return_leg.path], *local_paths])
    centre = (
        complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    )
    scale = min(
        (WIDTH - 2 * MARGIN) / max(np.ptp(points.real), MIN_EXTENT_M),
        (HEIGHT - 2 * MARGIN) / max(np.ptp(points.imag), MIN_EXTENT_M),
    )

    def project(metres: ComplexArray | Sequence[complex]) -> ComplexArray:
        return np.asarray(np.conj(np.subtract(metres, centre)) * scale + MIDPOINT)

    paths = [
        (
            " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in project(leg.path)),
            leg.is_routed,
        )
        for leg in day.legs
        if leg.path
    ]
    # A stop outside the frame is drawn on its edge, in the direction in which it lies.
    offsets = project(locations) - MIDPOINT
    half_width, half_height = (WIDTH - MARGIN) / 2, (HEIGHT - MARGIN) / 2
    overshoots = np.maximum(np.abs(offsets.real) / half_width, np.abs(offsets.imag) / half_height)
    anchors = MIDPOINT + offsets / np.maximum(overshoots, 1)
    numbers = [None, *map(trip.stop_numbers.get, ranks)]
    columns = anchors.tolist(), separate_markers(anchors).tolist(), (overshoots > 1).tolist()
    markers = [Marker(*row) for row in zip(numbers, *columns, strict=True)]
    scale_m = min(SCALE_LENGTHS_M, key=lambda length_m: abs(length_m * scale - WIDTH / 8))
    return Sketch(paths, markers, scale_m, scale_m * scale)


def separate_markers(anchors: ComplexArray) -> ComplexArray:
    """Move `anchors` apart until they are about `MARKER_SPACING` from each other."""
    # The offsets give coincident markers a direction in which to move.
    centres = anchors + 0.01 * np.exp(1j * np.arange(len(anchors)))
    for _ in range(SEPARATION_STEP_COUNT):
        offsets = centres[:, None] - centres
        overlaps = np.maximum(MARKER_SPACING - np.abs(offsets), 0)
        centres += (np.sign(offsets) * overlaps).sum(axis=1) / 2
    return np.asarray(centres.round(1))
