"""The blacklist of tags that describe no location: equipment, apps, awards, dates and others."""

import tomllib

import polars as pl

from pipeline.text.data_files import read_data_file

_GROUPS = tomllib.loads(read_data_file("blacklist.toml"))
_APP_GENERATED = _GROUPS.pop("app_generated")
_TAGS = pl.Series([tag for group in _GROUPS.values() for tag in group["tags"].split()]).implode()
_PATTERN = "|".join(pattern for group in _GROUPS.values() for pattern in group.get("patterns", []))
_PAPER_EXAMPLES = ("canon", "blackwhite", "day", "dog")
"""All that Eynard et al. publish of their blacklist."""


def is_blacklisted(key: pl.Expr) -> pl.Expr:
    """Test whether the normalized `key` matches in full: "canon" does not match "canongate"."""
    return key.is_in(_TAGS) | key.str.contains(f"^(?:{_PATTERN})$")


def contains_blacklisted_tag(keys: pl.Series) -> pl.Series:
    """Test whether each of the normalized `keys` has a blacklisted substring (Eynard §3).

    Entries shorter than the paper's examples are skipped: "eu" would match every museum.
    """
    min_length = min(map(len, _PAPER_EXAMPLES))
    substrings = [tag for tag in _TAGS.item() if len(tag) >= min_length]
    return keys.str.contains_any([*substrings, *_PAPER_EXAMPLES])


def has_app_marker(photo_tags: pl.Series) -> pl.Series:
    """Test whether each photo's tag string in `photo_tags` shows that an app added tags."""
    return photo_tags.str.contains_any(_APP_GENERATED["markers"])


def is_app_generated_tag(keys: pl.Series) -> pl.Series:
    """Test whether each of `keys` names a filter or format when a photo has an app marker."""
    return keys.is_in(_APP_GENERATED["tags"].split())
