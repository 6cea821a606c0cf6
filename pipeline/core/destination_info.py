"""The metadata of a destination."""

from dataclasses import dataclass, field
from functools import lru_cache

from pipeline.core.geo import LocalProjection


@dataclass(frozen=True)
class DestinationInfo:
    """The name, centre and geographic context of a destination.

    The gazetteer returns one for any town, whether or not that town has a guide.
    """

    name: str
    lat: float
    lon: float
    country_code: str | None = None
    country: str | None = None
    region: str | None = None
    population: int | None = None
    timezone: str | None = None
    geonameid: int | None = None
    """None if the destination is not a gazetteer town, such as a national park."""
    aliases: frozenset[str] = field(default=frozenset(), repr=False)
    """Its normalized names in all languages: roma, rom, rome."""
    surroundings: frozenset[str] = field(default=frozenset(), repr=False)
    """The normalized names of its region, country and continent: lazio, italy, italia, europe."""
    is_centre_from_photos: bool = False
    """Whether `lat` and `lon` change with the photos, unlike a gazetteer's coordinates."""
    radius_m: float | None = None
    """The extent of a destination from a fixed list; None for a detected one."""

    @property
    def projection(self) -> LocalProjection:
        """The projection to metres that is centred on this destination."""
        return _create_projection(self.lat, self.lon)


@lru_cache(maxsize=16)
def _create_projection(lat: float, lon: float) -> LocalProjection:
    return LocalProjection(lat, lon)
