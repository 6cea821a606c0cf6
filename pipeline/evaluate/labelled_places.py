"""Evaluation of one destination's sights against a labelled list of places worth a stop."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.catalog.readers.point_tables import read_point_table
from pipeline.core.errors import UserError
from pipeline.core.geo import compute_distance_m
from pipeline.evaluate.names import identifies_monument
from pipeline.text.phrase_parser import parse_phrase
from pipeline.text.themes import THEME_LABELS

TOP_SIGHT_COUNT = 40
THEME_LIST_LENGTH = 10
_LIST_COLUMNS = ("aliases", "themes", "optional_themes")
_HEADER_ALIASES = {field: field.replace("_", "") for field in (*_LIST_COLUMNS, "radius_m")}


class Verdict(StrEnum):
    """The result of comparing a landmark with the labelled places."""

    CORRECT = "correct"
    UNNAMED = "unnamed"
    UNLISTED = "unlisted"
    """Its name is that of no labelled place. It may still be worth a stop."""
    MISPLACED = "misplaced"
    """It has the name of a place, and lies outside that place's radius."""
    DUPLICATE = "duplicate"
    """A better ranked landmark is the same place."""


class LabelledPlace(NamedTuple):
    """A row of a file that `benchmarks/labelled_places/README.md` describes."""

    name: str
    aliases: list[str]
    lat: float
    lon: float
    radius_m: float
    themes: list[str]
    optional_themes: list[str]


class ClassifiedLandmark(NamedTuple):
    """A landmark, with the place that its name denotes."""

    name: str
    themes: list[str]
    place: LabelledPlace | None
    verdict: Verdict


class ThemeScore(NamedTuple):
    """The quality of one theme filter. The lists hold names of sights."""

    theme: str
    listed_count: int
    """The filter's length, up to `THEME_LIST_LENGTH`."""
    incorrect: list[str]
    """Listed, although the labelled place lacks the theme."""
    unlabelled: list[str]
    """Listed, and no labelled place."""
    missing: list[str]
    """Top sights whose labelled place requires the theme, and that the filter omits."""

    @property
    def correct_count(self) -> int:
        return self.listed_count - len(self.incorrect) - len(self.unlabelled)


@dataclass(frozen=True)
class SightScores:
    """The result of `evaluate_sights`."""

    clustered_count: int
    """Sights that have a cluster of photos."""
    named_count: int
    """Those of them whose name is not positional."""
    top_sights: list[ClassifiedLandmark]
    themes: list[ThemeScore]
    reached_places: set[str]
    """The labelled places that any sight or spot names and pins correctly."""

    @property
    def correct_count(self) -> int:
        return sum(sight.verdict is Verdict.CORRECT for sight in self.top_sights)


def read_labelled_places(path: Path) -> list[LabelledPlace]:
    """Read the CSV file at `path`, whose columns are the fields of `LabelledPlace`."""
    table = read_point_table(path, _HEADER_ALIASES, "radius_m")
    lists = pl.col(_LIST_COLUMNS).str.extract_all(r"[^|]+")
    lists = lists.list.eval(pl.element().str.strip_chars())
    rows = table.with_columns(lists).select(LabelledPlace._fields).rows()
    places = list(map(LabelledPlace._make, rows))
    for row_number, place in enumerate(places, 1):
        if None in place or not place.name:
            raise UserError(
                f"Row {row_number} of {path.name} lacks a valid name, lat, lon or radius_m."
            )
        if unknown := {*place.themes, *place.optional_themes} - THEME_LABELS.keys():
            raise UserError(
                f"Row {row_number} of {path.name} has the unknown theme {min(unknown)!r}; "
                f"expected one of {', '.join(THEME_LABELS)}."
            )
    return places


def evaluate_sights(landmarks: pl.DataFrame, places: list[LabelledPlace]) -> SightScores:
    """Score a destination's `landmarks`, in rank order, against its labelled `places`.

    `landmarks` has `name, local_name, is_named, lat, lon, role, themes, photographer_count`.
    """
    classified = classify_landmarks(landmarks, places)
    is_sight = landmarks["role"] == "sight"
    sights = [landmark for landmark, keep in zip(classified, is_sight, strict=True) if keep]
    clustered = landmarks.filter(is_sight, pl.col("photographer_count") > 0)
    themes = (_score_theme(theme, sights) for theme in THEME_LABELS)
    return SightScores(
        clustered_count=clustered.height,
        named_count=int(clustered["is_named"].sum()),
        top_sights=sights[:TOP_SIGHT_COUNT],
        themes=[score for score in themes if score.listed_count or score.missing],
        reached_places={
            each.place.name for each in classified if each.place and each.verdict is Verdict.CORRECT
        },
    )


def classify_landmarks(
    landmarks: pl.DataFrame, places: list[LabelledPlace]
) -> list[ClassifiedLandmark]:
    """Give each of `landmarks` a verdict. Only the first landmark at a place is correct."""
    classified, reached_names = [], set()
    rows = landmarks.select("name", "local_name", "is_named", "lat", "lon", "themes").rows()
    for name, local_name, is_named, lat, lon, themes in rows:
        names = [name, local_name] if local_name else [name]
        place, is_inside = _find_place(names, lat, lon, places) if is_named else (None, False)
        if place is None:
            verdict = Verdict.UNLISTED if is_named else Verdict.UNNAMED
        elif not is_inside:
            verdict = Verdict.MISPLACED
        else:
            verdict = Verdict.DUPLICATE if place.name in reached_names else Verdict.CORRECT
            reached_names.add(place.name)
        classified.append(ClassifiedLandmark(name, themes, place, verdict))
    return classified


def _find_place(
    names: list[str], lat: float, lon: float, places: list[LabelledPlace]
) -> tuple[LabelledPlace | None, bool]:
    """Return the place that `names` denote, and whether its radius contains (`lat`, `lon`).

    An equal name matches at any distance, and a similar one only within the radius.
    """
    place_lat, place_lon, radii_m = np.array([(p.lat, p.lon, p.radius_m) for p in places]).T
    relative_distances = compute_distance_m(place_lat, place_lon, lat, lon) / radii_m
    signatures = {
        parse_phrase(part).signature for name in names for part in (name, name.split(", ")[0])
    }
    matches = []
    for place, distance in zip(places, relative_distances.tolist(), strict=True):
        labels = [place.name, *place.aliases]
        is_equal = any(parse_phrase(label).signature in signatures for label in labels)
        if is_equal or (
            distance <= 1 and any(starmap(identifies_monument, product(names, labels)))
        ):
            matches.append((distance > 1, not is_equal, distance, place))
    if not matches:
        return None, False
    is_outside, *_, place = min(matches)
    return place, not is_outside


def _score_theme(theme: str, sights: list[ClassifiedLandmark]) -> ThemeScore:
    listed = [sight for sight in sights if theme in sight.themes][:THEME_LIST_LENGTH]
    return ThemeScore(
        theme=theme,
        listed_count=len(listed),
        incorrect=[
            name
            for name, _, place, _ in listed
            if place and theme not in place.themes + place.optional_themes
        ],
        unlabelled=[sight.name for sight in listed if not sight.place],
        missing=[
            name
            for name, themes, place, _ in sights[:TOP_SIGHT_COUNT]
            if place and theme in place.themes and theme not in themes
        ],
    )
