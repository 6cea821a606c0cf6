"""Parsing of PLACE arguments: a town name, a point, a box, a file of those, or `top`."""

import re
from collections.abc import Iterable
from pathlib import Path

from pipeline import gazetteer
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.errors import UserError
from pipeline.core.geo import compute_distance_m
from pipeline.sources.crawl.areas import Area
from pipeline.text.data_files import read_data_file
from pipeline.text.normalization import normalize_text

TOP_DESTINATIONS_KEYWORD = "top"
DEFAULT_RADIUS_KM = 3.0
MIN_RADIUS_KM, MAX_RADIUS_KM = 0.05, 100.0
MIN_BOX_SIDE_M = 20  # Commons rejects a box under 100 m².
MAX_BOX_SIDE_KM = 2 * MAX_RADIUS_KM
MIN_HOMONYM_DISTANCE_M = 5_000  # A nearer record with the same name is a district of the town.
MAX_LISTED_HOMONYMS = 12
ACCEPTED_FORMS = "a name, LAT,LON[,KM], SOUTH,WEST,NORTH,EAST or a file of those"


def parse_areas(arguments: Iterable[str], radius_km: float | None) -> list[Area]:
    """Convert `arguments` to unique areas. Raise `UserError` for an invalid or ambiguous one.

    `radius_km` applies to town names, and to points that specify no radius.
    """
    specs = (spec for argument in arguments for spec in _expand_argument(argument))
    areas = [_parse_area(spec, radius_km) for spec in specs]
    if not areas:
        raise UserError(f"The list of places is empty; specify {ACCEPTED_FORMS}.")
    return list({area.key: area for area in areas}.values())


def _expand_argument(argument: str) -> list[str]:
    """Return the lines of the list that `argument` names, or else `[argument]`."""
    if argument == TOP_DESTINATIONS_KEYWORD:
        text = read_data_file("top_destinations.txt")
    elif Path(argument).is_file():
        try:
            text = Path(argument).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise UserError(f"Cannot read {argument}; save it as UTF-8 text.") from error
    else:
        return [argument]
    return [spec for line in text.splitlines() if (spec := line.partition("#")[0].strip())]


def _parse_area(spec: str, radius_km: float | None) -> Area:
    if not re.fullmatch(r"[-+\d.,\s]+", spec):
        town = _resolve_town(spec)
        name = f"{town.name}, {town.country}"
        return _create_circle(name, town.lat, town.lon, radius_km or _estimate_radius_km(town))
    try:
        numbers = [float(part) for part in spec.split(",")]
    except ValueError:
        numbers = []
    match numbers:
        case [lat, lon]:
            return _create_circle(spec, lat, lon, radius_km or DEFAULT_RADIUS_KM)
        case [lat, lon, explicit_radius_km]:
            return _create_circle(spec, lat, lon, explicit_radius_km)
        case [south, west, north, east]:
            return _create_box(spec, south, west, north, east)
    raise UserError(f"Invalid place {spec}; specify {ACCEPTED_FORMS}.")


def _create_circle(name: str, lat: float, lon: float, radius_km: float) -> Area:
    if abs(lat) > 90 or abs(lon) > 180:
        raise UserError(f"Coordinates {name} are out of range; specify the latitude first.")
    if not MIN_RADIUS_KM <= radius_km <= MAX_RADIUS_KM:
        raise UserError(
            f"The radius of {name} must be between {MIN_RADIUS_KM} and {MAX_RADIUS_KM:g} km, "
            f"got {radius_km:g}."
        )
    return Area.from_circle(name, lat, lon, radius_km * 1000)


def _create_box(name: str, south: float, west: float, north: float, east: float) -> Area:
    area = Area.from_bounds(name, south, west, north, east)
    sides_m = [sum(box.width_m for box in area.boxes), *(box.height_m for box in area.boxes)]
    is_in_range = max(abs(south), abs(north)) <= 90 and max(abs(west), abs(east)) <= 180
    if not is_in_range or min(sides_m) < MIN_BOX_SIDE_M or max(sides_m) > MAX_BOX_SIDE_KM * 1000:
        raise UserError(
            f"Invalid bounding box {name}; specify SOUTH,WEST,NORTH,EAST with sides from "
            f"{MIN_BOX_SIDE_M} m to {MAX_BOX_SIDE_KM:g} km."
        )
    return area


def _estimate_radius_km(town: DestinationInfo) -> float:
    """Scale with population: 3 km for a village, 8 km for a million, and at most 12 km."""
    radius_km = 8 * ((town.population or 0) / 1e6) ** 0.25
    return round(min(max(radius_km, DEFAULT_RADIUS_KM), 12.0), 1)


def _resolve_town(name: str) -> DestinationInfo:
    """Return the only town called `name`, or raise a `UserError` that lists the homonyms."""
    towns = gazetteer.find_towns(name)
    if not towns:
        raise UserError(f"No town or file is named {name!r}; check the spelling or use LAT,LON.")
    best_match, *other_matches = towns
    # A town that matches only by a historical or foreign name is not a homonym.
    homonyms = [
        town
        for town in other_matches
        if normalize_text(town.name) == normalize_text(name.partition(",")[0])
        and compute_distance_m(town.lat, town.lon, best_match.lat, best_match.lon)
        > MIN_HOMONYM_DISTANCE_M
    ]
    if not homonyms:
        return best_match
    candidates = [best_match, *homonyms]
    lines = "".join(f"\n  {_format_town(town)}" for town in candidates[:MAX_LISTED_HOMONYMS])
    raise UserError(
        f"{len(candidates)} towns are named {name!r}; specify the full name or the coordinates:"
        f"{lines}"
    )


def _format_town(town: DestinationInfo) -> str:
    full_name = ", ".join(filter(None, [town.name, town.region, town.country]))
    population = f" (population {town.population:,})" if town.population else ""
    return f'"{full_name}" or {town.lat:.3f},{town.lon:.3f}{population}'
