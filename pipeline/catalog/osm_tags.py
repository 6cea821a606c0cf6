"""The meaning of OpenStreetMap tags: which features are places, of what type and interest."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from pipeline.text.data_files import read_data_rows

MIN_SIGHT_INTEREST = 0.3


class TagMeaning(NamedTuple):
    """What tags say about a place. `osm_tags.csv` describes the fields."""

    place_type: str | None
    interest: float


def _load_tag_meanings() -> dict[str, TagMeaning]:
    rows = read_data_rows("osm_tags.csv")
    return {row["tag"]: TagMeaning(row["type"] or None, float(row["interest"])) for row in rows}


_TAG_MEANINGS = _load_tag_meanings()
PLACE_TAG_KEYS = frozenset(tag.partition("=")[0] for tag in _TAG_MEANINGS)


def format_place_tags(tags: Mapping[str, str]) -> str:
    """Return the `tags` that can determine a place type, as the `tags` column of a place."""
    keys = sorted(tags.keys() & PLACE_TAG_KEYS)
    return " ".join(f"{key}={'_'.join(tags[key].split())}" for key in keys if tags[key] != "no")


@lru_cache(maxsize=2**12)
def interpret_tags(tag_text: str) -> TagMeaning | None:
    """Return the meaning of `tag_text` from `format_place_tags`, or None if it is no place."""
    tags = set(tag_text.split())
    tags |= {f"{tag.partition('=')[0]}=*" for tag in tags}
    meanings = [meaning for tag, meaning in _TAG_MEANINGS.items() if tag in tags]
    if not meanings:
        return None
    interest = max(meaning.interest for meaning in meanings)
    if (
        interest >= MIN_SIGHT_INTEREST
    ):  # A listed building is not known for the shop that it houses.
        meanings = [meaning for meaning in meanings if meaning.interest > 0]
    return TagMeaning(next(filter(None, (each.place_type for each in meanings)), None), interest)
