"""Destination slugs that are stable across builds."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.geo import compute_cell_ids
from pipeline.gazetteer.lookup import search_towns_by_names
from pipeline.text.normalization import normalize_text

MIN_RESERVING_POPULATION = 50_000
"""A smaller town does not withhold its name from a destination that is no town, such as a park."""


class IssuedSlug(NamedTuple):
    """A slug, with the attributes that identify its destination in later builds."""

    text: str
    geonameid: int | None
    cell: int
    """The destination's cell with the most photos."""


def assign_slugs(
    geonameids: Sequence[int | None],
    load_destination: Callable[[int], DestinationInfo],
    destination_index_by_cell: Mapping[int, int],
    issued_slugs: Sequence[IssuedSlug],
) -> list[str]:
    """Return a slug for each destination with one of `geonameids`. Earlier ones have priority.

    A town keeps the one of `issued_slugs` that has its GeoNames id. Any other destination keeps
    the one whose cell it contains, according to `destination_index_by_cell`. Only the index of a
    destination that needs a new slug is passed to `load_destination`.
    """
    index_by_geonameid = {geonameid: index for index, geonameid in enumerate(geonameids)}
    slug_by_index: dict[int, str] = {}
    for slug in issued_slugs:
        if slug.geonameid is None:
            index = destination_index_by_cell.get(slug.cell)
        else:
            index = index_by_geonameid.get(slug.geonameid)
        if index is not None and geonameids[index] == slug.geonameid:
            slug_by_index.setdefault(index, slug.text)

    reserved = {slug.text for slug in issued_slugs}
    for index in range(len(geonameids)):
        if index not in slug_by_index:
            candidates = _generate_candidates(load_destination(index))
            slug_by_index[index] = next(text for text in candidates if text not in reserved)
            reserved.add(slug_by_index[index])
    return [slug_by_index[index] for index in range(len(geonameids))]


def _generate_candidates(destination: DestinationInfo) -> Iterator[str]:
    """Yield the slugs of `destination`, shortest first, omitting those of other gazetteer towns.

    A name, or a name with a country or region, belongs to the most probable town that it fits,
    with or without a guide. Towns therefore cannot swap slugs if the record of issued ones is lost.
    """
    base = _format_slug(destination.name) or "place"
    homonyms = [
        town
        for town in search_towns_by_names([normalize_text(destination.name)])
        if town.exact or town.geonameid == destination.geonameid
    ]
    if destination.geonameid is None:
        homonyms = [town for town in homonyms if (town.population or 0) >= MIN_RESERVING_POPULATION]
    if not homonyms or homonyms[0].geonameid == destination.geonameid:
        yield base
    for qualifier in filter(None, (destination.country_code, destination.region)):
        owners = [town for town in homonyms if qualifier in (town.country_code, town.region)]
        if not owners or owners[0].geonameid == destination.geonameid:
            yield f"{base}-{_format_slug(qualifier)}"
    unique_number = destination.geonameid or compute_cell_ids(destination.lat, destination.lon)
    yield f"{base}-{unique_number}"
    yield from (f"{base}-{unique_number}-{suffix}" for suffix in itertools.count(2))


def _format_slug(name: str) -> str:
    return "-".join(filter(None, map(normalize_text, re.split(r"[\s/–-]+", name))))
