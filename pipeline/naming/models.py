"""The typed landmark name. The store and views import this, so it needs no NumPy or Polars."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

COMPASS_POINTS = (
    "north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west",
)  # fmt: skip


class NameSource(StrEnum):
    """The origin of a landmark's name."""

    CURATOR = "curator"
    CATALOG = "catalog"
    PHOTOGRAPHERS = "photographers"
    POSITION = "position"


class Relation(StrEnum):
    """How a positional name relates a landmark to its reference."""

    SIDE = "side"
    VIEW = "view"
    DIRECTED_VIEW = "directed_view"
    NEAR = "near"
    DIRECTION = "direction"
    DISTANCE = "distance"


class RelativePosition(NamedTuple):
    """The location of an unnamed landmark relative to a named one."""

    relation: Relation
    reference: str | None
    """The name of the reference landmark, or None for the centre of the destination."""
    bearing_degrees: float
    """From the reference, clockwise from north."""
    distance_m: float
    noun: str | None = None
    """What is there, if known: "Street art"."""
    significant_digits: int = 1
    """The precision of the displayed distance. A distance in kilometres gets one more digit."""
    ordinal: int | None = None
    """Distinguishes landmarks whose names would otherwise be equal."""


class CatalogRecord(NamedTuple):
    """An external record of a known place, such as a Wikipedia article."""

    url: str | None
    description: str | None


class LandmarkName(NamedTuple):
    """A landmark's name, with its source and support."""

    text: str
    """In English where possible. For a positional name, `format_position(position)`."""
    source: NameSource
    support: float
    """The share of the landmark's photographers who use the name, or its reference for a view or
    side. It is 1 for a curator's or catalog's name, and 0 for other positional names."""
    local_text: str | None = None
    """The name in the local language, if it differs."""
    proper_name: str | None = None
    """What other names refer to: `text` without a second name. None for a positional name."""
    position: RelativePosition | None = None
    theme: str | None = None
    """The theme that the name implies."""

    @property
    def is_named(self) -> bool:
        """Whether the landmark has a name of its own. This is the only definition of "named"."""
        return self.source is not NameSource.POSITION


_POSITION_TEMPLATES = {
    Relation.SIDE: "{reference}, {side} side",
    Relation.VIEW: "View of {reference}",
    Relation.DIRECTED_VIEW: "View of {reference} from the {side}",
    Relation.NEAR: "near {reference}",
    Relation.DIRECTION: "{direction} of {reference}",
    Relation.DISTANCE: "{distance} {direction} of {reference}",
}


def get_compass_point(bearing_degrees: float) -> str:
    """Return the one of `COMPASS_POINTS` nearest to `bearing_degrees`, clockwise from north."""
    return COMPASS_POINTS[round(bearing_degrees / 45) % 8]


def list_position_templates() -> list[str]:
    """List every template that `format_position` passes to `translate`."""
    templates = (_get_template(relation, flag) for relation in Relation for flag in (True, False))
    return list(dict.fromkeys(templates))


def format_position(
    position: RelativePosition,
    translate: Callable[[str, str], str] = lambda context, text: text,
    decimal_symbol: str = ".",
) -> str:
    """Render `position` as a name: "Street art 400 m south of Boulder Beach".

    `translate` maps a context ("position", "side", "direction" or "term") and an English text to
    the text to display.
    """
    compass_point = get_compass_point(position.bearing_degrees)
    distance = _format_distance(position.distance_m, position.significant_digits)
    template = _get_template(position.relation, has_reference=bool(position.reference))
    text = translate("position", template).format(
        reference=position.reference or "the centre",
        side=translate("side", compass_point),
        direction=translate("direction", compass_point),
        distance=distance.replace(".", decimal_symbol),
    )
    if position.noun:
        text = f"{translate('term', position.noun.lower())} {text}"
    if position.relation != Relation.SIDE:  # A reference keeps its own case.
        text = text[0].upper() + text[1:]
    return f"{text} ({position.ordinal})" if position.ordinal else text


def _get_template(relation: Relation, has_reference: bool) -> str:
    # Many languages contract a preposition with "the", so the centre has its own templates.
    template = _POSITION_TEMPLATES[relation]
    if has_reference or relation in (Relation.SIDE, Relation.VIEW, Relation.DIRECTED_VIEW):
        return template
    return template.replace("{reference}", "the centre")


def _format_distance(distance_m: float, significant_digits: int) -> str:
    significant_digits += distance_m >= 950
    rounded_m = max(round(float(f"{distance_m:.{significant_digits}g}"), -1), 10)
    return f"{rounded_m:.0f} m" if rounded_m < 1000 else f"{rounded_m / 1000:g} km"
