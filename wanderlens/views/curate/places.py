"""The catalog places near landmarks, each with the landmark that it belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.catalog.coverage import dilate_cells
from pipeline.core.geo import compute_cell_ids
from pipeline.core.landmark_ids import derive_keyed_id
from pipeline.curation.config import PlaceCandidateConfig
from pipeline.text.normalization import normalize_column, normalize_text
from wanderlens.store.catalog import read_places
from wanderlens.store.landmark_queries import Landmark, get_landmarks_by_id, resolve_landmark_ids
from wanderlens.views.context import get_guide_connection, get_photos_connection
lazy from pipeline.curation.place_candidates import PlaceCandidate, rank_place_candidates

CONFIG = PlaceCandidateConfig()


@dataclass(frozen=True)
class PlaceOption:
    """A place that can be linked."""

    place: PlaceCandidate
    owner: Landmark | None
    """The landmark that has it now."""


def list_place_options(landmark: Landmark, query: str = "") -> list[PlaceOption]:
    """List the best places near `landmark` whose name contains `query`, except its own."""
    records = _read_nearby_records([landmark])
    names = normalize_column(pl.concat_str("name", "names", ignore_nulls=True))
    records = records.filter(names.str.contains(normalize_text(query), literal=True))
    [places] = _rank_places(records, [landmark], CONFIG.max_distance_m)
    options = _attach_owners(places[: 3 * CONFIG.max_option_count])
    return [option for option in options if option.owner != landmark][: CONFIG.max_option_count]


def find_nearby_place(landmark: Landmark, place_key: str) -> PlaceCandidate | None:
    """Return the place `place_key` if it is near enough to be linked to `landmark`."""
    [places] = _rank_places(_read_nearby_records([landmark]), [landmark], CONFIG.max_distance_m)
    return next((place for place in places if place.key == place_key), None)


def suggest_places(landmarks: Sequence[Landmark]) -> dict[int, list[PlaceCandidate]]:
    """Map the id of each of `landmarks` to the notable adjacent places that have no cluster."""
    records = _read_nearby_records(landmarks)
    nearby_places = _rank_places(records, landmarks, CONFIG.max_suggestion_distance_m)
    return {
        landmark.id: [
            option.place
            for option in _attach_owners(places)
            if option.place.notability >= CONFIG.min_suggestion_notability
            and not (option.owner and option.owner.has_cluster)
        ][: CONFIG.max_suggestion_count]
        for landmark, places in zip(landmarks, nearby_places, strict=True)
    }


def _rank_places(
    records: pl.DataFrame, landmarks: Sequence[Landmark], max_distance_m: float
) -> list[list[PlaceCandidate]]:
    coordinates = [(landmark.lat, landmark.lon) for landmark in landmarks]
    return rank_place_candidates(records, coordinates, max_distance_m, CONFIG)


def _read_nearby_records(landmarks: Sequence[Landmark]) -> pl.DataFrame:
    """Read the catalog in the grid cells of `landmarks` and in the adjacent ones."""
    cell_ids = compute_cell_ids([each.lat for each in landmarks], [each.lon for each in landmarks])
    return read_places(get_photos_connection(), dilate_cells(cell_ids, 1).tolist(), [])


def _attach_owners(places: Sequence[PlaceCandidate]) -> list[PlaceOption]:
    """Find the landmark of each of `places`. Of several records of one place, keep the first."""
    db = get_guide_connection()
    place_ids = [derive_keyed_id(place.key) for place in places]
    owner_ids = resolve_landmark_ids(db, place_ids)
    owners = get_landmarks_by_id(db, owner_ids.values())
    options: dict[int, PlaceOption] = {}
    for place_id, place in zip(place_ids, places, strict=True):
        owner_id = owner_ids.get(place_id) or place_id
        options.setdefault(owner_id, PlaceOption(place, owners.get(owner_id)))
    return list(options.values())
