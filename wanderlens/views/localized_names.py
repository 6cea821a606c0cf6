"""The names of landmarks, countries and terms in the request's language."""

import json
from functools import cache

from babel import Locale, numbers
from babel.languages import get_official_languages
from flask_babel import pgettext

from pipeline.naming.models import NameSource, RelativePosition, format_position
from wanderlens.store import destination_queries, landmark_queries
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.languages import get_language, get_locale
from wanderlens.views.translations import SOURCE_LANGUAGE, TERM_CONTEXT


def format_landmark_name(landmark: Landmark) -> str:
    """Return the name of `landmark` in the request's language, or else its stored name."""
    if get_language() == SOURCE_LANGUAGE or landmark.name_source == NameSource.CURATOR:
        return landmark.name
    if landmark.name_position is not None:
        position = RelativePosition(**json.loads(landmark.name_position))
        reference = position.reference and translate_name(position.reference, landmark.destination)
        decimal_symbol = numbers.get_decimal_symbol(get_locale())
        return format_position(position._replace(reference=reference), pgettext, decimal_symbol)
    if catalog_name := landmark.names.get(get_locale().language):
        return catalog_name
    if landmark.local_name and _is_local_language(landmark.destination):
        return landmark.local_name
    return landmark.name


def format_local_name(landmark: Landmark) -> str | None:
    """Return the name of `landmark` on local signs, or None if it is the displayed name."""
    local_name = landmark.local_name or (landmark.name if landmark.is_named else None)
    return None if local_name == format_landmark_name(landmark) else local_name


def translate_name(name: str, slug: str) -> str:
    """Translate `name`, a stored copy of the name of a landmark of destination `slug`."""
    if get_language() == SOURCE_LANGUAGE:
        return name
    landmark = landmark_queries.find_landmark_by_name(get_guide_connection(), slug, name)
    # Only proper names are looked up, so that a reference cannot recurse.
    return format_landmark_name(landmark) if landmark and landmark.is_named else name


def translate_country(english_name: str | None) -> str:
    """Translate a country's `english_name` with CLDR's data. None gives an empty string."""
    if not english_name or get_language() == SOURCE_LANGUAGE:
        return english_name or ""
    return str(get_locale().territories.get(_map_country_codes().get(english_name), english_name))


def translate_term(term: str) -> str:
    """Translate a concept or place type. Any other `term`, such as a tag, is returned unchanged."""
    return pgettext(TERM_CONTEXT, term)


@cache
def _map_country_codes() -> dict[str, str]:
    return {name: code for code, name in Locale(SOURCE_LANGUAGE).territories.items()}


def _is_local_language(slug: str) -> bool:
    destination = destination_queries.find_destination(get_guide_connection(), slug)
    country_code = destination.country_code if destination else None
    return get_official_languages(country_code or "", de_facto=True)[:1] == (get_locale().language,)
