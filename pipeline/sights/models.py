"""The enumerations of the sights stage. The store and views import this, so it needs no Polars."""

from enum import StrEnum

CLOSED_EXPRESSIONS = ("closed", "off")
"""The values of `opening_hours` that mean never open, in OpenStreetMap's syntax."""


class Role(StrEnum):
    """Whether a landmark is listed as somewhere to go."""

    SIGHT = "sight"
    SPOT = "spot"


class TypeSource(StrEnum):
    """The evidence for a sight's place type."""

    CURATOR = "curator"
    CATALOG = "catalog"
    NAME = "name"
    TAGS = "tags"
