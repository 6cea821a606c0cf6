"""The net effect of curators' edits, as the stages consume it. Tags are normalized keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class TagOverrides:
    """Overrides of tags throughout one destination."""

    hidden: frozenset[str] = frozenset()
    restored: frozenset[str] = frozenset()
    """Tags that are kept although they are blacklisted or place names."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Maps a tag to the tag that it is counted as. No value is also a key."""


@dataclass(frozen=True)
class LandmarkOverrides:
    """Overrides of one landmark. None keeps the computed value."""

    name: str | None = None
    themes: tuple[str, ...] | None = None
    role: str | None = None
    """`sight` or `spot`."""
    stay_minutes: int | None = None
    """The duration of a visit."""
    coordinates: tuple[float, float] | None = None
    """The latitude and longitude of the pin."""
    description: str | None = None
    place_type: str | None = None
    """A key of `PLACE_TYPES_BY_NAME`."""
    photo_key: str | None = None
    """The photo that is displayed first."""
    place_key: str | None = None
    """The catalog place that belongs to this landmark and no other, or "" for no place."""
    is_closed: bool | None = None
    is_added: bool = False
    """Whether a curator created the landmark, which then has a `name` and `coordinates`."""
    hidden: bool = False
    merged_into: int | None = None
    """The id of the landmark that absorbs this one."""
    hidden_tags: frozenset[str] = frozenset()
    pinned_tags: tuple[str, ...] = ()
    """Tags that are listed first, in this order."""

    def inherit_from(self, fallback: LandmarkOverrides) -> LandmarkOverrides:
        """Return a copy in which each field that is None has its value in `fallback`."""
        unset_names = [name for name, value in vars(self).items() if value is None]
        return replace(self, **{name: getattr(fallback, name) for name in unset_names})


@dataclass(frozen=True)
class DestinationOverrides:
    """All overrides that apply to one destination."""

    name: str | None = None
    tags: TagOverrides = field(default_factory=TagOverrides)
    landmarks: Mapping[int, LandmarkOverrides] = field(default_factory=dict)
    """Keyed by landmark id."""
    hidden_photos: frozenset[str] = frozenset()
    """Photo keys."""
    hidden_photographers: frozenset[str] = frozenset()
